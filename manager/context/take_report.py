"""A take in plain English: the patterns first, then every other mistake with its bar."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from music_machine.judging.review import Finding, HeldRest, Review
from music_machine.judging.wording import in_ms, name_interval

_FEWEST_FOR_RUN, _MOST_BARS_NAMED = 2, 4
_OUT_OF_STEP = ("rushing", "dragging", "late_entry", "early_entry", "late_alike", "early_alike", "lost_beat")
_IF_THE_SOUND_IS_LATE = "If it is the speakers that are late, run: fipple calibrate --keys."
CURES = {
    "overblown": ("Overblowing", "Blow more gently, as if to mist a window."),
    "squeak": ("A squeak", "Seal every hole with the flat pad of the finger, and blow gently."),
}


def kinds_of(mistake: Finding) -> list[str]:
    """The gravest first: a note may be wrong, out of time and cut short."""
    if isinstance(mistake, HeldRest):
        return ["rest"]
    kinds = [str(mistake.timing)] if mistake.timing in ("early", "late") else []
    if mistake.cut_short:
        kinds.append("short")
    if mistake.pitch == "octave_wrong":
        return ["high" if (mistake.played or 0) > (mistake.written or 0) else "low", *kinds]
    if mistake.pitch == "correct":
        return kinds
    return ["rest" if mistake.in_rest else mistake.pitch, *kinds]


def describe(review: Review) -> str:
    delay_s = review.delay_removed_s
    sentences = [_notes_in_words(review), *cures_for(review), *not_heard(review)]
    if not (review.heard_enough or review.silent):
        sentences.append("Play closer to the microphone, or in a quieter room.")
    if delay_s is not None:
        sentences.append(delay_note(delay_s))
    elif any(pattern.kind == "late_alike" for pattern in review.patterns):
        sentences.append(_IF_THE_SOUND_IS_LATE)
    return " ".join(sentences)


def rating_in_words(review: Review) -> str:
    if review.silent:
        return "No rating"
    return f"{review.rating:g} of 5" if review.heard_enough else "Too little was heard for a rating"


def delay_note(delay_s: float) -> str:
    return (
        f"The sound delay has not been measured, {what_was_taken_off(delay_s)}. "
        "To have dragging count too, run: fipple calibrate --sound."
    )


def what_was_taken_off(delay_s: float) -> str:
    delay_ms = round(1000 * delay_s)
    return f"so a steady {delay_ms} ms was taken off" if delay_ms else "so only steadiness was judged"


def cures_for(review: Review) -> list[str]:
    bars = {
        fault: [note.bar for note in review.notes if note.fault == fault and note.mistake] for fault in CURES
    }
    return [
        f"{name} in {review.bar_names.several(bars[fault])}. {cure}"
        for fault, (name, cure) in CURES.items()
        if bars[fault]
    ]


def not_heard(review: Review) -> list[str]:
    bars = [note.bar for note in review.unheard_notes]
    if not bars or review.silent:
        return []
    notes = "1 note" if len(bars) == 1 else f"{len(bars)} notes"
    where = f" in {review.bar_names.several(bars)}" if len(set(bars)) <= _MOST_BARS_NAMED else ""
    return [f"{notes}{where} could not be heard clearly, which is no mistake."]


def unexplained(review: Review) -> list[tuple[Finding, list[str]]]:
    """Each mistake that is more than a symptom of one of the patterns, with the kinds that are left of it."""
    explained = {(bar, kind) for each in review.patterns for bar in each.bars for kind in each.explains}
    left = (
        (mistake, [kind for kind in kinds_of(mistake) if (mistake.bar, kind) not in explained])
        for mistake in review.mistakes
    )
    return [(mistake, kinds) for mistake, kinds in left if kinds]


def off_the_beat(review: Review) -> set[tuple[int, str]]:
    """The bars and kinds of mistake that only follow from being out of step with the click for most of it."""
    return {
        (bar, kind)
        for each in review.patterns
        if each.kind in _OUT_OF_STEP and 2 * len(each.bars) > len(review.segment)
        for bar in each.bars
        for kind in each.explains
    }


def counts_in_words(review: Review) -> str:
    """Pitch and timing apart."""
    heard, timed, notes = len(review.heard_notes), review.notes_timed, notes_counted(review)
    if (
        timed
        and not review.mistakes
        and not {"rushing", "dragging"} & {each.kind for each in review.patterns}
    ):
        return f"all {heard} {notes} right and on time"
    right = f"all {heard}" if review.notes_right == heard else f"{review.notes_right} of {heard}"
    if review.notes_on_time == timed:
        return f"{right} {notes} right"
    return f"{right} {notes} right, {review.notes_on_time} of {timed} on time"


def notes_counted(review: Review) -> str:
    return "heard notes" if review.unheard_notes else "notes"


def _notes_in_words(review: Review) -> str:
    where = review.where.capitalize()
    if not review.written_notes and not review.mistakes:
        return "No note had been played yet."
    if review.silent:
        return f"{where}: nothing was played."
    causes = [pattern.text for pattern in review.patterns]
    return " ".join([*causes, f"{where}: {counts_in_words(review)}.", *_by_bar(review)])


def _by_bar(review: Review) -> list[str]:
    sizes = Counter(finding.bar for finding in review.findings)
    left = {bar: list(some) for bar, some in groupby(unexplained(review), lambda each: each[0].bar)}
    accounts = [(bar, _account(left.get(bar, []), size)) for bar, size in sizes.items()]
    return [
        f"{review.bar_names.several(bar for bar, _ in alike).capitalize()}: {account}."
        for account, alike in groupby(accounts, lambda pair: pair[1])
        if account
    ]


def _account(mistakes: list[tuple[Finding, list[str]]], findings_in_bar: int) -> str:
    alike = {tuple(kinds) for _, kinds in mistakes}
    if len(mistakes) == findings_in_bar >= _FEWEST_FOR_RUN and len(alike) == 1:
        sweeping: dict[tuple[str, ...], str] = {
            ("missed",): "all missed",
            ("high",): "all an octave high",
            ("low",): "all an octave low",
        }
        if phrase := sweeping.get(alike.pop()):
            return phrase
    return ", ".join(each_once(phrase_for(mistake, kinds) for mistake, kinds in mistakes))


def each_once(phrases: Iterable[str]) -> list[str]:
    return [
        f"{phrase} ({times} times)" if times > 1 else phrase for phrase, times in Counter(phrases).items()
    ]


def phrase_for(mistake: Finding, kinds: list[str] | None = None) -> str:
    """Of all its kinds, unless some are given."""
    if isinstance(mistake, HeldRest):
        return "held through a rest"
    written, played = mistake.written_name, mistake.played_name
    kind, *also = kinds or kinds_of(mistake)
    if mistake.fault == "squeak":
        return f"{written} squeaked" if mistake.written else "a squeak"
    distance = name_interval((mistake.played or 0) - (mistake.written or 0))
    size = "" if mistake.offset_s is None else f"{in_ms(mistake.offset_s)} "
    ways = {
        "high": f"{distance} high",
        "low": f"{distance} low",
        "missed": "missed",
        "early": f"{size}early",
        "late": f"{size}late",
        "short": f"held for {mistake.held or 0:.0%} of its length",
    }
    whole = {
        "unrelated": f"{played} for {written}",
        "extra": f"extra {played}",
        "rest": f"extra {played} in a rest",
    }
    phrase = " and ".join([whole.get(kind) or f"{written} {ways[kind]}", *(ways[each] for each in also)])
    return f"{phrase} (corrected)" if mistake.corrected else phrase
