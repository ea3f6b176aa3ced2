import mido
import numpy as np
import pytest
import soundfile

from tests.songs.test_band import STRUMS, TUNE, player
from tests.songs.test_midi import save
from tests.support.command import fipple, read_journal
from tests.support.takes import Blown, write_midi


@pytest.fixture
def song(tmp_path):
    (file := tmp_path / "air.abc").write_text(
        'X:1\nT:Air\nM:4/4\nL:1/4\nQ:1/4=120\nK:C\n"C" c e g e | "G" d z3 | "C" c2 Hc2 |\n'
    )
    return file


def test_a_sound_file_begins_on_the_first_beat_and_keeps_the_last_rests(song, tmp_path):
    done = fipple("songs", "play", song, "-o", wav := tmp_path / "air.wav", "--bars", "2", "--tempo", "0.5")
    samples, rate = soundfile.read(wav)
    assert (done.returncode, len(samples) / rate) == (0, 4)
    assert np.argmax(np.abs(samples) > 0.1 * np.abs(samples).max()) / rate < 0.06


def test_a_midi_file_has_a_track_for_each_player(song, tmp_path):
    fipple("songs", "play", song, "-o", file := tmp_path / "air.mid", "--accompaniment", "strum")
    midi = mido.MidiFile(file)
    assert [message.program for message in midi if message.type == "program_change"] == [73, 24, 32]
    assert midi.length == pytest.approx(7, abs=0.01)


@pytest.mark.parametrize(("options", "said"), [(("-o", "air.ogg"), ".wav"), (("--bars", "9"), "no bar 9")])
def test_bad_input_gets_one_line(song, options, said):
    done = fipple("songs", "play", song, *options)
    assert done.returncode == 2 and said in done.stderr and done.stderr.count("\n") == 1


def test_a_take_with_a_partners_band_replays_exactly(song, tmp_path):
    take = write_midi(
        tmp_path / "take.mid", [Blown(p, n / 2, n / 2 + 0.4) for n, p in enumerate((72, 76, 79, 76))]
    )
    options = ("--instrument", "piano", "--partner", "duet", "--accompaniment", "walking", "--headless")
    fipple("practice", song, *options, "--take", take, "--journal", journal := tmp_path / "journal.jsonl")
    assert {line.get("timbre") for line in read_journal(journal, "partner")} == {None, 32, 128}


def test_a_pianist_is_shown_only_the_notes_of_the_piano(tmp_path):
    file = save(tmp_path, player("Piano", TUNE, 0, 0), player("Guitar", STRUMS, 1, 25))
    shown = fipple("songs", "show", file, "--instrument", "piano").stdout
    assert f" {len(TUNE)} notes" in shown and "Guitar" in shown and "+" not in shown
