"""The wind instruments: what each can play, how it is fingered, and at what pitch it sounds."""

import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from songs import flute
from songs.caching import Caching
from songs.flute import Fingering

_MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11)
_THUMB = {
    "1": "cover the thumb hole",
    "0": "leave the thumb hole open",
    "h": "pinch the thumb hole half open",
}


@dataclass(frozen=True, eq=False)
class Wind(Caching):
    """One wind instrument. winds.toml describes the fields that its entries give."""

    label: str
    holes: dict[int, str]
    """By written pitch, as in winds.toml. An instrument with keys has "" for each of its notes."""
    easy: frozenset[int]
    upper_register: int
    sounds_above: tuple[int, ...]
    button: str
    first_note: int
    thumb: bool = False
    also_called: tuple[str, ...] = ()
    german_of: str = ""
    lessons: str = ""

    @cached_property
    def lowest(self) -> int:
        return min(self.holes)

    @cached_property
    def highest(self) -> int:
        return max(self.holes)

    @cached_property
    def suits_gloves(self) -> bool:
        """Whether it has a hole for each of their fingers."""
        return len(self.holes[self.lowest][self.thumb :]) >= len(flute.FINGERS)

    def gloved(self, pitch: int) -> Fingering | None:
        """For the six fingers that the gloves have. A hole that is half covered counts as covered."""
        if self is SIX_HOLE_FLUTE:
            return flute.fingering_of(pitch)
        return tuple(hole != "0" for hole in self.holes.get(pitch, "")[self.thumb :][:6]) or None

    def describe_fingering(self, pitch: int) -> str:
        if self is SIX_HOLE_FLUTE:
            return flute.describe_fingering(pitch)
        if not (holes := self.holes.get(pitch)):
            return f"there is no chart of it for the {self.label}"
        whole, half = (
            [str(number) for number, hole in enumerate(holes[self.thumb :], 1) if hole == kind]
            for kind in "1h"
        )
        steps = [_THUMB[holes[0]]] if self.thumb else []
        holes_named = f"{'holes' if len(whole) > 1 else 'hole'} {' '.join(whole)}"
        steps.append(f"cover {holes_named}" if whole else "leave all holes open")
        steps += [f"half cover hole {number}" for number in half]
        return ", ".join([*steps, "firm breath" if pitch >= self.upper_register else "gentle breath"])


def _from_data(entry: dict[str, Any], charts: dict[str, Any]) -> Wind:
    lowest, chart = entry["lowest"], charts[entry["chart"]] if "chart" in entry else {}
    holes = {pitch: holes for pitch, holes in enumerate(chart.get("holes", ()), lowest) if holes}
    label = entry["label"]
    return Wind(
        label=label,
        holes=holes or dict.fromkeys(range(lowest, entry["highest"] + 1), ""),
        easy=frozenset((lowest + step) % 12 for step in chart.get("easy", _MAJOR_SCALE)),
        upper_register=lowest + chart.get("upper_register", 24),
        sounds_above=tuple(entry["sounds_above"]),
        button=entry.get("button", label[0].upper() + label[1:]),
        first_note=entry.get("first_note", lowest + 7),
        thumb=chart.get("thumb", False),
        also_called=tuple(entry.get("also_called", ())),
        german_of=entry.get("german_of", ""),
        lessons=entry.get("lessons", ""),
    )


SIX_HOLE_FLUTE = Wind(
    label="flute",
    holes={
        pitch: "".join("01"[covered] for covered in flute.fingering_of(pitch) or ())
        for pitch in filter(flute.playable, range(128))
    },
    easy=flute.PITCH_CLASSES - {flute.B_FLAT},
    upper_register=flute.LOWEST_PITCH + 12,
    sounds_above=(0, 12),
    button="Flute",
    first_note=flute.LOWEST_PITCH + 7,
    lessons="flute",
)
_DATA = tomllib.loads(Path(__file__).with_name("winds.toml").read_text(encoding="utf-8"))
WINDS = {"flute": SIX_HOLE_FLUTE} | {
    name: _from_data(entry, _DATA["charts"]) for name, entry in _DATA["instruments"].items()
}
