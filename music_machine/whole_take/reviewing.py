"""From a score and a recording to a review."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from music_machine.judging.coverage import Coverage, coverage_of
from music_machine.judging.doubt import may_be_mistimed
from music_machine.judging.hearing import Hearing
from music_machine.judging.moved import in_place, semitones_moved, with_moves_marked
from music_machine.judging.passage import Passage
from music_machine.judging.patterns import find_patterns, untongued_repeats
from music_machine.judging.review import Finding, Verdict, as_blown
from music_machine.judging.tempo import tempo_played
from music_machine.whole_take.alignment import Alignment, Stretch, align
from music_machine.whole_take.expression import Expression, Sounded, Unobserved
from music_machine.whole_take.hands_apart import with_hands_apart
from music_machine.whole_take.issues import flagged_bars, issues_in
from music_machine.whole_take.pace import Lapse, Pace
from music_machine.whole_take.recording import Recording, Struck
from music_machine.whole_take.remarks import remarks_on
from music_machine.whole_take.result import BarReport, Evidence, TempoReport, WholeReview
from music_machine.whole_take.rubato import Freedom
from music_machine.whole_take.steadying import steadied
from music_machine.whole_take.unmeant import without_count_in, without_passing_notes
from music_machine.whole_take.verdicts import Judgement
from songs.hands import LEFT, RIGHT
from songs.score import Segment
from songs.winds import WINDS, Wind

_FEWEST_NOTES = 8
_LEAST_SHARE_EXPLAINED = 0.52
_NOTES_TO_PROVE_A_JUMP = 5
_WOBBLE_OF_NO_BEAT = 0.3
_SHARE_OF_A_WHOLE_TAKE = 0.9
_FEWEST_FOR_A_HABIT, _SHARE_FOR_A_HABIT = 4, 0.07


def review_take(asked: Passage, recording: Recording, wind: Wind | None = None) -> WholeReview:
    """A score on one stave is taken to be blown, on the flute unless `wind` says otherwise."""
    if recording.hearing and recording.hearing.is_drowned():
        return _unjudged(asked, "too_noisy")
    if not asked.notes or len(recording.notes) < min(_FEWEST_NOTES, len(asked.notes) / 2):
        return _unjudged(asked, "too_little")
    if wind is None and asked.score.parts[0].staves == 1:
        wind = WINDS["flute"]
    meant = without_count_in(
        without_passing_notes(recording.notes, asked) if wind else recording.notes, asked
    )
    alignment = with_hands_apart(align(asked, meant), asked, meant)
    if (evidence := _evidence(alignment, len(meant))) != "enough":
        return _unjudged(asked, evidence)
    if wind:
        _keep_overblowing_apart(alignment.stretches)
    passage = alignment.passage
    played = tuple(note._replace(pitch=note.pitch - alignment.semitones) for note in meant)
    alignment = replace(alignment, stretches=[steadied(stretch, played) for stretch in alignment.stretches])
    freedom, remarks = Freedom(passage), remarks_on(alignment, passage)
    paces = [Pace(stretch, played, passage, freedom) for stretch in alignment.stretches]
    findings: list[Finding] = []
    sounded: dict[tuple[float, int], Sounded] = {}
    for stretch, pace in zip(alignment.stretches, paces, strict=True):
        judgement = Judgement(stretch, replace(recording, notes=played), passage, pace, wind is not None)
        findings += judgement.findings(alignment.semitones)
        remarks += [s for s in judgement.stumbles if all(s.flags != remark.flags for remark in remarks)]
        sounded |= _sounded(stretch, played)
    if wind and recording.hearing:
        findings = _without_unsure_repeats([as_blown(finding, passage) for finding in findings])
    elif recording.hearing:
        findings = _without_unsure_lengths(findings)
    marked = with_moves_marked([each for each in findings if isinstance(each, Verdict)], wind is not None)
    findings = [*marked, *(each for each in findings if not isinstance(each, Verdict))]
    findings.sort(key=lambda finding: (finding.bar, finding.quarters))
    verdicts = [finding for finding in findings if isinstance(finding, Verdict)]
    slips_s = {passage.seconds_at(each.quarters) for each in verdicts if each.out_of_time or each.corrected}
    unsure_s = _unsure_onsets_s(verdicts, passage, recording.hearing)
    lapses = [lapse for pace in paces for lapse in pace.lapses(slips_s, unsure_s)]
    expression = Expression([sounded[key] for key in sorted(sounded)], recording, passage)
    bars = _bar_reports(alignment.stretches, passage, recording, verdicts, lapses, expression)
    flagged = flagged_bars(findings, lapses, remarks, len(bars))
    tempo = _tempo(paces, passage, slips_s | unsure_s)
    cents = recording.hearing.tuning_cents if recording.hearing else None
    review = WholeReview(
        Segment(bars[0].bar, bars[-1].bar),
        tuple(findings),
        tuple(replace(bar, flagged=bar.bar in flagged) for bar in bars),
        timed=True,
        completed=all(remark.kind != "early_stop" for remark in remarks),
        remarks=tuple(sorted(remarks, key=lambda remark: remark.at_s)),
        tempo=tempo,
        coverage=_coverage(asked, verdicts),
        patterns=find_patterns(findings, passage, wind, recording.notes, "own", cents, freedom.touches),
        tones=tuple(recording.tones()),
        bar_names=passage.score.bar_names,
    )
    return replace(review, issues=tuple(issues_in(review, lapses, expression.has_loudness)))


def _keep_overblowing_apart(stretches: list[Stretch]) -> None:
    """On a pipe, the octave above is a slip of the breath in each note, unless the whole take lies there."""
    shifts = [shift for stretch in stretches for shift in stretch.shifts]
    if shifts.count(12) < _SHARE_OF_A_WHOLE_TAKE * len(shifts):
        for stretch in stretches:
            stretch.shifts = [0 if shift == 12 else shift for shift in stretch.shifts]


def _without_unsure_lengths(findings: list[Finding]) -> list[Finding]:
    """A microphone loses some of a piano's notes as they die away, so only a habit is believed."""
    short = sum(isinstance(each, Verdict) and each.cut_short for each in findings)
    if short >= max(_FEWEST_FOR_A_HABIT, _SHARE_FOR_A_HABIT * len(findings)):
        return findings
    return [
        replace(each, held=None, cut_short=False) if isinstance(each, Verdict) else each for each in findings
    ]


def _without_unsure_repeats(findings: list[Finding]) -> list[Finding]:
    """An echo can hide the tongue between two of a pipe's notes, so there too only a habit is believed."""
    joined, is_a_habit = untongued_repeats([each for each in findings if isinstance(each, Verdict)])
    unsure = set() if is_a_habit else set(joined)
    return [replace(f, doubtful=True) if isinstance(f, Verdict) and f in unsure else f for f in findings]


def _unsure_onsets_s(verdicts: list[Verdict], passage: Passage, hearing: Hearing | None) -> set[float]:
    """The written times at which nothing was heard clearly enough to tell the rhythm by."""
    if not hearing:
        return set()
    heard, clear = set[float](), set[float]()
    for note in verdicts:
        if note.written is not None and note.played is not None and note.onset_s is not None:
            heard.add(note.quarters)
            if not (note.doubtful or may_be_mistimed(note.played, note.onset_s, hearing)):
                clear.add(note.quarters)
    return {passage.seconds_at(quarters) for quarters in heard - clear}


def _coverage(asked: Passage, verdicts: list[Verdict]) -> Coverage:
    return coverage_of(asked, in_place(verdicts), tempo_played(verdicts, asked), semitones_moved(verdicts))


def _unjudged(passage: Passage, evidence: Evidence) -> WholeReview:
    return WholeReview(
        passage.segment,
        (),
        (),
        timed=True,
        completed=False,
        evidence=evidence,
        bar_names=passage.score.bar_names,
    )


def _evidence(alignment: Alignment, played: int) -> Evidence:
    """Any music matches any score in scraps, so each jump must be paid for by the notes that follow it."""
    stretches = alignment.stretches
    matched = sum(partner is not None for stretch in stretches for partner in stretch.partners)
    written = sum(note.essential for stretch in stretches for note in stretch.notes)
    proven = matched - _NOTES_TO_PROVE_A_JUMP * (0 if alignment.in_turns else len(stretches) - 1)
    if matched and 2 * proven / (played + written) >= _LEAST_SHARE_EXPLAINED:
        return "enough"
    return "another_piece" if played >= 2 * _FEWEST_NOTES else "too_little"


def _sounded(stretch: Stretch, played: Sequence[Struck]) -> dict[tuple[float, int], Sounded]:
    notes = stretch.notes
    lengths_s = stretch.when([note.end_s for note in notes]) - stretch.when([note.onset_s for note in notes])
    return {
        (note.onset_s, note.pitch): Sounded(note, played[partner], length_s)
        for note, partner, length_s in zip(notes, stretch.partners, lengths_s.tolist(), strict=True)
        if partner is not None and note.essential
    }


def _bar_reports(
    stretches: list[Stretch],
    passage: Passage,
    recording: Recording,
    verdicts: list[Verdict],
    lapses: list[Lapse],
    expression: Expression,
) -> list[BarReport]:
    score, times = passage.score, dict[int, tuple[float, float, float]]()
    for stretch in stretches:
        bars = [score.bar(number) for number in range(stretch.notes[0].bar, stretch.notes[-1].bar + 1)]
        edges_s = [
            *(passage.seconds_at(bar.start_quarters) for bar in bars),
            passage.seconds_at(bars[-1].end_quarters),
        ]
        heard_s = np.maximum(stretch.when(edges_s), 0).tolist()
        for index, bar in enumerate(bars):
            start_s, end_s = heard_s[index : index + 2]
            pace = (end_s - start_s) / (edges_s[index + 1] - edges_s[index])
            # A bar that was broken off and taken up again lasts from its first beginning.
            resumed = not index and bar.number in times and stretch.written_s[0] > edges_s[0] + 1e-6
            times[bar.number] = (min(start_s, times[bar.number][0]) if resumed else start_s, end_s, pace)
    usual = float(np.median([pace for _, _, pace in times.values()])) or 1.0
    written = Counter(verdict.bar for verdict in verdicts if verdict.written is not None)
    right = Counter(
        verdict.bar for verdict in verdicts if verdict.pitch == "correct" and not verdict.doubtful
    )
    loudness = expression.loudness_by_bar()
    lapsed: dict[int, list[str]] = {}
    unobserved: dict[int, list[Unobserved]] = {}
    for lapse in lapses:
        lapsed.setdefault(lapse.bar, []).append(lapse.kind)
    for number, mark in expression.unobserved():
        unobserved.setdefault(number, []).append(mark)
    return [
        BarReport(
            number,
            start_s,
            end_s,
            printed=score.bar(number).printed or str(number),
            notes_right=right[number],
            notes_written=written[number],
            length_ratio=pace / usual,
            lapses=tuple(dict.fromkeys(lapsed.get(number, ()))),
            loudness_right=loudness.get((number, RIGHT)),
            loudness_left=loudness.get((number, LEFT)),
            pedal=recording.pedal_share(start_s, end_s),
            not_observed=tuple(dict.fromkeys(unobserved.get(number, ()))),
        )
        for number, (start_s, end_s, pace) in sorted(times.items())
    ]


def _tempo(paces: list[Pace], passage: Passage, slips_s: set[float]) -> TempoReport:
    usual = np.concatenate([pace.usual for pace in paces])
    wobbles = np.concatenate([pace.wobbles(slips_s) for pace in paces])
    written = 60 / passage.beat_s(passage.notes[0].bar)
    marking = passage.score.tempo_marking
    wobble = float(wobbles.mean()) if len(wobbles) else 0.0
    return TempoReport(
        written / float(np.median(usual)) if len(usual) else written,
        None if marking is None else written,
        marking or None,
        max(0.0, 1 - wobble / _WOBBLE_OF_NO_BEAT),
    )
