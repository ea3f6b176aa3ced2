"""Practice through the microphone: the rules on made-up hearings, then real sound in a simulated room."""

from dataclasses import replace

import numpy as np
import pytest

from manager.context.take_report import describe
from music_machine.commands import StartSession
from music_machine.events import Judged, PracticeEnded
from music_machine.haptics.gloves import Guide
from music_machine.instruments.messages import NoteHeard, NoteOff, NoteOn
from music_machine.link import VirtualMachine
from music_machine.listening.spectra import RATE
from music_machine.state import MachineState
from tests.support import corpora, listening
from tests.support.acoustics import Acoustics
from tests.support.listening import HeardRoom
from tests.support.takes import tune

SCALE = tune("C D E F|G A B c|c B A G|F E D C|C E G c|G E C2|", tempo=100)
MODES = ["off", "force", "hint", "fixed_adaptive", "free_adaptive"]


def seated(instrument="recorder", song=SCALE, **settings):
    return MachineState(song, song.whole, instrument=instrument, acoustic=True, **settings)


def hearings(state, above=12, late_s=lambda _: 0.0, **heard):
    return [
        NoteHeard(note.onset_s + late_s(index), note.pitch + above, 0.5, **heard)
        for index, note in enumerate(state.passage().notes)
    ]


def practise(state, notes):
    last = max(notes, key=lambda note: note.at_s, default=None)
    ends = [NoteOff(note.at_s + (1.0 if note is last else 0.5), note.pitch) for note in notes]
    machine, events = VirtualMachine(state, tuple(sorted([*notes, *ends], key=lambda m: m.at_s))), []
    machine.listen(events.append)
    machine.perform(StartSession())
    while machine.step():
        pass
    return next(event.review for event in events if isinstance(event, PracticeEnded)), events


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("instrument", "above"), [("recorder", 12), ("flute", 0), ("flute", 12), ("piano", 0)]
)
def test_a_clean_take_is_clean_in_every_mode_at_the_pitch_that_the_instrument_sounds(mode, instrument, above):
    state = seated(instrument, mode=mode)
    review, _ = practise(state, hearings(state, above))
    assert (review.notes_right, review.mistakes) == (23, [])


@pytest.mark.parametrize("instrument", ["tenor_recorder", "piano"])
@pytest.mark.parametrize("delay_s", [0.0, 0.08, 0.25, 0.45])
def test_before_calibration_a_steady_delay_is_removed_and_told(instrument, delay_s):
    state = seated(instrument)
    review, events = practise(state, hearings(state, 0, lambda index: delay_s + 0.02 * (index % 3 - 1)))
    assert not any(event.finding.mistake for event in events if isinstance(event, Judged))
    assert review.delay_removed_s == pytest.approx(delay_s, abs=0.021)
    assert "fipple calibrate" in describe(review)


def test_before_calibration_a_player_who_slows_down_is_still_late():
    state = seated()
    review, _ = practise(state, hearings(state, 12, lambda index: 0.2 + 0.2 * (index >= 19)))
    assert [note.timing for note in review.notes] == ["on_time"] * 19 + ["late"] * 4


def test_after_calibration_dragging_counts():
    state = seated(calibrated=True)
    review, _ = practise(state, hearings(state, 12, lambda _: 0.2))
    assert {note.timing for note in review.notes} == {"late"}
    assert review.delay_removed_s is None


def test_a_midi_take_has_no_delay_to_remove():
    review, _ = practise(
        seated(), [NoteOn(note.at_s, note.pitch) for note in hearings(seated(), 0, lambda _: 0.2)]
    )
    assert {note.timing for note in review.notes} == {"late"}


def test_a_recorder_that_is_nearly_a_quarter_tone_sharp_plays_the_right_notes_but_a_semitone_is_wrong():
    state = seated(calibrated=True)
    notes = [
        replace(n, pitch=n.pitch + i % 2, cents=-45 if i % 2 else 42) for i, n in enumerate(hearings(state))
    ]
    notes[10] = replace(notes[10], pitch=notes[10].pitch + 1)
    assert [(m.written, m.played) for m in practise(state, notes)[0].mistakes] == [(69, 70)]


def test_overblowing_and_a_squeak_are_named_with_their_cures():
    state = seated(calibrated=True)
    notes = hearings(state)
    notes[1], notes[12] = replace(notes[1], pitch=86), replace(notes[12], pitch=96)
    review, _ = practise(state, notes)
    assert [(note.bar, note.fault) for note in review.mistakes] == [(1, "overblown"), (4, "squeak")]
    assert "Overblowing in bar 1. Blow more gently" in describe(review)
    assert "A squeak in bar 4. Seal every hole" in describe(review)


def test_a_faint_piano_note_counts_only_where_the_score_has_it():
    state = seated("piano", calibrated=True)
    notes = hearings(state, 0, chance=0.2)
    assert practise(state, [*notes, NoteHeard(1.5, 78, 0.5, 0.5)])[0].mistakes == []
    assert [m.played for m in practise(state, [*notes, NoteHeard(1.5, 78, 0.5, 0.9)])[0].mistakes] == [78]


def test_the_gloves_guide_the_instruments_own_fingering():
    def pushes(instrument):
        events = practise(seated(instrument, tune("F4|"), mode="force"), [])[1]
        return [event.direction == "down" for event in events if isinstance(event, Guide)][:6]

    assert pushes("recorder") == [True, True, True, True, False, True]
    assert pushes("german_recorder") == [True, True, True, True, False, False]


@pytest.mark.parametrize(("mode", "late_s"), [("off", 0.25), ("free_adaptive", 0)])
def test_real_notes_over_the_metronome_are_right_and_on_time_with_at_most_one_false_extra(
    recordings, mode, late_s
):
    passage = [*listening.tunes(2)][1]
    state = replace(seated("alto_recorder", passage.score, mode=mode), segment=passage.segment)
    sound = listening.spliced_melody(recordings, listening.as_played(passage, late_s=late_s))
    review = HeardRoom(state, Acoustics()).practise(sound)
    assert review.notes_right == len(passage.notes)
    assert [mistake.pitch for mistake in review.mistakes] in ([], ["extra"])


@pytest.mark.parametrize("instrument", ["piano", "flute"])
def test_our_own_clicks_backing_and_voice_are_never_graded(recordings, instrument):
    score = corpora.piano_score(recordings / "expert-novice/scores/LavendersBlue.mxl")
    # The backing has the very notes that are expected.
    state = replace(
        seated(instrument, score, hands="right", other_part=score.notes), segment=score.segment(1, 5)
    )
    room = HeardRoom(state, Acoustics(gain=1.5, delay_s=0.08))
    review = room.practise(np.zeros(8 * RATE, np.float32), listening.speech(recordings)[-6 * RATE :])
    assert review.written_notes
    assert review.silent


def test_a_take_by_microphone_has_no_accompaniment_until_one_is_chosen():
    state = seated("recorder", tune('"F"F A c A|"C"G c e c|'))
    assert state.has_band and not state.band_in(state.passage())


@pytest.mark.parametrize(("instrument", "style"), [("piano", "arpeggio"), ("recorder", "walking")])
def test_our_own_accompaniment_is_never_graded(instrument, style):
    state = seated(
        instrument, tune('!ff!"F"F A c A|"C"G c e c|"Bb"F B d B|"F"F4|', tempo=110), accompaniment=style
    )
    assert len(state.band_in(state.passage())) > 7
    review = HeardRoom(state, Acoustics(gain=1.5, delay_s=0.08)).practise(np.zeros(7 * RATE, np.float32))
    assert review.silent
