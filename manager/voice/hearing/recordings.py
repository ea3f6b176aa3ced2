"""Sound files: one that stands in for the microphone, and the turns that are kept on request."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import numpy as np

from manager.voice.hearing.detector import RATE
from music_machine.audio.signals import Block
from music_machine.audio.voices import Samples
from songs.errors import BadInput

_LONGEST_S = 3 * 3600
_RATES = range(4000, 384_001)
_BLOCK_S = 0.02


class MicrophoneFile:
    def __init__(self, path: Path) -> None:
        import soundfile

        try:
            self._file = soundfile.SoundFile(path.open("rb"))
        except OSError as error:
            raise BadInput(f"Cannot read {path} ({error.strerror}). Give --mic a sound file.") from error
        except (soundfile.SoundFileError, TypeError) as error:
            raise BadInput(
                f"{path} is not a sound file that Fipple reads. Save it as WAV, FLAC, Ogg or MP3."
            ) from error
        if (
            self._file.samplerate not in _RATES
            or not 0 < self._file.frames <= _LONGEST_S * self._file.samplerate
        ):
            raise BadInput(f"{path} is empty, damaged or too long. Give up to 3 hours, at 4 to 384 kHz.")

    def blocks(self, start_s: float) -> Iterator[tuple[Block, float]]:
        """Each block, and for how long the file has been over. Silence follows it without end."""
        import soundfile

        rate = self._file.samplerate
        frames, position, over_for_s = round(_BLOCK_S * rate), 0, 0.0
        while True:
            samples = np.zeros(frames, np.float32)
            read = samples[:0]
            with suppress(soundfile.SoundFileError):  # A file that was cut off ends where it was cut.
                read = read if over_for_s else self._file.read(frames, "float32", always_2d=True).mean(axis=1)
            samples[: len(read)] = np.nan_to_num(read).clip(-1, 1)
            over_for_s += _BLOCK_S * (len(read) < frames)
            yield Block(start_s + position / rate, rate, samples), over_for_s
            position += frames


def keep(speech: Samples, folder: Path) -> Path:
    import soundfile

    path = folder / f"{datetime.now():%Y-%m-%d_%H-%M-%S.%f}.wav"
    with path.open("xb") as file:
        soundfile.write(file, speech, RATE, format="WAV")
    return path
