"""What a take shows to have been played, as against what was asked for."""

from dataclasses import dataclass

from music_machine.judging.passage import Hands
from songs.score import Segment


@dataclass(frozen=True)
class Coverage:
    """A hand covers a bar if it played through it, well or badly, or has nothing to play in it."""

    right: tuple[int, ...] = ()
    """The bars that the right hand covered. A melody counts as the right hand's."""
    left: tuple[int, ...] = ()
    tempo: float = 1.0
    """As it was played, as a multiple of the written tempo."""
    semitones: int = 0
    """By which the whole take lay above the written key and octave."""
    proves_timing: bool = True
    """Not where the music waited or followed, or the sound's delay had to be guessed."""

    def bars(self, hands: Hands) -> set[int]:
        right, left = set(self.right), set(self.left)
        return {"right": right, "left": left, "both": right & left}[hands]

    def includes(self, segment: Segment, hands: Hands) -> bool:
        """As it is written: in another key or octave, nothing is."""
        wanted = set(range(segment.first_bar, segment.last_bar + 1))
        return not self.semitones and wanted <= self.bars(hands)
