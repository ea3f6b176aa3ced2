"""Deletes a learner, with all the files that belong to them."""

import json
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fipple import settings
from fipple.finding import recordings_of
from fipple.remembering import open_school, plans_of
from songs.errors import BadInput

if TYPE_CHECKING:
    from learner.store.learner import Learner


def forget(learner: "Learner") -> None:
    """Files go first, so that after a failure the learner is still there to be deleted again."""
    from fipple.rig_settings import calibration_path
    from music_machine.rig.calibration import read_calibration, save_boards

    try:
        for journal in _journals_of(learner):
            for file in (*_audio_kept_in(journal), journal):
                file.unlink(missing_ok=True)
        for folder in filter(Path.exists, (recordings_of(learner.name).folder, plans_of(learner.name))):
            shutil.rmtree(folder)
    except OSError as error:
        raise BadInput(
            f"Cannot delete {error.filename} ({error.strerror}). Remove it, and try again."
        ) from error
    wearer, boards = learner.name.casefold(), read_calibration(calibration_path()).boards
    unfitted = {
        identity: board.model_copy(
            update={"wearers": {n: fit for n, fit in board.wearers.items() if n != wearer}}
        )
        for identity, board in boards.items()
        if wearer in board.wearers
    }
    if unfitted:
        save_boards(calibration_path(), unfitted)
    open_school().remove(learner)


def _journals_of(learner: "Learner") -> list[Path]:
    """A file counts only if its own first line names this learner, as another may have been saved over it."""
    from learner.store.school import key_of

    places = {*(settings.home() / "journals").glob("*.jsonl")}
    for named in {Path(note.journal) for note in learner.notes() if note.journal}:
        with suppress(OSError):
            places |= {path for path in named.parent.iterdir() if path.name.startswith(f"{named.stem}.")} | {
                named
            }
    firsts = {path: next(_lines(path), {}) for path in sorted(places)}
    return [
        path
        for path, line in firsts.items()
        if line.get("event") == "journal" and key_of(str(line.get("learner"))) == key_of(learner.name)
    ]


def _audio_kept_in(journal: Path) -> list[Path]:
    files = (Path(str(line.get("file"))) for line in _lines(journal) if line.get("event") == "kept_audio")
    return [file for file in files if file.is_absolute() and file.suffix == ".wav"]


def _lines(journal: Path) -> Iterator[dict[str, Any]]:
    with suppress(OSError, ValueError, RecursionError):
        if journal.is_file():
            with journal.open("rb") as file:
                yield from (line for line in map(json.loads, file) if isinstance(line, dict))
