"""The coach's own exercises and demonstrations: when it offers one, and what it says."""

from typing import Literal

from manager.functions.calls import Demonstrate, MakeExercise, ReturnToSong
from manager.teachers.coach.turn import Turn
from music_machine.judging.review import Review

Kind = Literal["finger_change", "rhythm", "long_notes", "scale", "tune"]

OFFERS: dict[Kind, str] = {
    "finger_change": "Shall we take that change on its own, in a short exercise?",
    "long_notes": "Shall we play some long notes, to get the feel of holding them?",
    "rhythm": "Shall we take just the rhythm, on one note?",
}
_FOR_PATTERN: dict[str, Kind] = {
    "finger_change": "finger_change",
    "cut_short": "long_notes",
    "lost_beat": "rhythm",
    "late_alike": "rhythm",
    "early_alike": "rhythm",
    "dotted_rhythm": "rhythm",
}
_BETTER_HEARD_THAN_TOLD = ("other_key", "rests", "hand_lag", "balance")
_INTRODUCTIONS: dict[Kind, str] = {
    "finger_change": "Here is that change on its own, to and fro. Move the fingers together.",
    "rhythm": "Here is the rhythm on one note, so your fingers can rest.",
    "long_notes": "Here are some long notes. Hold each for all four clicks.",
    "scale": "Here is a scale, up and down.",
    "tune": "Here is your tune, with one beat to each note.",
}


def remedy_for(review: Review) -> Kind | None:
    return next((_FOR_PATTERN[each.kind] for each in review.patterns if each.kind in _FOR_PATTERN), None)


def is_worth_hearing(review: Review) -> bool:
    return any(each.kind in _BETTER_HEARD_THAN_TOLD for each in review.patterns)


def set_exercise(turn: Turn, kind: Kind, notes: str = "") -> None:
    """The gloves show a finger change only to somebody whom they are guiding already."""
    felt = kind == "finger_change" and turn.state.guides
    turn.call(MakeExercise(kind=kind, notes=notes))
    turn.say(_INTRODUCTIONS[kind])
    turn.say(f"First let the {turn.guides} show you." if felt else "Listen first.")
    turn.music = Demonstrate(gloves=felt)


def return_to_song(turn: Turn) -> None:
    if not turn.state.song.exercise_by:
        turn.say(f"We are in {turn.state.song.title} already.")
        return
    turn.call(ReturnToSong())
    turn.say("Here is the song again. Listen for that place.")
    turn.music = Demonstrate()


def let_them_feel(turn: Turn) -> None:
    state = turn.state
    if not state.can_wear_gloves:
        turn.say("The gloves do not fit this instrument, so listen instead.")
    elif turn.limits.no_gloves:
        turn.say(f"Your teacher has ruled out the {turn.guides}, so listen instead.")
    elif state.paused:
        turn.say("The gloves stay still until you tell me that all is well with them, so listen instead.")
    else:
        turn.say(f"Do not play. Just let the {turn.guides} show you.")
    turn.music = Demonstrate(gloves=state.can_wear_gloves and not (state.paused or turn.limits.no_gloves))


def play_their_take(turn: Turn) -> None:
    turn.say("First as you played it, and then as it is written.")
    turn.music = Demonstrate(source="both")
