"""Deletes a learner, with all the files that belong to them, and ends their workshops."""

import json
import shutil
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from fipple.home.learner_files import folders_of, locked
from fipple.home.learners import open_school
from fipple.home.songs import open_library
from fipple.settings import environment
from manager.journal_lines import HeaderLine, KeptAudioLine, Line, Row
from songs.errors import BadInput

if TYPE_CHECKING:
    from learner.store.learner import Learner
    from manager.journal.writing import Journal
    from manager.workshop.workshop import Workshop
    from music_machine.rig.calibration import BoardRecord

_LOOK_EVERY_S = 1.0


def forget(learner: "Learner") -> None:
    """Files go first, so that after a failure the learner is still there to be deleted again."""
    # Opening it takes the learner's songs out of the common library, if Fipple 0.1 put any there.
    open_library(checked=False)
    with locked():
        # The name may be another's by now, if the question waited long for its answer.
        if not _is_deleted(learner):
            _delete_files(learner.name, {Path(note.journal) for note in learner.notes() if note.journal})
            open_school().remove(learner)


def has_files(name: str) -> bool:
    """Also a name that is no learner's can have them: gloves are fitted to anybody."""
    return bool(folders_of(name) or _unfitted(name) or _journals_of(name, ()))


def forget_files(name: str) -> None:
    """Only if no learner has that name."""
    with locked():
        if not open_school().find(name):
            _delete_files(name, ())


@contextmanager
def leaving_nothing_if_deleted(learner: "Learner", journal: "Journal") -> Iterator[None]:
    """Around a workshop, its closing included. What it wrote after its learner was deleted goes too."""
    written = [journal.path]

    def note_audio(line: Line) -> None:
        if isinstance(line, KeptAudioLine) and _is_kept_audio(Path(line.file)):
            written.append(Path(line.file))

    journal.watch(note_audio)
    try:
        yield
    finally:
        with suppress(BadInput, OSError):
            # A deletion that is under way finishes first.
            with locked():
                deleted = _is_deleted(learner)
            if deleted:
                for file in filter(Path.is_file, written):
                    file.unlink()
                forget_files(learner.name)


@contextmanager
def ending_if_deleted(learner: "Learner", workshop: "Workshop") -> Iterator[None]:
    """Whichever process deletes them."""
    over = threading.Event()

    def watch() -> None:
        while not over.wait(_LOOK_EVERY_S):
            with suppress(BadInput):
                if _is_deleted(learner):
                    workshop.inbox.notice(f"{learner.name} has been deleted, so this workshop ends.")
                    workshop.inbox.stop()
                    return

    threading.Thread(target=watch, daemon=True, name="deletion").start()
    try:
        yield
    finally:
        over.set()


def _is_deleted(learner: "Learner") -> bool:
    present = open_school().find(learner.name)
    return not present or present.id != learner.id


def _delete_files(name: str, noted_journals: Iterable[Path]) -> None:
    from fipple.settings.rig import calibration_path
    from music_machine.rig.calibration import save_boards

    try:
        for journal in _journals_of(name, noted_journals):
            for file in (*_audio_kept_in(journal), journal):
                file.unlink(missing_ok=True)
        for folder in folders_of(name):
            shutil.rmtree(folder)
    except OSError as error:
        raise BadInput(
            f"Cannot delete {error.filename} ({error.strerror}). Remove it, and try again."
        ) from error
    if unfitted := _unfitted(name):
        save_boards(calibration_path(), unfitted)


def _unfitted(name: str) -> dict[str, "BoardRecord"]:
    """The boards that are fitted to this wearer, as they are without that."""
    from fipple.settings.rig import calibration_path
    from learner.store.school import key_of
    from music_machine.rig.calibration import read_calibration

    unfitted = {}
    for identity, board in read_calibration(calibration_path()).boards.items():
        others = {wearer: fit for wearer, fit in board.wearers.items() if key_of(wearer) != key_of(name)}
        if others != board.wearers:
            unfitted[identity] = board.model_copy(update={"wearers": others})
    return unfitted


def _journals_of(name: str, noted: Iterable[Path]) -> list[Path]:
    """A file counts only if its own first line names this learner, as another may have been saved over it."""
    from learner.store.school import key_of

    places = {*(environment.home() / "journals").glob("*.jsonl")}
    for named in noted:
        with suppress(OSError):
            places |= {path for path in named.parent.iterdir() if path.name.startswith(f"{named.stem}.")} | {
                named
            }
    firsts = {path: next(_rows(path), {}) for path in sorted(places)}
    return [
        path
        for path, row in firsts.items()
        if row.get("event") == HeaderLine.EVENT and key_of(str(row.get("learner"))) == key_of(name)
    ]


def _audio_kept_in(journal: Path) -> list[Path]:
    files = (Path(str(row.get("file"))) for row in _rows(journal) if row.get("event") == KeptAudioLine.EVENT)
    return [*filter(_is_kept_audio, files)]


def _is_kept_audio(file: Path) -> bool:
    return file.is_absolute() and file.suffix == ".wav"


def _rows(journal: Path) -> Iterator[Row]:
    """As plain JSON, because a journal that is too damaged or too new to open must be deleted too."""
    with suppress(OSError, ValueError, RecursionError):
        if journal.is_file():
            with journal.open("rb") as file:
                yield from (row for row in map(json.loads, file) if isinstance(row, dict))
