"""Silero's voice detector, one frame at a time."""

import numpy as np

from manager.runtime import need_onnxruntime
from music_machine.audio.voices import Samples

RATE = 16_000
FRAME = 512
FRAME_S = FRAME / RATE
_CONTEXT = 64
_FRAMES_REMEMBERED = 96

_State = tuple[Samples, Samples]


class VoiceDetector:
    """Says how likely each frame of sound is to hold a voice.

    faster-whisper's own wrapper forgets the past at each call, so its session is run directly.

    With all of the past in mind, Silero grows deaf: a little in a silence, and wholly under a minute of
    playing. So every three seconds it starts again, and is given just those seconds.
    """

    def __init__(self) -> None:
        need_onnxruntime("Hearing speech")
        from faster_whisper.vad import get_vad_model

        self._session = get_vad_model().session
        self._window = np.zeros(_CONTEXT + FRAME, np.float32)
        self._windows: list[Samples] = []
        # Until it has heard a quiet room, it is apt to take a flute for a voice.
        quiet = np.random.default_rng(0).normal(0, 1e-3, (_FRAMES_REMEMBERED, _CONTEXT + FRAME))
        blank = np.zeros((1, 1, 128), np.float32)
        self._state = self._settled = self._run(quiet.astype(np.float32), (blank, blank))[1]

    def chance(self, frame: Samples) -> float:
        if len(self._windows) == _FRAMES_REMEMBERED:
            self._state, self._windows = self._run(np.stack(self._windows), self._settled)[1], []
        self._window = np.concatenate([self._window[-_CONTEXT:], frame])
        self._windows.append(self._window)
        chance, self._state = self._run(self._window[None], self._state)
        return chance

    def _run(self, windows: Samples, state: _State) -> tuple[float, _State]:
        chances, hidden, cell = self._session.run(None, {"input": windows, "h": state[0], "c": state[1]})
        return float(chances.flat[-1]), (hidden, cell)
