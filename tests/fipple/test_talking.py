"""The whole product by voice: the real window, PortAudio on JACK, Whisper and the neural voice."""

import subprocess

import numpy as np
import pytest
from rapidfuzz import fuzz, utils

from tests.support.acoustics import Acoustics, text_of
from tests.support.command import FIPPLE, read_journal, replays_exactly
from tests.support.loopback import loopback
from tests.support.studio import RATE, running, virtual_screen, wait_for


@pytest.fixture
def studio(jack, need, monkeypatch, transcriber):
    need("Xvfb", "espeak-ng")
    monkeypatch.setenv("FIPPLE_WHISPER", str(transcriber.folder))
    with virtual_screen() as screen:
        for name, value in screen.items():
            monkeypatch.setenv(name, value)
        with loopback(Acoustics(gain=0.3)) as room:
            yield room


def test_a_song_is_loaded_slowed_started_and_interrupted_by_voice(studio, learner, transcriber, tmp_path):
    journal = tmp_path / "journal.jsonl"

    def lines(event, after=0):
        return [line for line in read_journal(journal, event) if line["t"] > after]

    def ask(words, until, name=None):
        before = read_journal(journal)[-1]["t"]
        studio.say(learner(words))
        return wait_for(lambda: [line for line in lines(until, before) if name in (None, line.get("name"))])[
            0
        ]

    with running([*FIPPLE, "--journal", journal], stderr=subprocess.DEVNULL):
        wait_for(studio.connect)
        wait_for(lambda: lines("hearing") and lines("call"))
        assert not lines("heard")
        ask("Teach me Amazing Grace.", until="reference_started")
        ask("Play it at half speed.", until="call", name="Wait")
        wait_for(
            lambda: lines("call")[-1]["name"] == "Wait" and lines("settings")[-1]["tempo_multiplier"] == 0.5
        )
        ask("Let me try.", until="guide")
        since = studio.position()
        stopped = ask("Stop, please.", until="practice_ended")
        wait_for(lambda: lines("call", stopped["t"]))
        output = studio.recorded(since)

    assert lines("settings")[-1]["song"] == "Amazing Grace"
    assert len(lines("heard")) == 4
    assert not stopped["completed"]
    # The gloves let go at the voice, before there were any words.
    words_s = lines("draft")[-1]["t"]
    pushes = {line["finger"]: line["direction"] for line in lines("guide") if line["t"] < words_s}
    assert pushes == dict.fromkeys(range(6), "release")
    answer = " ".join(line["text"] for line in lines("speech", stopped["t"]))
    assert len(answer.split()) > 3
    assert fuzz.token_set_ratio(answer, text_of(transcriber, output), processor=utils.default_process) > 85
    assert np.abs(output).max() < 1 and len(output) > RATE
    assert not list(tmp_path.rglob("*.wav"))
    assert replays_exactly(journal)
