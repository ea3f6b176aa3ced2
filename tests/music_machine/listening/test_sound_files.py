"""Sound files that are damaged, joined, or named in no usual way."""

import subprocess

import numpy as np
import pytest

from music_machine.listening.sound_file import is_sound, read_sound
from music_machine.listening.spectra import RATE
from tests.support import listening


@pytest.fixture
def encoded(need, tmp_path):
    need("ffmpeg")
    noise = np.random.default_rng(0).normal(0, 0.1, 10 * RATE)
    source = listening.saved(tmp_path / "source.wav", noise)

    def encode(kind, *options):
        subprocess.run(
            ["ffmpeg", "-v", "error", "-y", "-i", source, *options, tmp_path / f"a.{kind}"], check=True
        )
        return (tmp_path / f"a.{kind}").read_bytes()

    return encode


def read(folder, data):
    (path := folder / "take").write_bytes(data)
    assert is_sound(path)
    warnings = []
    return sum(map(len, read_sound(path, RATE, warn=warnings.append))) / RATE, warnings


@pytest.mark.parametrize("kind", ["wav", "w64", "aiff", "caf", "flac", "mp3", "ogg", "opus", "webm"])
def test_a_file_that_is_cut_off_says_where_and_a_whole_one_says_nothing(encoded, tmp_path, kind):
    data = encoded(kind)
    assert read(tmp_path, data) == (pytest.approx(10, abs=0.1), [])
    length_s, (warning,) = read(tmp_path, data[: len(data) * 3 // 5])
    assert 4 < length_s < 7
    assert f"breaks off at 0:0{int(length_s + 0.05)}." in warning


@pytest.mark.parametrize("kind", ["flac", "opus", "m4a"])
def test_after_a_hole_the_sound_keeps_its_time(encoded, tmp_path, kind):
    data = bytearray(encoded(kind))
    data[len(data) * 35 // 100 : len(data) * 45 // 100] = bytes(len(data) * 45 // 100 - len(data) * 35 // 100)
    length_s, (warning,) = read(tmp_path, data)
    assert length_s == pytest.approx(10, abs=0.1)
    assert "damaged at 0:03" in warning


def test_joined_files_are_read_whole_though_the_rate_and_the_channels_change(encoded, tmp_path):
    joined = encoded("mp3", "-ar", "44100", "-ac", "2") + encoded("mp3", "-ar", "32000")
    assert read(tmp_path, joined) == (pytest.approx(20, abs=0.2), [])


def test_an_estimated_length_is_no_promise(encoded, tmp_path):
    data = encoded("mp3", "-af", "adelay=3000", "-q:a", "2", "-write_xing", "0")
    assert read(tmp_path, data) == (pytest.approx(13, abs=0.2), [])


def test_text_is_not_sound(tmp_path):
    (path := tmp_path / "tune.abc").write_text("X:1\nK:C\nCDEF|\n")
    assert not is_sound(path)
