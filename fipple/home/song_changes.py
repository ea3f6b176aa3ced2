"""Renames, replaces and removes a stored song, with its backing and what learners have of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from learner.paths import lesson_called
from learner.placing import place_song
from manager.functions.partners import backing_path
from songs.errors import BadInput
from songs.formats.lesson_note import title_of_piece
from songs.library import Entry, Library, sections_of
from songs.reimport import is_a_correction
from songs.score import MAX_TITLE_LENGTH, Score, clean_title

if TYPE_CHECKING:
    from learner.store.learner import Learner


@dataclass(frozen=True)
class Replacement:
    song: Score
    keeps_history: bool
    lost_backing: bool

    def in_words(self) -> str:
        sentences = [f"Replaced {self.song.title}: {self.song.whole}."]
        if self.keeps_history:
            sentences.append("Its history, plans and assignments are kept.")
        else:
            sentences.append("It is another piece, so its bars, plans and assignments begin afresh.")
        if self.lost_backing:
            sentences.append("Its backing did not fit the new notes, and is removed.")
        return " ".join(sentences)


def rename(entry: Entry, title: str, library: Library, learners: Sequence["Learner"]) -> Score:
    """`learners` are all who may know the song."""
    title = _checked_title(title)
    song = _with_its_history(entry, learners)
    renamed = library.rename(entry, title)
    for old, new in zip([song, *sections_of(song)], [renamed, *sections_of(renamed)], strict=True):
        for learner in learners:
            learner.retitle(old.piece, old.title, new.title)
    return renamed


def replace_with(entry: Entry, score: Score, library: Library, learners: Sequence["Learner"]) -> Replacement:
    held = _with_its_history(entry, learners)
    keeps_history = is_a_correction(held, score)
    song = replace(score, title=held.title, identity=held.piece if keeps_history else score.piece)
    old, new = backing_path(library, held), backing_path(library, song)
    lost_backing = old.exists() and not new.exists() and not _realign(old, song, new)
    library.put_in_place_of(entry, replace(song, title=score.title))
    _drop_unused_backing(old, entry, library)
    return Replacement(song, keeps_history, lost_backing)


def remove(entry: Entry, library: Library) -> None:
    """Its takes stay, and are the song's again if it is imported again."""
    try:
        backing = backing_path(library, entry.load())
    except BadInput:
        backing = None
    library.remove(entry)
    if backing:
        _drop_unused_backing(backing, entry, library)


def remove_backing(song: Score, library: Library) -> None:
    _delete(kept_backing(song, library))


def kept_backing(song: Score, library: Library) -> Path:
    if not (path := backing_path(library, song)).exists():
        raise BadInput(f"{song.title} has no backing. Check the title.")
    return path


def _checked_title(given: str) -> str:
    title = clean_title(given)
    if not title or len(given.strip()) > MAX_TITLE_LENGTH:
        raise BadInput(f"A title has 1 to {MAX_TITLE_LENGTH} characters. Give another.")
    if lesson_called(title) or title_of_piece(title) != title:
        raise BadInput(f"{title!r} would be taken for a lesson. Give another title.")
    return title


def _with_its_history(entry: Entry, learners: Sequence["Learner"]) -> Score:
    """What Fipple 0.1 stored under the title alone must find its piece while the two still agree."""
    song = entry.load()
    for learner in learners:
        if song.title in learner.unplaced_titles():
            place_song(learner, song)
    return song


def _realign(old: Path, song: Score, new: Path) -> bool:
    from music_machine.following.backing import read_backing
    from music_machine.following.dtw import aligned

    try:
        backing = aligned(song, [read_backing(old).samples.astype("float32") / 32767])
    except BadInput:
        return False
    try:
        backing.save(new)
    except OSError as error:
        raise BadInput(f"Cannot write {new} ({error.strerror}). Free some space.") from error
    return True


def _drop_unused_backing(path: Path, gone: Entry, library: Library) -> None:
    """Songs with the same notes have one backing between them."""
    alike = (entry for entry in library.entries if entry.bars == gone.bars)
    if path.exists() and not any(_is_backed_by(path, entry, library) for entry in alike):
        _delete(path)


def _is_backed_by(path: Path, entry: Entry, library: Library) -> bool:
    try:
        return backing_path(library, entry.load()) == path
    except BadInput:
        return False


def _delete(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(f"Cannot delete {path} ({error.strerror}). Remove it by hand.") from error
