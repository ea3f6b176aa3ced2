from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from music_machine.commands import InterruptSession, StartSession
from music_machine.haptics.gloves import Guide
from music_machine.haptics.settings import PRESETS, Haptics
from music_machine.machine import Machine
from tests.support.takes import Blown, Run, messages_of, state_of, tune

SONG = tune("G E z A")
G, E, A = Blown(67, 0, 0.5), Blown(64, 0.5, 1), Blown(69, 1.5, 2)
SIGNS = {"down": "v", "up": "^", "release": "."}


def pushes(haptics, take):
    """How the six fingers stand after each moment at which any of them moved."""
    haptics = PRESETS.get(haptics, haptics)
    run = Run(state_of(SONG, presets={"it": haptics}, mode="it"), take)
    hand, moments = ["."] * 6, []
    for at_s, guides in groupby(run.of(Guide), lambda guide: round(guide.at_s - run.origin_s, 3)):
        for guide in guides:
            hand[guide.finger] = SIGNS[guide.direction]
        moments.append((at_s, "".join(hand)))
    return moments


def test_force_holds_every_finger_through_each_note_and_rests_in_rests():
    assert pushes("force", []) == [
        (0, "vv^^^^"),
        (0.5, "vvvv^^"),
        (1, "......"),
        (1.5, "v^^^^^"),
        (2, "......"),
    ]


def test_hint_pushes_at_onsets_and_lets_go():
    assert pushes("hint", [G, E, A])[:4] == [
        (0, "vv^^^^"),
        (0.15, "......"),
        (0.5, "vvvv^^"),
        (0.65, "......"),
    ]


@pytest.mark.parametrize("mode", ["fixed_adaptive", "free_adaptive", "off"])
def test_a_clean_take_with_passing_notes_is_left_alone(mode):
    assert pushes(mode, [Blown(67, 0.05, 0.5), Blown(65, 0.5, 0.56), Blown(64, 0.56, 1), A]) == []


def test_off_never_guides():
    assert pushes("off", [Blown(60, 0, 1)]) == []


def test_fixed_adaptive_guides_an_unplayed_note_until_it_is_played():
    assert pushes("fixed_adaptive", [G, Blown(64, 0.8, 1), A]) == [(0.7, "vvvv^^"), (0.8, "......")]


def test_fixed_adaptive_moves_only_the_wrong_fingers():
    assert pushes("fixed_adaptive", [G, Blown(65, 0.5, 1), A]) == [(0.58, "...v.."), (1, "......")]


def test_a_wrong_octave_is_the_breath_s_fault_and_moves_no_finger():
    assert pushes("fixed_adaptive", [G, Blown(76, 0.5, 1), A]) == []


def test_free_adaptive_lets_the_learner_think_and_guides_after_a_wrong_note():
    take = [G, Blown(60, 30, 31), Blown(64, 31, 32), Blown(69, 60, 61)]
    assert pushes("free_adaptive", take) == [(30.08, "....^^"), (31.08, "......")]


def test_settings_are_independent():
    composed = Haptics(guide=("unplayed_notes",), hold="onset", fingers=(0, 5), tolerance_s=2, timing="free")
    assert pushes(composed, [G, Blown(64, 9, 10), Blown(69, 10, 11)]) == [(2.5, "v....^"), (2.65, "......")]
    gentle = Haptics(guide=("every_note",), strength=0.3)
    guides = Run(state_of(SONG, presets={"it": gentle}, mode="it"), []).of(Guide)
    assert {guide.strength for guide in guides if guide.direction != "release"} == {0.3}


@given(
    st.builds(
        Haptics,
        timing=st.sampled_from(["fixed", "free"]),
        guide=st.lists(st.sampled_from(["every_note", "wrong_notes", "unplayed_notes"])).map(tuple),
        hold=st.sampled_from(["sustained", "onset"]),
        fingers=st.lists(st.integers(0, 5)).map(tuple),
    ),
    st.lists(st.tuples(st.integers(60, 70), st.floats(0, 3), st.floats(0.001, 2)), max_size=12),
    st.floats(0, 8),
)
def test_however_a_session_ends_every_finger_is_free(haptics, notes, stop_s):
    take = messages_of([Blown(pitch, onset_s, onset_s + length_s) for pitch, onset_s, length_s in notes])
    machine = Machine(state_of(SONG, presets={"it": haptics}, mode="it"), take)
    events = machine.perform(StartSession(), 0)[1] + machine.perform(InterruptSession(), stop_s)[1]
    last = {event.finger: event.direction for event in events if isinstance(event, Guide)}
    assert set(last.values()) <= {"release"} and set(last) <= set(haptics.fingers)
    assert machine.state.activity == "idle"
