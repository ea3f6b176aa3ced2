import numpy as np
import pytest

from music_machine.instruments.messages import NoteOn
from music_machine.rig.calibration import FluteSettings
from music_machine.rig.sensor_flute import SensorFlute
from songs.flute import fingering_of


def pitches(breath, covered=None):
    """`breath` is corners of (seconds, pascals). The noise is a BMP180's."""
    flute, (times_s, pascals) = SensorFlute(FluteSettings()), np.array(breath).T
    rng, covered = np.random.default_rng(0), covered or fingering_of(67)
    return [
        event.pitch
        for at_s in np.arange(0, times_s[-1], 0.004)
        for event in flute.sense(at_s, covered, np.interp(at_s, times_s, pascals) + rng.normal(0, 3))
        if isinstance(event, NoteOn)
    ]


@pytest.mark.parametrize(
    ("breath", "expected"),
    [
        ([(0, 0), (5, 0)], []),
        ([(0, 26), (3, 26)], [67]),
        ([(0, 60), (1, 130), (3, 120), (4, 130)], [67, 79]),
        ([(0, 200), (1, 200), (1.1, 60), (2, 60)], [79, 67]),
        ([(0, 200), (1, 200), (1.05, 0), (2, 0)], [79]),
        ([(0, 80), (1, 80), (1.03, 30), (1.06, 80), (2, 80)], [67, 67]),
        ([(0, 220), (1, 220), (1.03, 60), (1.06, 220), (2, 220)], [79, 79]),
        ([(0, 100), (1, 40), (2, 100)], [67]),
        ([(n / 12, 70 + 12 * (-1) ** n) for n in range(24)], [67]),
    ],
    ids=[
        "still",
        "at the gate",
        "at the octave",
        "dropping",
        "ending",
        "tongued",
        "high",
        "swell",
        "vibrato",
    ],
)
def test_breath_makes_these_notes(breath, expected):
    assert pitches(breath) == expected


@pytest.mark.parametrize("pitch", [60, 62, 64, 65, 67, 69, 70, 71, 72, 74, 81, 82, 84])
def test_each_fingering_that_the_gloves_teach_sounds_its_note(pitch):
    pascals = 200 if pitch >= 72 else 60
    assert pitches([(0, pascals), (0.2, pascals)], fingering_of(pitch)) == [pitch]
