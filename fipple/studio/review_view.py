"""A review as the pages show it, be it just made or stored."""

from typing import Any

from pydantic import TypeAdapter, ValidationError

from fipple import marks
from learner.paths import PASS_MARK
from learner.store.records import StoredTake
from manager.context.take_report import cures_for, kinds_of, phrase_for
from manager.teachers.coach.feedback import weakest_bars
from music_machine.judging.review import Finding, HeldRest, Review, Verdict
from songs.errors import BadInput
from songs.score import Segment

_FINDINGS = TypeAdapter(tuple[list[Verdict], list[HeldRest]])


def marks_of(findings: tuple[Finding, ...]) -> list[dict[str, Any]]:
    places = marks.kinds_by_place(findings).items()
    return [{"quarters": quarters, "hand": hand, "kinds": kinds} for (quarters, hand), kinds in places]


def review_view(review: Review) -> dict[str, Any]:
    remarks = cures_for(review)
    if review.delay_removed_s is not None:
        remarks.append(
            f"This device's sound delay has not been measured, "
            f"so a steady {1000 * review.delay_removed_s:.0f} ms was taken off."
        )
    mistakes = [(mistake, kinds_of(mistake)[0]) for mistake in review.mistakes]
    return {
        **vars(review.segment),
        "rating": review.rating,
        "right": review.notes_right,
        "written": len(review.written_notes),
        "completed": review.completed,
        "passed": review.completed and review.accuracy >= PASS_MARK,
        "silent": review.silent,
        "remarks": remarks,
        "marks": marks_of(review.findings),
        "mistakes": [
            {"bar": m.bar, "kind": kind, "label": marks.LABELS[kind], "text": phrase_for(m)}
            for m, kind in mistakes
        ],
        "played": [
            [note.onset_s, note.played, note.bar]
            for note in review.notes
            if note.played and note.onset_s is not None
        ],
        "drill": vars(weakest_bars(review)) if review.mistakes else None,
    }


def stored_review_view(take: StoredTake) -> dict[str, Any]:
    stored = take.review
    try:
        notes, rests = _FINDINGS.validate_python((stored.get("notes"), stored.get("rests")))
    except ValidationError as error:
        raise BadInput("This take's review is damaged. Choose another.") from error
    found: list[Finding] = [*notes, *rests]
    findings = tuple(sorted(found, key=lambda finding: (finding.bar, finding.quarters)))
    review = Review(Segment(take.first_bar, take.last_bar), findings, (), True, bool(stored.get("completed")))
    issues = [issue.get("text") for issue in stored.get("issues", ()) if isinstance(issue, dict)]
    view = review_view(review)
    return (
        view
        | take.model_dump(exclude={"review"})
        | {"rating": stored.get("rating"), "remarks": issues + view["remarks"]}
    )
