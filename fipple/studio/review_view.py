"""A review as the pages show it, be it just made or stored."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from fipple import marks
from learner.overview import take_in_short
from learner.store.records import StoredTake
from learner.store.take_rows import brief_of, row_of
from learner.takes import is_good, remarks_in, review_in
from manager.context.take_report import (
    cures_for,
    not_heard,
    off_the_beat,
    phrase_for,
    unexplained,
    what_was_taken_off,
)
from manager.teachers.coach.feedback import slips_to_drill, weakest_bars
from music_machine.judging.passage import Hands
from music_machine.judging.review import Finding, Review
from songs.bar_names import BarNames
from songs.errors import BadInput
from songs.score import Segment


def marks_of(
    findings: tuple[Finding, ...], unmarked: Collection[tuple[int, str]] = ()
) -> list[dict[str, Any]]:
    places = marks.kinds_by_place(findings, unmarked).items()
    return [{"quarters": quarters, "hand": hand, "kinds": kinds} for (quarters, hand), kinds in places]


def review_view(review: Review, hands: Hands = "both") -> dict[str, Any]:
    """`hands` are those that were asked for."""
    remarks = [pattern.text for pattern in review.patterns] + cures_for(review) + not_heard(review)
    if review.delay_removed_s is not None:
        taken_off = what_was_taken_off(review.delay_removed_s)
        remarks.append(f"This device's sound delay has not been measured, {taken_off}.")
    mistakes = [(mistake, kinds[0]) for mistake, kinds in unexplained(review)]
    names, drill = review.bar_names, weakest_bars(review) if slips_to_drill(review) else None
    return {
        **vars(review.segment),
        "where": review.where,
        "rating": review.rating,
        "right": review.notes_right,
        "written": len(review.heard_notes),
        "completed": review.completed,
        "as_written": review.completed and review.coverage.includes(review.segment, hands),
        "passed": review.completed and is_good(review.accuracy, review.coverage, review.segment, hands),
        "silent": review.silent,
        "heard_enough": review.heard_enough,
        "remarks": remarks,
        "marks": marks_of(review.findings, off_the_beat(review)),
        "mistakes": [
            {
                "bar": m.bar,
                "where": names.bar(m.bar),
                "kind": kind,
                "label": marks.LABELS[kind],
                "text": phrase_for(m),
            }
            for m, kind in mistakes
        ],
        "played": [
            [note.onset_s, note.played, note.bar]
            for note in review.notes
            if note.played and note.onset_s is not None
        ],
        "drill": drill and vars(drill) | {"where": names.span(drill)},
    }


def stored_review_view(take: StoredTake, names: BarNames | None = None) -> dict[str, Any]:
    """`names` are those of its song, which a take from Fipple 0.1 does not have."""
    if not (review := review_in(take.review, Segment(take.first_bar, take.last_bar))):
        raise BadInput("This take's review is damaged. Choose another.")
    names = names or review.bar_names
    view = review_view(replace(review, bar_names=names), take.hands)
    remarks = [*dict.fromkeys([*remarks_in(take.review), *view["remarks"]])]
    return view | take_in_short(replace(brief_of(row_of(take)), bar_names=names)) | {"remarks": remarks}
