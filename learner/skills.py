"""What one take shows about a learner's skills, and how that changes the picture of each."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import pairwise
from typing import Literal, NamedTuple

from music_machine.judging.passage import STAVES_OF, Hands
from music_machine.judging.review import Review, Verdict
from music_machine.state import Instrument, MachineState
from songs.bar_names import COUNTED, BarNames
from songs.hands import LEFT, RIGHT
from songs.pitch import pitch_name

Kind = Literal["bar", "change", "interval", "rhythm", "note"]
FaultyBars = Mapping[Hands, Collection[int]]

DAY_S = 86_400
HELP = ("no help", "light help", "hints or waiting", "full guidance")
WEAK_BELOW = 0.6
TEMPO_FOR_MASTERY = 0.75
SIGHT_READING = "sight-reading"
"""The piece that every fresh phrase counts as. Its bars are no skills."""
_DAYS_UNTIL_DUE = (1, 3, 7, 14, 30, 60)
_CLEAN_TAKES_FOR_MASTERY = 2
_RECENT_FOLLOWS = 0.4
_HANDS: dict[Hands, int] = {"right": RIGHT, "left": LEFT}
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
    piece: str
    """Only a bar has one."""
    hands: str
    name: str


class Shown(NamedTuple):
    """What one take shows of one skill."""

    kind: Kind
    hands: str
    name: str
    tries: int
    slips: int


class Showing(NamedTuple):
    """The take in which it was shown."""

    song: str
    at: float
    help: int
    tempo: float
    timed: bool
    proves_mastery: bool


class Skill(NamedTuple):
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
    song: str = ""
    """The title that a bar's piece had in the latest take."""
    timed: bool = True
    """The latest take proved its timing."""

    @property
    def mastered(self) -> bool:
        return self.clean_run >= _CLEAN_TAKES_FOR_MASTERY

    def after(self, tries: int, slips: int, take: Showing) -> "Skill":
        share, clean = 1 - slips / tries, slips <= tries // 10
        recent = self.recent + _RECENT_FOLLOWS * (share - self.recent) if self.tries else share
        clean_run = self.clean_run + take.proves_mastery if clean else 0
        stage, due_at = self.stage, self.due_at
        if clean_run < _CLEAN_TAKES_FOR_MASTERY:
            stage, due_at = 0, None
        elif take.proves_mastery and not (due_at and take.at < due_at):
            stage = min(stage + bool(due_at), len(_DAYS_UNTIL_DUE) - 1)
            due_at = take.at + DAY_S * _DAYS_UNTIL_DUE[stage]
        return Skill(
            tries=self.tries + tries,
            slips=self.slips + slips,
            recent=round(recent, 4),
            help=take.help,
            tempo=take.tempo,
            clean_run=clean_run,
            failed_run=0 if clean else self.failed_run + 1,
            stage=stage,
            relapses=self.relapses + (not clean and self.mastered),
            last_at=take.at,
            due_at=due_at,
            song=take.song,
            timed=take.timed,
        )


def bars_mastered(bars: Iterable[tuple[Key, Skill]]) -> int:
    """With all that is written in them. One hand alone is on the way there."""
    return sum(skill.mastered for key, skill in bars if key.kind == "bar" and key.hands == "both")


def help_in(state: MachineState) -> int:
    """Music that waits or follows is help too, as it excuses the timing."""
    haptics = state.haptics
    if "every_note" in haptics.guide and haptics.fingers:
        return 3 if haptics.hold == "sustained" else 2
    if haptics.timing == "free":
        return 2 if state.partner == "off" else 1
    return 1 if haptics.guide and haptics.fingers else 0


def shown_by(review: Review, instrument: Instrument, asked: Hands, faulty_bars: FaultyBars) -> list[Shown]:
    """A take in another key or octave is not of the written notes, and shows nothing of them."""
    if review.coverage.semitones:
        return []
    unreached = _unreached(review)
    slipped: dict[tuple[Kind, str], list[bool]] = defaultdict(list)
    for kind, name, slip in _notes_and_steps(review, instrument, unreached):
        slipped[kind, name].append(slip)
    shown = [Shown(kind, "", name, len(slips), sum(slips)) for (kind, name), slips in slipped.items()]
    blamed = {each.bar for each in review.mistakes if each not in unreached}
    untried = {str(note.bar) for note in unreached if note.bar not in blamed}
    return [*(bar for bar in _bars(review, asked, faulty_bars) if bar.name not in untried), *shown]


def _unreached(review: Review) -> set[Verdict]:
    """The notes that were missed up to where the playing began and from where it ended, in no covered bar."""
    sounded = [note.quarters for note in review.notes if note.played is not None]
    first, last = min(sounded, default=math.inf), max(sounded, default=-math.inf)
    covered = {hand: review.coverage.bars(hands) for hands, hand in _HANDS.items()}
    return {
        note
        for note in review.written_notes
        if note.played is None and not first < note.quarters < last and note.bar not in covered[note.hand]
    }


def _bars(review: Review, asked: Hands, faulty: FaultyBars) -> Iterator[Shown]:
    """A slip counts wherever it is. A clean bar counts only for the hands that played it through."""
    covered = {hands: review.coverage.bars(hands) for hands in STAVES_OF}
    judged = {(note.bar, note.hand) for note in review.written_notes}
    for bar in sorted({bar for bar, _ in judged}):
        alone: list[Hands] = []
        if asked == "both" and bar not in covered["both"]:
            alone = [
                hands for hands, hand in _HANDS.items() if (bar, hand) in judged and bar in covered[hands]
            ]
        for hands in alone:
            yield Shown("bar", hands, str(bar), 1, int(bar in faulty[hands]))
        untold = bar in faulty["both"] and not any(bar in faulty[hands] for hands in alone)
        if untold or bar in covered[asked]:
            yield Shown("bar", asked, str(bar), 1, int(bar in faulty["both"]))


def _notes_and_steps(
    review: Review, instrument: Instrument, unreached: set[Verdict]
) -> Iterator[tuple[Kind, str, bool]]:
    lines: dict[int, dict[float, Verdict]] = defaultdict(dict)
    # A hand that sat in another octave says nothing of the notes that it found from there.
    in_place = (note for note in review.written_notes if not note.moved and note not in unreached)
    for note in sorted(in_place, key=lambda note: (note.quarters, note.written or 0)):
        lines[note.hand][note.quarters] = note
        if not note.doubtful:
            yield "note", str(note.written or 0), not note.right
    for line in lines.values():
        for before, note in pairwise(line.values()):
            if note.doubtful or note.bar > before.bar + 1:
                continue
            leap = (note.written or 0) - (before.written or 0)
            if leap and instrument != "piano":
                names = (pitch_name(each.written or 0) for each in (before, note))
                yield "change", " to ".join(names), not note.right
            elif leap:
                size = _INTERVALS[abs(leap)] if abs(leap) <= 12 else "wide leap"
                yield "interval", f"{size} {'up' if leap > 0 else 'down'}", not note.right
            if note.timing and review.coverage.proves_timing:
                length = Fraction(note.quarters - before.quarters).limit_denominator(24)
                yield "rhythm", str(length), note.out_of_time


def in_words(key: Key, names: BarNames = COUNTED) -> str:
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
        case "bar":
            return names.bar(int(key.name))
        case "rhythm":
            return f"the timing of {lengths.get(key.name, f'notes of {key.name} quarters')}"
        case "change":
            return f"the change from {key.name}"
        case "interval":
            return f"the interval of {'an' if key.name[0] == 'o' else 'a'} {key.name}"
    return f"{key.kind} {key.name}"
