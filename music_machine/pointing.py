"""Checks what a teacher points at, and says what is then lit."""

from music_machine.commands import PointAt
from music_machine.events import Pointed
from music_machine.judging.passage import STAVES_OF
from music_machine.state import MachineState, label_of
from songs.errors import BadInput
from songs.pitch import pitch_name, read_pitch
from songs.score import Segment, is_essential


def point(state: MachineState, command: PointAt, now_s: float) -> tuple[Pointed, str]:
    song, bar, quarters = state.song, None, None
    names: dict[int, str] = {}
    lit = [f"The {command.part} part of the screen is lit."] if command.part else []
    if command.bar is not None:
        bar = song.segment(command.bar, command.bar).first_bar
    if command.note is not None:
        if bar is None:
            raise BadInput("A note is counted within its bar. Give the bar too.")
        onset = song.onset_of(bar, command.note)
        chord = [n for n in song.notes_in(Segment(bar, bar)) if n.start_quarters == onset]
        chord = [note for note in chord if note.staff in STAVES_OF[state.hands]] or chord
        names = {n.pitch: pitch_name(n.pitch, song.fifths_for(n)) for n in chord if is_essential(n.marks)}
        quarters = float(onset)
        lit.append(f"Note {command.note} of {song.bar_names.bar(bar, goes_on=True)} is lit.")
    elif bar is not None:
        lit.append(f"{song.bar_names.bar(bar, goes_on=True).capitalize()} is lit.")
    if command.fingering:
        names = {_pitch_named(command.fingering, state): command.fingering.strip()}
    if state.wind:
        lit += [f"The chart shows {name}: {state.fingering_of(p)}." for p, name in names.items()]
    elif names:
        lit.append(f"The keyboard shows {'+'.join(names.values())}.")
    return Pointed(now_s, bar, quarters, command.part, tuple(names)), " ".join(lit) or "Nothing is lit."


def _pitch_named(name: str, state: MachineState) -> int:
    if (pitch := read_pitch(name)) is None:
        raise BadInput(f"{name!r} is not a note. Write it with its octave, as in F#4.")
    if pitch not in (state.wind.holes if state.wind else range(state.keyboard[0], state.keyboard[1] + 1)):
        raise BadInput(f"This {label_of(state.instrument)} has no {name.strip()}. Choose another note.")
    return pitch
