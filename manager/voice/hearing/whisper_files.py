"""From a hub name or a folder, in either format, to a folder that CTranslate2 can load."""

import hashlib
import json
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from manager import hub
from manager.hub import Progress
from manager.voice.hearing.conversion import convert
from songs.errors import BadInput
from songs.files import make_folder, make_private

GOOD_MODELS = ("openai/whisper-base.en", "openai/whisper-base")
_LAST_RESORT = "openai/whisper-tiny"
_CONVERSION_VERSION = 1
_CTRANSLATE2_MAY_HAVE = ("preprocessor_config.json", "vocabulary.json", "vocabulary.txt")
_MODEL_WITH_VOCABULARY_OF = {51864: GOOD_MODELS[0], 51865: GOOD_MODELS[1], 51866: "openai/whisper-large-v3"}


def defaults() -> list[str]:
    """In the order to try them. A good one that is at hand comes first, so that no network is needed."""
    return [*sorted(GOOD_MODELS, key=lambda name: not hub.cached(name, "model.safetensors")), _LAST_RESORT]


def is_whisper_folder(folder: Path) -> bool:
    with suppress(OSError):
        weights = (folder / "model.bin").is_file() or any(folder.glob("model*.safetensors"))
        return weights and (folder / "config.json").is_file()
    return False


def loadable_folder(name: str, store: Path, progress: Progress) -> Path:
    folder = Path(name).expanduser()
    if not folder.is_dir():
        folder = _downloaded(name, progress)
    if (folder / "model.bin").exists():
        return folder
    identity = [(file.resolve(), file.stat().st_size, file.stat().st_mtime) for file in folder.glob("model*")]
    digest = hashlib.sha256(repr(sorted(identity)).encode()).hexdigest()[:12]
    converted = store / f"{Path(name).name}-{digest}-v{_CONVERSION_VERSION}"
    if not converted.exists():
        progress(f"Preparing {name}", 0.0)
        make_folder(store)
        unfinished = Path(tempfile.mkdtemp(dir=store, prefix="unfinished-"))
        try:
            convert(folder, _tokenizer(folder, progress), unfinished)
            for file in unfinished.iterdir():
                make_private(file)
            # Another Fipple may have got there first.
            if not converted.exists():
                unfinished.rename(converted)
        finally:
            shutil.rmtree(unfinished, ignore_errors=True)
    return converted


def _tokenizer(folder: Path, progress: Progress) -> Path:
    """Many saved models lack it, and all those with a vocabulary of one size share it."""
    if (folder / "tokenizer.json").exists():
        return folder / "tokenizer.json"
    size = json.loads((folder / "config.json").read_bytes())["vocab_size"]
    return hub.fetch(_MODEL_WITH_VOCABULARY_OF[size], "tokenizer.json", progress)


def _downloaded(name: str, progress: Progress) -> Path:
    """The weights come last, so that having them means having everything."""
    config = hub.fetch(name, "config.json", progress)
    standard = "encoder_layers" in json.loads(config.read_bytes())
    weights = "model.safetensors" if standard else "model.bin"
    if not hub.cached(name, weights):
        for extra in ("generation_config.json",) if standard else _CTRANSLATE2_MAY_HAVE:
            with suppress(BadInput):
                hub.fetch(name, extra, progress)
    hub.fetch(name, "tokenizer.json", progress)
    return hub.fetch(name, weights, progress).parent
