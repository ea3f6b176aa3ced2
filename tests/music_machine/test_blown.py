"""A transcription tells a wind instrument from a piano, and keeps its notes."""

import json

import numpy as np
import pytest

from fipple.cli.transcribe import run_transcribe
from music_machine.audio.rendering import render_tones
from music_machine.audio.timbres.bank import bank_of
from music_machine.listening.blown import sounds_blown
from music_machine.listening.spectra import RATE
from music_machine.listening.transcription import candidates_in, likely
from music_machine.performing.performance import reference_of
from music_machine.whole_take.recording import Struck, read_recording
from tests.support import listening
from tests.support.takes import state_of, tune

MELODY = [
    Struck(0.3 + n * 0.4, 0.66 + n * 0.4, pitch, 70) for n, pitch in enumerate((72, 72, 79, 79, 81, 77, 76))
]


def test_a_wind_melody_keeps_its_notes_though_no_instrument_is_named(recordings, tmp_path, capsys):
    take = listening.saved(tmp_path / "take.wav", listening.spliced_melody(recordings, MELODY))
    run_transcribe(take, tmp_path / "out.mid", piano=None, easy=False, exact=False, as_json=True)
    assert listening.onset_f1(read_recording(tmp_path / "out.mid").notes, MELODY) == 1
    said = capsys.readouterr()
    assert json.loads(said.out)["notes"] == len(MELODY) and "--instrument piano" in said.err


def test_a_piano_that_plays_one_note_at_a_time_is_no_wind_instrument(recordings, tmp_path):
    fugue_subject, _ = listening.in_a_room(*listening.bach(recordings, 7))
    assert not sounds_blown(listening.saved(tmp_path / "take.wav", fugue_subject))


@pytest.mark.parametrize("samples", [1, RATE])
def test_silence_is_no_wind_instrument(tmp_path, samples):
    assert not sounds_blown(listening.saved(tmp_path / "take.wav", np.zeros(samples, np.float32)))


def test_softly_tongued_notes_of_one_pitch_are_each_heard():
    state = state_of(tune("E E E2|E E E2|", tempo=108))
    passage = state.performed_passage()
    sound = render_tones(reference_of(passage, "flute").tones(), RATE, bank_of(None))
    heard = likely(candidates_in(listening.pieces(sound), piano=False)).notes
    assert listening.onset_f1(heard, listening.as_played(passage)) == 1
