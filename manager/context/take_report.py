"""A take in plain English: every mistake with its bar, then the patterns among them."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from music_machine.judging.review import Finding, HeldRest, Review, Verdict
from songs.pitch import pitch_name

_FEWEST_FOR_PATTERN = 3
_FEWEST_FOR_RUN = 2
CURES = {
    "overblown": ("Overblowing", "Blow more gently, as if to mist a window."),
    "squeak": ("A squeak", "Seal every hole with the flat pad of the finger, and blow gently."),
}


def kinds_of(mistake: Finding) -> list[str]:
    """Its kind, and for a wrong note that was also out of time, that as well."""
    if isinstance(mistake, HeldRest):
        return ["rest"]
    kinds = [str(mistake.timing)] if mistake.timing in ("early", "late") else []
    if mistake.pitch == "octave_wrong":
        return ["high" if (mistake.played or 0) > (mistake.written or 0) else "low", *kinds]
    if mistake.pitch == "correct":
        return kinds
    return ["rest" if mistake.in_rest else mistake.pitch, *kinds]


def name_bars(bars: Iterable[int]) -> str:
    """As in "bars 2, 5-7"."""
    numbers = sorted(set(bars))
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    named = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"bars {named}" if len(numbers) > 1 else f"bar {named}"


def describe(review: Review) -> str:
    delay_s = review.delay_removed_s
    return " ".join(
        [_notes_in_words(review), *cures_for(review), *([] if delay_s is None else [delay_note(delay_s)])]
    )


def delay_note(delay_s: float) -> str:
    return (
        f"The sound delay has not been measured, so a steady {1000 * delay_s:.0f} ms was taken off. "
        "To have dragging count too, run: fipple calibrate --sound."
    )


def cures_for(review: Review) -> list[str]:
    bars = {fault: [note.bar for note in review.notes if note.fault == fault] for fault in CURES}
    return [
        f"{name} in {name_bars(bars[fault])}. {cure}" for fault, (name, cure) in CURES.items() if bars[fault]
    ]


def _notes_in_words(review: Review) -> str:
    written = review.written_notes
    where = str(review.segment).capitalize()
    if not written and not review.mistakes:
        return "No note had been played yet."
    if review.silent:
        return f"{where}: nothing was played."
    if not review.mistakes:
        return f"{where}: all {len(written)} notes right{' and on time' if review.timed else ''}."
    right = review.notes_right
    return " ".join(
        [f"{where}: {right} of {len(written)} notes right.", *_by_bar(review), *_patterns(review)]
    )


def _by_bar(review: Review) -> list[str]:
    accounts = [(bar, _account(list(found))) for bar, found in groupby(review.findings, lambda f: f.bar)]
    return [
        f"{name_bars(bar for bar, _ in alike).capitalize()}: {account}."
        for account, alike in groupby(accounts, lambda pair: pair[1])
        if account
    ]


def _account(findings: list[Finding]) -> str:
    kinds = {tuple(kinds_of(finding)) for finding in findings}
    if len(findings) >= _FEWEST_FOR_RUN and len(kinds) == 1:
        sweeping: dict[tuple[str, ...], str] = {
            ("missed",): "all missed",
            ("early",): "all early",
            ("late",): "all late",
            ("high",): "all an octave high",
            ("low",): "all an octave low",
        }
        if phrase := sweeping.get(kinds.pop()):
            return phrase
    phrases = Counter(phrase_for(finding) for finding in findings if finding.mistake)
    return ", ".join(
        f"{phrase} ({times} times)" if times > 1 else phrase for phrase, times in phrases.items()
    )


def phrase_for(mistake: Finding) -> str:
    if isinstance(mistake, HeldRest):
        return "held through a rest"
    written, played = pitch_name(mistake.written or 0), pitch_name(mistake.played or 0)
    kind, *also = kinds_of(mistake)
    if mistake.fault == "squeak":
        return f"{written} squeaked" if mistake.written else "a squeak"
    octaves = abs((mistake.played or 0) - (mistake.written or 0)) // 12
    distance = "an octave" if octaves == 1 else f"{octaves} octaves"
    phrase = {
        "unrelated": f"{played} for {written}",
        "high": f"{written} {distance} high",
        "low": f"{written} {distance} low",
        "missed": f"{written} missed",
        "extra": f"extra {played}",
        "rest": f"extra {played} in a rest",
        "early": f"{written} early",
        "late": f"{written} late",
    }[kind]
    phrase += "".join(f" and {timing}" for timing in also)
    return f"{phrase} (corrected)" if mistake.corrected else phrase


def _patterns(review: Review) -> list[str]:
    counts = Counter(kind for mistake in review.mistakes for kind in kinds_of(mistake))
    patterns = [
        f"{pattern} ({counts[kind]} times)"
        for kind, opposite, pattern in (
            ("late", "early", "dragging"),
            ("early", "late", "rushing"),
            ("high", "low", "an octave too high, on a flute from blowing too hard"),
            ("low", "high", "an octave too low, on a flute from blowing too softly"),
            ("rest", "", "ignoring rests"),
        )
        if counts[kind] >= max(_FEWEST_FOR_PATTERN, 3 * counts[opposite])
    ]
    wrong = [m for m in review.mistakes if isinstance(m, Verdict) and m.pitch == "unrelated"]
    swaps = Counter((pitch_name(note.played or 0), pitch_name(note.written or 0)) for note in wrong)
    patterns += [
        f"{played} for {written} ({times} times)"
        for (played, written), times in swaps.most_common(2)
        if times >= _FEWEST_FOR_PATTERN
    ]
    return [f"Pattern: {'; '.join(patterns)}."] if patterns else []
