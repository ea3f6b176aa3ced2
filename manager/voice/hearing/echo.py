"""Takes Fipple's own sound out of the microphone, in two stages.

WebRTC's canceller alone silences the learner too while loud music plays. So an adaptive filter first
subtracts everything that was played, which leaves the learner's voice whole, and WebRTC's canceller then
suppresses what is left of the teacher's speech. What is left of music does not pass for a voice.
"""

from collections import deque

import numpy as np
from pywebrtc_audio import EchoCanceller as WebRtcCanceller

from music_machine.audio.echo_path import BLOCK, PARTS, RATE, SILENT_POWER, EchoPath, Played, power
from music_machine.audio.voices import Samples

_LEARNING_S, _RELEARNING_S = 2.5, 1.5
# After a dropout, the learner can cut in again sooner if the path was hardly hurt.
_WELL_CANCELLED, _RECOVERY_WHILE_CANCELLED = 10 ** (-15 / 10), 6
_BLOCKS_COMPARED = 150


class EchoCanceller:
    """Takes Fipple's own sound out of the microphone's."""

    def __init__(self) -> None:
        self._paths: dict[int, EchoPath] = {}
        # Only speech counts towards this, because a tune teaches the path at a few pitches alone.
        self._speech_to_learn_s = _LEARNING_S
        self._speech_to_recover_s = 0.0
        self._webrtc = WebRtcCanceller(RATE)
        self._blocks_since_speech = PARTS
        self._recent: deque[tuple[Samples, Samples]] = deque(maxlen=_BLOCKS_COMPARED)

    @property
    def teacher_audible(self) -> bool:
        return self._blocks_since_speech < PARTS

    @property
    def learning(self) -> bool:
        """Whether the teacher's voice may be getting through, because its path is not known yet."""
        return self.teacher_audible and max(self._speech_to_learn_s, self._speech_to_recover_s) > 0

    def leaked_share(self, latest_s: float) -> float:
        """How much of the latest sound was the teacher's own, as after a dropout or a change of volume."""
        left, speech = (
            np.diff(np.concatenate(track)).astype(float) for track in zip(*self._recent, strict=True)
        )
        left = left[-round(latest_s * RATE) :]
        # After a dropout, an echo can seem to come before its sound.
        speech = np.pad(speech[-len(left) - PARTS * BLOCK :], (0, RATE // 8))
        size = len(speech) + len(left)
        matches = np.fft.irfft(np.fft.rfft(speech, size) * np.fft.rfft(left, size).conj(), size)
        sums = np.cumsum(np.square(np.pad(speech, (1, 0))))
        energies = sums[len(left) :] - sums[: -len(left)]
        return float((np.square(matches[: len(energies)]) / (energies * (left @ left) + 1e-12)).max())

    def relearn(self) -> None:
        for path in self._paths.values():
            path.relearn()
        self._speech_to_learn_s = max(self._speech_to_learn_s, _RELEARNING_S)

    def clean(self, heard: Samples, outputs: list[Played]) -> tuple[Samples, Samples]:
        """One `BLOCK`. Returns what is left after each stage."""
        speech, power_before = np.zeros_like(heard), power(heard)
        self._blocks_since_speech += 1
        for number, output in enumerate(outputs):
            path = self._paths.get(number) or self._paths.setdefault(number, EchoPath())
            upsets, heard = path.upsets, path.subtract(heard, output)
            if path.upsets != upsets:
                self._speech_to_recover_s = _RELEARNING_S
            if power(output.speech) > SILENT_POWER:
                speech += output.speech
                self._blocks_since_speech = 0
        if self._blocks_since_speech == 0:
            self._speech_to_learn_s -= BLOCK / RATE
            is_cancelled = power(heard) < _WELL_CANCELLED * power_before
            self._speech_to_recover_s -= BLOCK / RATE * (_RECOVERY_WHILE_CANCELLED if is_cancelled else 1)
        self._recent.append((heard, speech))
        return heard, self._webrtc.process(heard, speech) if outputs else heard
