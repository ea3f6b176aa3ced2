"""As on an Intel Mac with Python 3.14."""

import sys
from queue import SimpleQueue

import pytest

from fipple.doctor import models
from fipple.settings.voice import read_voice_settings
from manager.language import encoder
from manager.voice import wire, worker
from manager.voice.hearing.model_choice import load_transcriber
from manager.voice.speaking.piper import PiperVoice
from songs.errors import BadInput


@pytest.fixture(autouse=True)
def absent(monkeypatch):
    for name in ("onnxruntime", "faster_whisper"):
        monkeypatch.setitem(sys.modules, name, None)


def test_each_part_that_needs_it_says_so(tmp_path):
    for load in (
        lambda: load_transcriber("", tmp_path, print, print),
        lambda: PiperVoice("en_US-john-medium", print),
        lambda: list(models.check_hearing()),
        lambda: list(models.check_meaning()),
        lambda: list(models.check_voice()),
    ):
        with pytest.raises(BadInput, match=r"needs onnxruntime.*Python 3\.13"):
            load()


def test_the_coach_goes_on_without_the_encoder():
    loader = type(encoder.shared)()
    assert loader.get() is None and "needs onnxruntime" in loader.problem


def test_the_workshop_is_told_that_it_cannot_hear(library):
    sent = SimpleQueue()
    settings = read_voice_settings(None, None, library)
    worker.Worker(wire.Setup(settings, speaks=False, hears=True), sent.put)
    assert "needs onnxruntime" in sent.get(timeout=180).text
    assert sent.get(timeout=180) == wire.Hearing(works=False)
