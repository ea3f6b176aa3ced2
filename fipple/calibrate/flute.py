"""Measuring a sensor flute: its touch thresholds, the wearer's breath, and the delay of its input."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import pairwise

import numpy as np

from fipple import terminal
from fipple.calibrate.fitting import EndedEarly, ask_or_quit
from music_machine.audio.clock import SampleClock
from music_machine.audio.output import SoundOutput
from music_machine.judging.passage import Click
from music_machine.rig.bench import Bench
from music_machine.rig.calibration import LONGEST_INPUT_DELAY_S, FluteSettings
from music_machine.rig.serial_link.messages import Playing, Touch
from music_machine.rig.serial_link.serial_board import SerialBoard
from songs.errors import BadInput

_LISTEN_S = 1.0
_BEAT_S = 0.6
_COUNT_IN, _BEATS = 4, 12
_FAINTEST_BREATH_PA = 20


def touch_thresholds(open_: Sequence[Sequence[int]], covered: Sequence[Sequence[int]]) -> FluteSettings:
    low, high = np.percentile(open_, 95, axis=0), np.percentile(covered, 5, axis=0)
    if deaf := [str(hole + 1) for hole in np.flatnonzero(high < 1.15 * low + 4)]:
        raise BadInput(
            f"Covering made too little difference at hole {', '.join(deaf)}. Check the pad's wire."
        )
    above, below = (tuple(int(value) for value in low + share * (high - low)) for share in (0.55, 0.35))
    return FluteSettings(covered_above=above, open_below=below)


def breath_thresholds(soft_pa: float, hard_pa: float) -> dict[str, float]:
    if soft_pa < _FAINTEST_BREATH_PA:
        raise BadInput("Hardly any breath reached the sensor. Check the tube, and blow a little more.")
    if hard_pa < 2 * soft_pa:
        raise BadInput("The hard breath must be at least twice the soft one. Make them further apart.")
    sounds_pa = min(max(0.4 * soft_pa, 0.75 * _FAINTEST_BREATH_PA), 2000)
    return {
        "sounds_above_pa": round(sounds_pa),
        "high_above_pa": round(min((soft_pa * hard_pa) ** 0.5, 9000)),
    }


def input_delay_s(beats_s: Sequence[float], changes_s: Sequence[float]) -> float:
    """People tap a little early, so a small true delay comes out as none."""
    offsets_s = [
        min((change_s - beat_s for change_s in changes_s), key=abs, default=9.0) for beat_s in beats_s
    ]
    if len(answered := [offset for offset in offsets_s if abs(offset) < _BEAT_S / 2]) < len(beats_s) / 2:
        raise BadInput("Too few of the beats had a finger change. Move a finger on every beat.")
    return round(float(np.clip(np.median(answered), 0, LONGEST_INPUT_DELAY_S)), 3)


@contextmanager
def _faults_shown() -> Iterator[None]:
    """So that the step can be tried again."""
    try:
        yield
    except EndedEarly:
        raise
    except BadInput as fault:
        terminal.say(str(fault))


def _beat_time() -> list[float]:
    """Shows the beats, and clicks them if there is sound. Returns their times."""
    clock, beats_s = SampleClock(0.0), []
    clicks = [Click(1 + beat * _BEAT_S, beat % 4 + 1) for beat in range(_COUNT_IN + _BEATS)]
    with ExitStack() as leaving:
        sound = None
        with suppress(BadInput):
            sound = leaving.enter_context(closing(SoundOutput(clock)))
        origin_s = clock.now_s()
        if sound:
            sound.mixer.schedule_metronome(origin_s, clicks)
        for click in clicks:
            time.sleep(max(0.0, origin_s + click.at_s - clock.now_s()))
            beats_s.append(origin_s + click.at_s - clock.offset_s)
            print(click.beat if len(beats_s) <= _COUNT_IN else "●", end=" ", flush=True)
        time.sleep(_BEAT_S / 2)
    print()
    return beats_s


class FluteMeter:
    """Leads a player through the measurements of a sensor flute."""

    def __init__(self, bench: Bench, board: SerialBoard) -> None:
        self._bench = bench
        self._board = board
        self._heard: list[tuple[float, Playing | Touch]] = []
        board.watch_sensors = lambda reading, at_s: self._heard.append((at_s, reading))

    def measure(self) -> FluteSettings:
        self._use(FluteSettings())
        while True:
            with _faults_shown():
                touch = touch_thresholds(
                    self._touch("Hold the flute with every hole open"), self._touch("Cover all six holes")
                )
                break
        self._use(touch)
        while True:
            with _faults_shown():
                breath = breath_thresholds(
                    self._breath("softly, for a low note"), self._breath("hard, for a high note")
                )
                break
        delay_s = 0.0
        while (
            ask_or_quit("Cover or open a hole on each beat, after four to count you in. Enter, or s skips:")
            != "s"
        ):
            with _faults_shown():
                delay_s = self._delay_s()
                break
        return FluteSettings.model_validate(touch.model_dump() | breath | {"input_delay_s": delay_s})

    def _use(self, settings: FluteSettings) -> None:
        record = self._board.record.model_copy(update={"flute": settings, "wearers": {}})
        self._bench.do(lambda: self._board.fit(record))

    def _listen(self, instruction: str) -> list[Playing | Touch]:
        ask_or_quit(f"{instruction}, press Enter, and keep it so for a second:")
        self._heard = []
        time.sleep(_LISTEN_S)
        return [reading for _, reading in self._heard]

    def _touch(self, instruction: str) -> list[tuple[int, ...]]:
        if readings := [
            reading.readings for reading in self._listen(instruction) if isinstance(reading, Touch)
        ]:
            return readings
        raise BadInput("The flute has stopped answering. Check its cable, type q, and calibrate again.")

    def _breath(self, manner: str) -> float:
        heard = self._listen(f"Blow {manner}")
        return float(
            np.median([reading.breath_pa for reading in heard if isinstance(reading, Playing)] or [0])
        )

    def _delay_s(self) -> float:
        self._heard = []
        beats_s = _beat_time()
        holes = [(at_s, reading.holes) for at_s, reading in self._heard if isinstance(reading, Playing)]
        changes_s = [at_s for (_, before), (at_s, after) in pairwise(holes) if before != after]
        return input_delay_s(beats_s[_COUNT_IN:], changes_s)
