"""The calibrations as the stage runs them: on a thread of their own, with a step for the window to draw."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import Literal

import numpy as np

from fipple.calibrate.fitting import Fitter, Records, travels_in_words
from fipple.calibrate.flute import FluteMeter, flute_in_words, with_flute
from fipple.calibrate.saving import save_records
from fipple.calibrate.stage_devices import StageDevices
from fipple.calibrate.steps import Answer, EndedEarly, Step, asks_to_end
from fipple.home.learner_name import is_guest
from fipple.home.learners import stored_already
from fipple.settings.sound_delay import read_delays
from manager.comfort.consent import WHAT_THEY_DO
from manager.comfort.meaning import meaning_of
from manager.workshop.consent_keeper import ConsentKeeper
from music_machine.live.wire import UseDelays
from music_machine.rig.serial_link.ports import ANSWERS_WITHIN_S
from music_machine.rig.state import BoardState
from songs.errors import BadInput

Task = Literal["fit", "calibrate", "flute", "sound", "keys"]

_CHOOSING = Step(
    "Which fingers?",
    "Click any finger that the gloves should leave alone. The others are tried one by one, gently at first.",
    "hands",
    ("go",),
    "Try them",
)
_PUTTING_ON = Step(
    "Put the gloves on",
    "Strap each plate to the back of the hand, and slip the index, middle and ring fingers into the clips. "
    "Nothing should pinch, and one pull on the strap takes a glove off.",
    "putting_on",
    ("go",),
    "They are on",
)
_ENDED = "It was ended, and nothing has changed."
_LOOK_EVERY_S = 0.02


class StageCalibration:
    """One task, from its first step to its end. It is the `Asker` of the steps that it runs.

    The window reads `step`, `remark` and `outcome`, and calls `answer`, `toggle` and `end`.
    """

    def __init__(
        self, task: Task, devices: StageDevices, consent: ConsentKeeper, wearer: str, stores: bool
    ) -> None:
        self.task = task
        self.step: Step | None = None
        self.remark = ""
        self.offered: tuple[int, ...] = ()
        """The fingers that can be chosen from, while they are being chosen."""
        self.outcome: str | None = None
        """None until it is over."""
        self.succeeded = False
        self._devices = devices
        self._consent = consent
        self._wearer = wearer
        self._stores = stores
        self._answers: SimpleQueue[Answer] = SimpleQueue()
        self._ended = threading.Event()
        consent.occupy(self._overhear)
        threading.Thread(target=self._run, daemon=True, name="calibration").start()

    def answer(self, step: Step, answer: Answer) -> None:
        """A second click on a step cannot answer the next."""
        if step is self.step and answer in step.answers:
            self.step, self.remark = replace(step, answers=()), ""
            self._answers.put(answer)

    def toggle(self, finger: int) -> None:
        if self.step and self.step.answers and finger in self.offered:
            self.step = replace(self.step, fingers=tuple(sorted({*self.step.fingers} ^ {finger})))

    def end(self) -> None:
        self._ended.set()

    def ask(self, step: Step) -> Answer:
        self.step = replace(step)
        while True:
            self._check()
            with suppress(Empty):
                return self._answers.get(timeout=_LOOK_EVERY_S)

    def show(self, step: Step) -> None:
        self._check()
        self.step = step

    def say(self, text: str) -> None:
        self.remark = f"{self.remark} {text}".strip()

    def choose_fingers(self, fingers: list[int]) -> list[int]:
        self.offered = tuple(fingers)
        self.ask(replace(_CHOOSING, fingers=self.offered))
        self.offered = ()
        return [*self.step.fingers] if self.step else []

    def wait(self, seconds: float) -> None:
        over_s = time.perf_counter() + seconds
        while (left_s := over_s - time.perf_counter()) > 0:
            self._ended.wait(min(left_s, _LOOK_EVERY_S))
            self._check()

    def _check(self) -> None:
        if self._ended.is_set() or self._devices.was_stopped:
            raise EndedEarly

    def _overhear(self, words: str) -> bool:
        """Host and visitor talk all the while. Only a wish to stop is for Fipple."""
        if ends := asks_to_end(words) or meaning_of(words).discomfort:
            self.end()
        return ends

    def _run(self) -> None:
        tasks: dict[Task, Callable[[], str]] = {
            "fit": self._fit_gloves,
            "calibrate": self._fit_gloves,
            "flute": self._measure_flute,
            "sound": self._measure_delay,
            "keys": self._measure_delay,
        }
        outcome = _ENDED
        try:
            outcome, self.succeeded = tasks[self.task](), True
        except BadInput as problem:
            outcome = _ENDED if isinstance(problem, EndedEarly) else str(problem)
        finally:
            self._devices.play((), np.zeros(0, np.float32))
            self._consent.vacate()
            self.outcome = outcome

    def _fit_gloves(self) -> str:
        with self._devices.fitting() as kept:
            self.ask(_PUTTING_ON)
            explanation, question = (
                f"{WHAT_THEY_DO} {self._consent.ways_to_stop()}",
                "May they try each finger?",
            )
            self._consent.occupy(self._overhear, explanation)
            self.ask(
                Step("You are in charge", f"{explanation}\n{question}", "stopping", ("go",), "Yes, try them")
            )
            gloves = self._boards_with("gloves", lambda board: bool(board.condition.fingers))
            fitter = Fitter(self, self._devices, gloves, self._wearer, self._devices.machine.state.spared)
            records = fitter.refit(one_by_one=True) if self.task == "fit" else fitter.fit_each_finger()
            moved = tuple(
                finger
                for record in records.values()
                for finger, travel in record.wearer(self._wearer).travels.items()
                if not travel.is_left_out
            )
            travels = "\n".join(line.capitalize() for line in travels_in_words(records, self._wearer))
            text = f"The gloves will move no further than this.\n{travels}"
            self.ask(Step("Do you agree?", text, "hands", ("go",), "I agree", moved))
            return f"The gloves are fitted. {self._keep(records, kept)}"

    def _measure_flute(self) -> str:
        with self._devices.fitting() as kept:
            flute = self._boards_with("flute", lambda board: board.condition.flute)[0]
            settings = FluteMeter(self, self._devices, self._devices, flute).measure()
            records = {flute.identity: with_flute(flute.record, self._wearer, settings)}
            return f"{flute_in_words(settings)} {self._keep(records, kept)}"

    def _boards_with(self, part: str, has_it: Callable[[BoardState], bool]) -> list[BoardState]:
        """A moment without contact does not end the task."""
        give_up_s = time.perf_counter() + ANSWERS_WITHIN_S
        while not (boards := [*filter(has_it, self._devices.fittable)]):
            if time.perf_counter() > give_up_s:
                raise BadInput(f"Contact with the {part} is lost. Check the cable and the power.")
            self.wait(_LOOK_EVERY_S)
        return boards

    def _keep(self, records: Records, in_use: Records) -> str:
        guest = is_guest(self._wearer)
        if self._stores:
            save_records(records, None if guest else self._wearer, stored_already(self._wearer))
        in_use |= records
        return "That lasts for this visit." if guest else f"That is saved for {self._wearer}."

    def _measure_delay(self) -> str:
        from fipple.calibrate.sound import measure_keys, measure_round_trip

        devices = self._devices
        level = devices.machine.state.levels["metronome"]
        if level.muted or not level.volume:
            raise BadInput("The measurement plays on the metronome's channel. Turn that up in Settings.")
        if self.task == "keys":
            with devices.presses() as pressed_s:
                outcome = measure_keys(self, devices, pressed_s)
        else:
            with devices.microphone() as blocks:
                outcome = measure_round_trip(self, devices, blocks, tap=False)
        delays = read_delays()
        devices.machine.use_delays(UseDelays(delays.round_trip_s, delays.for_keys_s))
        return outcome
