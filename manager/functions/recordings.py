"""One learner's recorded takes. A teacher reaches them by name, and can name no other file."""

import unicodedata
from collections.abc import Iterator
from datetime import datetime
from itertools import count
from pathlib import Path

from learner.folders import folder_names
from manager.context.recording_report import summary_of
from music_machine.judging.passage import Passage
from music_machine.state import MachineState, arranged_for
from music_machine.whole_take.recording import Recording, read_recording
from music_machine.whole_take.result import WholeReview
from music_machine.whole_take.reviewing import review_take
from music_machine.whole_take.written_pitch import as_written
from songs.audience import worded
from songs.errors import BadInput
from songs.files import naming, read_bytes, write_whole
from songs.pitch import pitch_name
from songs.score import Score

_MOST_LISTED, _MOST_CHORDS_TOLD = 20, 120
_TOGETHER_S = 0.06


class Recordings:
    """Lists, describes and reviews one learner's recorded takes, by name."""

    def __init__(self, root: Path, learner: str) -> None:
        self._folders = [root / name for name in folder_names(learner)]
        self.folder = self._folders[0]

    def keep(self, take: Path, midi: bytes | None = None) -> Path:
        """A take in sound is kept as the `midi` that was heard in it."""
        with naming(take):
            data = midi or read_bytes(take)
        stem = take.stem[:80].lstrip(".") or "take"
        try:
            kept = {_folded(name): path for name, path in self._takes().items()}
            places = (kept.get(_folded(name), self.folder / f"{name}.mid") for name in _numbered(stem))
            place = next(place for place in places if not place.exists() or place.read_bytes() == data)
            write_whole(place, data)
        except OSError as error:
            raise BadInput(f"Cannot save in {self.folder} ({error.strerror}). Free some space.") from error
        return place

    def listed(self, most: int = _MOST_LISTED) -> list[tuple[str, str]]:
        """Names and dates, the newest first."""
        return [
            (name, f"{datetime.fromtimestamp(path.stat().st_mtime):%Y-%m-%d}")
            for name, path in self._takes().items()
        ][:most]

    def transcribed(self, name: str) -> str:
        notes = self._read(name).notes
        chords = [(notes[0].onset_s, [])] if notes else list[tuple[float, list[int]]]()
        for note in notes:
            if note.onset_s - chords[-1][0] > _TOGETHER_S:
                chords.append((note.onset_s, []))
            chords[-1][1].append(note.pitch)
        told = [
            f"{at_s:.1f} {'+'.join(map(pitch_name, sorted(chord)))}"
            for at_s, chord in chords[:_MOST_CHORDS_TOLD]
        ]
        more = ", and so on" if len(chords) > _MOST_CHORDS_TOLD else ""
        return f"{len(notes)} notes. By the second at which each begins: {', '.join(told) or 'none'}{more}."

    def checked(self, name: str, song: Score, state: MachineState) -> str:
        review, _, warnings = self.reviewed(name, song, state)
        return " ".join([*summary_of(review, patterns_first=True), *warnings])

    def reviewed(
        self, name: str, song: Score, state: MachineState
    ) -> tuple[WholeReview, Score, tuple[str, ...]]:
        """With the version that it fits, and any warnings. A flute may play the song or its arrangement."""
        recording, wind = self._read(name, arranged_for(state.instrument, song)), state.wind
        reviews = [
            (review_take(Passage(each, each.whole, 1.0), as_written(recording, each, wind)), each)
            for each in dict.fromkeys((arranged_for(state.instrument, song), song))
        ]
        return *max(reviews, key=lambda pair: pair[0].accuracy), recording.warnings

    def _takes(self) -> dict[str, Path]:
        """By name, the newest first. Where two files have one name, the second gets a number."""
        paths = (
            path
            for folder in self._folders
            for path in sorted(folder.glob("*"))
            if path.suffix.lower() in (".mid", ".midi") and path.is_file()
        )
        takes: dict[str, Path] = {}
        taken: set[str] = set()
        for path in paths:
            name = next(name for name in _numbered(path.stem) if _folded(name) not in taken)
            takes[name] = path
            taken.add(_folded(name))
        return dict(sorted(takes.items(), key=lambda take: -take[1].stat().st_mtime))

    def path_listed_as(self, name: str) -> Path:
        """For a name that was picked from the list. No other recording stands in for one that has gone."""
        if not (path := self._takes().get(name)):
            raise BadInput("That recording is no longer there. Reload the page.")
        return path

    def path_of(self, name: str) -> Path:
        takes = self._takes()
        if name in takes:
            return takes[name]
        if not takes:
            raise BadInput(
                worded(
                    "There is no recording yet. "
                    "Add one with the command fipple review, and its learner option.",
                    "There is no recording yet. Upload one under Recordings.",
                )
            )
        wanted = _folded(name.strip())
        path = next((p for n, p in takes.items() if wanted in ("", _folded(n), _folded(n + p.suffix))), None)
        if path is None:
            raise BadInput("There is no recording of that name. List them, and choose one.")
        return path

    def _read(self, name: str, score: Score | None = None) -> Recording:
        path = self.path_of(name)
        try:
            return read_recording(path, score=score)
        except BadInput as problem:
            raise BadInput(str(problem).removeprefix(f"{path}: ")) from problem


def _numbered(stem: str) -> Iterator[str]:
    yield stem
    yield from (f"{stem} ({number})" for number in count(2))


def _folded(name: str) -> str:
    """macOS may keep an accent apart from its letter."""
    return unicodedata.normalize("NFC", name.casefold())
