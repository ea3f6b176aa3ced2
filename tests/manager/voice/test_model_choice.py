from types import SimpleNamespace

import psutil
import pytest

from manager import hub
from manager.voice.hearing import model_choice, whisper_files
from manager.voice.hearing.model_choice import BETTER_MODEL, fetch_better, load_transcriber
from songs.errors import BadInput

BASE = whisper_files.GOOD_MODELS[0]


@pytest.mark.parametrize(
    ("computer", "chosen"),
    [
        ({}, BETTER_MODEL),
        ({"encoding_s": 0.04}, BASE),
        ({"memory": 4e9}, BASE),
        ({"at_hand": [BASE]}, BASE),
        ({"damaged": BETTER_MODEL}, BASE),
        ({"wanted": BASE}, BASE),
    ],
)
def test_a_fast_computer_takes_the_better_model_if_it_can(monkeypatch, tmp_path, computer, chosen):
    def load(name, *_):
        if name == computer.get("damaged"):
            raise BadInput("It did not load.")
        return SimpleNamespace(label=name, encoding_s=lambda: computer.get("encoding_s", 0.01))

    monkeypatch.setattr(model_choice, "Transcriber", load)
    monkeypatch.setattr(hub, "cached", lambda name, _: name in computer.get("at_hand", [BASE, BETTER_MODEL]))
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=computer.get("memory", 16e9)))
    assert load_transcriber(computer.get("wanted", ""), tmp_path, print, print).label == chosen


def test_the_download_is_announced_and_may_fail(monkeypatch, tmp_path):
    def offline(repository, *_):
        raise BadInput(f"{repository} could not be downloaded.")

    monkeypatch.setattr(hub, "cached", lambda *_: None)
    monkeypatch.setattr(hub, "fetch", offline)
    fetch_better(tmp_path, (told := []).append)
    assert len(told) == 1 and "1 GB" in told[0]
