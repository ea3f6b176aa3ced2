"""However a SoundFont states its tuning, a note sounds at its own pitch."""

from pathlib import Path

import numpy as np
import pytest

from music_machine.audio.timbres.sample import RATE
from music_machine.audio.timbres.soundfont_file import SoundFontFile
from music_machine.audio.timbres.soundfont_note import held_note
from music_machine.instruments.tones import PIANO
from songs.pitch import frequency_hz
from tests.support.soundfonts import square_wave_font

REAL_FONT = Path("/usr/share/sounds/sf2/TimGM6mb.sf2")
SWEEP_TO_PITCH, VOLUME_DECAY, VOLUME_SUSTAIN, KEYS = 7, 36, 37, 43
FIXED_KEY, SEMITONES, CENTS, CENTS_PER_KEY, ROOT_KEY = 46, 51, 52, 56, 58


@pytest.fixture
def play(tmp_path):
    def play(key, **font):
        (path := tmp_path / f"{key}.sf2").write_bytes(square_wave_font(PIANO, **font))
        return held_note(SoundFontFile(path), PIANO, key, 100, 1)

    return play


def hertz_of(sound):
    return np.abs(np.fft.rfft(sound * np.hanning(len(sound)), 4 * RATE)).argmax() / 4


TUNINGS = {
    "the zone's root key": {"root": (60, 0), "zone": {ROOT_KEY: 69}},
    "a root key for all zones": {"root": (60, 0), "all_zones": {ROOT_KEY: 69}},
    "a zone against the rest": {"all_zones": {SEMITONES: 5}, "zone": {SEMITONES: 0}},
    "semitones": {"root": (57, 0), "zone": {SEMITONES: -12}},
    "the preset's on top": {"root": (76, 0), "zone": {SEMITONES: 3}, "of_preset": {SEMITONES: 4}},
    "a root key, which no preset may set": {"of_preset": {ROOT_KEY: 50}},
    "cents": {"root": (68, -40), "zone": {CENTS: -60}},
    "no root key": {"root": (255, 0), "zone": {SEMITONES: -9}},
    "an envelope that stays up": {"root": (71, 0), "zone": {SWEEP_TO_PITCH: 200}},
    "a loop of one cycle": {"cycles": 1},
    "compressed": {"packed": True},
}


@pytest.mark.parametrize("font", TUNINGS.values(), ids=TUNINGS)
def test_a_note_has_its_pitch(play, font):
    for key in (57, 99):
        assert hertz_of(play(key, **font)) == pytest.approx(frequency_hz(key), rel=0.001)


@pytest.mark.parametrize(("zone", "pitch"), [({CENTS_PER_KEY: 50}, 75), ({FIXED_KEY: 57}, 57)])
def test_a_drum_need_not_follow_the_keys(play, zone, pitch):
    assert hertz_of(play(81, zone=zone)) == pytest.approx(frequency_hz(pitch), rel=0.001)


@pytest.mark.skipif(not REAL_FONT.exists(), reason="needs Debian's timgm6mb-soundfont")
@pytest.mark.parametrize("key", [72, 78, 84])
def test_a_real_fonts_piano_is_in_tune(key):
    """In the treble, where the fundamental is the strongest partial."""
    sound = held_note(SoundFontFile(REAL_FONT), PIANO, key, 100, 1)
    assert hertz_of(sound) == pytest.approx(frequency_hz(key), rel=0.01)


def test_a_zone_sounds_for_its_keys_alone(play):
    heard = [play(key, zone={KEYS: 60 + 256 * 72}).any() for key in (59, 60, 72, 73)]
    assert heard == [False, True, True, False]


def test_a_note_dies_away_to_its_sustained_level(play):
    sound = play(69, zone={VOLUME_DECAY: 1200, VOLUME_SUSTAIN: 250})
    start, end = sound[160:320].std(), sound[-RATE // 4 :].std()
    assert 20 * np.log10(end / start) == pytest.approx(-24, abs=1)
