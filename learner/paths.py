"""The lesson paths, from the first note on. Each lesson is a song of its own."""

import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from learner.repertoire import Repertoire
from music_machine.state import Instrument
from songs.built_in import built_in_entries
from songs.errors import BadInput
from songs.formats.abc import read_tune, split_book
from songs.library import Library
from songs.score import Score
from songs.winds import WINDS

PASS_MARK = 0.9
_TITLE = re.compile(r"\s*(flute|recorder|piano) lesson (\d{1,4})(?::.*)?\s*", re.IGNORECASE)
_PATH_OF = {"piano": "piano"} | {name: wind.lessons for name, wind in WINDS.items() if wind.lessons}


@dataclass(frozen=True)
class PathLesson:
    path: Instrument
    number: int
    topic: str
    teach: str
    music: str = ""
    left: str = ""
    piece: str = ""
    """The title of a built-in song, which takes the place of `music`."""

    @property
    def title(self) -> str:
        return f"{self.path.capitalize()} lesson {self.number}: {self.topic}"

    def song(self) -> Score:
        return self._song

    @cached_property
    def _song(self) -> Score:
        if self.piece:
            song = next(entry for entry in built_in_entries() if entry.title == self.piece).load()
            return replace(song, title=self.title, other_titles=())
        voices = f"V:R\n{self.music}\nV:L\n{self.left}" if self.left else self.music
        voices = f"V:R\n{voices}" if self.path == "piano" and not self.left else voices
        return read_tune(split_book(f"X:1\nT:{self.title}\nM:4/4\nL:1/4\nQ:1/4=72\nK:C\n{voices}\n")[0])


@cache
def _paths() -> dict[str, list[PathLesson]]:
    data = tomllib.loads(Path(__file__).with_name("paths.toml").read_text(encoding="utf-8"))
    return {
        str(path): [
            PathLesson(path, number, each.pop("title"), **each) for number, each in enumerate(data[path], 1)
        ]
        for path in _PATH_OF
        if path in data
    }


def path_for(instrument: Instrument) -> list[PathLesson]:
    return _paths().get(_PATH_OF.get(instrument, ""), [])


def lesson_on(instrument: Instrument, number: int | None, finished: set[str]) -> PathLesson:
    """With no number, the first that is not finished."""
    if not (lessons := path_for(instrument)):
        raise BadInput(
            "There are lesson paths for the flute, the soprano recorder and the piano. Choose one of those."
        )
    if number is None and not (number := next((n.number for n in lessons if n.title not in finished), None)):
        raise BadInput("Every lesson of this path is finished. Choose a song, or name a lesson to repeat.")
    if not 1 <= number <= len(lessons):
        raise BadInput(f"There is no lesson {number}. Choose from 1 to {len(lessons)}.")
    return lessons[number - 1]


def is_a_lessons_title(title: str) -> bool:
    return bool(_TITLE.fullmatch(title))


def lesson_called(title: str) -> PathLesson | None:
    if not (found := _TITLE.fullmatch(title)):
        return None
    return lesson_on(_paths()[found[1].casefold()][0].path, int(found[2]), set())


def lesson_meant(title: str, library: Library) -> PathLesson | None:
    """A song of just that title comes before a lesson's short name, such as "Piano Lesson 3"."""
    is_loose = is_a_lessons_title(title) and not _song_called(title)
    if is_loose and any(entry.title == title for entry in library.entries):
        return None
    return lesson_called(title)


def apart_from_lessons(score: Score) -> Score:
    """Other music under a lesson's whole title could never be opened, so it gets a number."""
    lesson = _song_called(score.title)
    return replace(score, title=f"{score.title} (2)") if lesson and lesson.piece != score.piece else score


def repertoire_in(library: Library) -> Repertoire:
    return Repertoire(library, _song_called)


def _song_called(title: str) -> Score | None:
    with suppress(BadInput):
        if (lesson := lesson_called(title)) and lesson.title == title:
            return lesson.song()
    return None
