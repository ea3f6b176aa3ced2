"""Adds Fipple's fine-tuning to the downloaded encoder, once, and keeps the result in Hugging Face's cache.

That takes a process of its own, as it holds up every other thread and never gives its memory back.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np

ADAPTER = Path(__file__).with_name("adapter.npz")
"""What fine-tuning adds to each layer's weights, as two thin matrices."""
# With 7 bits, sums of products cannot overflow on a processor without VNNI.
_GREATEST_WEIGHT = 64
_GRAPH = "model.onnx"

Loaded = TypeVar("Loaded")


def load_tuned(model: Path, load: Callable[[Path], Loaded]) -> Loaded:
    """Raises CalledProcessError if `model` cannot be read."""
    kept = _place_for(model)
    if kept.exists():
        with suppress(Exception):  # onnxruntime's errors have no common base.
            return load(kept / _GRAPH)
        shutil.rmtree(kept, ignore_errors=True)
    with _scratch_beside(kept) as scratch:
        (made := Path(scratch) / kept.name).mkdir()
        command = [sys.executable, "-P", __file__, str(model), str(made / _GRAPH)]
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True)
        with suppress(OSError):
            made = made.rename(kept)
        return load(made / _GRAPH)


def _place_for(model: Path) -> Path:
    from huggingface_hub.constants import HF_ASSETS_CACHE

    recipe = ADAPTER.read_bytes() + Path(__file__).read_bytes() + os.fsencode(model)
    return Path(HF_ASSETS_CACHE) / "fipple" / f"encoder-{hashlib.sha256(recipe).hexdigest()[:16]}"


def _scratch_beside(path: Path) -> TemporaryDirectory[str]:
    """Or anywhere, if the models' folder cannot be written."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return TemporaryDirectory(dir=path.parent, ignore_cleanup_errors=True)
    except OSError:
        return TemporaryDirectory(ignore_cleanup_errors=True)


def _write_tuned(path: str, to: str) -> None:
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
    # Weights in a file of their own are mapped, so words that are never said take no memory.
    onnx.save(model, to, save_as_external_data=True, location="weights")


if __name__ == "__main__":
    _write_tuned(*sys.argv[1:])
