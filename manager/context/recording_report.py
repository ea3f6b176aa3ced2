"""A review of a whole take in a few plain sentences."""

from manager.context.take_report import (
    cures_for,
    each_once,
    not_heard,
    notes_counted,
    phrase_for,
    rating_in_words,
    unexplained,
)
from music_machine.judging.review import Verdict
from music_machine.whole_take.result import Issue, TempoReport, WholeReview
from songs.bar_names import BarNames

_MOST_REMARKS, _MOST_ISSUES, _MOST_SLIPS, _MOST_BARS_NAMED = 5, 4, 6, 12
_LEAVES_OUT = ("late_start", "early_stop", "skip", "skipped_repeat", "one_hand")
_PATTERNS_OF_AN_ISSUE = {
    "articulation": ("cut_short",),
    "octave": ("octave", "other_key"),
    "rhythm": ("hand_lag", "dotted_rhythm"),
}
_UNJUDGED = {
    "too_little": "There is too little playing here to judge. Record a longer take.",
    "too_noisy": "Noise covers too much of this take to judge it. Record it again, closer to the microphone.",
    "another_piece": "This take does not follow the score: it seems to be of another piece. Check both.",
}


def summary_of(review: WholeReview, patterns_first: bool = False) -> list[str]:
    if review.evidence != "enough":
        return [_UNJUDGED[review.evidence]]
    names = review.bar_names
    lines = [f"{rating_in_words(review)}, with {_counts_in_words(review)}."]
    lines += [_tempo_in_words(review.tempo)] if review.tempo else []
    lines += [remark.text for remark in review.remarks[:_MOST_REMARKS]]
    if (more := len(review.remarks) - _MOST_REMARKS) > 0:
        lines.append(f"There are {more} more remarks of that sort.")
    patterns = [pattern.text for pattern in review.patterns]
    lines = [*patterns, *lines] if patterns_first else [*lines, *patterns]
    issues = [issue for issue in review.issues if not _is_a_pattern(issue, review)][:_MOST_ISSUES]
    lines += [f"{number}. {issue_in_words(issue, names)}" for number, issue in enumerate(issues, 1)]
    lines += _slips_in_words(review)
    lines += cures_for(review)
    lines += not_heard(review)
    flagged = [bar for bar in review.bars if bar.flagged]
    if flagged:
        lines.append(f"Work on {_some_bars([bar.bar for bar in flagged], names)}.")
    elif not review.patterns:
        lines.append("Nothing that you played needs work." if _is_partial(review) else "No bar needs work.")
    return lines


def _is_partial(review: WholeReview) -> bool:
    return any(remark.kind in _LEAVES_OUT for remark in review.remarks)


def _counts_in_words(review: WholeReview) -> str:
    """Pitch and timing apart, and never as if a part were the whole."""
    words = f"{review.notes_right} of {len(review.heard_notes)} {notes_counted(review)} right"
    if review.notes_on_time < review.notes_timed:
        words += f" and {review.notes_on_time} of {review.notes_timed} on time"
    return f"{words} in the part that you played" if _is_partial(review) else words


def _is_a_pattern(issue: Issue, review: WholeReview) -> bool:
    kinds = _PATTERNS_OF_AN_ISSUE.get(issue.kind, (issue.kind,))
    return any(each.kind in kinds and {*issue.bars} <= {*each.bars} for each in review.patterns)


def _slips_in_words(review: WholeReview) -> list[str]:
    """Note by note, where they are few enough to take in."""
    slips = [
        f"{phrase_for(mistake, kinds)} in {review.bar_names.bar(mistake.bar)}"
        for mistake, kinds in unexplained(review)
        if not (isinstance(mistake, Verdict) and mistake.slight)
    ]
    return [f"Slips: {'; '.join(each_once(slips))}."] if 0 < len(slips) <= _MOST_SLIPS else []


def issue_in_words(issue: Issue, names: BarNames) -> str:
    return f"{issue.text} ({_some_bars(list(issue.bars), names)})." if issue.bars else f"{issue.text}."


def _some_bars(bars: list[int], names: BarNames) -> str:
    named = names.several(bars)
    if named.count(",") < _MOST_BARS_NAMED:
        return named
    return f"{names.several(bars[:_MOST_BARS_NAMED])} and {len(bars) - _MOST_BARS_NAMED} more"


def _tempo_in_words(tempo: TempoReport) -> str:
    if tempo.marked_beats_per_minute is None:
        marked = "the score gives no tempo"
    elif tempo.marking:
        marked = f"{tempo.marking} is about {tempo.marked_beats_per_minute:.0f}"
    else:
        marked = f"marked {tempo.marked_beats_per_minute:.0f}"
    return f"{tempo.beats_per_minute:.0f} beats a minute ({marked}), {tempo.steadiness:.0%} steady."
