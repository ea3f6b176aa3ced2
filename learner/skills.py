"""What one take shows about a learner's skills, and how that changes the picture of each."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from typing import Literal, NamedTuple

from music_machine.judging.review import Review, Verdict
from music_machine.state import MachineState
from songs.formats.lesson_note import piece_of
from songs.pitch import pitch_name

Kind = Literal["bar", "change", "interval", "rhythm", "note"]

DAY_S = 86_400
HELP = ("no help", "light help", "hints or waiting", "full guidance")
WEAK_BELOW = 0.6
_DAYS_UNTIL_DUE = (1, 3, 7, 14, 30, 60)
_CLEAN_TAKES_FOR_MASTERY = 2
_RECENT_FOLLOWS = 0.4
_INTERVALS = (
    "unison",
    "2nd",
    "2nd",
    "3rd",
    "3rd",
    "4th",
    "tritone",
    "5th",
    "6th",
    "6th",
    "7th",
    "7th",
    "octave",
)


class Key(NamedTuple):
    kind: Kind
    instrument: str
    song: str
    """Only a bar has one."""
    hands: str
    name: str


@dataclass(frozen=True)
class Skill:
    """How well a learner does one thing, and when it is due for revision."""

    tries: int = 0
    slips: int = 0
    recent: float = 1.0
    """The share that was right, with the latest takes counting most."""
    help: int = 0
    """An index into HELP: what the latest take had."""
    tempo: float = 1.0
    clean_run: int = 0
    """Unassisted clean takes running."""
    failed_run: int = 0
    stage: int = 0
    relapses: int = 0
    last_at: float = 0.0
    due_at: float | None = None
    """When it should come back. Only what is mastered can fade."""

    @property
    def mastered(self) -> bool:
        return self.clean_run >= _CLEAN_TAKES_FOR_MASTERY

    def after(self, tries: int, slips: int, help: int, tempo: float, now: float) -> "Skill":
        share, clean = 1 - slips / tries, slips <= tries // 10
        recent = share if not self.tries else self.recent + _RECENT_FOLLOWS * (share - self.recent)
        skill = replace(
            self,
            tries=self.tries + tries,
            slips=self.slips + slips,
            recent=round(recent, 4),
            help=help,
            tempo=tempo,
            clean_run=self.clean_run + (not help) if clean else 0,
            failed_run=0 if clean else self.failed_run + 1,
            relapses=self.relapses + (self.mastered and not clean),
            last_at=now,
        )
        if not skill.mastered:
            return replace(skill, stage=0, due_at=None)
        if help or (self.due_at and now < self.due_at):
            return skill
        stage = min(self.stage + bool(self.due_at), len(_DAYS_UNTIL_DUE) - 1)
        return replace(skill, stage=stage, due_at=now + DAY_S * _DAYS_UNTIL_DUE[stage])


def help_in(state: MachineState) -> int:
    """Music that waits or follows is help too, as it excuses the timing."""
    haptics = state.haptics
    if "every_note" in haptics.guide and haptics.fingers:
        return 3 if haptics.hold == "sustained" else 2
    if haptics.timing == "free":
        return 2 if state.partner == "off" else 1
    return 1 if haptics.guide and haptics.fingers else 0


def shown_by(review: Review, state: MachineState, with_bars: bool = True) -> dict[Key, tuple[int, int]]:
    """Tries and slips."""
    counts: dict[Key, tuple[int, int]] = {}
    for key, slipped in _observations(review, state):
        tries, slips = counts.get(key, (0, 0))
        if with_bars or key.kind != "bar":
            counts[key] = tries + 1, slips + slipped
    return counts


def _observations(review: Review, state: MachineState) -> Iterator[tuple[Key, bool]]:
    def key(kind: Kind, name: object) -> Key:
        of_a_song = (piece_of(state.song.title), state.hands) if kind == "bar" else ("", "")
        return Key(kind, state.instrument, *of_a_song, str(name))

    faulty = {mistake.bar for mistake in review.mistakes if not getattr(mistake, "slight", False)}
    yield from ((key("bar", bar), bar in faulty) for bar in {note.bar for note in review.written_notes})
    lines: dict[int, dict[float, Verdict]] = {}
    for note in sorted(review.written_notes, key=lambda note: (note.quarters, note.written or 0)):
        lines.setdefault(note.hand, {})[note.quarters] = note
        yield key("note", note.written), note.pitch != "correct"
    for line in lines.values():
        for before, note in pairwise(line.values()):
            leap, slipped = (note.written or 0) - (before.written or 0), note.pitch != "correct"
            if state.wind and leap:
                yield (
                    key("change", f"{pitch_name(before.written or 0)} to {pitch_name(note.written or 0)}"),
                    slipped,
                )
            elif leap:
                size = _INTERVALS[abs(leap)] if abs(leap) <= 12 else "wide leap"
                yield key("interval", f"{size} {'up' if leap > 0 else 'down'}"), slipped
            if note.timing:
                length = Fraction(note.quarters - before.quarters).limit_denominator(24)
                yield key("rhythm", length), note.timing != "on_time"


def in_words(key: Key) -> str:
    lengths = {
        "4": "whole notes",
        "3": "dotted halves",
        "2": "half notes",
        "3/2": "dotted quarters",
        "1": "quarter notes",
        "3/4": "dotted eighths",
        "1/2": "eighth notes",
        "1/3": "triplets",
        "1/4": "sixteenths",
    }
    match key.kind:
        case "rhythm":
            return f"the timing of {lengths.get(key.name, f'notes of {key.name} quarters')}"
        case "change":
            return f"the change from {key.name}"
        case "interval":
            return f"the interval of {'an' if key.name[0] == 'o' else 'a'} {key.name}"
    return f"{key.kind} {key.name}"
