"""Transcription by Transkun (Yujia Yan and Zhiyao Duan, MIT licence), with loudness and pedal."""

import os
import sys
import warnings
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

import numpy as np

from music_machine.listening.sound_file import Progress, read_sound
from music_machine.listening.spectra import Floats
from music_machine.whole_take.recording import Recording, Struck
from songs.errors import BadInput
from songs.files import naming

_PIECE_S, _MARGIN_S = 64, 4
_SUSTAIN_PEDAL = -64


def transcribe_exactly(path: Path, progress: Progress) -> Recording:
    model, notes, pedal, shares = _load(), [], list[tuple[float, float]](), [0.0]
    damage: list[str] = []
    import torch

    with naming(path), torch.no_grad(), warnings.catch_warnings(action="ignore"):
        progress(0.0)
        pieces = read_sound(path, model.fs, shares.append, stereo=True, warn=damage.append)
        for start_s, sound in _with_margins(pieces, model.fs):
            for note in model.transcribe(torch.from_numpy(sound), discardSecondHalf=False):
                begins_s, ends_s = (start_s - _MARGIN_S + at_s for at_s in (note.start, note.end))
                if note.pitch == _SUSTAIN_PEDAL and begins_s < start_s + _PIECE_S and ends_s > start_s:
                    pedal.append((max(begins_s, start_s), min(ends_s, start_s + _PIECE_S)))
                elif (
                    note.pitch > 0 and (begins_s >= start_s or not start_s) and begins_s < start_s + _PIECE_S
                ):
                    notes.append(
                        Struck(max(0.0, begins_s), max(0.01, ends_s), note.pitch, max(1, note.velocity))
                    )
            progress(shares[-1])
    return Recording(tuple(sorted(notes)), tuple(sorted(pedal)), tuple(damage))


def _with_margins(pieces: Iterator[Floats], rate: int) -> Iterator[tuple[float, Floats]]:
    """So that memory does not grow with the recording."""
    sound, start_s = np.zeros((_MARGIN_S * rate, 2), np.float32), 0
    for piece in pieces:
        sound = np.concatenate([sound, piece])
        if len(sound) > (length := (_PIECE_S + 2 * _MARGIN_S) * rate):
            yield start_s, sound[:length]
            sound, start_s = sound[_PIECE_S * rate :], start_s + _PIECE_S
    yield start_s, sound[: (_PIECE_S + _MARGIN_S) * rate]
    if len(sound) > (_PIECE_S + _MARGIN_S) * rate:
        yield start_s + _PIECE_S, sound[_PIECE_S * rate :]


def _do_without_a_broken_torchaudio() -> None:
    """PyPI's build will not load beside a CPU-only torch.

    Transkun takes one matrix from it, which its checkpoint then overwrites.
    """
    import torch

    try:
        import torchaudio  # noqa: F401
    except OSError:
        empty = SimpleNamespace(melscale_fbanks=lambda n_freqs, n_mels, **_: torch.zeros(n_freqs, n_mels))
        sys.modules["torchaudio"] = cast(Any, SimpleNamespace(functional=empty))


def _load() -> Any:
    try:
        import moduleconf
        import torch

        _do_without_a_broken_torchaudio()
        folder = files("transkun") / "pretrained"
        settings = moduleconf.parseFromFile(str(folder / "2.0.conf"))["Model"]
        model = settings.module.TransKun(conf=settings.config)
    except ImportError as error:
        raise BadInput("--exact needs an extra. In Fipple's folder, run: pip install '.[exact]'") from error
    torch.set_num_threads(os.cpu_count() or 1)
    stored = torch.load(str(folder / "2.0.pt"), map_location="cpu")
    model.load_state_dict(stored.get("best_state_dict") or stored["state_dict"], strict=False)
    return model.eval()
