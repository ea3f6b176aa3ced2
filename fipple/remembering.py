"""Opens the store, and finds the files that belong to a learner."""

from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from fipple import settings
from fipple.finding import recordings_of
from fipple.learner_name import is_guest
from learner.notebook import Notebook
from learner.paths import has_song_in
from songs.errors import BadInput
from songs.library import Library

if TYPE_CHECKING:
    from learner.store.learner import Learner
    from learner.store.school import School

_FILE = "learners.sqlite"


def open_school() -> "School":
    return _school_at(settings.variable("FIPPLE_DATABASE") or settings.writable_home() / _FILE)


@cache
def _school_at(place: Path | str) -> "School":
    from learner.store.school import School

    return School(place)


def enrolled(name: str | None) -> "Learner | None":
    return None if name is None or is_guest(name) else open_school().enrol(name)


def as_enrolled(name: str | None) -> str | None:
    """Whoever types "ann" is greeted as the Ann who was here before."""
    learner = None if name is None or is_guest(name) else open_school().find(name)
    return learner.name if learner else name


def known_names() -> tuple[str, ...]:
    """A guest's workshop needs no database, so none is made or missed for this."""
    if settings.variable("FIPPLE_DATABASE") or (settings.home() / _FILE).exists():
        with suppress(BadInput):
            return tuple(name for name, *_ in open_school().listed())
    return ()


def notebook_for(name: str | None, library: Library) -> Notebook:
    return Notebook(enrolled(name), has_song_in(library))


def plans_of(name: str | None) -> Path:
    return settings.home() / "plans" / recordings_of(name).folder.name
