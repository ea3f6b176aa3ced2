"""The machine's state as a workshop opens, on the stage or in a browser."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from fipple import terminal
from fipple.home.lesson_files import LessonSettings
from manager.functions.partners import backing_path, seat_for
from manager.workshop.attendee import Attendee
from music_machine.commands import Command, SelectHands
from music_machine.judging.passage import Hands
from music_machine.machine import Machine
from music_machine.selection import describe_accompaniment
from music_machine.state import (
    FULL_KEYBOARD,
    KEYBOARDS,
    Accompaniment,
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
    """The instrument, hands and partner that were asked for."""

    instrument: Instrument | None = None
    hands: Hands | None = None
    keys: str | None = None
    acoustic: bool = False
    partner: Partner | None = None
    backing: Path | None = None
    accompaniment: Accompaniment | None = None

    @property
    def partner_wanted(self) -> Partner | None:
        return self.partner or ("orchestra" if self.backing else None)

    def for_lesson(self, lesson: LessonSettings) -> "PlayerSetup":
        """What the command line says wins."""
        instrument = self.instrument or lesson.instrument
        hands = lesson.hands if instrument == "piano" and lesson.hands != "both" else None
        return replace(self, instrument=instrument, hands=self.hands or hands)

    def state_with(self, song: Score) -> MachineState:
        instrument = self.instrument or ("piano" if self.hands or self.keys else "flute")
        if instrument != "piano" and (self.hands or self.keys):
            raise BadInput("--hands and --keys are for the piano. Leave them out, or use --instrument piano.")
        arranged = arranged_for(instrument, song)
        return MachineState(
            arranged,
            arranged.whole,
            instrument=instrument,
            keyboard=self._keyboard(),
            acoustic=self.acoustic or is_always_acoustic(instrument),
            accompaniment=self.accompaniment or "auto",
        )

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


def opening_state(
    song: Score,
    setup: PlayerSetup,
    library: Library,
    attendee: Attendee,
    choices: Sequence[Command] = (),
    skips_what_fails: bool = False,
) -> MachineState:
    """The machine's state as a workshop opens. Each choice is tried on a machine of its own."""
    machine = Machine(attendee.suited(setup.state_with(song)))
    hands = [SelectHands(hands=setup.hands)] if setup.hands else []
    for command in (*hands, *choices):
        outcome, _ = machine.perform(command, 0.0)
        if not (outcome.ok or skips_what_fails):
            raise BadInput(outcome.text)
    if setup.backing:
        # It is kept with the song, so that the orchestra can be asked for another day.
        with terminal.bar("Aligning the backing") as progress:
            written = library.find(song.title)
            save_backing(aligned_backing(setup.backing, written, progress), written, library)
    try:
        if partner := setup.partner_wanted:
            machine.perform(seat_for(partner, machine.state, library), 0.0)
    except BadInput:
        if not skips_what_fails:
            raise
    if setup.accompaniment not in (None, "auto", "off", machine.state.style):
        terminal.remark(describe_accompaniment(machine.state))
    return machine.state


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
