"""fipple songs rename, replace, remove and backing"""

from pathlib import Path
from typing import TYPE_CHECKING

from fipple import terminal
from fipple.home import song_changes
from fipple.home.learner_name import stored_name
from fipple.home.learners import has_store, open_school
from fipple.home.songs import PartChoice, file_meant, open_library
from manager.functions.partners import backing_path
from songs.errors import BadInput
from songs.importing import read_song
from songs.library import Entry, Library
from songs.reimport import is_a_correction

if TYPE_CHECKING:
    from learner.store.learner import Learner


def rename(song: str, title: str, learner: str | None) -> None:
    library = _library_of(learner)
    entry = _entry(song, library, exactly=False)
    renamed = song_changes.rename(entry, title, library, _who_may_know(entry, learner))
    terminal.say(f"Renamed {entry.title} to {renamed.title}.")


def replace(song: str, file: Path, choice: PartChoice, learner: str | None, sure: bool) -> None:
    library = _library_of(learner)
    entry = _entry(song, library, exactly=True)
    library.check_changeable(entry)
    score = choice.read(file)
    for warning in score.warnings:
        terminal.say(f"{file}: {warning}", aside=True)
    if not sure and not is_a_correction(entry.load(), score):
        _confirm(
            f"{file.name} is another piece. Replace {entry.title} with it, and begin afresh?", "replaced"
        )
    terminal.say(song_changes.replace_with(entry, score, library, _who_may_know(entry, learner)).in_words())


def remove(song: str, only_backing: bool, learner: str | None, sure: bool) -> None:
    library = _library_of(learner)
    entry = _entry(song, library, exactly=sure)
    if only_backing:
        song_changes.kept_backing(entry.load(), library)
        if not sure:
            _confirm(f"Remove the backing of {entry.title}?", "removed")
        song_changes.remove_backing(entry.load(), library)
        terminal.say(f"Removed the backing of {entry.title}.")
        return
    library.check_changeable(entry)
    if not sure:
        _confirm(f"Remove {entry.title} from the library?", "removed")
    song_changes.remove(entry, library)
    terminal.say(f"Removed {entry.title}. Its takes are kept.")


def set_backing(song: str, file: Path, learner: str | None) -> None:
    from fipple.workshop.opening_state import aligned_backing, save_backing

    library = _library_of(learner)
    score = _entry(song, library, exactly=False).load()
    had_one = backing_path(library, score).exists()
    with terminal.bar("Aligning the backing") as progress:
        save_backing(aligned_backing(file, score, progress), score, library)
    terminal.say(f"{'Replaced' if had_one else 'Added'} the backing of {score.title}.")


def _library_of(learner: str | None) -> Library:
    return open_library(learner=learner and open_school().known(stored_name(learner)).name)


def _entry(song: str, library: Library, exactly: bool) -> Entry:
    if not (path := file_meant(song, library)):
        return library.entry_called(song) if exactly else library.entry_like(song)
    if not (entry := library.holder_of(read_song(path))):
        raise BadInput(f"{path} is not in the library. Give a title from: fipple songs list")
    return entry


def _who_may_know(entry: Entry, learner: str | None) -> list["Learner"]:
    if entry.own and learner:
        return [open_school().known(stored_name(learner))]
    return open_school().everybody() if has_store() else []


def _confirm(question: str, done: str) -> None:
    if terminal.ask(f"{question} Type yes:") not in ("y", "yes"):
        raise BadInput(f"Nothing was {done}. Type yes, or add --yes.")
