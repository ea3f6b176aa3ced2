from dataclasses import replace
from itertools import groupby, pairwise
from typing import get_args

import pytest

from music_machine.commands import PlayReference, SeatPartner, SetAccompaniment, StartSession
from music_machine.events import PracticeStarted
from music_machine.instruments.tones import DRUMS, FLUTE
from songs.accompaniment.styles import Style, accompaniment, style_for
from songs.arrange import arrange_for_flute
from songs.other_part import other_part
from tests.support.cued import Cued, seated
from tests.support.takes import Blown, messages_of, tune

SONG = tune('G | "C" c e g e | "F" f a "Dm7" f d | "G7/B" g f d B | "C" c4 |')
METERS = {"2/4": 2, "3/4": 3, "4/4": 4, "2/2": 4, "6/8": 3, "3/8": 1.5, "5/4": 5, "7/8": 3.5, "12/8": 6}


def played(state, pace=1.0):
    notes = state.passage().notes
    return messages_of([Blown(note.pitch, pace * note.onset_s, pace * note.end_s - 0.05) for note in notes])


@pytest.mark.parametrize("style", get_args(Style))
@pytest.mark.parametrize("meter", METERS)
def test_every_style_plays_each_chord_within_its_bar_in_every_meter(style, meter):
    length = f"{round(2 * METERS[meter])}/2"
    names = ("C", "Am", "D9", "G7/B", "N.C.", "C")
    score = tune("|".join(f'"{name}"g{length}' for name in names) + "|", meter)
    notes = [note for note in accompaniment(score, score.whole, style) if note.program != DRUMS]
    for bar, chord in zip(score.bars, score.chords, strict=True):
        within = [note for note in notes if bar.start_quarters <= note.start_quarters < bar.end_quarters]
        assert bool(within) == bool(chord.pitch_classes)
        if within:
            assert within[0].start_quarters == bar.start_quarters
            assert within[0].pitch % 12 == (chord.pitch_classes[0] if chord.bass is None else chord.bass)
            passing = [note for note in within if note.pitch % 12 not in chord.pitch_classes]
            assert len(passing) <= (style == "walking")
            assert chord.pitch_classes[1] in {note.pitch % 12 for note in within}
            assert all(n.start_quarters < n.end_quarters <= bar.end_quarters + 1e-6 for n in within)


def test_the_voices_stay_under_the_tune_and_move_by_small_steps():
    notes = accompaniment(SONG, SONG.whole, "chords")
    chords = [sorted(n.pitch for n in chord)[-3:] for _, chord in groupby(notes, lambda n: n.start_quarters)]
    assert all(chord[0] >= 48 and chord[-1] < 67 for chord in chords)
    assert max(abs(a - b) for old, new in pairwise(chords) for a, b in zip(old, new, strict=True)) <= 4
    assert notes[0].start_quarters == 1


def test_a_waltz_has_a_bass_and_two_chords():
    score = tune('"C" c e g | c3 |', "3/4")
    notes = accompaniment(score, score.segment(1, 1), "oompah")
    assert [note.start_quarters for note in notes] == [0, 1, 1, 1, 2, 2, 2]


@pytest.mark.parametrize(
    ("score", "style"),
    [
        (SONG, "oompah"),
        (replace(SONG, tempo_marking=None), "arpeggio"),
        (tune('"C" c4 | "G" d4 |', tempo=70), "arpeggio"),
        (tune('"^Swing" "C" c4 | "G" d4 |'), "walking"),
        (tune('"C" c "G" d "Am" e "F" f |'), "chords"),
    ],
)
def test_the_style_suits_the_tune(score, style):
    assert style_for(score) == style


def test_it_keeps_to_the_metronome_in_the_flutes_key_and_excuses_no_wrong_note():
    score = tune('[K:Db] "Db" D F A F | "Ab" E2 A2 | "Db" D4 |')
    state, semitones = seated(score, "flute"), arrange_for_flute(score).semitones
    machine = Cued(state, played(state))
    assert machine.run(StartSession())[-1].review.mistakes == []
    assert semitones % 12 and machine.tones[0].pitch % 12 == (1 + semitones) % 12
    assert {round(t.onset_s, 6) for t in machine.tones} <= {round(c.at_s, 6) for c in machine.clicks}
    assert state.passage().accompaniment == ()


def test_a_duet_partner_plays_the_chords_at_the_players_tempo():
    state = seated(SONG)
    machine = Cued(state, played(state, pace=1.5))
    events = machine.run(
        SetAccompaniment(style="strum"), SeatPartner("duet", other_part(SONG, state.song)), StartSession()
    )
    origin_s = next(event.origin_s for event in events if isinstance(event, PracticeStarted))
    basses_s = [tone.onset_s - origin_s for tone in machine.tones if tone.timbre == 32]
    assert basses_s[1:] == pytest.approx([2.25, 3.75, 5.25, 6.75, 8.25, 9.75], abs=0.05)
    assert machine.clicks == []


def test_where_the_music_waits_the_chords_wait_too():
    state = seated(SONG, mode="free_adaptive")
    machine = Cued(state, played(state, pace=4)[:6])
    machine.run(StartSession())
    assert len(machine.tones) == 4
    assert machine.tones[1].onset_s - machine.tones[0].onset_s == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize(
    ("style", "in_a_take", "in_the_reference"),
    [("auto", True, False), ("chords", True, True), ("off", False, False)],
)
def test_the_reference_is_the_tune_alone_until_a_style_is_chosen(style, in_a_take, in_the_reference):
    for command, accompanied in ((StartSession(), in_a_take), (PlayReference(), in_the_reference)):
        machine = Cued(seated(SONG, "flute"))
        machine.run(SetAccompaniment(style=style), command)
        assert any(tone.timbre != FLUTE for tone in machine.tones) == accompanied


def test_a_left_hand_that_is_written_out_gets_no_second_one():
    score = tune('V:1\n"C" c e g e | "G" d4 |\nV:2\nC,2 G,2 | G,,4 |')
    assert not seated(score).has_band
    assert seated(score, "flute").has_band
