"""A review of a whole take in a few plain sentences."""

from manager.context.take_report import cures_for, name_bars
from music_machine.whole_take.result import Issue, TempoReport, WholeReview

_MOST_REMARKS, _MOST_ISSUES, _MOST_BARS_NAMED = 5, 4, 12
_UNJUDGED = {
    "too_little": "There is too little playing here to judge. Record a longer take.",
    "another_piece": "This take does not follow the score: it seems to be of another piece. Check both.",
}


def summary_of(review: WholeReview) -> list[str]:
    if review.evidence != "enough":
        return [_UNJUDGED[review.evidence]]
    written = review.written_notes
    right = sum(note.pitch == "correct" for note in written)
    partly = "" if review.completed else " in the part that you played"
    lines = [f"{review.rating:g} of 5, with {right} of {len(written)} notes right{partly}."]
    lines += [_tempo_in_words(review.tempo)] if review.tempo else []
    lines += [remark.text for remark in review.remarks[:_MOST_REMARKS]]
    if (more := len(review.remarks) - _MOST_REMARKS) > 0:
        lines.append(f"There are {more} more remarks of that sort.")
    lines += [
        f"{number}. {issue_in_words(issue)}" for number, issue in enumerate(review.issues[:_MOST_ISSUES], 1)
    ]
    lines += cures_for(review)
    flagged = [bar for bar in review.bars if bar.flagged]
    lines.append(f"Work on {_some_bars([bar.bar for bar in flagged])}." if flagged else "No bar needs work.")
    if any(bar.printed != str(bar.bar) for bar in flagged) and all(
        bar.printed.isdecimal() for bar in flagged
    ):
        printed = _some_bars(sorted({int(bar.printed) for bar in flagged}))
        lines.append(f"Bars are counted as they are played. On the printed page, that is {printed}.")
    return lines


def issue_in_words(issue: Issue) -> str:
    return f"{issue.text} ({_some_bars(list(issue.bars))})." if issue.bars else f"{issue.text}."


def _some_bars(bars: list[int]) -> str:
    named = name_bars(bars)
    if named.count(",") < _MOST_BARS_NAMED:
        return named
    return f"{name_bars(bars[:_MOST_BARS_NAMED])} and {len(bars) - _MOST_BARS_NAMED} more"


def _tempo_in_words(tempo: TempoReport) -> str:
    if tempo.marked_beats_per_minute is None:
        marked = "the score gives no tempo"
    elif tempo.marking:
        marked = f"{tempo.marking} is about {tempo.marked_beats_per_minute:.0f}"
    else:
        marked = f"marked {tempo.marked_beats_per_minute:.0f}"
    return f"{tempo.beats_per_minute:.0f} beats a minute ({marked}), {tempo.steadiness:.0%} steady."
