from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from songs import flute
from songs.arrange import arrange_for_flute
from songs.winds import WINDS
from tests.support.takes import tune


def arranged(music):
    arrangement = arrange_for_flute(tune(music))
    return [note.pitch for note in arrangement.score.notes], arrangement


def test_a_tune_that_fits_stays_as_it_is():
    assert arranged("c g a _b c'")[0] == [72, 79, 81, 82, 84]


def test_a_tune_in_another_key_and_octave_is_moved_whole():
    pitches, arrangement = arranged("[K:E] E,, F,, G,, A,, B,, C, D, E,")
    assert pitches == [60, 62, 64, 65, 67, 69, 71, 72]
    assert arrangement.account() == ["Moved up 20 semitones; no note had to change."]


def test_changes_are_accounted_for_with_their_bars():
    _, arrangement = arranged("C D E F|G A B c|C D E F|G A B c|^C E G G|c'' g e c'|")
    assert arrangement.account() == [
        "In its own key; 2 of 24 notes had to change.",
        "C#4 became C4 (the flute lacks it) in bar 5.",
        "C7 became C6 (out of range) in bar 6.",
    ]


@given(st.lists(st.integers(21, 108), min_size=1, max_size=16))
def test_any_melody_becomes_playable_and_no_change_goes_untold(pitches):
    score = tune("C" * len(pitches))
    score = replace(
        score, notes=tuple(replace(n, pitch=p) for n, p in zip(score.notes, pitches, strict=True))
    )
    arrangement = arrange_for_flute(score)
    pairs = list(zip(score.notes, arrangement.score.notes, strict=True))
    assert all(flute.playable(after.pitch) for _, after in pairs)
    changed = [before.id for before, after in pairs if after.pitch != before.pitch + arrangement.semitones]
    assert changed == [change.note_id for change in arrangement.changes]


@pytest.mark.parametrize("pitch", list(filter(flute.playable, range(128))))
def test_each_fingering_sounds_its_note(pitch):
    assert flute.sounding_pitch(flute.fingering_of(pitch), flute.needs_hard_breath(pitch)) == pitch


@pytest.mark.parametrize(
    ("music", "wind", "fifths"),
    [
        ("[K:Eb]EFGA|Bcde|", "whistle", [2]),
        ("[K:F]FGAB|cdef|[K:G]GABc|defg|", "recorder", [-1, 1]),
        ("[K:G]DEFG|ABcd|efga|", "flute", [-1]),
        ("_E F G _A|_B c d _e|", "whistle", [2]),
    ],
)
def test_an_arrangement_has_the_signature_of_the_key_that_it_is_played_in(music, wind, fifths):
    assert [key.fifths for key in arrange_for_flute(tune(music), WINDS[wind]).score.keys] == fifths


@pytest.mark.parametrize(
    ("music", "names"),
    [
        ('"Cm"D _E D2|"Cm"C G G2|"Cm"C _E G2|', ["C", "Cm", "Csus2"]),
        ('"D7"D ^F A2|"G"G ^F G2|', ["Dm7", "G"]),
        ('"Ab"c _A c2|"C"c\'\' G G2|', ["Cm", "C"]),
    ],
)
def test_a_chord_follows_its_note_where_that_is_bent(music, names):
    _, arrangement = arranged('"N.C."' + "C D E F|G _B =B c'|" * 3 + music)
    assert arrangement.semitones == 0
    assert [chord.text for chord in arrangement.score.chords[1:]] == names
