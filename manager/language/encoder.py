"""The sentence encoder, which turns a line into numbers that stand for its meaning."""

import threading
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from manager import hub
from manager.language.tuning import load_tuned
from manager.runtime import need_onnxruntime
from songs.errors import BadInput

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
_MOST_TOKENS = 64

Vector = NDArray[np.float32]


class Encoder:
    """all-MiniLM-L6-v2, fine-tuned, at 8 bits and on one thread."""

    def __init__(self, model: Path, vocabulary: Path) -> None:
        from tokenizers import Tokenizer

        try:
            self._session = load_tuned(model, _session_for)
            self._tokenizer = Tokenizer.from_file(str(vocabulary))
        except Exception as error:  # Neither library's errors have a common base.
            raise BadInput(
                f"{REPOSITORY} is damaged. Delete {model.parent.parent}, to download it again."
            ) from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)

    def knows(self, word: str) -> bool:
        return self._tokenizer.token_to_id(word) is not None

    def encode(self, text: str) -> Vector:
        """One line at a time, as 8-bit arithmetic would make the others in a batch matter."""
        tokens = np.array([self._tokenizer.encode(text).ids], np.int64)
        given = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": 0 * tokens}
        mean: Vector = self._session.run(None, given)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)


def _session_for(model: Path) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def is_downloaded() -> bool:
    return all(hub.cached(REPOSITORY, name) for name in FILES)


class _Loader:
    """Tries once in a process. Without the encoder, lines are read by their words alone."""

    def __init__(self) -> None:
        self.problem = ""
        self._encoder: Encoder | None = None
        self._lock = threading.Lock()
        self._in_background = False

    def get(self) -> Encoder | None:
        """It waits for the download, unless that was begun in the background."""
        downloading = self._in_background and not self._encoder and not is_downloaded()
        return None if downloading else self._load()

    def get_in_time(self) -> Encoder | None:
        """For a thread that takes stops, which waits for nothing that is being loaded in the background."""
        return self._encoder if self._in_background else self._load()

    def load_in_background(self) -> None:
        if not self._in_background:
            self._in_background = True
            threading.Thread(target=self._load, daemon=True, name="encoder").start()

    def _load(self) -> Encoder | None:
        with self._lock:
            if not (self._encoder or self.problem):
                try:
                    need_onnxruntime("Understanding more than plain commands")
                    self._encoder = Encoder(*(hub.fetch(REPOSITORY, name, lambda *_: None) for name in FILES))
                except BadInput as problem:
                    self.problem = str(problem)
            return self._encoder


shared = _Loader()
