"""Answers a general question from prompts/knowledge.md, with the facts of the open song, and points."""

from collections.abc import Callable
from itertools import pairwise

import prompts
from manager.teachers.coach.turn import Turn
from music_machine.commands import PointAt
from music_machine.judging.review import Review
from music_machine.state import MachineState
from songs.pitch import pitch_name, spelled
from songs.score import Note, Score

_COUNTS = ("no", "one", "two", "three", "four", "five", "six", "seven")
_DOTTED_QUARTERS = (0.375, 0.75, 1.5, 3, 6)


def explain(turn: Turn, topic: str, review: Review | None) -> None:
    sections, state = prompts.sections("knowledge"), turn.state
    if topic == "thumb_under" and not turn.at_piano:
        topic = "thumb_hole"
    fitting = {
        "child": turn.here.child,
        "studio": turn.here.in_a_browser,
        "piano": turn.at_piano,
        "recorder": state.acoustic and not turn.at_piano,
    }
    variants = [f"{topic}/{name}" for name, fits in fitting.items() if fits]
    turn.say(next(sections[name] for name in (*variants, topic) if name in sections).format(**_facts(state)))
    if turn.here.surroundings.screen != "none" and state.song.notes:
        _point(turn, sections.get(f"{topic}/points", ""), review)


def name_of(note: Note, state: MachineState) -> str:
    return pitch_name(note.pitch, state.song.fifths_for(note)).rstrip("-0123456789")


def bars_on_the_page(song: Score) -> int:
    return song.bar_names.last_number(song.whole.last_bar)


def point_at(turn: Turn, note: Note) -> int:
    """Returns its bar."""
    song = turn.state.song
    bar = song.bar_at(note.start_quarters).number
    onsets = song.onsets_in(bar)
    turn.do(
        PointAt(
            bar=bar, note=onsets.index(note.start_quarters) + 1 if note.start_quarters in onsets else None
        )
    )
    turn.pitch, turn.note = note.pitch, note
    return bar


def _facts(state: MachineState) -> dict[str, object]:
    song, bar = state.song, state.song.bar(state.segment.first_bar)
    fifths, notes = song.fifths_at(bar.start_quarters), song.notes
    signs = (
        f"{_COUNTS[min(7, abs(fifths))]} {'sharp' if fifths > 0 else 'flat'}{'' if abs(fifths) == 1 else 's'}"
    )
    names = {
        place: pitch_name(60 + 7 * place % 12, fifths).rstrip("-0123456789") for place in (fifths, fifths + 3)
    }
    ends_on = name_of(min(notes, key=lambda note: (-note.end_quarters, note.pitch)), state)
    return {
        "title": song.title,
        "meter": bar.meter,
        "beats": bar.meter.bar_quarters // bar.meter.beat_quarters,
        "bars": bars_on_the_page(song),
        "bpm": round(state.beats_per_minute),
        "first_note": name_of(notes[0], state),
        "lowest": name_of(min(notes, key=lambda note: note.pitch), state),
        "highest": name_of(max(notes, key=lambda note: note.pitch), state),
        "key": f"{names[fifths + 3]} minor" if ends_on == names[fifths + 3] else f"{names[fifths]} major",
        "key_signature": signs if fifths else "no sharps or flats",
    }


def _point(turn: Turn, target: str, review: Review | None) -> None:
    kind, _, which = target.partition(":")
    song = turn.state.song
    if kind == "part":
        turn.do(PointAt.model_validate({"part": which}))
    elif kind == "bar":
        turn.do(PointAt(bar=turn.state.segment.first_bar))
        beats = _facts(turn.state)["beats"]
        turn.say(
            f"I have lit {turn.named(turn.state.segment.first_bar)}. A bar of this song has {beats} beats."
        )
    elif kind == "mistake" and review and review.mistakes and review.mistakes[0].bar in song.whole:
        turn.do(PointAt(bar=review.mistakes[0].bar))
        turn.say(
            f"Look at {turn.named(review.mistakes[0].bar, goes_on=True)} for the first slip of your take."
        )
    elif kind == "rest":
        if before := next((a for a, b in pairwise(song.notes) if a.end_quarters < b.start_quarters), None):
            turn.do(PointAt(bar=(bar := song.bar_at(before.end_quarters).number)))
            turn.say(f"There is one in {turn.named(bar)}.")
        else:
            turn.say("This song has none between its notes.")
    elif kind == "note" and (note := _example(which, turn.state)):
        turn.say(
            f"Look at the {name_of(note, turn.state)} that I have lit in {turn.named(point_at(turn, note))}."
        )


def _example(which: str, state: MachineState) -> Note | None:
    song = state.song
    notes = [*song.notes_in(state.segment), *song.notes]
    ranks: dict[str, Callable[[Note], float]] = {
        "last": lambda note: float(note.start_quarters),
        "longest": lambda note: float(note.length_quarters),
        "shortest": lambda note: -float(note.length_quarters),
        "highest": lambda note: note.pitch,
        "lowest": lambda note: -note.pitch,
    }
    if which in ranks:
        return max(notes, key=ranks[which])
    repeated = {b for a, b in pairwise(song.notes) if a.pitch == b.pitch} if which == "repeated" else set()
    tests: dict[str, Callable[[Note], bool]] = {
        "first": lambda _: True,
        "dotted": lambda note: note.length_quarters in _DOTTED_QUARTERS,
        "hollow": lambda note: note.length_quarters >= 2,
        "tied": lambda note: note.end_quarters > song.bar_at(note.start_quarters).end_quarters,
        "sharp": lambda note: spelled(note.pitch, song.fifths_for(note))[1] > 0,
        "flat": lambda note: spelled(note.pitch, song.fifths_for(note))[1] < 0,
        "staccato": lambda note: "staccato" in note.marks,
        "repeated": lambda note: note in repeated,
    }
    return next(filter(tests[which], notes), None) if which in tests else None
