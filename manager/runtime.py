"""onnxruntime runs the models of speech and meaning, and has no wheel for some computers."""

from importlib.util import find_spec

from songs.errors import BadInput


def need_onnxruntime(part: str) -> None:
    if not find_spec("onnxruntime"):
        raise BadInput(
            f"{part} needs onnxruntime, which is not installed. "
            "On an Intel Mac, install Fipple with Python 3.13 to have it."
        )
