"""A running workshop's boards, speakers and microphone, as a calibration uses them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count

from fipple.calibrate.boards import ARMS_WITHIN_S
from music_machine.audio.signals import Block, Captured
from music_machine.audio.voices import Samples
from music_machine.events import Event
from music_machine.instruments.messages import NoteOn
from music_machine.live.client import LiveMachine
from music_machine.live.wire import FromDevices, LendMicrophone, Probe
from music_machine.processes.waiting import wait_until
from music_machine.rig.board import Latch, Levels
from music_machine.rig.calibration import BoardRecord
from music_machine.rig.fitting import BeginFitting, FitBoard, SensorsRead, TryFingers
from music_machine.rig.state import BoardState
from songs.errors import BadInput

_BEGINS_WITHIN_S = 10.0
_RATE_WITH_NO_SOUND = 16_000


class StageDevices:
    """Both `Boards` and `Speakers`, by way of the machine's process."""

    def __init__(self, machine: LiveMachine) -> None:
        self.machine = machine
        self._numbers = count(1)
        self._fitting = 0
        self._watcher: Callable[[SensorsRead], None] | None = None
        self._blocks: list[Block] | None = None
        self._pressed_s: list[float] | None = None
        machine.listen(self._hear_event)
        machine.listen_to_devices(self._hear_device)

    @property
    def fittable(self) -> list[BoardState]:
        return [board for board in self.machine.rig.attached if board.identity]

    @property
    def was_stopped(self) -> bool:
        """By Escape, the stop button or a word of pain, any of which ends a fitting."""
        return bool(self._fitting) and self.machine.rig.fitting != self._fitting

    @contextmanager
    def fitting(self) -> Iterator[dict[str, BoardRecord]]:
        """The boards take up what is put in it, by their identity, and otherwise go back to how they were."""
        number, kept = next(self._numbers), dict[str, BoardRecord]()
        self.machine.send(BeginFitting(number))
        try:
            if not wait_until(lambda: self.machine.rig.fitting == number, _BEGINS_WITHIN_S):
                raise BadInput("The music machine did not answer. Try again.")
            self._fitting = number
            yield kept
        finally:
            self._fitting, self._watcher = 0, None
            before = self.machine.rig_settings.calibration
            self.machine.end_fitting(before.model_copy(update={"boards": before.boards | kept}))

    @contextmanager
    def microphone(self) -> Iterator[list[Block]]:
        self._blocks = blocks = list[Block]()
        self.machine.send(LendMicrophone(True))
        try:
            if not wait_until(lambda: blocks, _BEGINS_WITHIN_S / 2):
                raise BadInput("No microphone is working. Connect one, or measure by keys, which needs none.")
            yield blocks
        finally:
            self._blocks = None
            self.machine.send(LendMicrophone(False))

    @contextmanager
    def presses(self) -> Iterator[list[float]]:
        self._pressed_s = pressed_s = list[float]()
        try:
            yield pressed_s
        finally:
            self._pressed_s = None

    def press(self, at_s: float) -> None:
        if (pressed_s := self._pressed_s) is not None:
            pressed_s.append(at_s)

    def fit(self, place: str, record: BoardRecord) -> None:
        self.machine.send(FitBoard(place, record, arm=False))

    def arm(self, place: str, record: BoardRecord) -> bool:
        self.machine.send(FitBoard(place, record, arm=True))

        def is_ready() -> bool:
            return any((b.place, b.record, b.ready) == (place, record, True) for b in self.fittable)

        wait_until(lambda: is_ready() or self.was_stopped, ARMS_WITHIN_S)
        return is_ready()

    def is_armed(self, place: str) -> bool:
        return any((board.place, board.condition.latch) == (place, Latch.ARMED) for board in self.fittable)

    def push(self, levels: Levels) -> None:
        self.machine.send(TryFingers(levels))

    def relax(self) -> None:
        self.machine.send(TryFingers({}))

    def hold(self) -> None:
        """Nothing but a trial can move them."""
        self.relax()

    def watch_sensors(self, watcher: Callable[[SensorsRead], None]) -> None:
        self._watcher = watcher

    @property
    def rate(self) -> int:
        return (self.machine.report and self.machine.report.output_rate) or _RATE_WITH_NO_SOUND

    @property
    def delay_s(self) -> float:
        return self.machine.report.output_delay_s if self.machine.report else 0.0

    def now_s(self) -> float:
        return self.machine.now_s()

    def play(self, times_s: Sequence[float], sound: Samples) -> None:
        self.machine.send(Probe(tuple(times_s), sound))

    def _hear_event(self, event: Event) -> None:
        # Through a microphone, the clicks themselves could pass for notes.
        if isinstance(event, NoteOn) and not self.machine.state.acoustic:
            self.press(event.at_s)

    def _hear_device(self, message: FromDevices) -> None:
        if isinstance(message, SensorsRead) and (watcher := self._watcher):
            watcher(message)
        elif isinstance(message, Captured) and (blocks := self._blocks) is not None:
            blocks.append(message.microphone)
