"""Silero's voice detector, one frame at a time."""

from collections import deque
from statistics import median

import numpy as np

from manager.runtime import need_onnxruntime
from music_machine.audio.voices import Samples

RATE = 16_000
FRAME = 512
FRAME_S = FRAME / RATE
_CONTEXT = 64
_FRAMES_REMEMBERED = 96
_FRAMES_OF_SOUND, _FRAMES_OF_QUIET, _QUIETER = 30, 10, 10 ** (-15 / 10)
_A_VOICE = 0.5

_State = tuple[Samples, Samples]


class VoiceDetector:
    """Says how likely each frame of sound is to hold a voice.

    faster-whisper's own wrapper forgets the past at each call, so its session is run directly.

    With all of the past in mind, Silero grows deaf: a little in a silence, and wholly under a minute of
    playing. So every three seconds it starts again, and is given just those seconds. When playing has ended,
    it is given just the quiet since.
    """

    def __init__(self) -> None:
        need_onnxruntime("Hearing speech")
        from faster_whisper.vad import get_vad_model

        self._session = get_vad_model().session
        self._window = np.zeros(_CONTEXT + FRAME, np.float32)
        self._windows: deque[Samples] = deque(maxlen=_FRAMES_REMEMBERED)
        self._powers: deque[float] = deque(maxlen=_FRAMES_OF_SOUND + _FRAMES_OF_QUIET)
        self._frames_since_start = 0
        # Until it has heard a quiet room, it is apt to take a flute for a voice.
        quiet = np.random.default_rng(0).normal(0, 1e-3, (_FRAMES_REMEMBERED, _CONTEXT + FRAME))
        blank = np.zeros((1, 1, 128), np.float32)
        self._state = self._settled = self._run(quiet.astype(np.float32), (blank, blank))[1]

    def chance(self, frame: Samples) -> float:
        if self._has_fallen_quiet():
            self._powers.clear()
            self._start_again(_FRAMES_OF_QUIET)
        elif self._frames_since_start == _FRAMES_REMEMBERED:
            self._start_again(_FRAMES_REMEMBERED)
        self._window = np.concatenate([self._window[-_CONTEXT:], frame])
        self._windows.append(self._window)
        self._powers.append(float(frame @ frame))
        self._frames_since_start += 1
        chance, self._state = self._run(self._window[None], self._state)
        if chance > _A_VOICE:
            # After speech, a fresh start would take the room's ringing for more of it.
            self._powers.clear()
        return chance

    def _has_fallen_quiet(self) -> bool:
        powers = list(self._powers)
        sound, since = powers[:_FRAMES_OF_SOUND], powers[_FRAMES_OF_SOUND:]
        return len(since) == _FRAMES_OF_QUIET and max(since) < _QUIETER * median(sound)

    def _start_again(self, frames: int) -> None:
        self._state = self._run(np.stack(list(self._windows)[-frames:]), self._settled)[1]
        self._frames_since_start = 0

    def _run(self, windows: Samples, state: _State) -> tuple[float, _State]:
        chances, hidden, cell = self._session.run(None, {"input": windows, "h": state[0], "c": state[1]})
        return float(chances.flat[-1]), (hidden, cell)
