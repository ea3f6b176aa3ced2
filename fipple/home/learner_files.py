"""A learner's folders in the data folder, and the lock that keeps saving there apart from deleting."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from fipple.home.learner_name import GUEST
from fipple.settings import environment
from learner.folders import folder_names
from songs.errors import BadInput

if TYPE_CHECKING:
    from learner.store.learner import Learner
    from manager.functions.recordings import Recordings

OWN_SONGS = "own-songs"
_KINDS = ("recordings", "plans", OWN_SONGS)
_PATIENCE_S = 60


def folders_of(name: str) -> list[Path]:
    """Those that exist."""
    places = (environment.home() / kind / folder for folder in folder_names(name) for kind in _KINDS)
    return [place for place in places if place.exists()]


def is_anothers(path: Path, name: str) -> bool:
    """The path is a resolved one."""
    return any(
        path.is_relative_to(everyones)
        and not any(path.is_relative_to(everyones / folder) for folder in folder_names(name))
        for everyones in ((environment.home() / kind).resolve() for kind in _KINDS)
    )


@contextmanager
def locked() -> Iterator[None]:
    """Against every other thread and process."""
    from filelock import FileLock

    path = environment.writable_home() / "learners.lock"
    with ExitStack() as holding:
        try:
            holding.enter_context(FileLock(path, timeout=_PATIENCE_S, mode=0o600))
        except OSError as error:
            raise BadInput(f"Cannot lock {path}. Close other copies of Fipple, and try again.") from error
        yield


@contextmanager
def saving_for(learner: "Learner | None") -> Iterator[None]:
    """Refuses a learner who has been deleted, even if another has the name now. Deleting waits for it."""
    if learner is None:
        yield
        return
    with locked():
        learner.profile()
        yield


def recordings_of(learner: str | None) -> "Recordings":
    from manager.functions.recordings import Recordings

    return Recordings(environment.home() / "recordings", learner or GUEST)
