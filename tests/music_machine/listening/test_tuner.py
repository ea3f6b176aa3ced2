import numpy as np
import pytest

from music_machine.listening.spectra import RATE
from music_machine.listening.tuner import frequency_of
from tests.support.tuning import WINDOW_S, readings, real_notes

SECONDS = np.arange(round(WINDOW_S * RATE)) / RATE


@pytest.mark.parametrize("hertz", [55.3, 82.41, 196.0, 443.3, 1046.5, 2793.8, 4186.0])
@pytest.mark.parametrize("partials", [(1,), (0.2, 1, 0.6, 0.3), (0, 1, 1, 0.5)])
def test_a_tone_is_read_to_a_cent_even_with_a_weak_fundamental(hertz, partials):
    audible = [(number, level) for number, level in enumerate(partials, 1) if number * hertz < RATE / 2]
    if len(audible) < len(partials):
        audible = [(1, 1)]
    tone = sum(0.05 * level * np.sin(2 * np.pi * number * hertz * SECONDS) for number, level in audible)
    assert 1200 * np.log2(frequency_of(tone) / hertz) == pytest.approx(0, abs=1)


def test_silence_noise_and_a_scrap_have_no_pitch():
    noise = np.random.default_rng(0).normal(0, 0.1, len(SECONDS))
    tone = np.sin(2 * np.pi * 440 * SECONDS)
    for sound in (0 * noise, noise, np.cumsum(noise) / 50, tone[:100], tone[:0], tone * 1e-5):
        assert frequency_of(sound) is None


def test_real_notes_are_named_and_measured(recordings):
    for row, sound in real_notes(recordings / "wind-notes"):
        cents = [100 * (pitch - int(row["midi"])) for pitch in readings(sound) if pitch]
        assert np.mean(np.abs(cents) < 50) > 0.9
        # A note with vibrato, or a very short one, has no one pitch for the table to give.
        within = 5 if row["articulation"] == "sustain" else 12
        assert np.median(cents) == pytest.approx(int(row["cents_off"]), abs=within), row["file"]
    for row, sound in real_notes(recordings / "piano-notes"):
        if 33 <= int(row["midi"]) <= 96:
            assert {round(pitch) for pitch in readings(sound[:RATE]) if pitch} == {int(row["midi"])}
