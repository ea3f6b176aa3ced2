"""A Piper voice on onnxruntime. Piper's own package is GPL, so the espeak-ng program gives the phonemes."""

import json
import re
import shutil
import subprocess
import sys
import unicodedata
from pathlib import Path

import numpy as np

from manager import hub
from manager.hub import Progress
from manager.runtime import need_onnxruntime
from music_machine.audio.voices import Samples
from songs.errors import BadInput

DEFAULT_VOICE = "en_US-ljspeech-medium"
_REPOSITORY = "rhasspy/piper-voices"
_NAME = re.compile(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)")
_CLAUSE = re.compile(r"(.+?)([,;:.!?](?=\s|$)|$)")
_LANGUAGE_SWITCH = re.compile(r"\([a-z-]+\)")
_PATIENCE_S = 10


class PiperVoice:
    """Voices text on this computer, with a Piper model."""

    def __init__(self, name: str, progress: Progress) -> None:
        need_onnxruntime("The neural voice")
        import onnxruntime

        espeak = find_espeak()
        self.label = Path(name).name.removesuffix(".onnx")
        model = _model_file(name, progress)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 2
        # A thread that spins while it waits would take a core from the sound.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 3
        # The arena would keep all that the longest sentence ever needed.
        options.enable_cpu_mem_arena = False
        try:
            config = json.loads(Path(f"{model}.json").read_bytes())
            self._rate = int(config["audio"]["sample_rate"])
            self._numbers: dict[str, list[int]] = config["phoneme_id_map"]
            self._espeak = [espeak, "-q", "-b", "1", "--ipa", "-v", config["espeak"]["voice"]]
            scales = [config["inference"][key] for key in ("noise_scale", "length_scale", "noise_w")]
            self._settings = {"scales": np.array(scales, np.float32)}
            if config.get("num_speakers", 1) > 1:
                self._settings["sid"] = np.zeros(1, np.int64)
            # The voice draws on chance. With a seed, a run can be repeated.
            onnxruntime.set_seed(0)
            self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors have no common base.
            raise BadInput(
                f"{model} is not a Piper voice. Set FIPPLE_VOICE to an .onnx file, its .onnx.json beside it."
            ) from error

    def synthesise(self, text: str) -> tuple[Samples, int]:
        symbols = ["^", *(symbol for symbol in self._phonemes(text) if symbol in self._numbers)]
        numbers = [number for symbol in symbols for number in self._numbers[symbol] + self._numbers["_"]]
        line = np.array([numbers + self._numbers["$"]], np.int64)
        inputs = {"input": line, "input_lengths": np.array([line.size], np.int64), **self._settings}
        return self._session.run(None, inputs)[0].ravel(), self._rate

    def _phonemes(self, text: str) -> str:
        """espeak-ng drops the punctuation that shapes the melody, so it is put back clause by clause."""
        clauses = []
        for words, mark in _CLAUSE.findall(text):
            done = subprocess.run(
                self._espeak, input=words.encode(), capture_output=True, check=True, timeout=_PATIENCE_S
            )
            clauses.append(" ".join(_LANGUAGE_SWITCH.sub("", done.stdout.decode()).split()) + mark)
        return unicodedata.normalize("NFD", " ".join(clauses))


def find_espeak() -> str:
    if espeak := shutil.which("espeak-ng"):
        return espeak
    ways = {
        "darwin": "With Homebrew: brew install espeak-ng",
        "win32": "Install it, and add its folder to PATH.",
    }
    way = ways.get(sys.platform, "On Debian or Ubuntu: sudo apt install espeak-ng")
    raise BadInput(f"The neural voice needs espeak-ng. {way}")


def is_piper_voice(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) or name.endswith(".onnx")


def is_at_hand(name: str) -> bool:
    path = _path_on_hub(name)
    return path is None or hub.cached(_REPOSITORY, path) is not None


def _path_on_hub(name: str) -> str | None:
    if not (parts := _NAME.fullmatch(name)):
        return None
    region, language, speaker, quality = parts.groups()
    return f"{language}/{region}/{speaker}/{quality}/{name}.onnx"


def _model_file(name: str, progress: Progress) -> Path:
    if not (path := _path_on_hub(name)):
        return Path(name).expanduser()
    try:
        hub.fetch(_REPOSITORY, f"{path}.json", progress)
        return hub.fetch(_REPOSITORY, path, progress)
    except BadInput as error:
        raise BadInput(
            f"The voice {name} could not be downloaded. Check the network and FIPPLE_VOICE."
        ) from error
