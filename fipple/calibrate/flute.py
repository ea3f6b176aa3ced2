"""Measuring a sensor flute: its touch thresholds, the wearer's breath, and the delay of its input."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

import numpy as np

from fipple.calibrate.boards import Boards
from fipple.calibrate.speakers import Speakers, play_beats
from fipple.calibrate.steps import Asker, EndedEarly, Picture, Step
from music_machine.audio import voices
from music_machine.rig.calibration import LONGEST_INPUT_DELAY_S, BoardRecord, FluteSettings
from music_machine.rig.fitting import SensorsRead
from music_machine.rig.serial_link.messages import Playing, Touch
from music_machine.rig.state import BoardState
from songs.errors import BadInput

Measured = TypeVar("Measured")

_LISTEN_S = 1.0
_BEAT_S = 0.6
_COUNT_IN, _BEATS = 4, 12
_FAINTEST_BREATH_PA = 20
_ON_THE_BEAT = Step(
    "The flute's delay",
    "Cover or open a hole on each beat, after four to count you in.",
    "beats",
    beats=_COUNT_IN + _BEATS,
    count_in=_COUNT_IN,
)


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


class FluteMeter:
    """Leads a player through the measurements of a sensor flute."""

    def __init__(self, asker: Asker, boards: Boards, speakers: Speakers, flute: BoardState) -> None:
        self._asker = asker
        self._boards = boards
        self._speakers = speakers
        self._flute = flute
        self._heard: list[SensorsRead] = []
        boards.watch_sensors(self._hear)

    def measure(self) -> FluteSettings:
        if fault := self._flute.condition.fault:
            raise BadInput(fault)
        self._use(FluteSettings())
        touch = self._until_it_works(
            lambda: touch_thresholds(
                self._touch("Hold the flute with every hole open", "open"),
                self._touch("Cover all six holes", "covered"),
            )
        )
        self._use(touch)
        breath = self._until_it_works(
            lambda: breath_thresholds(
                self._breath("Blow softly, for a low note", "soft"),
                self._breath("Blow hard, for a high note", "hard"),
            )
        )
        delay_s = self._until_it_works(self._delay_s)
        return FluteSettings.model_validate(touch.model_dump() | breath | {"input_delay_s": delay_s})

    def _until_it_works(self, measure: Callable[[], Measured]) -> Measured:
        while True:
            try:
                return measure()
            except EndedEarly:
                raise
            except BadInput as fault:
                self._asker.say(str(fault))

    def _hear(self, read: SensorsRead) -> None:
        if read.place == self._flute.place:
            self._heard.append(read)

    def _use(self, settings: FluteSettings) -> None:
        record = self._flute.record.model_copy(update={"flute": settings, "wearers": {}})
        self._boards.fit(self._flute.place, record)

    def _listen(self, instruction: str, picture: Picture) -> list[Playing | Touch]:
        step = Step("The flute", f"{instruction}, and keep it so for a second.", picture, go_label="Measure")
        self._asker.ask(replace(step, answers=("go",)))
        self._heard = []
        self._asker.show(step)
        self._asker.wait(_LISTEN_S)
        return [read.reading for read in self._heard.copy()]

    def _touch(self, instruction: str, picture: Picture) -> list[tuple[int, ...]]:
        heard = self._listen(instruction, picture)
        if readings := [reading.readings for reading in heard if isinstance(reading, Touch)]:
            return readings
        raise BadInput("The flute has stopped answering. Check its cable, end this, and begin again.")

    def _breath(self, instruction: str, picture: Picture) -> float:
        heard = self._listen(instruction, picture)
        return float(
            np.median([reading.breath_pa for reading in heard if isinstance(reading, Playing)] or [0])
        )

    def _delay_s(self) -> float:
        if self._asker.ask(replace(_ON_THE_BEAT, answers=("go", "skip"))) == "skip":
            return self._flute.record.flute.input_delay_s
        self._heard, speakers = [], self._speakers
        due_s = play_beats(
            self._asker, speakers, _ON_THE_BEAT, voices.click(speakers.rate, True), _BEAT_S, True
        )
        offset_s = speakers.now_s() - time.perf_counter()
        holes = [(r.at_s, r.reading.holes) for r in self._heard.copy() if isinstance(r.reading, Playing)]
        changes_s = [at_s for (_, before), (at_s, after) in pairwise(holes) if before != after]
        return input_delay_s([at_s - offset_s for at_s in due_s[_COUNT_IN:]], changes_s)


def with_flute(record: BoardRecord, wearer: str, flute: FluteSettings) -> BoardRecord:
    """It serves those who have not been measured, too."""
    own = record.wearer(wearer).model_copy(update={"flute": flute})
    return record.with_wearer(wearer, own).model_copy(update={"flute": flute})


def flute_in_words(flute: FluteSettings) -> str:
    return (
        f"The flute sounds from {flute.sounds_above_pa:.0f} Pa, and an octave up from "
        f"{flute.high_above_pa:.0f} Pa. Its delay is {1000 * flute.input_delay_s:.0f} ms."
    )
