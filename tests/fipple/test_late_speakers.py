"""MIDI and the keys, played to speakers that are late."""

import pytest

from fipple.settings.sound_delay import SoundDelays, read_delays, save_keys_delay, save_round_trip
from music_machine.judging.passage import Passage
from songs.library import Library
from tests.support.command import fipple_json
from tests.support.takes import Blown, write_midi

TWINKLE = Library(None).find("twinkle")


def test_a_midi_take_allows_for_the_delay(tmp_path, monkeypatch):
    notes = Passage(TWINKLE, TWINKLE.segment(1, 2), 1.0).notes
    take = write_midi(tmp_path / "late.mid", [Blown(n.pitch, n.onset_s + 0.22, n.end_s + 0.2) for n in notes])
    monkeypatch.setenv("FIPPLE_SOUND_DELAY_MS", "220")
    review = fipple_json("practice", "twinkle", "--bars", "1-2", "--headless", "--take", take)
    assert [note["offset_s"] for note in review["notes"]] == pytest.approx([0] * len(notes), abs=0.002)


def test_the_keys_have_their_own_delay_until_the_speakers_change():
    save_round_trip(0.3, "sound")
    assert read_delays().for_keys_s == 0.3
    save_keys_delay(0.25)
    assert (read_delays(), read_delays().for_keys_s) == (SoundDelays(0.3, 0.25), 0.25)
    save_round_trip(0.04, "sound")
    assert read_delays() == SoundDelays(0.04, None)


def test_measuring_the_keys_does_not_calibrate_the_microphone():
    save_keys_delay(0.25)
    assert read_delays() == SoundDelays(None, 0.25)
