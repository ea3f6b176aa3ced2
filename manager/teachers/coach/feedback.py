"""What the coach says about a take, and which bars it picks to work on."""

from collections import Counter

from manager.context.take_report import CURES, kinds_of, name_bars
from music_machine.instruments.keyboard_flute import number_key_for
from music_machine.judging.review import Finding, Review, Verdict
from music_machine.state import MachineState
from songs.flute import describe_fingering
from songs.pitch import class_name, pitch_name
from songs.score import Segment

_WEIGHTS = {"unrelated": 3, "missed": 3, "high": 2, "low": 2, "rest": 2, "extra": 1, "early": 1, "late": 1}
_WEIGHTS |= dict.fromkeys(CURES, 3)
_MOST_BARS_NAMED = 4
_DRILL_BARS = 2
_AT_THE_PIANO = {
    "high": "Move that hand down an octave.",
    "low": "Move that hand up an octave.",
    "extra": "Aim for the middle of each key.",
}


def comment_on(review: Review, state: MachineState) -> str:
    """What went well, then the issue that matters most, and at most one more."""
    written = review.written_notes
    right = review.notes_right
    if not review.mistakes:
        # With the delay unknown, only steadiness could be judged.
        if review.delay_removed_s is not None:
            return f"All {len(written)} notes were right, and steady. Well played!"
        return f"All {len(written)} notes were right{' and on time' if review.timed else ''}. Well played!"
    opening = {5: "Very nearly perfect", 4: "Good", 3: "That is coming along"}.get(
        round(review.rating), "Thank you"
    )
    issues = _issues(review)[:2]
    praise = f"{opening}: {right} of {len(written)} notes were right." if right else "That was a tough one."
    return " ".join(
        [praise, *(_issue(kind, alike, index == 0, state) for index, (kind, alike) in enumerate(issues))]
    )


def comment_for_a_child(review: Review, state: MachineState) -> str:
    if not review.mistakes:
        return "Every note was right. Well done!"
    kind, alike = _issues(review)[0]
    first_bar = [mistake for mistake in alike if mistake.bar == alike[0].bar]
    return f"{'Lovely!' if review.rating >= 4 else 'Good try!'} {_issue(kind, first_bar, False, state)}"


def how_to_finger(pitch: int, state: MachineState) -> str:
    if state.acoustic and state.wind:
        return f"For {class_name(pitch)}, {state.wind.describe_fingering(pitch)}."
    key = number_key_for(pitch).replace("↑", "Shift and ")
    return f"For {class_name(pitch)}, hold key {key}; or on the flute, {describe_fingering(pitch)}."


def trouble_is_finding_notes(review: Review) -> bool:
    return _issues(review)[0][0] in ("unrelated", "missed")


def weakest_bars(review: Review) -> Segment:
    weight: Counter[int] = Counter()
    for mistake in review.mistakes:
        weight[mistake.bar] += _WEIGHTS[kinds_of(mistake)[0]]
    first = max(weight, key=lambda bar: sum(weight[bar + ahead] for ahead in range(_DRILL_BARS)))
    last = min(first + _DRILL_BARS - 1, review.segment.last_bar)
    return Segment(max(review.segment.first_bar, last - _DRILL_BARS + 1), last)


def _issues(review: Review) -> list[tuple[str, list[Finding]]]:
    by_kind: dict[str, list[Finding]] = {}
    for mistake in review.mistakes:
        by_kind.setdefault(getattr(mistake, "fault", None) or kinds_of(mistake)[0], []).append(mistake)
    return sorted(by_kind.items(), key=lambda issue: -_WEIGHTS[issue[0]] * len(issue[1]))


def _issue(kind: str, alike: list[Finding], cure: bool, state: MachineState) -> str:
    at_piano = state.wind is None
    bars = Counter(mistake.bar for mistake in alike)
    where = name_bars(bar for bar, _ in bars.most_common(_MOST_BARS_NAMED))
    where = f"Above all in {where}" if len(bars) > _MOST_BARS_NAMED else f"In {where}"
    notes, were = ("a note", "was") if len(alike) == 1 else ("notes", "were")
    if kind in CURES:
        problem, advice = (
            {"overblown": f"{notes} {were} overblown", "squeak": "I heard a squeak"}[kind],
            CURES[kind][1],
        )
    elif kind == "unrelated":
        swaps = Counter((m.played or 0, m.written or 0) for m in alike if isinstance(m, Verdict))
        played, written = swaps.most_common(1)[0][0]
        swap = f"{class_name(played)} instead of {class_name(written)}"
        problem = f"I heard {swap}" if len(swaps) == 1 else f"there were wrong notes, such as {swap}"
        advice = (
            f"Find {pitch_name(written)} before you start." if at_piano else how_to_finger(written, state)
        )
    else:
        problem, advice = {
            "missed": (f"{notes} {were} left out", "Start every note afresh, even a repeated one."),
            "high": (f"{notes} jumped an octave too high", "Blow more softly there."),
            "low": (f"{notes} fell an octave too low", "Blow harder there."),
            "rest": ("the sound carried on through a rest", "Stop your breath for the rest."),
            "extra": (
                f"{'an extra note' if len(alike) == 1 else 'extra notes'} slipped in",
                "Hold each note still.",
            ),
            "early": (f"{notes} came early", "Let the click lead you."),
            "late": (f"{notes} came late", "Get your fingers ready before the click."),
        }[kind]
    advice = _AT_THE_PIANO.get(kind, advice) if at_piano else advice
    return f"{where}, {problem}. {advice}" if cure else f"{where}, {problem}."
