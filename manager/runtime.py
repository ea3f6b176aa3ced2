"""onnxruntime runs the models of speech and meaning. It and its companions lack wheels for some computers."""

from songs.packages import need

_COMPANIONS = {
    "Hearing speech": ("av", "ctranslate2", "tokenizers", "safetensors", "faster_whisper"),
    "Understanding more than plain commands": ("onnx", "tokenizers"),
}


def need_onnxruntime(part: str) -> None:
    need(part, "onnxruntime", *_COMPANIONS.get(part, ()))
