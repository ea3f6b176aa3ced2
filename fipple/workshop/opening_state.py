"""The instrument that the command line asks for, and the machine's state with a song on it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from fipple import terminal
from fipple.home.lesson_files import LessonSettings
from manager.functions.partners import backing_path, seat_for
from music_machine.commands import SelectHands
from music_machine.judging.passage import Hands
from music_machine.machine import Machine
from music_machine.state import (
    FULL_KEYBOARD,
    KEYBOARDS,
    Instrument,
    MachineState,
    Partner,
    arranged_for,
    is_always_acoustic,
)
from songs.errors import BadInput
from songs.files import naming
from songs.library import Library
from songs.pitch import read_pitch
from songs.score import Score

if TYPE_CHECKING:
    from music_machine.following.backing import Backing


@dataclass(frozen=True)
class PlayerSetup:
    instrument: Instrument | None = None
    hands: Hands | None = None
    keys: str | None = None
    acoustic: bool = False
    partner: Partner | None = None
    backing: Path | None = None

    def for_lesson(self, lesson: LessonSettings) -> "PlayerSetup":
        """What the command line says wins."""
        instrument = self.instrument or lesson.instrument
        hands = lesson.hands if instrument == "piano" and lesson.hands != "both" else None
        return replace(self, instrument=instrument, hands=self.hands or hands)

    def with_partner(self, state: MachineState, library: Library) -> MachineState:
        """A backing is kept with the song, so that the orchestra can be asked for another day."""
        if self.backing:
            with terminal.bar("Aligning the backing") as progress:
                song = library.find(state.song.title)
                save_backing(aligned_backing(self.backing, song, progress), song, library)
        if not (partner := self.partner or ("orchestra" if self.backing else None)):
            return state
        machine = Machine(state)
        machine.perform(seat_for(partner, state, library), 0.0)
        return machine.state

    def state_with(self, song: Score) -> MachineState:
        instrument = self.instrument or ("piano" if self.hands or self.keys else "flute")
        if instrument != "piano" and (self.hands or self.keys):
            raise BadInput("--hands and --keys are for the piano. Leave them out, or use --instrument piano.")
        arranged = arranged_for(instrument, song)
        machine = Machine(
            MachineState(
                arranged,
                arranged.whole,
                instrument=instrument,
                keyboard=self._keyboard(),
                acoustic=self.acoustic or is_always_acoustic(instrument),
            )
        )
        if self.hands and not (outcome := machine.perform(SelectHands(hands=self.hands), 0.0)[0]).ok:
            raise BadInput(outcome.text)
        return machine.state

    def _keyboard(self) -> tuple[int, int]:
        if self.keys is None:
            return FULL_KEYBOARD
        if usual := {str(count): ends for count, ends in KEYBOARDS.items()}.get(self.keys.strip()):
            return usual
        lowest, highest = (read_pitch(end) for end in self.keys.partition("-")[::2])
        if lowest is None or highest is None or highest - lowest < 12:
            sizes = ", ".join(map(str, KEYBOARDS))
            raise BadInput(
                f"--keys {self.keys!r} is no keyboard. Give one of {sizes}, or its ends, as in C2-C7."
            )
        return lowest, highest


def aligned_backing(file: Path, song: Score, progress: Callable[[float], None]) -> "Backing":
    from music_machine.following.backing import RATE
    from music_machine.following.dtw import LONGEST_BACKING_S, aligned
    from music_machine.listening.sound_file import read_sound

    with naming(file):
        return aligned(song, read_sound(file, RATE, progress, longest_s=LONGEST_BACKING_S))


def save_backing(backing: "Backing", song: Score, library: Library) -> None:
    try:
        backing.save(path := backing_path(library, song))
    except OSError as error:
        raise BadInput(f"Cannot write {path} ({error.strerror}). Free some space.") from error
