import pytest

from fipple.export.midi import FLUTE_PROGRAM, recording_as_midi
from music_machine.whole_take.recording import Recording, Struck
from songs.formats.midi_file import read_midi_file
from songs.score import Meter


def read_back(tmp_path, recording, *timing):
    (file := tmp_path / "take.mid").write_bytes(recording_as_midi(recording, FLUTE_PROGRAM, *timing))
    return read_midi_file(file)


def test_early_brief_and_overlapping_notes_each_get_their_own_release(tmp_path):
    notes = (Struck(-0.1, 0.5, 60, 70), Struck(1, 1, 62, 80), Struck(2, 4, 64, 90), Struck(3, 3.5, 64, 100))
    midi = read_back(tmp_path, Recording(notes, pedal=((0, 1), (1, 2))), 60)
    assert [(n.start_quarters, n.end_quarters, n.pitch, n.velocity) for n in midi.tracks[0].notes] == [
        (0, 0.5, 60, 70),
        (1, 961 / 960, 62, 80),
        (2, 3, 64, 90),
        (3, 3.5, 64, 100),
    ]
    assert midi.pedal == [(0, True), (1, False), (1, True), (2, False)]


@pytest.mark.parametrize(("tempo", "quarter_s"), [(120, 0.5), (100, 0.6), (90, 0.666667), (1, 16.777215)])
def test_the_tempo_and_meter_are_kept(tmp_path, tempo, quarter_s):
    midi = read_back(tmp_path, Recording((Struck(600, 601, 60, 70),)), tempo, Meter(6, 8))
    assert (midi.seconds_per_quarter, midi.meters) == ({0: quarter_s}, {0: (6, 8)})
    assert midi.seconds_at(midi.tracks[0].notes[0].start_quarters) == pytest.approx(600, abs=quarter_s / 960)
