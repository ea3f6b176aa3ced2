"""How much each fault matters: which bars a teacher would bring up, and what costs points.

The weights are set by judgement. None was fitted.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from music_machine.judging.review import Verdict
from music_machine.whole_take.pace import Lapse
from music_machine.whole_take.remarks import Remark
from music_machine.whole_take.result import BarReport, Issue, TempoReport

_WORTH_BRINGING_UP = 0.5
_MOST_FLAGGED_SHARE, _FEWEST_OTHERS = 0.3, 3
_LEAST_ISSUE = 0.05
_UNOBSERVED = {
    "dynamics": (
        ("dynamic", "crescendo", "diminuendo", "accent"),
        "Written changes of loudness could not be heard",
    ),
    "articulation": (("staccato", "legato"), "Staccatos were held, or slurs were broken"),
    "ritardando": (("ritardando",), "The ritardando could not be heard"),
}


def flagged_bars(
    verdicts: Sequence[Verdict], lapses: Sequence[Lapse], remarks: Sequence[Remark], bar_count: int
) -> set[int]:
    """Every bar with a plain fault of pitch or a break, and then the worst of the others, up to a share."""
    gravity: dict[int, float] = defaultdict(float)
    certain = {remark.flags for remark in remarks if remark.flags is not None}
    for verdict in (verdict for verdict in verdicts if verdict.pitch != "correct"):
        if not verdict.slight:
            certain.add(verdict.bar)
        gravity[verdict.bar] += 0.5 if verdict.pitch == "missed" else 0.2
    for bar, _ in {
        (verdict.bar, verdict.quarters) for verdict in verdicts if verdict.timing in ("early", "late")
    }:
        gravity[bar] += 0.7
    for lapse in lapses:
        gravity[lapse.bar] += min(3.0, 0.3 + abs(lapse.beats))
    others = sorted(
        (bar for bar in gravity.keys() - certain if gravity[bar] >= _WORTH_BRINGING_UP),
        key=lambda bar: -gravity[bar],
    )
    return certain | set(others[: max(_FEWEST_OTHERS, round(_MOST_FLAGGED_SHARE * bar_count) - len(certain))])


def issues_in(
    verdicts: Sequence[Verdict],
    bars: Sequence[BarReport],
    remarks: Sequence[Remark],
    tempo: TempoReport,
    touch: bool,
) -> list[Issue]:
    """Without `touch`, the instrument told nothing of loudness, and expression costs no points."""
    found = [*_of_notes(verdicts, bars, remarks), *_of_time(verdicts, bars, remarks, tempo)]
    found += _of_expression(bars) if touch else []
    return sorted((issue for issue in found if issue.weight >= _LEAST_ISSUE), key=lambda issue: -issue.weight)


def _of_notes(
    verdicts: Sequence[Verdict], bars: Sequence[BarReport], remarks: Sequence[Remark]
) -> Iterator[Issue]:
    faults = [verdict for verdict in verdicts if verdict.pitch != "correct"]
    lost = sum(
        0.05 if verdict.slight else 0.5 if verdict.pitch in ("missed", "extra") else 1.0 for verdict in faults
    )
    counts = Counter("wrong" if v.pitch in ("unrelated", "octave_wrong") else v.pitch for v in faults)
    listed = ", ".join(f"{count} {kind}" for kind, count in counts.most_common())
    share = lost / max(1, sum(verdict.written is not None for verdict in verdicts))
    yield _issue("notes", 6 * share**0.5, (verdict.bar for verdict in faults), f"Notes: {listed}")
    moved = {
        bar
        for r in remarks
        if r.kind in ("octave", "other_key")
        for bar in range(r.bars.first_bar, r.bars.last_bar + 1)
    }
    yield _issue(
        "octave",
        1.2 * math.sqrt(min(1.0, len(moved) / len(bars))),
        moved,
        "Notes were in the wrong octave or key",
    )


def _of_time(
    verdicts: Sequence[Verdict], bars: Sequence[BarReport], remarks: Sequence[Remark], tempo: TempoReport
) -> Iterator[Issue]:
    misread = {bar.bar for bar in bars if {"rhythm", "added_beat"} & {*bar.lapses}}
    misread |= {verdict.bar for verdict in verdicts if verdict.timing in ("early", "late")}
    yield _issue("rhythm", 3.5 * len(misread) / len(bars), misread, "The rhythm was not as written")
    breaks = {bar.bar for bar in bars if "hesitation" in bar.lapses}
    breaks |= {r.flags for r in remarks if r.flags is not None and r.kind in ("stumble", "restart", "skip")}
    yield _issue("flow", 3.5 * len(breaks) / len(bars), breaks, "Hesitations or stops broke the flow")
    yield _issue("steadiness", 1.5 * max(0.0, 0.85 - tempo.steadiness), (), "The beat was unsteady")
    if marked := tempo.marked_beats_per_minute:
        ratio = tempo.beats_per_minute / marked
        # A word such as Allegro gives only a rough tempo.
        beyond = abs(math.log2(ratio)) - (0.45 if tempo.marking else 0.25)
        yield _issue("tempo", min(0.5, beyond), (), f"The tempo was too {'fast' if ratio > 1 else 'slow'}")


def _of_expression(bars: Sequence[BarReport]) -> Iterator[Issue]:
    leads = {b.bar: b.loudness_left - b.loudness_right for b in bars if b.loudness_left and b.loudness_right}
    if leads:
        heavy = [bar for bar, lead in leads.items() if lead > 0]
        weight = min(0.4, 0.04 * (fmean(leads.values()) + 6)) if heavy else 0.0
        yield _issue("balance", weight, heavy, "The left hand was too loud for the right")
    for kind, (marks, text) in _UNOBSERVED.items():
        where = [bar.bar for bar in bars if {*marks} & {*bar.not_observed}]
        weight = min(0.3, 0.05 + 0.6 * len(where) / len(bars)) if where else 0.0
        yield _issue(kind, weight, where, text)


def _issue(kind: str, weight: float, bars: Iterable[int], text: str) -> Issue:
    return Issue(kind, weight, tuple(sorted(set(bars))), text)
