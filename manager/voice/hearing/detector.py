"""Silero's voice detector, one frame at a time."""

import numpy as np

from manager.runtime import need_onnxruntime
from music_machine.audio.voices import Samples

RATE = 16_000
FRAME = 512
FRAME_S = FRAME / RATE
_CONTEXT = 64
_FRAMES_TO_SETTLE = 100


class VoiceDetector:
    """Says how likely each frame of sound is to hold a voice.

    faster-whisper's own wrapper forgets the past at each call, so its session is run directly.
    """

    def __init__(self) -> None:
        need_onnxruntime("Hearing speech")
        from faster_whisper.vad import get_vad_model

        self._session = get_vad_model().session
        self._window = np.zeros(_CONTEXT + FRAME, np.float32)
        self._h = self._c = np.zeros((1, 1, 128), np.float32)
        # Until it has heard a quiet room, it is apt to take a flute for a voice.
        for frame in np.random.default_rng(0).normal(0, 1e-3, (_FRAMES_TO_SETTLE, FRAME)):
            self.chance(frame.astype(np.float32))

    def chance(self, frame: Samples) -> float:
        self._window = np.concatenate([self._window[-_CONTEXT:], frame])
        inputs = {"input": self._window[None], "h": self._h, "c": self._c}
        chances, self._h, self._c = self._session.run(None, inputs)
        return float(chances.flat[0])
