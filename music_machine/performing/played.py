"""A note while it is being shaped into a performance."""

from dataclasses import dataclass

from music_machine.judging.passage import Passage
from songs.score import Note


@dataclass
class Played:
    note: Note
    quarters: float
    onset_s: float
    written_end_s: float
    end_s: float
    velocity: float = 0.0
    final_velocity: float | None = None
    slurred: bool = False
    """The note before it is slurred to it."""

    @property
    def length_s(self) -> float:
        return self.end_s - self.onset_s


def as_written(note: Note, passage: Passage) -> Played:
    quarters = float(note.start_quarters)
    end_s = passage.seconds_at(quarters + float(note.length_quarters))
    return Played(note, quarters, passage.seconds_at(quarters), end_s, end_s)
