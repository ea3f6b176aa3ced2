"""A rig's calibration folder from the research system: active.config, active.seizure and constants.txt."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from music_machine.rig.board import FULL_LEVEL
from music_machine.rig.calibration import CENTRE_DEGREES, GENTLE_TRAVEL_DEGREES
from music_machine.rig.research.protocol import SLOWEST_MS_PER_DEGREE
from songs.errors import BadInput
from songs.files import naming, read_number, read_text

MOST_TRAVEL_DEGREES = 45
_MOST_DETOUR_DEGREES = 5
_HIGHER, _LOWER = CENTRE_DEGREES + GENTLE_TRAVEL_DEGREES, CENTRE_DEGREES - GENTLE_TRAVEL_DEGREES


@dataclass(frozen=True)
class ResearchRig:
    up: tuple[int, ...] = (_HIGHER,) * 3 + (_LOWER,) * 3
    neutral: tuple[int, ...] = (CENTRE_DEGREES,) * 6
    down: tuple[int, ...] = (_LOWER,) * 3 + (_HIGHER,) * 3
    forbidden: frozenset[tuple[int, int]] = field(default_factory=frozenset)
    """Fingers, and the angles at which their servos seize."""
    slow_ms_per_degree: int = 13
    weak_degrees: float = 0.0
    calibrated: bool = False

    def angle(self, finger: int, level: int) -> int:
        neutral = self.neutral[finger]
        if not level:
            return neutral
        reach = (self.up if level > 0 else self.down)[finger] - neutral
        travel = abs(reach) * min(abs(level), FULL_LEVEL) / FULL_LEVEL
        if abs(level) < FULL_LEVEL:
            travel = min(travel, max(1.0, abs(reach) - self.weak_degrees))
        angle = neutral + round(travel if reach > 0 else -travel)
        allowed = range(angle, min(angle + _MOST_DETOUR_DEGREES, 180) + 1)
        return next((a for a in allowed if (finger, a) not in self.forbidden), neutral)


def read_research_rig(folder: Path) -> ResearchRig:
    folder = folder.parent if folder.name == "active.config" else folder
    with naming(folder / "active.config"):
        up, neutral, down = _angles(read_text(folder / "active.config"))
    forbidden: frozenset[tuple[int, int]] = frozenset()
    if _has_text(path := folder / "active.seizure"):
        with naming(path):
            forbidden = _forbidden(read_text(path))
    slow, weak = float(ResearchRig.slow_ms_per_degree), 0.0
    if _has_text(path := folder / "constants.txt"):
        with naming(path):
            text = read_text(path)
            slow = _constant(text, "Parameter.Hint.slow", slow, SLOWEST_MS_PER_DEGREE)
            weak = _constant(text, "Parameter.Hint.weak", weak, MOST_TRAVEL_DEGREES)
    return ResearchRig(up, neutral, down, forbidden, round(slow), weak, calibrated=True)


def _has_text(path: Path) -> bool:
    """A rig with no angle to avoid has an empty file of them."""
    with naming(path):
        return path.exists() and path.stat().st_size > 0


def _rows(text: str) -> list[list[int]]:
    """A line for each line, blank ones too."""
    rows = []
    for number, line in enumerate(text.splitlines(), 1):
        cells = re.findall(r'[^\s,;"]+', line)
        if not all(re.fullmatch(r"[0-9]{1,3}(\.0*)?", cell) for cell in cells):
            raise BadInput(f"Line {number} holds more than whole numbers. Correct it.")
        rows.append([int(float(cell)) for cell in cells])
    return rows


def _angles(text: str) -> list[tuple[int, ...]]:
    rows = [tuple(row) for row in _rows(text) if row]
    if [len(row) for row in rows] != [6, 6, 6] or max(map(max, rows)) > 180:
        raise BadInput("It needs three rows (up, neutral, down) of six angles from 0 to 180. Correct it.")
    for finger, (up, neutral, down) in enumerate(zip(*rows, strict=True)):
        if max(abs(up - neutral), abs(down - neutral)) > MOST_TRAVEL_DEGREES:
            raise BadInput(f"Finger {finger} would travel over {MOST_TRAVEL_DEGREES} degrees. Lower that.")
        if (up - neutral) * (down - neutral) > 0:
            raise BadInput(f"Finger {finger} has up and down on the same side of neutral. Correct it.")
    return rows


def _forbidden(text: str) -> frozenset[tuple[int, int]]:
    rows, pairs = iter(_rows(text)), set[tuple[int, int]]()
    for angle in filter(None, rows):
        fingers = next(rows, [])
        if len(angle) != 1 or max(fingers, default=0) > 5:
            raise BadInput("It needs pairs of lines: an angle, then its servos from 0 to 5. Correct it.")
        pairs |= {(finger, angle[0]) for finger in fingers}
    return frozenset(pairs)


def _constant(text: str, key: str, default: float, most: float) -> float:
    found = [value for name, _, value in (x.partition("=") for x in text.splitlines()) if name.strip() == key]
    value = read_number(found[-1].strip()) if found else default
    if not 0 <= value <= most:
        raise BadInput(f"{key} is {value:g}. Set it from 0 to {most:g}.")
    return value
