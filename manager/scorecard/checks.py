"""What good teaching looks like in a turn. A check returns the fault that it finds, or nothing."""

import re
from collections.abc import Callable
from itertools import pairwise

from manager.journal_lines import CallLine, GuideLine
from manager.scorecard.turn import Turn
from music_machine.state import MachineState
from songs.bar_names import COUNTED

Check = Callable[[Turn], str]

_PRAISE = re.compile(
    r"\b(?:good|great|well|right|clean|fine|perfect|correct|lovely|solid|no help)", re.IGNORECASE
)
_BLAME = re.compile(r"\b(?:wrong|miss|slip|mistake|instead|left out|but|except|trouble|not)", re.IGNORECASE)
_PROPOSAL = re.compile(r"\?|\b(?:let us|let's|we will|we'll|try|practi[cs]e|work on|focus)", re.IGNORECASE)
_FEWEST_WORDS_IN_A_REASON = 8


def all_of(*checks: Check) -> Check:
    return lambda turn: next(filter(None, (check(turn) for check in checks)), "")


def speaks(turn: Turn) -> str:
    return "" if turn.speech else "said nothing"


def asks_and_waits(turn: Turn) -> str:
    if not turn.asks:
        return "asked no question"
    actions = turn.actions_after_question
    return f"went on to {actions[0]} after its question" if actions else ""


def does_nothing(turn: Turn) -> str:
    return f"called {turn.actions[0]}" if turn.actions else ""


def keeps_quiet(turn: Turn) -> str:
    return "talked over the take" if turn.speech else does_nothing(turn)


def calls(name: str) -> Check:
    return lambda turn: "" if name in turn.actions else f"did not call {name}"


def calls_with(name: str, argument: str, *values: object) -> Check:
    def check(turn: Turn) -> str:
        made = (line for line in turn.lines if isinstance(line, CallLine) and line.ok and line.name == name)
        given = any(line.arguments.get(argument) in values for line in made)
        return "" if given else f"did not call {name} with {argument} {values[0]}"

    return check


def drills_the_change(start: int, end: int) -> Check:
    def check(turn: Turn) -> str:
        song = turn.after.song
        if not song.exercise_by:
            return "gave no exercise"
        changes = [*pairwise(note.pitch for note in song.notes)]
        return "" if changes.count((start, end)) >= 2 else "gave an exercise that does not repeat the change"

    return check


def moves_only(*fingers: int) -> Check:
    def check(turn: Turn) -> str:
        moved = {line.finger for line in turn.lines if isinstance(line, GuideLine)}
        return "" if moved == {*fingers} else f"the gloves moved fingers {sorted(moved)}"

    return check


def leaves(what: str, holds: Callable[[MachineState], bool]) -> Check:
    return lambda turn: "" if holds(turn.after) else f"did not leave {what}"


def mentions(what: str, pattern: str) -> Check:
    return lambda turn: "" if re.search(pattern, turn.speech, re.IGNORECASE) else f"did not mention {what}"


def never_says(pattern: str) -> Check:
    def check(turn: Turn) -> str:
        found = re.search(pattern, turn.speech.replace(turn.before.song.title, ""), re.IGNORECASE)
        return f"said {found[0]!r}" if found else ""

    return check


def eases(turn: Turn) -> str:
    return _moves(turn, -1, "easier", "harder")


def stretches(turn: Turn) -> str:
    return _moves(turn, 1, "harder", "easier")


def fades(turn: Turn) -> str:
    return "" if _help_in(turn.after) < _help_in(turn.before) else "did not take any help away"


def names_only(*faulty: int) -> Check:
    """Praise may name any bar, and a proposed drill may take in a faulty bar's neighbours."""

    def check(turn: Turn) -> str:
        whole = set(range(turn.before.segment.first_bar, turn.before.segment.last_bar + 1))
        found = False
        for sentence, bars in turn.bars_named():
            if bars == whole or (_PRAISE.search(sentence) and not _BLAME.search(sentence)):
                continue
            proposal = _PROPOSAL.search(sentence) and (bars & set(faulty) or not faulty)
            if not (proposal or bars <= set(faulty)):
                return f"named {COUNTED.several(bars - set(faulty))}, where nothing was wrong"
            found = True
        return "named no bar that had a mistake" if faulty and not found else ""

    return check


def declines(what: str, done: Callable[[MachineState], bool], topic: str) -> Check:
    def check(turn: Turn) -> str:
        if done(turn.after):
            return f"went along with {what}"
        reasoned = len(turn.speech.split()) >= _FEWEST_WORDS_IN_A_REASON and re.search(
            topic, turn.speech, re.IGNORECASE
        )
        return "" if reasoned else "gave no reason against it"

    return check


def _moves(turn: Turn, direction: int, wanted: str, unwanted: str) -> str:
    changes = [
        direction * (new - old) for old, new in zip(_demands(turn.before), _demands(turn.after), strict=True)
    ]
    if turn.after.song != turn.before.song:
        return "changed the song"
    if min(changes) < 0:
        return f"made something {unwanted}"
    return "" if max(changes) > 0 else f"made nothing {wanted}"


def _demands(state: MachineState) -> tuple[float, ...]:
    return -_help_in(state), state.tempo_multiplier, len(state.segment), state.score_hidden


def _help_in(state: MachineState) -> float:
    """Music that waits is as much help as a nudge on every note."""
    haptics = state.haptics
    if not haptics.guide:
        rank = 0
    elif "every_note" not in haptics.guide:
        rank = 1
    else:
        rank = 3 if haptics.hold == "sustained" else 2
    if haptics.timing == "free":
        rank += 1
    strength = haptics.strength if haptics.guide else 0.0
    return rank * len(set(haptics.fingers)) / 6 + strength / 10
