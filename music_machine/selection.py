"""What a choice of bars, tempo or mode changes in the state, once it has been checked."""

from dataclasses import replace
from typing import Any

from music_machine.commands import SelectSegment, StartSession
from music_machine.judging.passage import Passage
from music_machine.state import MachineState
from songs.errors import BadInput
from songs.score import Score, Segment

Changes = dict[str, Any]
ALONE: Changes = {"partner": "off", "other_part": (), "backing": ""}


def bars_named(song: Score, begin: int | None, end: int | None, otherwise: Segment) -> Segment:
    """A first bar alone is that bar, and a last bar alone keeps the first."""
    if begin is None:
        return otherwise if end is None else song.segment(otherwise.first_bar, end)
    return song.segment(begin, begin if end is None else end)


def selecting(song: Score, command: SelectSegment) -> Changes:
    segment = song.segment(command.begin, command.end)
    first_note, last_note = command.first_note or 0, command.last_note or 0
    for bar, note in ((segment.first_bar, first_note), (segment.last_bar, last_note)):
        if note:
            song.onset_of(bar, note)
    if len(segment) == 1 and first_note > last_note > 0:
        raise BadInput(f"Note {first_note} comes after note {last_note}. Give the earlier note first.")
    # From a bar's first note, or up to its last, is the whole of it.
    is_last = last_note == len(song.onsets_in(segment.last_bar))
    trim = (0 if first_note == 1 else first_note, 0 if is_last else last_note)
    if not song.notes_in(segment, trim):
        raise BadInput(f"No note begins in {song.bar_names.span(segment)}. Choose other bars.")
    return {"segment": segment, "trim": trim}


def choosing_mode(state: MachineState, mode: str) -> Changes:
    if mode not in state.presets:
        raise BadInput(f"There is no mode {mode!r}. Choose from {', '.join(state.presets)}.")
    return {"mode": mode, **ALONE}


def starting(state: MachineState, command: StartSession) -> Changes:
    """All of them, or none."""
    changes: Changes = {}
    if (command.begin, command.end) != (None, None):
        bars = bars_named(state.song, command.begin, command.end, state.segment)
        changes |= selecting(state.song, SelectSegment(begin=bars.first_bar, end=bars.last_bar))
    if command.tempo_multiplier is not None:
        changes["tempo_multiplier"] = command.tempo_multiplier
    if command.mode is not None:
        changes |= choosing_mode(state, command.mode)
    playable_passage(replace(state, **changes))
    return changes


def describe_accompaniment(state: MachineState) -> str:
    if not state.has_band:
        return "Nothing accompanies this song: that needs a tune with chord names, or a MIDI file's band."
    if state.accompaniment == "off" and state.partner == "off":
        return "The accompaniment is off."
    if state.song.band:
        return "The song's own band plays."
    return f"The chords are played in the style {state.style}."


def playable_passage(state: MachineState) -> Passage:
    if not (passage := state.passage()).notes:
        raise BadInput(f"There is nothing for you to play in {state.selection}. Choose other bars or hands.")
    return passage
