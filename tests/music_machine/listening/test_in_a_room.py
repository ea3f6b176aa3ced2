"""What a room does to the sound is not held against the player, and real slips are still found."""

from typing import NamedTuple

import numpy as np
import pytest

from fipple.marks import kinds_by_place
from fipple.stage.performance import Performance
from manager.context.take_report import describe
from music_machine.commands import InterruptSession, StartSession
from music_machine.events import Judged, PlayheadMoved, PracticeEnded, PracticeStarted
from music_machine.haptics.gloves import Guide
from music_machine.instruments.messages import NoteHeard, NoteOff
from music_machine.judging.review import Review
from music_machine.listening.spectra import RATE
from music_machine.listening.transcription import messages_in
from music_machine.machine import Machine
from music_machine.state import MachineState
from songs.pitch import frequency_hz
from tests.support import listening
from tests.support.takes import tune

PIPE = "tenor_recorder"
BOTH_TIMINGS = pytest.mark.parametrize("mode", ["off", "free_adaptive"])


class Practised(NamedTuple):
    review: Review
    events: list

    @property
    def blamed(self):
        """The same in the review as in the marks made on the way."""
        marks = [event.finding for event in self.events if isinstance(event, Judged)]
        assert [each for each in marks if each.mistake and not self.review.mistakes] == []
        return [(each.written, each.played) for each in self.review.mistakes]

    @property
    def places(self):
        return [event.position for event in self.events if isinstance(event, PlayheadMoved)]

    @property
    def pushes(self):
        return [event for event in self.events if isinstance(event, Guide)]


def note(onset_s, end_s, pitch, chance=1.0, known_s=0.0):
    """When each message arrives, its kind, its own time, and its other fields."""
    return [
        (max(onset_s, known_s), NoteHeard, onset_s, (pitch, 0.5, chance)),
        (end_s, NoteOff, end_s, (pitch,)),
    ]


def in_a_row(first_s, *pitches):
    return [each for n, pitch in enumerate(pitches) for each in note(first_s + n, first_s + n + 0.95, pitch)]


def practise(instrument, abc, mode, *notes):
    """A quarter note lasts a second."""
    song = tune(abc, tempo=60)
    machine = Machine(
        MachineState(song, song.whole, instrument=instrument, mode=mode, acoustic=True, calibrated=True)
    )
    events = machine.perform(StartSession(), 0.0)[1]
    origin_s = now_s = next(event.origin_s for event in events if isinstance(event, PracticeStarted))
    for known_s, kind, at_s, fields in sorted((each for some in notes for each in some), key=lambda m: m[0]):
        events += machine.advance(now_s := origin_s + known_s) + machine.hear(kind(origin_s + at_s, *fields))
    events += machine.advance(now_s + 2) + machine.perform(InterruptSession(), now_s + 2)[1]
    return Practised(next(event.review for event in events if isinstance(event, PracticeEnded)), events)


@BOTH_TIMINGS
def test_a_held_note_that_beats_with_its_echo_is_not_cut_short(mode):
    take = practise(PIPE, "C2 D2|", mode, note(0, 0.2, 60), note(0.2, 1.95, 60, 0.6), note(2, 3.9, 62))
    assert take.blamed == []
    assert take.review.notes[0].held > 0.9


def test_a_note_that_really_stops_early_is_cut_short():
    take = practise(PIPE, "C2 D2|", "off", note(0, 0.2, 60), note(2, 3.9, 62))
    assert [each.cut_short for each in take.review.notes] == [True, False]


@BOTH_TIMINGS
@pytest.mark.parametrize(("first", "steady", "slips"), [(63, 64, []), (64, 63, [(64, 63)])])
def test_a_note_that_is_taken_back_late_is_judged_by_its_steady_pitch(mode, first, steady, slips):
    taken_back = [(1, NoteHeard, 1, (first, 0.5, 1.0)), (1.26, NoteOff, 1.001, (first,))]
    after = note(1.001, 1.95, steady, known_s=1.26) + in_a_row(2, 67, 69, 71, 72, 69, 67)
    take = practise(PIPE, "C E G A|B c A G|", mode, in_a_row(0, 60), taken_back, after)
    assert take.blamed == slips
    assert not any(each.doubtful for each in take.review.notes)


def repeated(mode, chance):
    """The second of two equal notes is only a trace inside the first."""
    trace = note(1, 1, 60, chance)[:1] if chance else []
    return practise(PIPE, "C C E G|", mode, note(0, 1.95, 60), trace, in_a_row(2, 64, 67))


def test_a_faint_repeat_counts_when_it_is_due_and_one_with_no_trace_is_missed():
    assert [each.pitch for each in repeated("off", 0.1).review.notes] == ["correct"] * 4
    assert repeated("off", 0).blamed == [(60, None)]


@pytest.mark.parametrize("mode", ["fixed_adaptive", "free_adaptive"])
def test_a_repeat_that_was_not_heard_is_shown_and_told_as_that_and_moves_no_glove(mode):
    take = repeated(mode, 0.05)
    assert (take.blamed, take.pushes, take.review.rating) == ([], [], 5)
    assert [*kinds_by_place(take.review.findings).values()] == [[], ["unheard"], [], []]
    assert "1 note in bar 1 could not be heard clearly" in describe(take.review)


@pytest.mark.parametrize(("chance", "slips"), [(0.8, []), (0.95, [(60, 60)])])
def test_a_repeat_is_late_only_if_its_tongue_was_plain(chance, slips):
    take = practise(
        PIPE, "C C E G|", "off", in_a_row(0, 60), note(1.25, 1.95, 60, chance), in_a_row(2, 64, 67)
    )
    assert take.blamed == slips


def test_with_no_clock_a_repeat_that_left_no_trace_is_not_blamed_either():
    assert [each.doubtful for each in repeated("free_adaptive", 0).review.notes] == [
        False,
        True,
        False,
        False,
    ]


def test_a_note_that_was_not_heard_is_not_counted_as_right():
    review = repeated("free_adaptive", 0.05).review
    assert (review.notes_right, review.heard_enough) == (3, True)
    assert "all 3 heard notes right." in describe(review)


def test_one_long_note_for_a_row_of_tongued_ones_is_no_echo():
    take = practise(PIPE, "C C C C|E G A B|", "free_adaptive", note(0, 3.95, 60), in_a_row(4, 64, 67, 69, 71))
    assert take.blamed == [(60, None)] * 3


def test_the_waiting_score_keeps_up_with_a_player_who_slurs_every_repeat():
    tune_as_slurred = in_a_row(0, 60, 67, 69, 67, 65, 64, 62, 60, 67, 65, 64, 62)
    take = practise(PIPE, "CCGG|AAG2|FFEE|DDC2|GGFF|EED2|", "free_adaptive", tune_as_slurred)
    assert take.places == [1, 3, 5, 7, 8, 10, 12, 14, 15, 17, 19, 21]
    assert take.blamed == [] and not take.review.heard_enough


def test_the_waiting_score_follows_at_once_past_a_repeat_that_was_not_heard():
    assert repeated("free_adaptive", 0.05).places == [1, 3, 4]


@BOTH_TIMINGS
@pytest.mark.parametrize(("chance", "slips"), [(0.6, 0), (1.0, 1)])
def test_a_stray_note_on_a_pipe_is_blamed_only_if_it_is_plain(mode, chance, slips):
    stray = note(0.82, 0.97, 59, chance)
    take = practise(PIPE, "C E G A|", mode, note(0, 0.8, 60), stray, in_a_row(1, 64, 67, 69))
    assert len(take.blamed) == slips


@BOTH_TIMINGS
def test_the_octave_of_a_key_just_struck_is_no_key(mode):
    take = practise("piano", "C E G A|", mode, in_a_row(0, 60, 64, 67, 69), note(1.01, 1.5, 76, 0.9))
    assert take.blamed == []
    assert [each.pitch for each in take.review.notes] == ["correct"] * 4


@BOTH_TIMINGS
def test_a_soft_wrong_key_is_blamed_where_the_right_one_left_no_trace(mode):
    take = practise(
        "piano", "C E G A|B4|", mode, in_a_row(0, 60), note(1, 1.9, 63, 0.7), in_a_row(2, 67, 69, 71)
    )
    assert take.blamed == [(64, 63)]


@pytest.mark.parametrize(
    ("played", "places"), [((60, 64, 67), [3, 4]), ((60, 60, 64, 67), [2, 3, 4])], ids=["on", "again"]
)
def test_the_waiting_score_does_not_stick_at_an_octave_that_cannot_be_heard(played, places):
    take = practise("piano", "[Cc] E G2|", "free_adaptive", in_a_row(0, *played))
    assert (take.blamed, take.places) == ([], places)
    assert [each.written for each in take.review.notes if each.doubtful] == [72]


def test_the_waiting_score_still_waits_for_a_key_that_would_have_been_heard():
    assert practise("piano", "[CE] D G2|", "free_adaptive", in_a_row(0, 60, 60, 60)).places == []


def test_a_note_whose_attack_is_flat_ends_up_at_its_steady_pitch():
    seconds = np.arange(round(0.6 * RATE)) / RATE
    hertz = frequency_hz(79) * 2 ** (np.interp(seconds, [0, 0.06, 0.09], [-0.9, -0.9, 0]) / 12)
    tone = 0.05 * np.sin(2 * np.pi * np.cumsum(hertz) / RATE) * np.minimum(1, seconds / 0.01)
    heard = messages_in(listening.pieces(listening.delayed(tone, 0.3).astype(np.float32), 160), False, True)
    notes = [each for _, each in heard if isinstance(each, NoteHeard) and each.chance >= 0.5]
    assert (notes[-1].pitch, notes[-1].at_s) == (79, pytest.approx(0.3, abs=0.03))
    assert notes[-1].cents == pytest.approx(0, abs=15)


SLURRED = [note(0, 1.95, 60), note(2, 3.95, 67), note(4, 5.95, 69), note(6, 7.95, 67)]


def test_repeats_that_were_all_slurred_are_named_as_one_cause():
    review = practise(PIPE, "CCGG|AAG2|", "off", *SLURRED).review
    assert [(each.kind, each.bars) for each in review.patterns] == [("joined_repeats", (1, 2))]
    assert "3 repeated notes were not tongued afresh" in describe(review)


def test_the_stage_draws_the_note_after_an_unheard_repeat_at_its_own_place():
    song = tune("CCGG|AAG2|", tempo=60)
    stage = Performance(MachineState(song, song.whole, instrument=PIPE, acoustic=True))
    for event in practise(PIPE, "CCGG|AAG2|", "free_adaptive", *SLURRED).events:
        stage.take_in(event)
    drawn = [(trace.pitch, trace.start_quarters) for trace in stage.traces_between(0, 8)]
    assert drawn == [(60, 0), (67, 2), (69, 4), (67, 6)]


def test_a_slurring_player_who_plays_on_past_the_passage_is_not_blamed():
    on_and_on = in_a_row(0, 60, 67, 69, 67, 65, 64, 62, 60, 67, 65, 64, 62)
    assert practise(PIPE, "CCGG|AAG2|FFEE|DDC2|", "free_adaptive", on_and_on).blamed == []
