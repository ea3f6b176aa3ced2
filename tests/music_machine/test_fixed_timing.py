from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from music_machine.commands import InterruptSession, StartSession
from music_machine.events import Judged, PracticeEnded, Progress
from music_machine.machine import Machine
from songs.arrange import arrange_for_flute
from songs.importing import read_song
from songs.score import Segment
from tests.support.takes import Blown, Run, clean, messages_of, plant, state_of, tune

C, D, E, F, G, A, B = 60, 62, 64, 65, 67, 69, 71
music = st.lists(
    st.tuples(st.sampled_from("CCDEGcz"), st.sampled_from(["/8", "/4", "/2", "", "2", "3"])),
    min_size=1,
    max_size=25,
).map(lambda notes: tune("G" + "".join(map("".join, notes))))


def mistakes(written, *played):
    return Run(state_of(tune(written)), [Blown(*note) for note in played]).mistakes


@given(music, st.floats(0.5, 2), st.floats(0.51, 1), st.sampled_from(["off", "free_adaptive"]))
def test_a_clean_take_has_no_mistakes_at_any_tempo(song, tempo, legato, mode):
    state = state_of(song, tempo_multiplier=tempo, mode=mode)
    run = Run(state, clean(state.passage(), legato))
    assert (run.mistakes, len(run.review.notes), run.review.rating) == ([], len(song.notes), 5)


@pytest.mark.parametrize("number", ["001", "014", "055", "140"])
@pytest.mark.parametrize("tempo", [0.5, 1, 2])
def test_planted_mistakes_in_real_songs_come_back_exactly(pop909, number, tempo):
    state = state_of(arrange_for_flute(read_song(pop909 / number)).score, tempo_multiplier=tempo)
    take, planted = plant(state.passage(), seed=7)
    assert Run(state, take).mistakes == planted


@pytest.mark.parametrize(
    ("offset_s", "timing"), [(-0.16, "early"), (-0.14, "on_time"), (0.14, "on_time"), (0.16, "late")]
)
def test_the_timing_tolerance(offset_s, timing):
    assert Run(state_of(tune("C4")), [Blown(C, offset_s, 1.9)]).review.notes[0].timing == timing


def test_passing_notes_are_no_mistakes():
    passing = [(D, 0.46, 0.48), (E, 0.48, 0.51), (F, 0.51, 0.56)]
    assert mistakes("C G", (C, 0, 0.46), *passing, (G, 0.56, 1)) == []


def test_a_wobble_within_a_note_is_no_mistake():
    assert mistakes("C4", (C, 0, 1), (D, 1, 1.03), (C, 1.03, 2)) == []


def test_passing_through_the_right_note_does_not_excuse_a_wrong_one():
    assert mistakes("C D", (C, 0, 0.48), (D, 0.48, 0.5), (E, 0.5, 1)) == [("unrelated", 1, "n2")]


def test_a_wrong_note_put_right_is_one_mistake():
    run = Run(state_of(tune("C2 D2")), [Blown(C, 0, 1), Blown(E, 1, 1.4), Blown(D, 1.4, 2)])
    assert run.mistakes == [("unrelated", 1, "n2")]
    assert (run.review.notes[1].played, run.review.notes[1].corrected) == (E, True)


def test_straying_from_a_long_note_and_back_is_one_mistake():
    assert mistakes("C4|D4", (C, 0, 0.7), (E, 0.7, 1), (C, 1, 2), (D, 2, 4)) == [("extra", 1, None)]


def test_the_missed_one_of_repeated_notes_is_the_one_named():
    played = [(C, 0.25 * index, 0.25 * index + 0.2) for index in (0, 2, 3)]
    assert mistakes("C/C/C/C/", *played) == [("missed", 1, "n2")]


def test_repeated_notes_held_as_one():
    assert mistakes("C C", (C, 0, 1)) == [("missed", 1, "n2")]


def test_steady_dragging_is_late_notes_and_nothing_else():
    state = state_of(tune("C/D/E/F/ G/G/F/E/|D/D/C/E/ C2"))
    take = [Blown(b.pitch, b.onset_s + 0.2, b.end_s + 0.2) for b in clean(state.passage())]
    assert [kind for kind, *_ in Run(state, take).mistakes] == ["late"] * 13


def test_rests():
    assert mistakes("C z D z", (C, 0, 0.6), (D, 1, 1.5)) == []
    assert mistakes("C z D z", (C, 0, 1), (D, 1, 2)) == [("rest", 1, None)] * 2
    assert mistakes("C z D z", (C, 0.3, 0.8), (D, 1, 1.5)) == [("late", 1, "n1")]
    run = Run(state_of(tune("C z2 D")), [Blown(C, 0, 0.5), Blown(A, 0.8, 1.2), Blown(D, 1.5, 2)])
    assert [(m.pitch, m.in_rest) for m in run.review.mistakes] == [("extra", True)]


def test_playing_before_and_after_the_segment_is_not_judged():
    state = state_of(tune("C4|D4|E4|"), segment=Segment(2, 2))
    review = Run(state, [Blown(B, -1.5, -1), Blown(D, 0, 2), Blown(E, 2, 4)]).review.to_json()
    assert [(note["bar"], note["pitch"]) for note in review["notes"]] == [(2, "correct")]
    assert review["bars"] == [{"bar": 2, "start_s": 0, "end_s": 2, "flagged": False}]


def test_notes_are_judged_as_they_end_and_evaluated_every_four_bars():
    state = state_of(tune("C4|" * 9))
    run = Run(state, clean(state.passage()))
    assert [event.at_s - run.origin_s for event in run.of(Judged)] == pytest.approx(range(2, 20, 2))
    assert [(str(e.review.segment), e.bars_left) for e in run.of(Progress)] == [
        ("bars 1-4", 5),
        ("bars 5-8", 1),
    ]


def test_an_interrupted_take_is_judged_only_as_far_as_it_went():
    state = state_of(tune("C4|D4|E4|F4|"))
    machine = Machine(state, messages_of(clean(state.passage())))
    origin_s = machine.perform(StartSession(), 0)[1][-1].origin_s
    ended = machine.perform(InterruptSession(), origin_s + 3)[1][-1]
    assert isinstance(ended, PracticeEnded) and not ended.review.completed
    assert (ended.review.segment, ended.review.mistakes, len(ended.review.notes)) == (Segment(1, 2), [], 2)


def test_the_count_in_leads_up_to_a_pickup_and_the_metronome_follows_the_meter():
    clicks = state_of(tune("G|C4|[M:6/8]D3|")).passage().metronome()
    assert [click.beat for click in clicks] == [1, 2, 3, 4, 1, 2, 3, 4, 1, 2]
    assert [click.at_s for click in clicks] == [-1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2, 2.5, 3.25]


def test_live_playing_and_a_take_are_judged_alike():
    state = state_of(tune("C D E F|G A G2|F E D C|D D C2|"))
    take, planted = plant(state.passage(), seed=1, every=5)
    machine = Machine(state)
    origin_s = machine.perform(StartSession(), 0)[1][-1].origin_s
    for message in messages_of(take):
        machine.hear(replace(message, at_s=origin_s + message.at_s))
    live = machine.advance(100)[-1].review
    assert live.to_json() == Run(state, take).review.to_json()
    assert len(live.mistakes) == len(planted) > 0
