"""Sound files: one that stands in for the microphone, and the turns that are kept on request."""

import io
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import chain, count, repeat
from pathlib import Path

import numpy as np

from manager.voice.hearing.detector import RATE
from music_machine.audio.signals import Block
from music_machine.audio.voices import Samples
from music_machine.listening.sound_file import read_sound
from songs.errors import BadInput
from songs.files import naming, privately

_BLOCK = 320


class MicrophoneFile:
    def __init__(self, path: Path) -> None:
        pieces = read_sound(path, RATE)
        with naming(path):
            self._pieces = chain([next(pieces)], pieces)

    def blocks(self, start_s: float) -> Iterator[tuple[Block, float]]:
        """Each block, and for how long the file has been over. Silence follows it without end."""
        silence = ((np.zeros(_BLOCK, np.float32), number * _BLOCK / RATE) for number in count(1))
        for number, (samples, over_for_s) in enumerate(chain(zip(self._read(), repeat(0.0)), silence)):
            yield Block(start_s + number * _BLOCK / RATE, RATE, samples), over_for_s

    def _read(self) -> Iterator[Samples]:
        with suppress(BadInput):  # A file that hid its length ends at the limit.
            for piece in self._pieces:
                yield from np.pad(piece.clip(-1, 1), (0, -len(piece) % _BLOCK)).reshape(-1, _BLOCK)


def keep(speech: Samples, folder: Path) -> Path:
    import soundfile

    path = folder / f"{datetime.now():%Y-%m-%d_%H-%M-%S.%f}.wav"
    soundfile.write(sound := io.BytesIO(), speech, RATE, format="WAV")
    try:
        # Not `write_whole`: the learner's turn must not wait for the disk.
        with open(path, "xb", opener=privately) as file:
            file.write(sound.getvalue())
    except FileExistsError:
        raise
    except OSError:
        path.unlink(missing_ok=True)
        raise
    return path
