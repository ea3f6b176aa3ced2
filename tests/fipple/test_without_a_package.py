"""As where the install had to leave a package out."""

import subprocess
import sys
from pathlib import Path

import pytest

from fipple.cli import app
from installer.concessions import OPTIONAL
from manager.functions.partners import seat_for
from manager.language import encoder
from manager.score_reading.pages import pages_of
from manager.voice.hearing.model_choice import load_transcriber
from music_machine.commands import SetVoiceSpeed
from music_machine.listening.sound_file import is_sound, read_sound
from music_machine.machine import Machine
from songs.errors import BadInput
from tests.support.takes import state_of

MODULES = [name.replace("python-", "").replace("-", "_") for name in OPTIONAL]


@pytest.fixture(autouse=True)
def absent(monkeypatch):
    for name in set(MODULES) - {"onnxruntime"}:
        monkeypatch.setitem(sys.modules, name, None)


def test_each_part_names_what_it_lacks(tmp_path, library):
    (file := tmp_path / "file").write_bytes(b"%PDF-")
    state = state_of(library.find("Hot Cross Buns"))
    film = ["replay", "first-lesson", "--video", str(tmp_path / "film.mp4")]
    for package, part in (
        ("av", lambda: next(read_sound(file, 8000))),
        ("av", lambda: seat_for("orchestra", state, library)),
        ("av", lambda: load_transcriber("", tmp_path, print, print)),
        ("av", lambda: app(film, standalone_mode=False)),
        ("pypdfium2", lambda: pages_of(file)),
    ):
        with pytest.raises(BadInput, match=f"needs {package}, which is not installed"):
            part()
    assert not is_sound(file)
    assert "needs av" in Machine(state).perform(SetVoiceSpeed(speed=0.8), 0.0)[0].text
    loader = type(encoder.shared)()
    assert loader.get() is None and "needs onnx," in loader.problem


@pytest.mark.slow
def test_the_rest_works_without_any_of_them():
    program = (
        f"import sys; sys.modules.update(dict.fromkeys({MODULES}));"
        "import fipple.cli.review, fipple.cli.study, fipple.stage.host_scene, fipple.studio.app;"
        "import music_machine.live.sound, manager.voice.worker, fipple.cli; fipple.cli.main()"
    )
    command = [sys.executable, "-c", program, "--headless", "--teacher", "coach"]
    done = subprocess.run(
        command, input="slower\n", capture_output=True, text=True, cwd=Path(__file__).parents[2]
    )
    assert (done.returncode, "85%" in done.stdout) == (0, True), done.stdout + done.stderr
