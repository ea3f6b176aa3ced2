"""What the model knows of each instrument: how the partials and the noise of its notes rise and fall.

`python -m benchmarks.timbres.fitting` measures them.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from music_machine.audio.timbres.sample import RATE
from music_machine.instruments.tones import DRUMS, Timbre

FILE = Path(__file__).with_name("shapes.npz")
VERSION = 1
BAND_EDGES_HZ = np.geomspace(300, RATE / 2 + 260, 25) - 260
QUIETEST_DB, STEP_DB = -110.0, 1.0
"""A level is stored as the whole steps by which it lies above the quietest."""


@dataclass(frozen=True)
class Shape:
    ratios: NDArray[np.float64]
    """Of each partial's frequency to the note's."""
    levels_db: NDArray[np.float64]
    """A row for each of `moments_s`. The columns are the partials and then the bands of noise."""
    length_s: float
    lasts: bool
    """Whether it holds its last levels for as long as it is played."""
    release_s: float
    """Once let go, it falls by 8.7 dB in this time."""

    @property
    def moments_s(self) -> NDArray[np.float64]:
        return moments_s(self.length_s, len(self.levels_db))


def moments_s(length_s: float, count: int) -> NDArray[np.float64]:
    """Close together in the attack, where the sound changes fastest."""
    return np.asarray(np.geomspace(0.02, length_s + 0.02, count) - 0.02, np.float64)


def shape_of(timbre: Timbre, pitch: int) -> Shape | None:
    """That of the nearest note that was measured. None for a key of the kit that has no drum."""
    notes, ratios, levels = _stored()
    places = np.flatnonzero(notes["timbre"] == timbre)
    note = notes[places[np.abs(notes["pitch"][places] - pitch).argmin()]]
    if timbre == DRUMS and note["pitch"] != pitch:
        return None
    partials, columns = int(note["partials"]), int(note["partials"]) + len(BAND_EDGES_HZ) - 1
    steps = levels[note["levels_at"] :][: columns * int(note["moments"])].reshape(columns, -1)
    return Shape(
        ratios[note["ratios_at"] :][:partials].astype(np.float64),
        QUIETEST_DB + STEP_DB * steps.cumsum(axis=1, dtype=np.float64).T,
        float(note["length_s"]),
        bool(note["lasts"]),
        float(note["release_s"]),
    )


def store(shapes: dict[tuple[Timbre, int], Shape]) -> None:
    """Each level is kept as its change from the one before, which compresses well."""
    notes, ratios, levels = [], list[float](), list[int]()
    for (timbre, pitch), shape in shapes.items():
        sizes = (len(shape.ratios), len(shape.levels_db), len(ratios), len(levels))
        notes.append((timbre, pitch, *sizes, shape.length_s, shape.release_s, shape.lasts))
        steps = ((shape.levels_db.T - QUIETEST_DB) / STEP_DB).round().clip(0, 127).astype(int)
        ratios += shape.ratios.tolist()
        levels += np.diff(steps, prepend=0).ravel().tolist()
    whole = ("timbre", "pitch", "partials", "moments", "ratios_at", "levels_at")
    fields = [*((name, "<i4") for name in whole), ("length_s", "<f4"), ("release_s", "<f4"), ("lasts", "?")]
    np.savez_compressed(
        FILE,
        version=VERSION,
        notes=np.array(notes, fields),
        ratios=np.array(ratios, np.float32),
        levels=np.array(levels, np.int8),
    )


@cache
def _stored() -> tuple[NDArray[np.void], NDArray[np.float32], NDArray[np.int8]]:
    with np.load(FILE) as stored:
        return stored["notes"], stored["ratios"], stored["levels"]
