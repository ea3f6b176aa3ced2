"""The things that the coach can change to make a task easier or harder. Each says what it did."""

from manager.functions.calls import Remember
from manager.teachers.coach.limits import Limits
from manager.teachers.coach.turn import Turn
from music_machine.commands import (
    FASTEST_TEMPO,
    SLOWEST_TEMPO,
    DefineHapticPreset,
    ModifyTempo,
    SelectHands,
    SelectSegment,
    SetHapticMode,
)
from music_machine.haptics.comfort import fingers_in_words
from music_machine.haptics.settings import PRESETS
from music_machine.judging.passage import Hands
from songs.score import Score, Segment

TEMPO_STEP = 0.15
ONE_HAND = "This song needs only one hand."
_LONGEST_PASSAGE_BARS = 17
_PASSAGE_BARS = 8
_LESS_HELP = {"force": "hint", "hint": "fixed_adaptive", "free_adaptive": "fixed_adaptive", "off": None}
_MORE_HELP = {"off": "fixed_adaptive", "fixed_adaptive": "hint", "force": None}
_EXPLANATIONS = {
    "force": "The {guides} will show you every finger of every note.",
    "hint": "The {guides} will now only nudge you as each note begins.",
    "fixed_adaptive": "The {guides} will now step in only when a note is wrong or missing.",
    "free_adaptive": "The music will now wait for each note, and the {guides} help only after a wrong one.",
    "off": "The {guides} are off, so this is all you.",
}


def set_mode(turn: Turn, wanted: str) -> None:
    if (mode := turn.limits.mode_for(wanted)) != wanted:
        turn.say(f"Your teacher has ruled out {wanted.replace('_', ' ')} mode.")
        if turn.state.mode not in turn.limits.forbidden_modes:
            return
    if mode != turn.state.mode and not turn.do(SetHapticMode(mode=mode)):
        return
    if turn.at_piano:
        waits = turn.state.haptics.timing == "free"
        turn.say("The music will wait for each chord." if waits else "You will play with the metronome.")
    elif turn.state.presets[mode].guide and (turn.state.paused or turn.state.spared):
        turn.say(f"We are using {mode.replace('_', ' ')} mode. {_limits(turn)}")
    else:
        explanation = _EXPLANATIONS.get(mode, "").format(guides=turn.guides)
        turn.say(explanation or f"We are using {mode}: {turn.state.haptics.describe()}.")


def choose_mode(turn: Turn, wanted: str) -> None:
    """For the coach's own choice, which passes over what the teacher or the learner has ruled out."""
    may_guide = turn.may_choose_gloves or not turn.state.can_wear_gloves
    set_mode(turn, Limits(forbidden_modes=turn.modes_ruled_out).mode_for(wanted) if may_guide else "off")


def may_wait(turn: Turn) -> bool:
    return turn.limits.no_gloves or "free_adaptive" not in turn.modes_ruled_out


def wait_for_them(turn: Turn) -> None:
    if turn.may_choose_gloves or not (turn.state.can_wear_gloves and may_wait(turn)):
        set_mode(turn, "free_adaptive")
    elif turn.do(DefineHapticPreset(name="waiting", timing="free")) and turn.do(
        SetHapticMode(mode="waiting")
    ):
        turn.say(f"The music will now wait for each note, and the {turn.guides} stay off.")


def note_wish_for_gloves(turn: Turn, wanted: bool) -> None:
    if turn.state.can_wear_gloves and turn.here.declined_gloves == wanted:
        turn.here.declined_gloves = not wanted
        turn.call(Remember(about="wants_gloves", text="yes" if wanted else "no"))


def put_gloves_away(turn: Turn) -> None:
    if turn.state.can_wear_gloves and turn.do(SetHapticMode(mode="off")):
        note_wish_for_gloves(turn, False)
        turn.say(f"I will leave the {turn.guides} off until you ask for them.")


def _limits(turn: Turn) -> str:
    if turn.state.paused:
        return "The gloves stay still until you tell me that all is well with them."
    return f"The {turn.guides} will leave your {fingers_in_words(turn.state.spared)} alone."


def set_hands(turn: Turn, hands: Hands) -> bool:
    done = turn.do(SelectHands(hands=hands))
    if done and len({note.staff for note in turn.state.song.notes}) == 1:
        turn.say(ONE_HAND)
    elif done:
        turn.say(
            "Both hands now." if hands == "both" else f"You take the {hands} hand, and I will play the other."
        )
    return done


def hands_apart(turn: Turn) -> bool:
    uses_both = len({note.hand for note in turn.state.passage().notes}) > 1
    return turn.at_piano and uses_both and set_hands(turn, "right")


def guide_one_hand(turn: Turn, hand: str) -> None:
    if turn.limits.no_gloves:
        turn.say(f"Your teacher has ruled out the {turn.guides}.")
        return
    now = turn.state.presets[turn.state.mode]
    now = now if now.guide else PRESETS[turn.limits.mode_for("hint")]
    fingers = (0, 1, 2) if hand == "left_hand" else (3, 4, 5)
    if turn.do(DefineHapticPreset(name=hand, fingers=fingers, **now.model_dump(exclude={"fingers"}))):
        turn.do(SetHapticMode(mode=hand))
        limited = turn.state.paused or {*fingers} & {*turn.state.spared}
        turn.say(
            _limits(turn) if limited else f"The {turn.guides} will guide only your {hand.replace('_', ' ')}."
        )


def lower_help(turn: Turn) -> bool:
    waits = turn.state.haptics.timing == "free"
    if mode := ("off" if waits else None) if turn.at_piano else _LESS_HELP.get(turn.state.mode, "off"):
        choose_mode(turn, mode)
    return mode is not None


def raise_help(turn: Turn) -> bool:
    waits = turn.state.haptics.timing == "free"
    if turn.state.can_wear_gloves and not turn.may_choose_gloves:
        return False
    mode = (None if waits else "free_adaptive") if turn.at_piano else _MORE_HELP.get(turn.state.mode, "force")
    while mode in turn.modes_ruled_out:
        mode = _MORE_HELP.get(mode)
    if mode:
        set_mode(turn, mode)
    return mode is not None


def set_tempo(turn: Turn, wanted: float) -> bool:
    multiplier = round(turn.limits.tempo_for(wanted), 3)
    changed = multiplier != turn.state.tempo_multiplier and turn.do(ModifyTempo(tempo_multiplier=multiplier))
    limit = ""
    if multiplier != round(wanted, 3):
        by_the_machine = multiplier in (SLOWEST_TEMPO, FASTEST_TEMPO)
        limit = ", which is as far as it goes" if by_the_machine else ", which is your teacher's limit"
    turn.say(f"The tempo is {'now' if changed else 'already'} {multiplier:.0%} of the written speed{limit}.")
    return changed


def slow_down(turn: Turn) -> bool:
    now, slowest = turn.state.tempo_multiplier, turn.limits.slowest
    return now > slowest and set_tempo(turn, max(slowest, now - TEMPO_STEP))


def keep_to_the_limits(turn: Turn) -> None:
    state, limits = turn.state, turn.limits
    if round(limits.tempo_for(state.tempo_multiplier), 3) != round(state.tempo_multiplier, 3):
        set_tempo(turn, state.tempo_multiplier)
    if state.mode in limits.forbidden_modes:
        set_mode(turn, state.mode)
    if bars := limits.bars_in_place_of(state.segment.first_bar, state.segment.last_bar):
        select(turn, bars.first_bar, bars.last_bar)


def select(turn: Turn, begin: int, end: int) -> bool:
    if bars := turn.limits.bars_in_place_of(begin, turn.state.song.whole.last_bar if end == -1 else end):
        turn.say(f"Your teacher has set {turn.named(bars)} for now.")
        return False
    done = turn.do(SelectSegment(begin=begin, end=end))
    if done:
        whole = turn.state.segment == turn.state.song.whole
        turn.say("We will take the whole song." if whole else f"We will take {turn.state.where}.")
    return done


def shorten(turn: Turn) -> bool:
    song, segment = turn.state.song, turn.state.segment
    first = song.bar_at(song.notes_in(segment)[0].start_quarters).number
    last = max(first, 1) + min(4, len(segment) // 2) - 1
    return len(segment) > 2 and select(turn, first, min(last, segment.last_bar))


def passage_from(song: Score, bar: int) -> Segment | None:
    """A short song is one passage. A long one is taken eight bars at a time, within its sections."""
    remaining = song.notes_in(Segment(bar, song.whole.last_bar)) if bar in song.whole else []
    if not remaining:
        return None
    if len(song.whole) <= _LONGEST_PASSAGE_BARS and bar == song.whole.first_bar:
        return song.whole
    first = song.bar_at(remaining[0].start_quarters).number
    limit = next((section for section in song.sections if first in section), song.whole).last_bar
    last = max(first, 1) + _PASSAGE_BARS - 1
    return Segment(first, limit if last + 2 >= limit else last)


def passage_around(song: Score, bars: Segment) -> Segment:
    passage = passage_from(song, song.whole.first_bar)
    while passage and passage.last_bar < bars.first_bar:
        passage = passage_from(song, passage.last_bar + 1)
    return (
        Segment(min(passage.first_bar, bars.first_bar), max(passage.last_bar, bars.last_bar))
        if passage
        else bars
    )
