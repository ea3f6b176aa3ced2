"""Instruments that are not at 440 Hz."""

from itertools import cycle

import numpy as np
import pytest

from fipple.export.midi import FLUTE_PROGRAM, PIANO_PROGRAM, recording_as_midi
from music_machine.commands import StartSession
from music_machine.events import PracticeEnded
from music_machine.instruments.messages import NoteHeard, NoteOff
from music_machine.judging.hearing import Hearing, Trace
from music_machine.judging.off_pitch import OffPitch
from music_machine.judging.passage import Passage
from music_machine.listening.spectra import RATE
from music_machine.listening.takes import against
from music_machine.listening.transcription import candidates_in, likely, messages_in
from music_machine.machine import Machine
from music_machine.state import MachineState
from music_machine.whole_take.recording import Recording, read_recording
from music_machine.whole_take.written_pitch import as_written
from songs.library import Library
from songs.pitch import frequency_hz
from songs.winds import WINDS
from tests.support import corpora, listening
from tests.support.listening import BACH, onset_f1, pieces

TWINKLE = Library(None).find("twinkle")
OPENING = Passage(TWINKLE, TWINKLE.segment(1, 4), 1.0)


def test_a_real_piano_half_a_semitone_flat_is_heard_from_its_first_note_despite_a_hum(recordings):
    sound, notes = listening.mistuned(*listening.bach(recordings, 15), -50)
    sound = listening.delayed(sound, 4)
    sound += 0.001 * np.sin(2 * np.pi * 200 * np.arange(len(sound)) / RATE)
    found = candidates_in(pieces(sound), piano=True)
    assert onset_f1(likely(found).notes, [n._replace(onset_s=n.onset_s + 4) for n in notes]) > 0.93
    assert found[0].cents == pytest.approx(-50, abs=4)


def test_live_a_flat_piano_is_known_within_a_few_notes(recordings):
    sound, _ = listening.mistuned(*listening.bach(recordings, 6), -45)
    heard = [m for _, m in messages_in(pieces(sound, 320), True, quick=True) if isinstance(m, NoteHeard)]
    assert [note.cents for note in heard if note.chance > 0.5][4] == pytest.approx(-45, abs=6)


def test_the_score_tells_a_sharp_piano_from_a_flat_one(recordings):
    sound, notes = listening.mistuned(*listening.bach(recordings, 15), 52)
    score = corpora.piano_score(recordings / f"{BACH}.musicxml")
    take = against(score, candidates_in(pieces(sound), piano=True), None).recording
    assert onset_f1(take.notes, notes) > 0.93
    assert take.hearing.tuning_cents == pytest.approx(52, abs=4)


def practise(machine, cents, now_s=0.0, wrong=None):
    """As the microphone would hand the notes over. `wrong` is the place of one that is a third too high."""
    of_each_note = cycle(cents if isinstance(cents, list) else [cents])
    events = machine.perform(StartSession(), now_s)[1]
    origin_s = next(event.origin_s for event in events if hasattr(event, "origin_s"))
    for place, (onset_s, end_s, pitch, _) in enumerate(listening.as_played(OPENING, 12)):
        cents = next(of_each_note)
        pitch += round(cents / 100) + (4 if place == wrong else 0)
        events += machine.hear(NoteHeard(origin_s + onset_s, pitch, 0.7, 0.99, cents - round(cents, -2)))
        events += machine.hear(NoteOff(origin_s + end_s, pitch))
    events += machine.advance(now_s + 100)
    (review,) = [event.review for event in events if isinstance(event, PracticeEnded)]
    return review


@pytest.mark.parametrize("mode", ["off", "free_adaptive"])
@pytest.mark.parametrize("cents", [-101, -80, -40, 99])
def test_live_a_recorder_at_another_pitch_plays_the_right_notes(mode, cents):
    seat = {"instrument": "recorder", "acoustic": True, "calibrated": True}
    machine = Machine(MachineState(TWINKLE, OPENING.segment, mode=mode, **seat))
    first = practise(machine, cents)
    assert [note.played for note in first.notes] == [note.pitch for note in OPENING.notes]
    assert not first.mistakes


@pytest.mark.parametrize("cents", [-48, -45, -44, -42, 44, 52, 55, 56, 58])
def test_a_pipe_between_two_pitches_is_heard_as_the_right_notes(cents):
    sound = np.zeros(round((OPENING.length_s + 1) * RATE), np.float32)
    for note in OPENING.notes:
        times_s = np.arange(round(0.9 * note.length_s * RATE)) / RATE
        phase = 2 * np.pi * frequency_hz(note.pitch + 12 + cents / 100) * times_s
        swell = np.minimum(1, np.minimum(times_s, times_s[::-1]) / 0.015)
        first = round((note.onset_s + 0.3) * RATE)
        sound[first : first + len(times_s)] = 0.25 * swell * (np.sin(phase) + 0.15 * np.sin(3 * phase))
    take = against(TWINKLE, candidates_in(pieces(sound), piano=False), (12,)).recording
    assert [note.pitch for note in take.notes] == [note.pitch for note in OPENING.notes]
    assert take.hearing.tuning_cents == pytest.approx(cents, abs=2)


@pytest.mark.parametrize("mode", ["off", "free_adaptive"])
@pytest.mark.parametrize("wrong", [None, 9])
@pytest.mark.parametrize("side", [-1, 1])
@pytest.mark.parametrize("cents", [[72, 71, 70, 73, 62, 64, 66], [70, 60], [75] * 8 + [65], [66] + [85] * 13])
def test_live_the_first_notes_are_put_right_once_the_tuning_is_known(mode, wrong, side, cents):
    seat = {"instrument": "recorder", "acoustic": True, "calibrated": True}
    machine = Machine(MachineState(TWINKLE, OPENING.segment, mode=mode, **seat))
    review = practise(machine, [side * each for each in cents], wrong=wrong)
    assert [(note.bar, note.shift) for note in review.mistakes] == ([(3, 4)] if wrong else [])


def test_a_wrong_note_is_still_wrong_at_415_hz():
    seat = {"instrument": "recorder", "acoustic": True, "calibrated": True}
    review = practise(Machine(MachineState(TWINKLE, OPENING.segment, **seat)), -101, wrong=9)
    assert [(note.bar, note.played - note.written) for note in review.mistakes] == [(3, 4)]


def test_forgotten_sharps_are_not_put_down_to_the_instrument():
    written = [66, 68, 69, 73, 66, 68, 64, 66]
    off_pitch = OffPitch(written)
    assert {off_pitch.semitones_after(pitch, 0) for pitch in (65, 67, 69, 72, 65, 67, 64, 65)} == {0}


@pytest.mark.parametrize(
    ("above", "program", "hearing", "wind", "taken_off"),
    [
        (12, FLUTE_PROGRAM, None, None, 12),
        (12, PIANO_PROGRAM, None, "recorder", 12),
        (0, PIANO_PROGRAM, None, "recorder", 0),
        (11, FLUTE_PROGRAM, Hearing(False, (Trace(1, 71, 0.2),), -1), None, 11),
        (12, PIANO_PROGRAM, None, None, 0),
        (12, PIANO_PROGRAM, None, "flute", 0),
        (-1, PIANO_PROGRAM, Hearing(True, (), -1), None, 0),
    ],
)
def test_a_take_that_was_written_down_is_brought_to_the_written_pitch(
    tmp_path, above, program, hearing, wind, taken_off
):
    recording = Recording(tuple(listening.as_played(OPENING, above)), hearing=hearing)
    (path := tmp_path / "take.mid").write_bytes(recording_as_midi(recording, program))
    assert read_recording(path).hearing == hearing
    written = as_written(read_recording(path), TWINKLE, WINDS.get(wind))
    assert [note.pitch for note in written.notes] == [note.pitch - taken_off for note in recording.notes]
    if taken_off == 11:
        assert written.hearing == Hearing(False, (Trace(1, 60, 0.2),), -101)
