"""A note that the microphone could not tell is neither praised nor blamed, and the learner is told so."""

from dataclasses import replace

import pytest

from fipple.export.review_page import review_page
from fipple.studio.review_view import review_view
from learner.takes import review_in
from manager.context.take_report import rating_in_words
from manager.teachers.coach.coach import Coach
from manager.workshop.virtual import VirtualWorkshop
from music_machine.instruments.messages import NoteHeard, NoteOff
from music_machine.routines.leading import ONCE_MORE
from music_machine.whole_take.recording import Recording, Struck
from music_machine.whole_take.reviewing import review_take
from songs.score import Segment
from tests.fipple.test_export import Page
from tests.support.takes import state_of, tune

pytestmark = pytest.mark.usefixtures("meaning")


def lines_of(library, abc, pitches, *says):
    """Of a lesson on a recorder, in which the music waits."""
    take = [
        message
        for n, pitch in enumerate(pitches)
        for message in (NoteHeard(1 + n, pitch, 0.5, 1.0), NoteOff(1.95 + n, pitch))
    ]
    state = state_of(tune(abc, tempo=60), instrument="tenor_recorder", acoustic=True, calibrated=True)
    with VirtualWorkshop(Coach("Ann", library), "Ann", state, library, take=tuple(take)) as room:
        room.workshop.settle()
        room.workshop.run_script(["wait for me", *says])
        return room.lines


def review_among(lines):
    return review_in(next(line.review for line in lines if line.EVENT == "practice_ended"), Segment(1, 2))


def coach_says(library, abc, pitches, *says):
    lines = lines_of(library, abc, pitches, "start", *says)
    return " ".join(line.text for line in lines if line.EVENT == "speech")


def test_the_coach_counts_what_it_heard_and_goes_on(library):
    said = coach_says(library, "C C E G|A G E C|", [60, 64, 67, 69, 67, 64, 60])
    assert "All 7 notes that I heard were right" in said
    assert "1 note in bar 1 could not be heard clearly" in said
    assert "less help" in said


def test_a_take_of_which_much_was_not_heard_is_asked_for_again(library):
    said = coach_says(library, "C C G G|A A G2|", [60, 67, 69, 67])
    assert "let me hear it once more" in said
    assert "less help" not in said


@pytest.mark.parametrize(
    "question", ["what's that question mark about?", "what is meant by not heard", "what does ? mean"]
)
def test_the_coach_explains_the_question_mark(library, question):
    assert "neither right nor wrong" in coach_says(library, "C D E F|", [60, 62, 64, 65], question)


def test_a_review_page_shows_it():
    song, pitches = (
        tune("C D E F|G A B c|B G E C|", tempo=60),
        (60, 62, 64, 65, 67, 69, 71, 72, 71, 67, 64, 60),
    )
    recording = Recording(tuple(Struck(n, n + 0.9, pitch, 80) for n, pitch in enumerate(pitches)))
    review = review_take(state_of(song).passage(), recording)
    findings = [replace(each, doubtful=each.written == 69) for each in review.findings]
    page = Page(review_page(song, "take", replace(review, findings=tuple(findings)), recording))
    assert "A4 not heard clearly" in page.text
    assert [text.strip() for text in page.text].count("not heard clearly") == 2


def test_a_take_of_which_much_was_not_heard_has_no_rating_and_does_not_count(library):
    lines = lines_of(library, "C C G G|A A G2|", [60, 67, 69, 67], "start")
    review = review_among(lines)
    view = review_view(review)
    assert (view["heard_enough"], view["as_written"]) == (False, False)
    assert "of 5" not in rating_in_words(review)


def test_a_few_unheard_notes_are_taken_on_trust(library):
    lines = lines_of(library, "C C E G|A G E C|", [60, 64, 67, 69, 67, 64, 60], "start")
    review = review_among(lines)
    assert (review_view(review)["as_written"], rating_in_words(review)) == (True, "5 of 5")


@pytest.mark.parametrize("routine", ["speed ladder", "vanishing score"])
def test_a_routine_asks_once_more_for_what_it_could_not_hear_and_then_stops(library, routine):
    lines = lines_of(library, "C C G G|A A G2|", [60, 67, 69, 67], routine)
    assert [line.text for line in lines if line.EVENT == "routine"][1:] == [ONCE_MORE.text]
    ended = next(line for line in lines if line.EVENT == "routine_ended")
    assert not ended.passed and "microphone" in ended.text


def test_the_coach_builds_nothing_on_such_a_take(library):
    asked = ("should I go faster", "goodbye")
    said = coach_says(library, "C C G G|A A G2|", [60, 67, 69, 67], *asked)
    assert "too few for a rating" in said and "too little of that take" in said
    assert "could not hear all of it" in said and "4 of 4" not in said
