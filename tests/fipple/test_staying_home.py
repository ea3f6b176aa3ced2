"""With the coach, and the speech models at hand, nothing tries to leave the computer."""

import shutil
import sys

import pytest
import soundfile
from huggingface_hub.constants import HF_HUB_CACHE

from manager.voice.speaking.piper import DEFAULT_VOICE, PiperVoice
from tests.conftest import _downloaded
from tests.support.acoustics import joined
from tests.support.command import read_journal
from tests.support.sealed import SYSTEM_PATH, run_sealed
from tests.support.spoken_day import STUDIO_PORT
from tests.support.studio import RATE

NAME_LOOK_UP = ("127.0.0.1", 53)


@pytest.fixture
def sealed(tmp_path):
    if missing := [name for name in ("unshare", "ip", "strace") if not shutil.which(name, path=SYSTEM_PATH)]:
        pytest.skip(f"needs Linux with {', '.join(missing)}; .ci/run installs it")
    if (trial := run_sealed(["true"], tmp_path)[0]).returncode:
        pytest.skip(f"no network namespace can be made and traced here: {trial.stderr.strip()}")

    def python(*arguments, **variables):
        done, attempts = run_sealed([sys.executable, *arguments], tmp_path, **variables)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout, attempts

    return python


def device_ids(folder):
    return [path for path in folder.rglob("*") if "microsoft" in path.name.casefold()]


def test_a_spoken_workshop_and_the_studio_reach_for_nothing(sealed, need, transcriber, learner, tmp_path):
    need("pv")
    _downloaded(lambda: PiperVoice(DEFAULT_VOICE, print))
    home, speech = tmp_path / "home", tmp_path / "speech.wav"
    home.mkdir()
    (home / "models").symlink_to(transcriber.folder.parent)
    soundfile.write(speech, joined(learner("Set the tempo to seventy percent."), 1), RATE)
    said, attempts = sealed(
        "-m", "tests.support.spoken_day", speech, FIPPLE_HOME=str(home), HF_HUB_CACHE=HF_HUB_CACHE
    )
    assert "tempo" in read_journal(home / "day.jsonl", "heard")[0]["text"]
    assert read_journal(home / "day.jsonl", "voiced")
    # Another voice in Piper's place would be announced.
    assert not [line for line in read_journal(home / "day.jsonl", "notice") if "voice" in line["text"]]
    assert "tempo" in said.partition("The studio heard:")[2]
    assert attempts == {("127.0.0.1", STUDIO_PORT)}
    assert device_ids(tmp_path) == []


def test_the_check_sees_a_native_grandchild_connect_and_a_name_looked_up(sealed):
    program = """
import subprocess
subprocess.run(["sh", "-c", "bash -c 'echo >/dev/tcp/127.0.0.1/9'; true"])
subprocess.run(["getent", "hosts", "fipple.invalid"])
"""
    assert sealed("-c", program)[1] == {("127.0.0.1", 9), NAME_LOOK_UP}


def test_the_check_sees_the_device_id_of_onnxruntime_without_fipple(sealed, tmp_path):
    sealed("-c", "from faster_whisper.vad import get_vad_model; get_vad_model()")
    assert device_ids(tmp_path)


def test_onnxruntime_that_was_loaded_first_is_told_to_report_no_more(sealed):
    program = (
        "import onnxruntime; onnxruntime.disable_telemetry_events = lambda: print('told'); import fipple"
    )
    assert sealed("-c", program, ORT_DISABLE_TELEMETRY="1")[0] == "told\n"


@pytest.mark.parametrize(
    "imports", ["fipple, huggingface_hub.constants", "huggingface_hub.constants, fipple"]
)
def test_a_program_that_imports_fipple_reports_nothing(sealed, tmp_path, imports):
    program = f"""
import {imports}
from faster_whisper.vad import get_vad_model
get_vad_model()
from huggingface_hub.utils import build_hf_headers
print(build_hf_headers()["user-agent"])
"""
    said, attempts = sealed("-c", program, HF_HUB_DISABLE_TELEMETRY="0", ORT_DISABLE_TELEMETRY="0")
    assert (attempts, device_ids(tmp_path), "agent/" in said) == (set(), [], False)
