from typing import get_args

import pytest

from fipple.cli.arguments.options import Instrument
from music_machine import state
from songs.arrange import arrange_for_flute
from songs.library import Library
from songs.other_part import other_part
from songs.winds import WINDS
from tests.support.takes import tune


def test_the_data_the_type_and_the_command_line_name_the_same_instruments():
    assert {*WINDS} == {*get_args(state.Instrument)} - {"piano"} == {*Instrument} - {"piano"}


@pytest.mark.parametrize(
    ("name", "pitch", "words"),
    [
        ("recorder", 65, "cover the thumb hole, cover holes 1 2 3 4 6 7, gentle breath"),
        ("german_recorder", 65, "cover the thumb hole, cover holes 1 2 3 4, gentle breath"),
        ("alto_recorder", 70, "cover the thumb hole, cover holes 1 2 3 4 6 7, gentle breath"),
        ("recorder", 61, "cover the thumb hole, cover holes 1 2 3 4 5 6, half cover hole 7, gentle breath"),
        ("recorder", 74, "leave the thumb hole open, cover hole 2, gentle breath"),
        ("recorder", 79, "pinch the thumb hole half open, cover holes 1 2 3, firm breath"),
        ("whistle", 66, "cover holes 1 2 3 4, gentle breath"),
        ("whistle", 73, "leave all holes open, gentle breath"),
    ],
)
def test_fingerings(name, pitch, words):
    assert WINDS[name].describe_fingering(pitch) == words


@pytest.mark.parametrize("name", WINDS)
def test_every_built_in_tune_is_arranged_within_the_instrument(name):
    for entry in Library(None).entries:
        assert {note.pitch for note in arrange_for_flute(entry.load(), WINDS[name]).score.notes} <= {
            *WINDS[name].holes
        }


def test_a_recorder_keeps_the_key_and_a_whistle_moves_to_its_own():
    song = tune("C D E F|G ^F G2|")
    assert arrange_for_flute(song, WINDS["recorder"]).summary() == "In its own key; no note had to change."
    assert arrange_for_flute(song, WINDS["alto_recorder"]).semitones == 12
    on_the_whistle = arrange_for_flute(song, WINDS["whistle"])
    assert (on_the_whistle.semitones, on_the_whistle.changes) == (7, ())


def test_a_bare_tune_gets_the_bass_of_its_chords():
    song = tune("C E G E|F A c A|G B d B|c4|")
    assert [note.pitch % 12 for note in other_part(song, song) if note.start_quarters % 4 == 0] == [
        0,
        5,
        7,
        0,
    ]
