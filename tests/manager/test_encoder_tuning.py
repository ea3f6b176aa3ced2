"""A stand-in does the tuning itself, which every test of the coach's understanding depends on."""

from pathlib import Path

import pytest
from huggingface_hub import constants

from manager.language import tuning


@pytest.fixture
def made(tmp_path, monkeypatch):
    models = []

    def tune(command, **_):
        models.append(Path(command[-2]).name)
        Path(command[-1]).write_text("7")

    monkeypatch.setattr(tuning.subprocess, "run", tune)
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    return models


def load(name="model"):
    return tuning.load_tuned(Path(name), lambda path: int(path.read_text()))


def test_it_is_done_once_for_each_model_and_adapter(made, tmp_path, monkeypatch):
    assert [load(), load(), load("other")] == [7, 7, 7] and made == ["model", "other"]
    (adapter := tmp_path / "adapter").write_text("newer")
    monkeypatch.setattr(tuning, "ADAPTER", adapter)
    assert load() == 7 and len(made) == 3


def test_a_damaged_result_is_made_again(made, tmp_path):
    load()
    next(tmp_path.rglob("*.onnx")).write_text("")
    assert [load(), load()] == [7, 7] and len(made) == 2


def test_a_cache_that_cannot_be_written_is_done_without(made, tmp_path):
    (tmp_path / "assets").touch()
    assert load() == 7
