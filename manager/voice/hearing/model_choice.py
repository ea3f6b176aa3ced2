"""Which Whisper listens."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from manager import hub
from manager.hub import Progress
from manager.runtime import need_onnxruntime
from manager.voice.hearing import whisper_files
from manager.voice.hearing.transcriber import Transcriber
from songs.audience import worded
from songs.errors import BadInput

BETTER_MODEL = "openai/whisper-small.en"
# The better model would then take about a third of a second for a sentence.
_QUICK_ENCODING_S = 0.018
_ENOUGH_MEMORY_BYTES = 7e9


def load_transcriber(
    wanted: str, store: Path, progress: Progress, tell: Callable[[str], None]
) -> Transcriber:
    """The wanted model, or else the best default that is at hand and quick enough on this computer."""
    transcriber = _first_that_loads(wanted, store, progress, tell)
    if not wanted and hub.cached(BETTER_MODEL, "model.safetensors") and could_afford_better(transcriber):
        with suppress(BadInput):
            return Transcriber(BETTER_MODEL, store, progress)
    return transcriber


def could_afford_better(transcriber: Transcriber) -> bool:
    import psutil

    is_quick = transcriber.label in whisper_files.GOOD_MODELS and transcriber.encoding_s() < _QUICK_ENCODING_S
    return is_quick and psutil.virtual_memory().total > _ENOUGH_MEMORY_BYTES


def fetch_better(store: Path, tell: Callable[[str], None]) -> None:
    """For the next start. Hearing works without it, so a failure is not worth a word."""
    if not hub.cached(BETTER_MODEL, "model.safetensors"):
        tell(f"This computer is fast enough for {BETTER_MODEL}. It is being downloaded (1 GB) for next time.")
        with suppress(BadInput, OSError):
            whisper_files.loadable_folder(BETTER_MODEL, store, lambda *_: None)


def _first_that_loads(
    wanted: str, store: Path, progress: Progress, tell: Callable[[str], None]
) -> Transcriber:
    need_onnxruntime("Hearing speech")
    problem = ""
    for name in dict.fromkeys(filter(None, (wanted, *whisper_files.defaults()))):
        try:
            transcriber = Transcriber(name, store, progress)
        except BadInput as error:
            problem = problem or str(error)
            continue
        if problem:
            tell(f"{problem} {name} listens instead; FIPPLE_WHISPER chooses another.")
        return transcriber
    raise BadInput(
        worded(
            f"{problem} To be heard, check the network, or set FIPPLE_WHISPER to a model's folder.",
            "The studio could not fetch what it needs to hear speech. Write instead, and tell its owner.",
        )
    )
