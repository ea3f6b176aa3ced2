"""Samples from a user's SoundFont.

It is played in a process of its own, so that neither the work nor a damaged file can stop the sound.
"""

import os
import threading
import weakref
from pathlib import Path

from music_machine.audio.timbres.sample import Sample
from music_machine.instruments.tones import Timbre
from music_machine.processes.child import spawn
from songs.errors import BadInput

_PATIENCE_S = 20.0


class SoundFont:
    def __init__(self, path: Path) -> None:
        self._process, self._sender, self._answers = spawn(
            f"{__package__}.soundfont_player", Path(os.devnull)
        )
        self.close = weakref.finalize(self, self._sender.close)
        if self._ask(path) is not True:
            self.close()
            raise BadInput(
                f"{path} is damaged, or is no SoundFont. Set FIPPLE_SOUNDFONT to a whole .sf2 or .sf3 file, "
                "or unset it."
            )

    def sample(self, timbre: Timbre, pitch: int) -> Sample | None:
        """None if it lacks that note, or has stopped working."""
        answer = self._ask((timbre, pitch))
        return answer if isinstance(answer, Sample) else None

    def _ask(self, question: object) -> object:
        """False once the process has ended."""
        watch = threading.Timer(_PATIENCE_S, self._process.kill)
        watch.daemon = True
        watch.start()
        self._sender.send(question)
        answer = next(self._answers, False)
        watch.cancel()
        return answer
