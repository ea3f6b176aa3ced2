"""Measures a film from its decoded file: when things are seen, and when they are heard."""

from dataclasses import dataclass

import av
import numpy as np
from pygame import FRect

from fipple.stage.layout import lay_out
from fipple.stage.painter import DESIGN_SIZE

_AUDIBLE = 0.004
_QUIET_S = 0.06
_DARK, _BRIGHT = 80, 170


def timed_script(rounds):
    """The notes are short and late, so that each of them, like each click and line, follows a silence."""
    teacher = "Well done. Keep your fingers close to the holes, and try those two bars once more."
    take = f"teacher: {teacher}\ncall: StartSession()\nplays: short; late\nwait: end\n"
    opening = 'call: SelectSegment(1, 2)\ncall: SetHapticMode("hint")\n'
    opening += 'call: SetVolume(channel="reference", muted=True)\n'
    return f"fipple script: 1\nsong: Hot Cross Buns\n{opening}{take * rounds}"


@dataclass
class Watched:
    """Times at which the count changed, a played note was named, and a caption appeared."""

    frame_s: float
    length_s: float
    counts_s: list
    notes_s: list
    captions_s: list


def watch(path):
    counts_s, notes_s, captions_s, before = [], [], [], None
    with av.open(str(path)) as file:
        stream = file.streams.video[0]
        scale = stream.height / DESIGN_SIZE[1]
        areas = lay_out(FRect(0, 0, stream.width / scale, DESIGN_SIZE[1]))
        places = (
            (areas.centre.centerx, areas.centre.bottom - 120, 36, 36),
            (areas.chart.right - 72, areas.chart.top + 70, 30, 5),
            (areas.controls.centerx, areas.controls.top + 42, 200, 30),
        )
        for frame in file.decode(stream):
            grey = frame.to_ndarray(format="gray")
            count, note, caption = (_part(grey, scale, *place) for place in places)
            named, captioned = note.max() > _BRIGHT, caption.max() > _BRIGHT
            if before:
                if np.median(count) < _DARK and np.abs(count - before[0]).mean() > 8:
                    counts_s.append(frame.time)
                if named and not before[1]:
                    notes_s.append(frame.time)
                if captioned and not before[2]:
                    captions_s.append(frame.time)
            before = count, named, captioned
        frame_s = float(1 / stream.guessed_rate)
        return Watched(frame_s, frame.time + frame_s, counts_s, notes_s, captions_s)


def _part(grey, scale, x, y, half_width, half_height):
    rows = slice(round((y - half_height) * scale), round((y + half_height) * scale))
    return grey[rows, round((x - half_width) * scale) : round((x + half_width) * scale)].astype(int)


@dataclass
class Sound:
    samples: np.ndarray
    rate: int
    start_s: float

    def between(self, from_s, to_s):
        first, last = (max(0, round((at_s - self.start_s) * self.rate)) for at_s in (from_s, to_s))
        return self.samples[first:last]

    def onsets_s(self):
        loud = np.flatnonzero(np.abs(self.samples) > _AUDIBLE)
        after_quiet = np.diff(loud, prepend=-self.rate) > _QUIET_S * self.rate
        return self.start_s + loud[after_quiet] / self.rate

    def loudest_hz(self, from_s, to_s):
        part = self.between(from_s, to_s)
        return np.abs(np.fft.rfft(part)).argmax() * self.rate / len(part)


def listen(path):
    """As a sound card plays it: one sample after another, from the first one's time."""
    with av.open(str(path)) as file:
        frames = [(frame.time, frame.rate, frame.to_ndarray()[0]) for frame in file.decode(audio=0)]
    return Sound(np.concatenate([samples for *_, samples in frames]), frames[0][1], frames[0][0])


def picture_lags_s(seen_s, sound):
    """Behind the nearest onset."""
    onsets_s = sound.onsets_s()
    return np.array([at_s - onsets_s[np.abs(onsets_s - at_s).argmin()] for at_s in seen_s])
