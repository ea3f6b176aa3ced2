"""How the machine is set for a song, a condition and a phase."""

from collections.abc import Iterator
from dataclasses import replace

from manager.study.protocol import Condition, Display, Phase, Protocol, Song
from music_machine.commands import (
    Command,
    HideScore,
    ModifyTempo,
    SelectHands,
    SelectSegment,
    SetHapticMode,
    ToggleVisual,
)
from music_machine.haptics.settings import PRESETS
from music_machine.machine import Machine
from music_machine.selection import playable_passage
from music_machine.state import Instrument, MachineState, arranged_for, is_always_acoustic
from songs.errors import BadInput
from songs.score import Score

_OWN_MODE = "study"


def state_with(score: Score, song: Song, instrument: Instrument) -> MachineState:
    arranged = arranged_for(instrument, score)
    machine = Machine(
        MachineState(arranged, arranged.whole, song.tempo, instrument=instrument, accompaniment="off")
    )
    choices: list[Command] = [SelectSegment(begin=song.bars[0], end=song.bars[1])] if song.bars else []
    if song.hands != "both":
        choices.append(SelectHands(hands=song.hands))
    for command in choices:
        if not (outcome := machine.perform(command, 0.0)[0]).ok:
            raise BadInput(outcome.text)
    playable_passage(machine.state)
    return machine.state


def display_in(phase: Phase, condition: Condition) -> Display:
    return condition.display if phase.is_training else phase.display or Display()


def planned_state(song: MachineState, protocol: Protocol, condition: Condition, phase: Phase) -> MachineState:
    mode = next((name for name, preset in PRESETS.items() if preset == condition.guidance), _OWN_MODE)
    display = display_in(phase, condition)
    return replace(
        song,
        presets=PRESETS | {mode: condition.guidance},
        mode=mode if phase.is_training else "off",
        score_hidden=display.score == "hidden",
        overlay=display.played_notes == "shown",
        acoustic=protocol.acoustic or is_always_acoustic(protocol.instrument),
    )


def commands_towards(planned: MachineState, state: MachineState) -> Iterator[Command]:
    """Within one song. They undo whatever was free in the phase before."""
    if (state.segment, state.trim) != (planned.segment, planned.trim):
        yield SelectSegment(begin=planned.segment.first_bar, end=planned.segment.last_bar)
    if state.tempo_multiplier != planned.tempo_multiplier:
        yield ModifyTempo(tempo_multiplier=planned.tempo_multiplier)
    if state.mode != planned.mode:
        yield SetHapticMode(mode=planned.mode)
    if state.score_hidden != planned.score_hidden:
        yield HideScore(state=planned.score_hidden)
    if state.overlay != planned.overlay:
        yield ToggleVisual(state=planned.overlay)
