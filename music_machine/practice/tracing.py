"""Plays a recorded take to the follower as if it were live, and notes what it believed at each moment."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from music_machine.following.follower import Follower
from music_machine.instruments.messages import NoteGoesOn, NoteOn
from music_machine.judging.heard_note_filter import HeardNoteFilter
from music_machine.judging.passage import Passage
from music_machine.listening.spectra import PIANO, RATE, Floats
from music_machine.listening.transcription import transcriber_for
from music_machine.whole_take.recording import Struck
from songs.winds import Wind

_REPORT_EVERY = 5


class Position(NamedTuple):
    t: float
    quarter: float
    pace: float


def trace_notes(passage: Passage, notes: Iterable[Struck]) -> Iterator[Position]:
    follower = Follower(passage)
    for at_s, together in groupby(notes, lambda note: note.onset_s):
        for note in together:
            follower.hear(note.pitch, at_s)
        yield Position(at_s, follower.quarters, follower.best.pace)


def trace_sound(passage: Passage, sound: Iterable[Floats], wind: Wind | None) -> Iterator[Position]:
    """A position whenever a note has been heard, and every tenth of a second between."""
    follower, note_filter, samples = Follower(passage), HeardNoteFilter(wind), 0
    note_filter.begin_take([note.pitch for note in passage.notes])
    transcriber = transcriber_for(piano=wind is None)
    blocks = (
        piece[first : first + PIANO.hop] for piece in sound for first in range(0, len(piece), PIANO.hop)
    )
    for number, block in enumerate(blocks, 1):
        samples, moved = samples + len(block), False
        for message in transcriber.hear(block):
            note = note_filter.pass_on(message, follower.expected)
            if isinstance(note, NoteOn) and not isinstance(note, NoteGoesOn):
                follower.hear(note.pitch, note.at_s)
                moved = True
        if moved or number % _REPORT_EVERY == 0:
            yield Position(samples / RATE, follower.quarters_by(samples / RATE), follower.best.pace)
