"""What the machine does next in a routine or on a ladder, given the take that has just ended."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, Literal, Protocol

from music_machine.judging.review import Review
from music_machine.routines import measures
from music_machine.routines.definitions import Ladder, Routine, Step, share_with_every_hand
from music_machine.state import MachineState
from songs.errors import BadInput
from songs.score import WHOLE_BARS, Segment

_MOST_LADDER_TAKES, _FAILS_BEFORE_A_STEP_DOWN = 20, 2
_FAILS_BEFORE_HANDING_BACK = 2
_CLEARLY_FAILED = 0.5
"""A take of less accuracy fails even where its step has no pass mark."""
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Move:
    action: Literal["listen", "play"]
    changes: dict[str, Any]
    text: str


@dataclass(frozen=True)
class Finish:
    text: str
    passed: bool
    """The last step with a pass mark, with no failed take after it, or the ladder's goal."""


class Leader(Protocol):
    name: str
    ladder: Ladder | None
    suits_a_partner: bool

    def next(self, review: Review | None) -> Move | Finish:
        """With no review: at the start, and after the reference."""


ONCE_MORE = Move("play", {}, "Too many notes could not be heard clearly. Play it once more.")


def next_move(leader: Leader, review: Review | None, last: Move | None) -> Move | Finish:
    """A take that could not be heard neither passes nor fails."""
    if review and review.silent:
        return Finish("Nothing was played, so it has stopped.", False)
    if review is None or review.heard_enough:
        return leader.next(review)
    if last is ONCE_MORE:
        return Finish("Too little was heard again, so it has stopped. Move closer to the microphone.", False)
    return ONCE_MORE


class RoutineLeader:
    """Leads the learner through a routine's steps, one move after each take."""

    ladder: Ladder | None = None

    def __init__(self, routine: Routine, state: MachineState, hands_back: bool = False) -> None:
        self._state, self._hands_back = state, hands_back
        self.name = routine.name
        self._steps = routine.steps
        self.suits_a_partner = not any(step.mode or step.hands for step in routine.steps)
        size, whole = routine.bars_at_a_time or len(state.segment), state.segment
        # A pickup goes with the bars that it leads into.
        starts = [whole.first_bar, *range(max(1, whole.first_bar) + size, whole.last_bar + 1, size)]
        pieces = [
            Segment(first, after - 1)
            for first, after in zip(starts, [*starts[1:], whole.last_bar + 1], strict=True)
        ]
        pieces = [piece for piece in pieces if replace(state, segment=piece).passage().notes] or [whole]
        self._plan = [
            _changes(step, number, piece, state)
            for piece in pieces
            for number, step in enumerate(self._steps, 1)
        ]
        self._index = -1
        self._tries: dict[int, int] = {}
        self._unmet = self._fails_running = 0
        self._passed = False
        self._fails: Counter[int] = Counter()

    def next(self, review: Review | None) -> Move | Finish:
        step, verdict = self._steps[self._index % len(self._steps)], ""
        onward, number = self._index + 1, self._index % len(self._steps) + 1
        if review:
            tries = self._tries[self._index] = self._tries.get(self._index, 0) + 1
            passed, verdict = self._judge(step, review)
            self._passed = passed and (self._passed or step.until is not None)
            if self._is_stuck(passed):
                where = f"step {number} of {len(self._steps)}, in {self._selection}"
                return Finish(f"{verdict}Two takes have not passed, so it has stopped at {where}.", False)
            if not passed and step.until is not None and tries < step.tries:
                onward = self._index - (number - (step.back_to or number))
            elif not passed:
                self._unmet += 1
        if onward == len(self._plan):
            return Finish(f"{verdict}That is the end.{self._outcome()}", self._passed)
        self._index, step, changes = onward, self._steps[onward % len(self._steps)], self._plan[onward]
        doing = f"{'Listen to' if step.action == 'listen' else 'Play'} {self._selection}"
        if changes["score_hidden"] and step.action == "play":
            doing += " from memory"
        return Move(step.action, changes, f"{verdict}{doing}.")

    def _judge(self, step: Step, review: Review) -> tuple[bool, str]:
        if step.until is None:
            return review.accuracy * share_with_every_hand(review) >= _CLEARLY_FAILED, ""
        share = measures.share_of(step.measure, review, self._state) * share_with_every_hand(review)
        verdict = f"{share:.0%}{measures.NAMES[step.measure]}, with {step.until:.0%} needed. "
        return share + _ROUNDING >= step.until, verdict

    def _outcome(self) -> str:
        tested = [step.until is not None for step in self._steps if step.action == "play"]
        if self._unmet:
            return " Some of it needs more work."
        if not any(tested):
            return ""
        return " Every step was passed." if all(tested) else " Every step with a pass mark was passed."

    @property
    def _selection(self) -> str:
        return replace(self._state, **self._plan[self._index]).selection

    def _is_stuck(self, passed: bool) -> bool:
        """Two failures running, or two of one step with others passed in between."""
        self._fails_running = 0 if passed else self._fails_running + 1
        self._fails[self._index] += not passed
        fails = max(self._fails_running, self._fails[self._index])
        return self._hands_back and not passed and fails >= _FAILS_BEFORE_HANDING_BACK


def _changes(step: Step, number: int, piece: Segment, state: MachineState) -> dict[str, Any]:
    """What a step does not name is as it was before the routine."""
    if step.mode and step.mode not in state.presets:
        raise BadInput(f"Step {number} has no such mode. Choose from {', '.join(state.presets)}.")
    if step.hands not in (None, "both") and state.wind:
        raise BadInput(f"Step {number} is for one hand, which needs the piano. Leave its hands out.")
    named = {
        "mode": step.mode,
        "tempo_multiplier": step.tempo,
        "hands": step.hands,
        "score_hidden": step.hide_score,
        "overlay": step.overlay,
    }
    changes: dict[str, Any] = {
        name: getattr(state, name) if value is None else value for name, value in named.items()
    }
    changes["segment"] = (
        piece
        if step.begin is None
        else state.song.segment(step.begin, step.begin if step.end is None else step.end)
    )
    changes["trim"] = state.trim if step.begin is None and piece == state.segment else WHOLE_BARS
    in_the_step = replace(state, **changes)
    if step.until is not None and (fault := measures.why_it_cannot_be_told(step.measure, in_the_step)):
        raise BadInput(f"Step {number} {fault}")
    if not in_the_step.passage().notes:
        raise BadInput(
            f"Step {number} has nothing to play in {in_the_step.where}. Choose other bars or hands."
        )
    return changes


class LadderLeader:
    """Leads the learner up a tempo ladder, one move after each take."""

    name = "ladder"
    suits_a_partner = False

    def __init__(self, ladder: Ladder, state: MachineState, hands_back: bool = False) -> None:
        if state.trim != WHOLE_BARS:
            raise BadInput("A ladder is climbed on whole bars. Select those first.")
        self._hands_back = hands_back
        self.ladder: Ladder | None = ladder
        self._rules = ladder
        self._bpm = ladder.at_bpm or ladder.start_bpm
        self._written_bpm = state.beats_per_minute / state.tempo_multiplier
        self._mode = state.mode if state.presets[state.mode].timing == "fixed" else "off"
        self._takes = self._fails = 0

    def next(self, review: Review | None) -> Move | Finish:
        rules, verdict = self._rules, ""
        if review:
            score, self._takes = rules.score(review), self._takes + 1
            passed = score + _ROUNDING >= rules.pass_mark
            verdict = f"{score:.0%} {'passes' if passed else 'does not pass'}. "
            if passed and self._bpm >= rules.goal_bpm:
                return Finish(
                    f"{verdict}You have reached the goal of {rules.goal_bpm:g} beats a minute.", True
                )
            self._fails = 0 if passed else self._fails + 1
            cannot_go_down = self._bpm <= rules.start_bpm and self._fails % _FAILS_BEFORE_A_STEP_DOWN == 0
            if self._hands_back and not passed and cannot_go_down:
                return Finish(f"{verdict}That is twice on the lowest rung, so it has stopped.", False)
            rungs = 1 if passed else -(self._fails % _FAILS_BEFORE_A_STEP_DOWN == 0)
            self._bpm = min(rules.goal_bpm, max(rules.start_bpm, self._bpm + rungs * rules.step_bpm))
        self.ladder = rules.model_copy(update={"at_bpm": self._bpm})
        if self._takes == _MOST_LADDER_TAKES:
            return Finish(f"{verdict}That is enough for now. The ladder will resume at {self._bpm:g}.", False)
        changes = {"tempo_multiplier": round(self._bpm / self._written_bpm, 6), "mode": self._mode}
        return Move("play", changes, f"{verdict}Play at {self._bpm:g} beats a minute.")
