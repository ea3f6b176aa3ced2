"""The networks and their ears, on real recordings that they were not trained on."""

import numpy as np
import pytest

from music_machine.instruments.messages import NoteHeard
from music_machine.listening.network import Network
from music_machine.listening.sound_file import read_sound
from music_machine.listening.spectra import PIANO, RATE, WIND
from music_machine.listening.takes import against
from music_machine.listening.transcription import candidates_in, likely, messages_in
from music_machine.listening.wind import WindTranscriber
from music_machine.whole_take.recording import Recording
from music_machine.whole_take.reviewing import review_take
from songs.errors import BadInput
from tests.support import corpora, listening
from tests.support.listening import BACH, in_a_room, onset_f1, pieces


def notes_in(sound, piano):
    return likely(candidates_in(pieces(sound), piano)).notes


@pytest.mark.parametrize("layout", [PIANO, WIND], ids=lambda layout: layout.name)
def test_a_network_says_the_same_however_the_sound_is_cut(layout):
    sound = (0.1 * np.sin(np.arange(RATE) * 0.2) * (np.arange(RATE) > 5000)).astype(np.float32)
    whole, network = Network(layout).hear(sound), Network(layout)
    cut = np.concatenate([network.hear(piece) for piece in pieces(sound, 233)])
    assert whole.shape == cut.shape
    assert abs(whole - cut)[..., :3].max() < 0.02


@pytest.mark.parametrize("piano", [True, False])
def test_silence_and_noise_have_no_notes(piano):
    noise = np.random.default_rng(0).normal(0, 0.02, 3 * RATE).astype(np.float32)
    assert notes_in(np.concatenate([np.zeros(RATE, np.float32), noise]), piano) == ()


def test_a_real_piano_is_transcribed_as_recorded_and_in_a_room(recordings):
    sound, notes = listening.bach(recordings, 40)
    assert onset_f1(notes_in(sound, True), notes) >= 0.96
    heard, moved = in_a_room(sound, notes)
    assert onset_f1(notes_in(heard, True), moved) >= 0.92


def test_louder_strokes_get_higher_velocities(recordings):
    sound, notes = listening.bach(recordings, 40)
    pairs = [
        (found.velocity, note.velocity)
        for found in notes_in(sound, True)
        for note in notes
        if note.pitch == found.pitch and abs(note.onset_s - found.onset_s) < 0.05
    ]
    assert np.corrcoef(np.transpose(pairs))[0, 1] > 0.55


def test_a_review_from_sound_agrees_with_midi_and_still_finds_changed_notes(recordings):
    score, (sound, notes) = corpora.piano_score(recordings / f"{BACH}.musicxml"), listening.bach(recordings)
    found = candidates_in(pieces(listening.delayed(sound, 0.25)), piano=True)
    from_midi = review_take(corpora.passage_of(recordings / f"{BACH}.musicxml"), Recording(tuple(notes)))
    assert listening.differences(against(score, found, None).review(), from_midi) <= 0.02
    changed_score, changed = listening.with_changed_notes(score, 60)
    assert (
        listening.share_reported(against(changed_score, found, None).review(), changed_score, changed) >= 0.9
    )


@pytest.fixture(scope="module")
def wind_notes_heard(recordings):
    return [
        ([note.pitch for note in notes_in(listening.delayed(sound, 0.3), False)], pitch)
        for _, sound, pitch, _ in listening.wind_notes(recordings)
    ]


@pytest.mark.xfail(strict=True, reason="a missed target: see docs/performance.md")
def test_every_real_wind_note_is_heard_once_at_its_pitch_and_octave(wind_notes_heard):
    assert all(heard == [pitch] for heard, pitch in wind_notes_heard)


def test_real_wind_notes_are_heard_no_worse_than_documented(wind_notes_heard):
    assert sum(pitch in heard for heard, pitch in wind_notes_heard) >= 16
    assert sum(heard == [pitch] for heard, pitch in wind_notes_heard) >= 13


def test_the_tuner_agrees_with_the_measured_pitch(recordings):
    for name, cents in (("Flute.nonvib.mf.C5B5_10.flac", 8219), ("Flute.nonvib.pp.B3B4_4.flac", 6279)):
        transcriber = WindTranscriber()
        transcriber.hear(listening.sound_of(recordings / "wind-notes/flute" / name)[:RATE])
        assert 100 * transcriber.exact_pitch == pytest.approx(cents, abs=8)


def test_melodies_spliced_from_real_notes_are_transcribed(recordings):
    scores = []
    for seed, passage in enumerate(listening.tunes(4)):
        notes = listening.as_played(passage, late_s=0.3)
        scores.append(onset_f1(notes_in(listening.spliced_melody(recordings, notes, seed), False), notes))
    assert np.mean(scores) >= 0.98


def test_talking_is_no_recorder(recordings):
    heard = messages_in(pieces(listening.speech(recordings)), piano=False, quick=True)
    assert [message for _, message in heard if isinstance(message, NoteHeard)] == []


def test_a_recording_over_the_limit_is_called_too_long(tmp_path):
    with pytest.raises(BadInput, match="over the limit of 1 minutes"):
        list(read_sound(listening.saved(tmp_path / "long.wav", np.zeros(61 * RATE)), RATE, longest_s=60))
