"""The requests that the coach argues against. Asked a second time, it does as it is told."""

from functools import partial

from manager.teachers.coach import feedback, levers
from manager.teachers.coach.hearing.meant import Understanding
from manager.teachers.coach.lesson import Lesson
from manager.teachers.coach.turn import Turn

_INSECURE_BELOW = 0.7


class Objections:
    def __init__(self, lesson: Lesson) -> None:
        self._lesson = lesson
        self._raised: set[tuple[str, int]] = set()

    def raise_any(self, turn: Turn, heard: Understanding) -> bool:
        lesson, review = self._lesson, self._lesson.last_review
        reason = self._reason_against(turn, heard)
        if not (reason and review) or (reason, len(lesson.pupil.takes)) in self._raised:
            return False
        self._raised.add((reason, len(lesson.pupil.takes)))
        turn.say(f"{reason} Ask me again if you still want it.")
        if review.mistakes:
            bars = feedback.weakest_bars(review)
            lesson.offer_take(
                turn,
                f"Shall we get {turn.named(bars, goes_on=True)} right first?",
                partial(lesson.drill, bars=bars),
            )
        else:
            lesson.offer_take(turn, "Shall we try it with less help instead?", levers.lower_help)
        return True

    def _reason_against(self, turn: Turn, heard: Understanding) -> str:
        review, state = self._lesson.last_review, turn.state
        if review is None or review.silent or heard.title or state.segment.first_bar not in review.segment:
            return ""
        wants_force = heard.mode == "force" or "full_guidance" in heard.wishes
        wants_force &= (
            review.timed and review.segment == state.segment and "force" not in turn.limits.forbidden_modes
        )
        if review.accuracy < _INSECURE_BELOW:
            if "faster" in heard.wishes or (heard.tempo_multiplier or 0) > state.tempo_multiplier:
                return (
                    "Not yet, I think: the notes are not secure, and more speed would turn slips into habits."
                )
            if "hide_score" in heard.wishes:
                return (
                    "I would keep the score for now: playing from memory would fix the wrong notes in "
                    "your head."
                )
            if "next" in heard.wishes:
                return "I would stay with these bars first: what comes next builds on them."
        elif not review.mistakes and wants_force and state.mode != "force" and state.can_wear_gloves:
            return (
                "You have just played it yourself. You learn from what your own fingers do, not the "
                f"{turn.guides}."
            )
        return ""
