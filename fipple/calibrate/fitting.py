"""Fitting gloves to a hand: a full calibration of each finger, or a refit within what that found."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

from fipple.calibrate.boards import Boards
from fipple.calibrate.steps import Answer, Asker, Step
from music_machine.haptics.comfort import FINGER_NAMES, fingers_in_words
from music_machine.rig.board import FULL_LEVEL
from music_machine.rig.calibration import (
    CENTRE_DEGREES,
    MOST_TRAVEL_DEGREES,
    NEUTRAL_WITHIN_DEGREES,
    BoardRecord,
    Mount,
    Travel,
)
from music_machine.rig.state import BoardState

_FIRST_DEGREES = 3
_STEP_DEGREES = 2
_PUSH_S = 0.6
_LEFT_OUT = Travel(up_degrees=0, down_degrees=0)
_UP, _DOWN = FULL_LEVEL, -FULL_LEVEL
_ADJUSTING: tuple[Answer, ...] = ("keep", "more", "less", "again")
_STOPPED = Step(
    "The gloves were stopped",
    "They let go, or would not arm. Check the hands, the stop button and the cable.",
    "stopping",
    ("resume",),
)

Records = dict[str, BoardRecord]
"""By each board's identity."""


class Fitter:
    """Leads a wearer through the trial pushes that fit the gloves to their hands.

    Each trial has limits of its own on the board, so a push can go no further than was asked for.
    """

    def __init__(
        self, asker: Asker, boards: Boards, gloves: Sequence[BoardState], wearer: str, spared: tuple[int, ...]
    ) -> None:
        self._asker = asker
        self._boards = boards
        self._spared = spared
        self._wearer = wearer
        self._gloves = dict(sorted((f, glove) for glove in gloves for f in glove.condition.fingers))
        self._records: Records = {glove.identity: glove.record for glove in gloves}
        self._armed: set[str] = set()

    def fit_each_finger(self) -> Records:
        for finger in self._choose_fingers(list(self._gloves)):
            self._set_mount(finger, self._mount(finger).neutral_degrees, self._mount(finger).up_sign)
            self._find_neutral(finger)
            self._find_direction(finger)
            up, down = (self._find_travel(finger, level) for level in (_UP, _DOWN))
            reach = Travel(up_degrees=up, down_degrees=down)
            self._change(finger, self._mount(finger).model_copy(update={"reach": reach}), reach)
        return self._records

    def refit(self, one_by_one: bool) -> Records:
        known = [finger for finger, glove in self._gloves.items() if finger in glove.record.mounts]
        if others := ", ".join(FINGER_NAMES[finger] for finger in self._gloves if finger not in known):
            self._asker.say(f"Left out, since they need a full calibration first: {others}.")
        fingers = self._choose_fingers(known)
        for group in [[finger] for finger in fingers] if one_by_one else filter(None, [fingers]):
            self._refit(group)
        return self._records

    def _refit(self, fingers: list[int]) -> None:
        reaches = {finger: self._mount(finger).reach for finger in fingers}
        most = max(max(reach.up_degrees, reach.down_degrees) for reach in reaches.values())

        def trial(step: Step, degrees: float) -> None:
            for finger, reach in reaches.items():
                self._change(finger, None, reach.at_most(degrees))
            self._try(step, _UP, _DOWN)

        step = _step_for(fingers, "Can you feel the lift and the press clearly, and is it comfortable?")
        step = replace(step, answers=(*_ADJUSTING, "leave_out"), limits=(min(1, most), most))
        if self._adjust(step, trial, min(_FIRST_DEGREES, most)) is None:
            for finger in fingers:
                self._change(finger, None, _LEFT_OUT)

    def _choose_fingers(self, fingers: list[int]) -> list[int]:
        if self._spared:
            self._asker.say(
                f"{self._wearer} has asked that the {fingers_in_words(self._spared)} be left alone."
            )
        chosen = self._asker.choose_fingers([finger for finger in fingers if finger not in self._spared])
        for finger in self._gloves.keys() - self._spared:
            self._change(finger, None, _LEFT_OUT)
        return chosen

    def _find_neutral(self, finger: int) -> None:
        def trial(step: Step, degrees: float) -> None:
            self._set_mount(finger, degrees, self._mount(finger).up_sign)
            self._try(step)

        limits = (CENTRE_DEGREES - NEUTRAL_WITHIN_DEGREES, CENTRE_DEGREES + NEUTRAL_WITHIN_DEGREES)
        step = replace(_step_for([finger], "At rest, is the finger free both ways?"), limits=limits)
        self._adjust(step, trial, self._mount(finger).neutral_degrees)

    def _find_direction(self, finger: int) -> None:
        mount = self._mount(finger)
        answer: Answer = "again"
        step = _step_for([finger], "Did it lift the finger, or press it down?")
        self._change(finger, mount, Travel())
        while answer == "again":
            self._try(step, _UP, shows_direction=False)
            answer = self._asker.ask(replace(step, answers=("up", "down", "again")))
        flipped: Literal[1, -1] = 1 if mount.up_sign < 0 else -1
        self._set_mount(finger, mount.neutral_degrees, mount.up_sign if answer == "up" else flipped)

    def _find_travel(self, finger: int, level: int) -> float:
        def trial(step: Step, degrees: float) -> None:
            self._change(finger, None, Travel(up_degrees=degrees, down_degrees=degrees))
            self._try(step, level)

        question = (
            "When it lifts, does the hole open?" if level == _UP else "When it presses, does the hole close?"
        )
        step = replace(_step_for([finger], question), limits=(1, MOST_TRAVEL_DEGREES))
        return self._adjust(step, trial, _FIRST_DEGREES) or 0

    def _adjust(self, step: Step, trial: Callable[[Step, float], None], degrees: float) -> float | None:
        """None if the finger is to be left out."""
        least, most = step.limits
        while True:
            step = replace(step, degrees=degrees)
            trial(step, degrees)
            answer = self._asker.ask(step)
            if answer in ("keep", "leave_out"):
                return degrees if answer == "keep" else None
            wanted = degrees + {"more": _STEP_DEGREES, "less": -_STEP_DEGREES}.get(answer, 0)
            if wanted != degrees == min(most, max(least, wanted)):
                self._asker.say("That is as far as it goes.")
            degrees = min(most, max(least, wanted))

    def _mount(self, finger: int) -> Mount:
        return self._records[self._gloves[finger].identity].mount(finger)

    def _set_mount(self, finger: int, neutral_degrees: float, up_sign: Literal[1, -1]) -> None:
        self._change(finger, Mount(neutral_degrees=neutral_degrees, up_sign=up_sign), _LEFT_OUT)

    def _change(self, finger: int, mount: Mount | None, travel: Travel) -> None:
        record = self._records[identity := self._gloves[finger].identity]
        wearer = record.wearer(self._wearer)
        record = record.with_wearer(
            self._wearer, wearer.model_copy(update={"travels": {**wearer.travels, finger: travel}})
        )
        mounts = {**record.mounts, finger: mount} if mount else record.mounts
        self._records[identity] = record.model_copy(update={"mounts": mounts})

    def _try(self, step: Step, *levels: int, shows_direction: bool = True) -> None:
        self._heed_stops()
        self._armed.clear()
        show = partial(replace, step, answers=())
        self._asker.show(show())
        for place, identity in {(self._gloves[f].place, self._gloves[f].identity) for f in step.fingers}:
            self._armed.add(place)
            if not self._boards.arm(place, self._records[identity]):
                break
        for level in levels:
            if self._all_armed():
                # It raises if somebody has asked to end while the gloves were being armed.
                self._asker.show(show(level=level if shows_direction else 0))
                self._boards.push(dict.fromkeys(step.fingers, level))
                self._asker.wait(_PUSH_S)
        self._boards.relax()
        if self._heed_stops():
            self._asker.say("That was cut short. If it was too much, ask for less.")

    def _all_armed(self) -> bool:
        return all(map(self._boards.is_armed, self._armed))

    def _heed_stops(self) -> bool:
        if self._all_armed():
            return False
        self._boards.hold()
        self._armed.clear()
        self._asker.ask(_STOPPED)
        return True


def _step_for(fingers: list[int], question: str) -> Step:
    title = f"{FINGER_NAMES[fingers[0]].capitalize()} finger" if len(fingers) == 1 else "All the fingers"
    return Step(title, question, "hands", _ADJUSTING, fingers=tuple(fingers))


def travels_in_words(records: Records, wearer: str) -> list[str]:
    travels = {
        f: travel for record in records.values() for f, travel in record.wearer(wearer).travels.items()
    }
    return [
        f"{FINGER_NAMES[finger]}: left out"
        if travel.is_left_out
        else f"{FINGER_NAMES[finger]}: {travel.up_degrees:g}° up, {travel.down_degrees:g}° down"
        for finger, travel in sorted(travels.items())
    ]
