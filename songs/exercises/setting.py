"""What an exercise is written for."""

from dataclasses import dataclass, replace

from songs.pitch import pitch_name
from songs.score import ExerciseAuthor, Meter, Score
from songs.winds import Wind

_CREDITS = {"model": "Model-written", "rules": "Made by Fipple's rules", "hand": "Written by hand"}


@dataclass(frozen=True)
class Setting:
    """The instrument, and the key, meter and tempo of the song that the exercise serves."""

    wind: Wind | None
    keyboard: tuple[int, int]
    fifths: int
    meter: Meter
    quarters_per_minute: float
    left_hand: bool = False

    @property
    def ends(self) -> tuple[int, int]:
        return (self.wind.lowest, self.wind.highest) if self.wind else self.keyboard

    def has(self, pitch: int) -> bool:
        return pitch in self.wind.holes if self.wind else self.keyboard[0] <= pitch <= self.keyboard[1]

    def why_not(self, pitch: int) -> str:
        """For a note that it lacks."""
        (lowest, highest), name = self.ends, self.wind.label if self.wind else "keyboard"
        if not lowest <= pitch <= highest:
            return f"is outside the {name}'s range, {pitch_name(lowest)} to {pitch_name(highest)}"
        below = max(filter(self.has, range(lowest, pitch)))
        above = min(filter(self.has, range(pitch, highest + 1)))
        return f"is not on the {name}, whose nearest notes are {pitch_name(below)} and {pitch_name(above)}"


def signed(exercise: Score, author: ExerciseAuthor) -> Score:
    return replace(exercise, exercise_by=author, credit=_CREDITS[author])
