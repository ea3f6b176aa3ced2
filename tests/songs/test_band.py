import mido
import pytest

from songs.arrange import arrange_for_flute
from songs.hands import LEFT, RIGHT, for_piano
from songs.importing import read_song
from songs.score import DRUMS
from songs.stored import score_from_json, score_to_json
from tests.conftest import SHARED_DATA
from tests.songs.test_midi import save, track
from tests.support.takes import tune

TUNE = [(pitch, 480 * beat, 480 * beat + 470) for beat, pitch in enumerate((73, 75, 77, 78, 80, 78, 77, 73))]
BASS = [(49, 0, 1900), (44, 1920, 3800)]
STRUMS = [(pitch, 960 * n + 9 * i, 960 * n + 900) for n in range(4) for i, pitch in enumerate((53, 56, 61))]
BEAT = track("Kit", [(38, 960, 1000)], 9)


def player(name, notes, channel, program=None, first=()):
    choice = [] if program is None else [mido.Message("program_change", channel=channel, program=program)]
    return track(name, notes, channel, [*choice, *first])


@pytest.mark.parametrize(
    ("tracks", "pianist"),
    [
        ([("A", TUNE, 0), ("B", BASS, 0), ("C", STRUMS, 25)], TUNE + BASS),
        ([("Solo L.H.", BASS, 0), ("Solo R.H.", TUNE, 0), ("Chords", STRUMS, 0)], TUNE + BASS),
        ([("Melody", TUNE, 73), ("Bass", BASS, 33), ("Keys", STRUMS, 4)], STRUMS),
        ([("Lead", TUNE, 0), ("Guitar left", STRUMS, 25), ("Guitar right", BASS, 25)], TUNE),
        ([("Melody", TUNE, None), ("Guitar", STRUMS, None), ("Bass", BASS, None)], TUNE),
        ([("Treble", TUNE, None), ("Bass", BASS, None)], TUNE + BASS),
        ([("Piano", TUNE, 0), ("", BASS, 0)], TUNE + BASS),
        ([("Fiddle", TUNE, 40), ("Box", STRUMS, 21), ("Tuba", BASS, 58)], TUNE),
        ([("S", TUNE, 52), ("A", STRUMS, 52), ("B", BASS, 52)], TUNE + STRUMS + BASS),
    ],
)
def test_the_pianist_gets_the_pianos_tracks_and_the_band_the_rest(tmp_path, tracks, pianist):
    players = [player(name, notes, channel, program) for channel, (name, notes, program) in enumerate(tracks)]
    score = read_song(save(tmp_path, *players))
    piano = for_piano(score)
    assert sorted(note.pitch for note in piano.notes) == sorted(pitch for pitch, _, _ in pianist)
    assert len(piano.notes) + len(piano.band) == len(score.notes)
    assert piano.piece == score.piece
    assert for_piano(piano).band == piano.band


def test_a_track_named_for_a_hand_is_that_hands(tmp_path):
    piano = for_piano(read_song(save(tmp_path, player("Left", TUNE, 0), player("Right", BASS, 1))))
    assert {(note.pitch > 60, note.staff) for note in piano.notes} == {(True, LEFT), (False, RIGHT)}


def test_a_written_duo_with_no_piano_is_still_shared_out():
    assert len(for_piano(tune('V:1 name="Violin"\nc d e f|\nV:2 name="Second"\nC,4|')).notes) == 5


def test_the_band_keeps_its_instruments_volumes_and_timing_and_moves_with_the_flute(tmp_path):
    half = mido.Message("control_change", channel=1, control=7, value=50)
    score = read_song(save(tmp_path, player("Piano", TUNE, 0), player("G", STRUMS, 1, 25, [half]), BEAT))
    score = score_from_json(score_to_json(score))
    guitar = for_piano(score).band[:3]
    assert [(n.pitch, n.program, n.velocity) for n in guitar] == [(53, 25, 32), (56, 25, 32), (61, 25, 32)]
    assert [note.start_quarters for note in guitar] == pytest.approx([0, 9 / 480, 18 / 480], abs=1e-3)
    arrangement = arrange_for_flute(score)
    band = arrangement.score.band
    assert len(band) == len(STRUMS) + 1
    assert arrangement.semitones % 12 == (band[0].pitch - 53) % 12 != 0
    assert [note.pitch for note in band if note.program == DRUMS] == [38]


def test_a_pianos_pedal_is_kept(tmp_path):
    down, up = (
        mido.Message("control_change", control=64, value=v, time=t) for v, t in ((127, 120), (0, 840))
    )
    score = read_song(save(tmp_path, player("Piano", TUNE, 0), mido.MidiTrack([down, up])))
    assert [(each.start_quarters, each.kind) for each in score.directions] == [
        (0.25, "pedal"),
        (2, "pedal_up"),
    ]
    assert score.band == ()


@pytest.mark.skipif(not (SHARED_DATA / "band-midi").is_dir(), reason="../shared/data/band-midi is absent")
def test_real_files_with_a_band():
    scores = [*map(read_song, sorted((SHARED_DATA / "band-midi").glob("*.mid")))]
    assert [len(for_piano(score).notes) for score in scores] == [44, 48, 100, 76]
    assert [len(arrange_for_flute(score).score.notes) for score in scores] == [44, 48, 74, 60]
