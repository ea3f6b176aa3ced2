"""Reads a .sf2 or .sf3 file: which waves a key sounds, and with what settings.

Of the libraries that do this, symusic plays some fonts many semitones out, and the others need a compiler or
a system package.
"""

import io
import math
import mmap
import struct
from collections import Counter
from collections.abc import Iterator
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
from numpy.typing import NDArray


class Setting(IntEnum):
    """The format's generators, by their numbers. An envelope's eight follow on from its delay."""

    START, END, LOOP_START, LOOP_END = 0, 1, 2, 3
    COARSE_START, COARSE_END, COARSE_LOOP_START, COARSE_LOOP_END = 4, 12, 45, 50
    CUTOFF, RESONANCE, PAN, ATTENUATION = 8, 9, 17, 48
    SWEEP_DELAY, SWEEP_TO_PITCH, SWEEP_TO_CUTOFF, VOLUME_DELAY = 25, 7, 11, 33
    INSTRUMENT, WAVE, LOOPING, KEYS, VELOCITIES = 41, 53, 54, 43, 44
    FIXED_KEY, ROOT_KEY, SEMITONES, CENTS, CENTS_PER_KEY = 46, 58, 51, 52, 56


class Header(NamedTuple):
    start: int
    end: int
    loop_start: int
    loop_end: int
    rate: int
    root_key: int
    cents: int
    kind: int


class Layer(NamedTuple):
    header: Header
    settings: Counter[int]


class _Zone(NamedTuple):
    settings: dict[int, int]
    modulators: dict[tuple[int, int, int], int]
    """The amount, by source, setting and second source."""


_TABLES = {
    **{"phdr": "<20x3H12x", "inst": "<20xH", "shdr": "<20x5IBb2xH"},
    **dict.fromkeys(("pbag", "ibag"), "<2H"),
    **dict.fromkeys(("pgen", "igen"), "<Hh"),
    **dict.fromkeys(("pmod", "imod"), "<2HhH2x"),
}
_ENVELOPE_TIMES = (25, 26, 27, 28, 30, 33, 34, 35, 36, 38)
_USUAL = _Zone(
    dict.fromkeys(_ENVELOPE_TIMES, -12_000)
    | {Setting.CUTOFF: 13_500, Setting.FIXED_KEY: -1, Setting.ROOT_KEY: -1, Setting.CENTS_PER_KEY: 100},
    {(0x502, Setting.ATTENUATION, 0): 960},
)
_NOT_FOR_PRESETS = (0, 1, 2, 3, 4, 12, 45, 46, 50, 53, 54, 58)
_ATTENUATION_SHARE = 0.4
"""Fonts are made for the sound cards that took only so much of it."""
_COMPRESSED, _IN_A_CARDS_MEMORY = 0x10, 0x8000
_COARSE = 32_768


class SoundFontFile:
    """Only the waves that are asked for are read. A damaged file raises."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            chunks = dict(_chunks(memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))[12:]))
        self._waves = chunks["smpl"]
        self._tables = {name: [*struct.iter_unpack(form, chunks[name])] for name, form in _TABLES.items()}

    def layers(self, bank: int, program: int, key: int, velocity: int) -> Iterator[Layer]:
        presets = [preset[:2] for preset in self._tables["phdr"][:-1]]
        if (program, bank) not in presets:
            return
        for outer in self._zones("phdr", presets.index((program, bank)), key, velocity):
            for inner in self._zones("inst", outer.settings[Setting.INSTRUMENT], key, velocity):
                settings = Counter(inner.settings)
                settings.update({n: by for n, by in outer.settings.items() if n not in _NOT_FOR_PRESETS})
                settings[Setting.ATTENUATION] = round(_ATTENUATION_SHARE * settings[Setting.ATTENUATION])
                for (source, setting, second), amount in (
                    *inner.modulators.items(),
                    *outer.modulators.items(),
                ):
                    share = _share(source, key, velocity) * _share(second, key, velocity)
                    settings[setting] += round(amount * share)
                header = Header(*self._tables["shdr"][settings[Setting.WAVE]])
                if not header.kind & _IN_A_CARDS_MEMORY:
                    yield Layer(header, settings)

    def wave(self, layer: Layer) -> tuple[NDArray[np.float32], range]:
        """With its loop, which is empty where it has none."""
        header, settings = layer
        if header.kind & _COMPRESSED:
            wave = soundfile.read(io.BytesIO(self._waves[header.start : header.end]), dtype="float32")[0]
            origin = 0
        else:
            wave = np.frombuffer(self._waves[2 * header.start : 2 * header.end], "<i2") / np.float32(32_768)
            origin = header.start
        start, end, loop_start, loop_end = (
            max(0, place + settings[Setting[name]] + _COARSE * settings[Setting[f"COARSE_{name}"]])
            for name, place in (
                ("START", 0),
                ("END", len(wave)),
                ("LOOP_START", header.loop_start - origin),
                ("LOOP_END", header.loop_end - origin),
            )
        )
        wave = wave[start:end]
        loops = settings[Setting.LOOPING] & 1
        return wave, range(max(0, loop_start - start), min(len(wave), loop_end - start) if loops else 0)

    def _zones(self, table: str, number: int, key: int, velocity: int) -> Iterator[_Zone]:
        """Those of a preset or instrument that hold the note. A first one that leads nowhere is for all."""
        level, leads_to, shared = (
            ("p", Setting.INSTRUMENT, _Zone({}, {})) if table == "phdr" else ("i", Setting.WAVE, _USUAL)
        )
        first, last = (self._tables[table][n][-1] for n in (number, number + 1))
        for bag in range(first, last):
            settings, modulators = map(slice, *self._tables[f"{level}bag"][bag : bag + 2])
            zone = _Zone(
                shared.settings | dict(self._tables[f"{level}gen"][settings]),
                shared.modulators
                | {(a, to, b): by for a, to, by, b in self._tables[f"{level}mod"][modulators]},
            )
            if leads_to not in zone.settings:
                shared = zone if bag == first else shared
            elif _holds(zone, Setting.KEYS, key) and _holds(zone, Setting.VELOCITIES, velocity):
                yield zone


def _chunks(data: memoryview) -> Iterator[tuple[str, memoryview]]:
    while len(data) >= 8:
        name, size = struct.unpack_from("<4sI", data)
        content, data = data[8 : 8 + size], data[8 + size :]
        if name == b"LIST":
            yield from _chunks(content[4:])
        else:
            yield name.decode("latin-1"), content
        # Not every writer pads a chunk of odd size.
        if size % 2 and bytes(data[:1]) == b"\0":
            data = data[1:]


def _holds(zone: _Zone, span: Setting, value: int) -> bool:
    highest, lowest = divmod(zone.settings.get(span, 0x7F00) & 0xFFFF, 256)
    return lowest <= value <= highest


def _share(source: int, key: int, velocity: int) -> float:
    """Of a modulator's amount. No wheel or pedal is moved, so theirs is nothing."""
    if not source & 0xFF:
        return 1.0
    if (value := {2: velocity, 3: key}.get(source & 0xFF)) is None:
        return 0.0
    falls, two_sided, curve = source & 0x100, source & 0x200, source >> 10
    way = 1 - value / 127 if falls else value / 127
    if curve == 3:
        return 1.0 if way >= 0.5 else -1.0 if two_sided else 0.0
    way = 2 * way - 1 if two_sided else way
    size = abs(way)
    return math.copysign({1: _concave(size), 2: 1 - _concave(1 - size)}.get(curve, size), way)


def _concave(way: float) -> float:
    return min(1.0, -40 / 96 * math.log10(max(1e-9, 1 - way)))
