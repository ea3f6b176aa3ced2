"""The sentence encoder, which turns a line into numbers that stand for its meaning."""

import threading
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from manager import hub
from manager.runtime import need_onnxruntime
from songs.errors import BadInput

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
ADAPTER = Path(__file__).with_name("adapter.npz")
"""What fine-tuning adds to each layer's weights, as two thin matrices."""
_MOST_TOKENS = 64
# With 7 bits, sums of products cannot overflow on a processor without VNNI.
_GREATEST_WEIGHT = 64

Vector = NDArray[np.float32]


class Encoder:
    """all-MiniLM-L6-v2, fine-tuned, at 8 bits and on one thread."""

    def __init__(self, model: Path, vocabulary: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        try:
            self._session = onnxruntime.InferenceSession(_tuned(model), options, ["CPUExecutionProvider"])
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


def _tuned(path: Path) -> bytes:
    import onnx
    from onnx.numpy_helper import from_array, to_array

    model = onnx.load(path)
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    with np.load(ADAPTER) as adapter:
        for node in (each for each in model.graph.node if each.op_type == "MatMulInteger"):
            layer = ".".join(node.name.split("/")[1:-1])
            steps, scale = stored[node.input[1]], stored[node.input[1].replace("_quantized", "_scale")]
            down, up = (adapter[f"{layer}.lora_{side}"].astype(np.float32) for side in "AB")
            weights = to_array(steps) * to_array(scale) + down.T @ up.T
            step = np.abs(weights).max(axis=0) / _GREATEST_WEIGHT
            steps.CopyFrom(from_array(np.round(weights / step).astype(np.int8), steps.name))
            scale.CopyFrom(from_array(step.astype(np.float32), scale.name))
    return bytes(model.SerializeToString())


def is_downloaded() -> bool:
    return all(hub.cached(REPOSITORY, name) for name in FILES)


class _Loader:
    """Tries once in a process. Without the encoder, lines are read by their words alone."""

    def __init__(self) -> None:
        self.problem = ""
        self._encoder: Encoder | None = None
        self._lock = threading.Lock()
        self._in_background = self._downloading = False

    def get(self) -> Encoder | None:
        """It waits for the download, unless that was begun in the background."""
        return self._encoder if self._downloading else self._load()

    def get_in_time(self) -> Encoder | None:
        """For a thread that takes stops, which waits for nothing that is being loaded in the background."""
        return self._encoder if self._in_background else self._load()

    def load_in_background(self) -> None:
        if not self._in_background:
            self._in_background, self._downloading = True, not is_downloaded()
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
