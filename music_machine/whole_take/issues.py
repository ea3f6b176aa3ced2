"""Which bars of a recording a teacher would bring up, and the issues that cost it points.

Slips cost what they cost live. Here are added the faults that only a whole take shows.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from music_machine.judging.rating import points_off
from music_machine.judging.review import Finding, HeldRest, Verdict
from music_machine.whole_take.pace import Lapse
from music_machine.whole_take.remarks import Remark
from music_machine.whole_take.result import BarReport, Issue, TempoReport, WholeReview
from songs.hands import LEFT, RIGHT

_WORTH_BRINGING_UP, _WORTH_A_WORD = 0.5, 0.2
"""The second holds for a take that has nothing worse."""
_SHARE_FOR_A_SPILL = 0.25
_MOST_FLAGGED_SHARE, _FEWEST_OTHERS = 0.35, 3
_BROKEN_OFF_SHARE = 0.22
_SHOWS_IN_THE_RATING = 0.05
_BREAKS = ("stumble", "restart", "skip")
_MISREAD = "The rhythm was not as written"
_UNOBSERVED = {
    "dynamics": (
        ("dynamic", "crescendo", "diminuendo", "accent"),
        "Written changes of loudness could not be heard",
    ),
    "articulation": (("staccato", "legato"), "Staccatos were held, or slurs were broken"),
    "ritardando": (("ritardando",), "The ritardando could not be heard"),
}


def flagged_bars(
    findings: Sequence[Finding], lapses: Sequence[Lapse], remarks: Sequence[Remark], bar_count: int
) -> set[int]:
    """Every bar with a plain fault of pitch or a break, and then the worst of the others, up to a share."""
    mistakes = [finding for finding in findings if finding.mistake]
    flagged = {remark.flags for remark in remarks if remark.flags is not None}
    wrong = [each for each in mistakes if isinstance(each, Verdict) and not (each.right or each.slight)]
    flagged |= {note.bar for note in wrong if not note.moved}
    flagged |= _where_moves_begin(findings)
    gravity = _gravity(mistakes, lapses)
    unsteady = {lapse.bar for lapse in lapses if not lapse.explained}
    least = _WORTH_BRINGING_UP if flagged or unsteady else _WORTH_A_WORD

    def worth(bar: int) -> float:
        """One upset often runs over a bar line, and is practised as one."""
        spills = bar in unsteady and not flagged.isdisjoint(unsteady & {bar - 1, bar + 1})
        return gravity[bar] * (_SHARE_FOR_A_SPILL if spills and len(flagged) >= _FEWEST_OTHERS else 1.0)

    others = sorted(gravity.keys() - flagged)
    for _ in range(max(_FEWEST_OTHERS, round(_MOST_FLAGGED_SHARE * bar_count) - len(flagged))):
        others = [bar for bar in others if bar not in flagged and worth(bar) >= least]
        if not others:
            break
        flagged.add(max(others, key=worth))
    return flagged


def _where_moves_begin(findings: Sequence[Finding]) -> set[int]:
    """A passage in another octave or key is mended at its first note."""
    fitting = [each for each in findings if isinstance(each, Verdict) and (each.right or each.moved)]
    return {
        next(run).bar
        for hand in (RIGHT, LEFT)
        for moved, run in groupby((note for note in fitting if note.hand == hand), lambda note: note.moved)
        if moved
    }


def _gravity(mistakes: Sequence[Finding], lapses: Sequence[Lapse]) -> dict[int, float]:
    """Roughly in beats that went wrong. A chord counts once, and so do all of a bar's short notes."""
    gravity: dict[int, float] = defaultdict(float)
    notes = [each for each in mistakes if isinstance(each, Verdict)]
    for note in (note for note in notes if note.slight):
        gravity[note.bar] += 0.2 if note.pitch == "missed" else 0.05
    untimely = (each for each in mistakes if isinstance(each, HeldRest) or each.out_of_time)
    for bar, _ in {(each.bar, each.quarters) for each in untimely}:
        gravity[bar] += 0.7
    for bar, short in groupby((note for note in notes if note.cut_short), lambda note: note.bar):
        gravity[bar] += 0.5 if min(note.held or 0.0 for note in short) < _BROKEN_OFF_SHARE else 0.2
    for lapse in lapses:
        gravity[lapse.bar] += min(3.0, abs(lapse.beats) + (0.3 if lapse.stands_out else 0.1))
    return gravity


def issues_in(review: WholeReview, lapses: Sequence[Lapse], touch: bool) -> list[Issue]:
    """Without `touch`, the instrument told nothing of loudness, and expression costs no points."""
    found = [*_of_slips(review), *_of_time(review, lapses)]
    if review.tempo:
        found += (issue for issue in _of_tempo(review.tempo) if issue.weight > _SHOWS_IN_THE_RATING)
    found += _of_expression(review.bars) if touch else []
    by_kind: dict[str, Issue] = {}
    for issue in sorted(found, key=lambda issue: -issue.weight):
        if first := by_kind.get(issue.kind):
            issue = _issue(issue.kind, first.weight + issue.weight, (*first.bars, *issue.bars), first.text)
        by_kind[issue.kind] = issue
    return sorted((each for each in by_kind.values() if each.weight > 0), key=lambda issue: -issue.weight)


def _of_slips(review: WholeReview) -> Iterator[Issue]:
    points, notes = defaultdict(float, points_off(review)), review.notes
    faults = [note for note in notes if not (note.right or note.moved)]
    counts = Counter("wrong" if v.pitch in ("unrelated", "octave_wrong") else v.pitch for v in faults)
    listed = ", ".join(f"{count} {kind}" for kind, count in counts.most_common())
    yield _issue("notes", points["notes"], (note.bar for note in faults), f"Notes: {listed}")
    moved = (note.bar for note in notes if note.moved)
    yield _issue("octave", points["octave"], moved, "Notes were in the wrong octave or key")
    mistimed = (each.bar for each in review.findings if isinstance(each, HeldRest) or each.out_of_time)
    yield _issue("rhythm", points["rhythm"], mistimed, _MISREAD)
    short = (note.bar for note in notes if note.cut_short)
    yield _issue("articulation", points["cut_short"], short, "Notes were cut short")
    for pattern in review.patterns:
        if pattern.kind == "balance":
            yield _issue("balance", points["balance"], pattern.bars, "One hand was too loud for the other")


def _of_time(review: WholeReview, lapses: Sequence[Lapse]) -> Iterator[Issue]:
    own = [lapse for lapse in lapses if not lapse.explained]
    misread = {lapse.bar for lapse in own if lapse.kind != "hesitation"}
    yield _issue("rhythm", 4 * len(misread) / len(review.bars), misread, _MISREAD)
    breaks = {lapse.bar for lapse in own if lapse.kind == "hesitation"}
    breaks |= {r.flags for r in review.remarks if r.flags is not None and r.kind in _BREAKS}
    yield _issue("flow", 3.5 * len(breaks) / len(review.bars), breaks, "Hesitations or stops broke the flow")


def _of_tempo(tempo: TempoReport) -> Iterator[Issue]:
    yield _issue("steadiness", 1.2 * max(0.0, 0.85 - tempo.steadiness), (), "The beat was unsteady")
    if marked := tempo.marked_beats_per_minute:
        ratio = tempo.beats_per_minute / marked
        # A word such as Allegro gives only a rough tempo.
        beyond = abs(math.log2(ratio)) - (0.45 if tempo.marking else 0.25)
        text = f"As a whole it was {'faster' if ratio > 1 else 'slower'} than it is marked"
        yield _issue("tempo", min(0.5, beyond), (), text)


def _of_expression(bars: Sequence[BarReport]) -> Iterator[Issue]:
    for kind, (marks, text) in _UNOBSERVED.items():
        where = [bar.bar for bar in bars if {*marks} & {*bar.not_observed}]
        weight = min(0.4, 0.1 + 1.2 * len(where) / len(bars)) if where else 0.0
        yield _issue(kind, weight, where, text)


def _issue(kind: str, weight: float, bars: Iterable[int], text: str) -> Issue:
    return Issue(kind, weight, tuple(sorted(set(bars))), text)
