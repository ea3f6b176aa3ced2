"""What the coach says about a take, and which bars it picks to work on."""

from collections import Counter
from statistics import median
from typing import NamedTuple

from manager.context.take_report import (
    CURES,
    counts_in_words,
    kinds_of,
    not_heard,
    off_the_beat,
    phrase_for,
    unexplained,
)
from manager.teachers.coach.turn import Turn
from music_machine.instruments.keyboard_flute import number_key_for
from music_machine.judging.review import Finding, Pattern, Review, Verdict
from music_machine.judging.wording import in_ms
from music_machine.state import MachineState
from songs.flute import describe_fingering
from songs.pitch import class_name
from songs.score import Segment

_WEIGHTS = {"unrelated": 3, "missed": 3, "high": 2, "low": 2, "rest": 2, "extra": 1, "early": 1, "late": 1}
_WEIGHTS |= dict.fromkeys(CURES, 3) | {"short": 1}
_MOST_BARS_NAMED, _MOST_SLIPS_NAMED = 4, 3
_SHARES = (
    (1, "all the"),
    (0.9, "nearly all the"),
    (0.6, "most of the"),
    (0.2, "some of the"),
    (0, "not many"),
)
_DRILL_BARS = 2
_AT_THE_PIANO = {
    "high": "Move that hand down an octave.",
    "low": "Move that hand up an octave.",
    "extra": "Aim for the middle of each key.",
}
_FOR_THE_BREATH = {"high": "Blow more softly there.", "low": "Blow harder there."}
_COUNT_IN = "Count along with the clicks before the start, and come in on the next one."
_FOR_PATTERN = {
    "cut_short": "Count each long note out, and hold it until the next begins.",
    "rushing": "Do not hurry: count the beat, and wait for it.",
    "dragging": "Look one note ahead, so that your fingers are ready on the beat.",
    "late_entry": _COUNT_IN,
    "early_entry": _COUNT_IN,
    "late_alike": "Play with the click, rather than in answer to it.",
    "early_alike": "Wait for each click.",
    "lost_beat": "If you slip, leave it and go on with the click.",
    "finger_change": "Play just those two notes, slowly, to and fro, until the fingers move together.",
    "wrong_note": "Find that note before you start.",
    "overblowing": CURES["overblown"][1],
    "octave": "",
    "other_key": "Check your first note before you start.",
    "one_hand": "When each hand is sure by itself, put them together slowly.",
    "hand_lag": "Go slowly, and let both hands fall on the beat as one.",
    "dotted_rhythm": "Count the long note out, and tuck the short one in just before the next beat.",
    "joined_repeats": "Start each one with your tongue, as if saying doo.",
    "rests": "Stop the sound for each rest.",
    "balance": "Let the right hand sing, with the left hand gently under it.",
    "tuning": "Warm the instrument up and check it with a tuner: pulling the head out lowers it.",
}
_NAMES_ITS_SLIPS = ("finger_change", "wrong_note")


class _Point(NamedTuple):
    weight: float
    problem: str
    advice: str
    for_a_child: str


def comment_on(review: Review, turn: Turn, briefly: bool = False) -> str:
    """What went well, then the issue that matters most, and at most one more."""
    if briefly:
        return turn.one_of("Thank you.", "Good, on we go.") if review.mistakes else "All right!"
    comment = _comment_for_a_child(review, turn) if turn.here.child else _comment_for_an_adult(review, turn)
    return " ".join([comment, *_not_heard(review, turn)])


def _not_heard(review: Review, turn: Turn) -> list[str]:
    if turn.here.child and review.unheard_notes:
        return ["I could not hear every note, and that is not your fault."]
    return not_heard(review)


def _comment_for_an_adult(review: Review, turn: Turn) -> str:
    count = len(review.heard_notes)
    notes = "notes that I heard" if review.unheard_notes else "notes"
    points = _points(review, turn)[:2]
    if not (points or review.heard_enough):
        return f"All {count} {notes} were right, but that is too few for a rating."
    if not points:
        praise = turn.one_of("Well played!", "Lovely!", "That was a pleasure to hear.")
        # With the delay unknown, only steadiness could be judged.
        if review.delay_removed_s is not None:
            return f"All {count} {notes} were right, and steady. {praise}"
        return f"All {count} {notes} were right{' and on time' if review.timed else ''}. {praise}"
    opening = {5: "Very nearly perfect", 4: "Good", 3: "That is coming along"}.get(
        round(review.rating), "Thank you"
    )
    if review.notes_right == count:
        praise = f"All {count} {notes} were right."
    elif review.notes_right:
        praise = f"{opening}: {review.notes_right} of {count} {notes} were right."
    else:
        praise = "You had the tune." if review.coverage.semitones else "That was a tough one."
    return " ".join([praise, points[0].problem, points[0].advice, *(point.problem for point in points[1:])])


def counts_of(review: Review, turn: Turn) -> str:
    """To follow "You had"."""
    if not turn.here.child:
        return counts_in_words(review)
    return f"{how_many(review.notes_right, len(review.heard_notes), turn)} notes right"


def how_many(some: int, of_all: int, turn: Turn) -> str:
    """A child gets no figures."""
    if not turn.here.child:
        return f"{some} of {of_all}"
    return next(words for least, words in _SHARES if some >= least * of_all)


def slips_in(bars: str, slips: list[Finding], turn: Turn) -> str:
    if turn.here.child:
        kind, alike = _issues([(slip, kinds_of(slip)) for slip in slips])[0]
        return _issue(kind, alike, turn)[0]
    return f"In {bars} I heard: {'; '.join(map(phrase_for, slips[:_MOST_SLIPS_NAMED]))}."


def _comment_for_a_child(review: Review, turn: Turn) -> str:
    if not (points := _points(review, turn)):
        notes = "Every note that I heard" if review.unheard_notes else "Every note"
        return f"{notes} was right. {turn.one_of('Well done!', 'Hooray!', 'Super!')}"
    praise = ("Lovely!", "Nearly perfect!") if round(review.rating) >= 4 else ("Good try!", "You kept going!")
    return f"{turn.one_of(*praise)} {points[0].for_a_child}"


def _points(review: Review, turn: Turn) -> list[_Point]:
    """The causes and the slips that they leave unexplained, by the share of the take that each spoils."""
    points = [_cause(pattern, turn.state) for pattern in review.patterns]
    named = {bar for each in review.patterns if each.kind in _NAMES_ITS_SLIPS for bar in each.bars}
    slips = [(mistake, kinds) for mistake, kinds in unexplained(review) if mistake.bar not in named]
    for kind, alike in _issues(slips):
        weight = _WEIGHTS[kind] / max(_WEIGHTS.values()) * len(alike) / max(1, len(review.written_notes))
        first_bar = [mistake for mistake in alike if mistake.bar == alike[0].bar]
        points.append(_Point(weight, *_issue(kind, alike, turn), _issue(kind, first_bar, turn)[0]))
    return sorted(points, key=lambda point: -point.weight)


def _cause(pattern: Pattern, state: MachineState) -> _Point:
    advice = _FOR_PATTERN[pattern.kind]
    if pattern.kind == "octave":
        way = pattern.explains[0]
        advice = _AT_THE_PIANO[way] if state.wind is None else _FOR_THE_BREATH[way]
    elif pattern.kind == "joined_repeats" and not state.acoustic:
        advice = "Stop the sound for a moment before each one."
    elif pattern.kind == "tuning" and state.wind is None:
        advice = "That is for a piano tuner, and no fault of yours."
    return _Point(pattern.weight, pattern.text, advice, advice)


def how_to_finger(pitch: int, turn: Turn, name: str = "") -> str:
    name, state = name or class_name(pitch), turn.state
    if state.wind and (state.acoustic or not turn.here.on_computer_keys):
        return f"For {name}, {state.wind.describe_fingering(pitch)}."
    key = number_key_for(pitch).replace("↑", "Shift and ")
    return f"For {name}, hold key {key}; or on the flute, {describe_fingering(pitch)}."


def trouble_is_finding_notes(review: Review) -> bool:
    return _issues([(mistake, kinds_of(mistake)) for mistake in review.mistakes])[0][0] in (
        "unrelated",
        "missed",
    )


def slips_to_drill(review: Review) -> list[Finding]:
    """No two bars can mend a take that left the beat, or was in another key."""
    symptoms = off_the_beat(review)
    return [
        mistake
        for mistake in review.mistakes
        if not (review.coverage.semitones and getattr(mistake, "moved", False))
        and any((mistake.bar, kind) not in symptoms for kind in kinds_of(mistake))
    ]


def weakest_bars(review: Review) -> Segment:
    weight: Counter[int] = Counter()
    for mistake in slips_to_drill(review) or review.mistakes:
        weight[mistake.bar] += _WEIGHTS[kinds_of(mistake)[0]]
    first = max(weight, key=lambda bar: sum(weight[bar + ahead] for ahead in range(_DRILL_BARS)))
    last = min(first + _DRILL_BARS - 1, review.segment.last_bar)
    return Segment(max(review.segment.first_bar, last - _DRILL_BARS + 1), last)


def _issues(slips: list[tuple[Finding, list[str]]]) -> list[tuple[str, list[Finding]]]:
    by_kind: dict[str, list[Finding]] = {}
    for mistake, kinds in slips:
        by_kind.setdefault(getattr(mistake, "fault", None) or kinds[0], []).append(mistake)
    return sorted(by_kind.items(), key=lambda issue: -_WEIGHTS[issue[0]] * len(issue[1]))


def _issue(kind: str, alike: list[Finding], turn: Turn) -> tuple[str, str]:
    """What happened, and what to do about it."""
    at_piano = turn.at_piano
    bars = Counter(mistake.bar for mistake in alike)
    where = turn.state.song.bar_names.several(bar for bar, _ in bars.most_common(_MOST_BARS_NAMED))
    where = f"Above all in {where}" if len(bars) > _MOST_BARS_NAMED else f"In {where}"
    notes, were = ("a note", "was") if len(alike) == 1 else ("notes", "were")
    verdicts = [mistake for mistake in alike if isinstance(mistake, Verdict)]
    offsets_s = [note.offset_s for note in verdicts if note.offset_s is not None]
    size = f", by about {in_ms(median(offsets_s))}" if offsets_s and not turn.here.child else ""
    if kind in CURES:
        problem, advice = (
            {"overblown": f"{notes} {were} overblown", "squeak": "I heard a squeak"}[kind],
            CURES[kind][1],
        )
    elif kind == "unrelated":
        swaps = Counter((note.played_name, note.written_name) for note in verdicts)
        played, written = commonest = swaps.most_common(1)[0][0]
        meant = next(note for note in verdicts if (note.played_name, note.written_name) == commonest)
        swap = f"{_without_octave(played)} instead of {_without_octave(written)}"
        problem = f"I heard {swap}" if len(swaps) == 1 else f"there were wrong notes, such as {swap}"
        advice = f"Find {written} before you start."
        if not at_piano:
            advice = how_to_finger(meant.written or 0, turn, _without_octave(written))
    else:
        problem, advice = {
            "missed": (f"{notes} {were} left out", "Start every note afresh, even a repeated one."),
            "high": (f"{notes} jumped an octave too high", _FOR_THE_BREATH["high"]),
            "low": (f"{notes} fell an octave too low", _FOR_THE_BREATH["low"]),
            "short": (f"{notes} {were} cut short", _FOR_PATTERN["cut_short"]),
            "rest": ("the sound carried on through a rest", "Stop your breath for the rest."),
            "extra": (
                f"{'an extra note' if len(alike) == 1 else 'extra notes'} slipped in",
                "Hold each note still.",
            ),
            "early": (f"{notes} came early{size}", "Let the click lead you."),
            "late": (f"{notes} came late{size}", "Get your fingers ready before the click."),
        }[kind]
    advice = _AT_THE_PIANO.get(kind, advice) if at_piano else advice
    return f"{where}, {problem}.", advice


def _without_octave(name: str | None) -> str:
    return (name or "").rstrip("-0123456789")
