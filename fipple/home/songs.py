"""SONG on the command line: a file, or a title in the library."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from fipple import terminal
from fipple.home import easy_versions
from fipple.home.learner_files import OWN_SONGS
from fipple.home.learner_name import is_guest
from fipple.settings import environment
from learner.folders import folder_name
from learner.paths import apart_from_lessons, lesson_meant, repertoire_in
from songs.errors import BadInput
from songs.files import read_text
from songs.formats.lesson_note import title_of_piece
from songs.hands import only_part, split_at
from songs.importing import SUFFIXES, read_song
from songs.library import Library
from songs.pitch import read_pitch
from songs.score import Score
from songs.titles import BY_TITLE

if TYPE_CHECKING:
    pass

_OTHER_SCORE_SUFFIXES = (".mscz", ".pdf", ".md")


@dataclass(frozen=True)
class PartChoice:
    """What to take from a file, where Fipple's own guess is not wanted."""

    tune: int | None = None
    part: int | None = None
    split: str | None = None

    def read(self, path: Path) -> Score:
        return self.applied_to(read_song(path, self.tune, every_part=self.part is not None))

    def applied_to(self, score: Score) -> Score:
        score = score if self.part is None else only_part(score, self.part)
        if self.split is None:
            return score
        if (pitch := read_pitch(self.split)) is None:
            raise BadInput(f"--split {self.split!r} is not a note. Give the right hand's lowest, such as C4.")
        return split_at(score, pitch)


AS_IT_IS = PartChoice()


def open_library(checked: bool = True, learner: str | None = None) -> Library:
    """Checking it names each song that cannot be opened. With a learner, it has their own songs too."""
    folder = environment.home() / "songs"
    if (environment.home() / "recordings").exists():
        easy_versions.return_to_their_owners(Library(folder))
    library = Library(folder, _own_songs_of(learner))
    for problem in library.problems if checked else ():
        terminal.say(problem, aside=True)
    return library


def library_of(learner: str | None, library: Library) -> Library:
    """The common songs of a library that is open already, with this learner's own."""
    return library.fork(_own_songs_of(learner))


def _own_songs_of(learner: str | None) -> Path | None:
    if learner is None or is_guest(learner):
        return None
    return environment.home() / OWN_SONGS / folder_name(learner)


def find_song(song: str, library: Library, choice: PartChoice = AS_IT_IS, keep: bool = False) -> Score:
    """A song from a file joins the library, for this run or for good, so that the teacher can come back to
    it."""
    score = read_or_find(song, library, choice)
    if keep and file_meant(song, library):
        score = kept_in(library, score)
    return library.borrow(score) if choice != AS_IT_IS or file_meant(song, library) else score


def kept_in(library: Library, score: Score, with_its_tempo: bool = False) -> Score:
    """So that it can be come back to. The library gives each piece a title of its own."""
    if title_of_piece(score.title) != score.title:
        return score
    add = library.add_own if library.is_own(score.title) else library.add
    return add(apart_from_lessons(score), with_its_tempo)


def _with_its_piece(lesson: Score, path: Path, library: Library) -> Score:
    """A lesson of Fipple 0.1 names its piece by the title alone."""
    from learner.planning.matching import SAME_PIECE, Matcher

    song = repertoire_in(library).song_called(title_of_piece(lesson.title))
    if song and Matcher(song).share_of(read_text(path)) >= SAME_PIECE:
        return replace(lesson, identity=song.piece)
    return lesson


def read_or_find(song: str, library: Library, choice: PartChoice) -> Score:
    if path := file_meant(song, library):
        score = choice.read(path)
        for warning in score.warnings:
            terminal.say(f"{path}: {warning}", aside=True)
        return _with_its_piece(score, path, library) if score.identity.startswith(BY_TITLE) else score
    if choice.tune is not None:
        raise BadInput("--tune picks a tune of an ABC file. Name such a file, or leave out --tune.")
    if lesson := lesson_meant(song, library):
        return library.borrow(lesson.song())
    return choice.applied_to(library.find(song))


def file_meant(song: str, library: Library) -> Path | None:
    path = Path(os.path.expanduser(song))  # noqa: PTH111 (Path.expanduser raises for an unknown user)
    exists = bool(song.strip()) and os.path.exists(path)  # noqa: PTH110 (Path.exists raises on a long title)
    if exists and path.is_file():
        return path
    looks_like_path = (
        path.suffix.lower() in (*SUFFIXES, *_OTHER_SCORE_SUFFIXES) or "/" in song or os.sep in song
    )
    return path if (exists or looks_like_path) and not library.search(song, at_least=99) else None
