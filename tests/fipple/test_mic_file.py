"""`--mic FILE`, and the settings of the voice, through the command line."""

import numpy as np
import pytest
import soundfile
import soxr

from tests.support.acoustics import joined
from tests.support.command import fipple, read_journal
from tests.support.studio import RATE


@pytest.fixture
def workshop(transcriber, tmp_path):
    def run(sound, *options, name="mic.wav", rate=RATE, channels=1):
        # A second channel is wired the other way round, as some are.
        soundfile.write(tmp_path / name, soxr.resample(sound, RATE, rate)[:, None] * [1, -1][:channels], rate)
        journal = tmp_path / "journal.jsonl"
        arguments = ("--headless", "--mic", tmp_path / name, "--journal", journal, *options)
        done = fipple(*arguments, say=["typed words"], FIPPLE_WHISPER=str(transcriber.folder))
        assert done.returncode == 0, done.stderr
        assert "nanobind" not in done.stderr
        return lambda event: read_journal(journal, event)

    return run


@pytest.mark.parametrize(
    ("options", "name", "rate", "channels"),
    [
        ((), "MIC.FLAC", 44_100, 2),
        pytest.param(("--real-time",), "mic.wav", 8000, 1, marks=pytest.mark.real_time),
    ],
)
def test_a_file_is_heard_to_its_last_word_and_a_pause_ends_no_turn(
    workshop, learner, tmp_path, options, name, rate, channels
):
    sound = joined(learner("Set the tempo to,"), 1.2, learner("seventy percent."))
    lines = workshop(sound, *options, name=name, rate=rate, channels=channels)
    assert len(lines("heard")) == 1
    assert lines("settings")[-1]["tempo_multiplier"] == 0.7
    assert "70%" in lines("speech")[-1]["text"]
    assert not list((tmp_path / "home").rglob("*.wav"))


def test_counting_frees_the_gloves_for_a_moment_and_the_take_goes_on(workshop, learner):
    lines = workshop(
        joined(learner("Let me try it now."), 7, learner("One, two, three, four."), 1), "--song", "twinkle"
    )
    assert len(lines("heard")) == 1
    began_s, dismissed_s = lines("voice_began")[-1]["t"], lines("voice_dismissed")[-1]["t"]
    during = [line["direction"] for line in lines("guide") if began_s <= line["t"] < dismissed_s]
    assert during == ["release"] * 6
    assert any(line["t"] > dismissed_s and line["direction"] != "release" for line in lines("guide"))


def test_a_spoken_ouch_ends_the_take_and_weakens_the_gloves_once(workshop, learner):
    lines = workshop(joined(learner("Let me try it now."), 7, learner("Ouch."), 1), "--song", "twinkle")
    assert not lines("practice_ended")[0]["completed"]
    assert lines("settings")[-1]["strength_allowed"] == 0.7


def test_by_name_only_those_turns_are_heard_or_kept(workshop, learner, tmp_path):
    sound = joined(learner("What a lovely morning."), 3, learner("Teacher, go to bar three."))
    lines = workshop(sound, "--listen", "name", "--keep-audio", tmp_path / "kept")
    assert lines("settings")[-1]["bars"] == [3, 3]
    assert "morning" not in str(lines(None))
    (kept,) = (tmp_path / "kept").iterdir()
    assert 1 < soundfile.info(kept).duration < 4


@pytest.mark.parametrize("content", [None, b"", b"RIFF\x24\0\0\0WAVEfmt ", b"just some text" * 9])
def test_a_bad_file_is_refused_in_one_line(tmp_path, content):
    if content is not None:
        (tmp_path / "mic.wav").write_bytes(content)
    done = fipple("--headless", "--mic", tmp_path / "mic.wav")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and "mic.wav" in done.stderr


@pytest.mark.parametrize(
    "setting",
    [
        "FIPPLE_LISTEN=always",
        "FIPPLE_WHISPER=/no/such/folder",
        "FIPPLE_VOICE=Alice",
        "FIPPLE_VOICE=openai",
        "FIPPLE_PEDAL=1",
        "FIPPLE_TEACHER_NAME=<b>",
    ],
)
def test_a_bad_setting_is_refused_in_one_line(tmp_path, setting):
    soundfile.write(tmp_path / "mic.wav", np.zeros(800), 8000)
    name, value = setting.split("=")
    done = fipple("--headless", "--mic", tmp_path / "mic.wav", **{name: value})
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and name in done.stderr
