"""A small network that looks at every pitch in the same way, and only at the past.

`benchmarks/training` makes its weights."""

from pathlib import Path

import numpy as np

from music_machine.instruments.messages import NO_NOISE_DB
from music_machine.listening.spectra import Floats, Layout, Spectra

QUICK, SURE, SOUNDING, DECIBELS, ABOVE_NOISE = OUTPUTS = range(5)
"""The chance of an onset (said twice), the chance that the pitch sounds, and the onset's level. The last is
measured, not learned: the dB by which the sound stands above the noise."""
DILATIONS = (1, 2, 4, 8, 1, 2)
DECIBELS_PER_UNIT = 20


def weights_file(layout: Layout) -> Path:
    return Path(__file__).with_name(f"{layout.name}.npz")


class Network:
    """Runs a trained network over spectra, to say how likely each pitch is to begin or to sound."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.spectra = Spectra(layout)
        with np.load(weights_file(layout)) as stored:
            self._weights = {name: stored[name].astype(np.float32) for name in stored.files}
        keys = np.arange(len(layout.pitches))
        intervals = keys[:, None] - keys + len(keys) - 1
        self._across = [
            np.ascontiguousarray(self._weights[f"across.{block}"][:, intervals])
            for block in range(len(DILATIONS))
        ]
        shape = self._weights["keys"].shape
        self._pasts = [np.zeros((2 * dilation, *shape), np.float32) for dilation in DILATIONS]

    def hear(self, sound: Floats) -> Floats:
        """The outputs by frame and pitch, for the frames that this piece of sound completes."""
        features, peak_db, noise_db = self.spectra.hear(sound)
        if not len(features):
            return np.zeros((0, len(self.layout.pitches), len(OUTPUTS)), np.float32)
        state = self._times(features, "entry") + self._weights["keys"]
        for block in range(len(DILATIONS)):
            state += self._block(block, state)
        outputs = self._times(state, "exit") + self._weights["exit_bias"]
        outputs[..., :DECIBELS] = 0.5 + 0.5 * np.tanh(outputs[..., :DECIBELS] / 2)
        outputs[..., DECIBELS] = outputs[..., DECIBELS] * DECIBELS_PER_UNIT + peak_db[:, None]
        above_noise = np.broadcast_to((peak_db - noise_db)[:, None], outputs.shape[:2])
        return np.dstack([outputs, above_noise])

    def _block(self, block: int, state: Floats) -> Floats:
        step, frames = DILATIONS[block], len(state)
        history = np.concatenate([self._pasts[block], state])
        self._pasts[block] = history[frames:]
        taps = np.concatenate([state, history[step : step + frames], history[:frames]], axis=2)
        found = np.maximum(self._times(taps, f"over_time.{block}") + self._weights[f"bias.{block}"], 0)
        shared = np.ascontiguousarray(self._times(found, f"share.{block}").transpose(2, 0, 1))
        from_other_pitches = (shared @ self._across[block]).transpose(1, 2, 0)
        return self._times(found, f"back.{block}") + self._times(from_other_pitches, f"gather.{block}")

    def _times(self, values: Floats, name: str) -> Floats:
        product = values.reshape(-1, values.shape[2]) @ self._weights[name]
        return np.asarray(product.reshape(*values.shape[:2], -1))


def above_noise_in(frame: Floats) -> int:
    return round(min(NO_NOISE_DB, float(frame[0, ABOVE_NOISE])))


def loudness_of(decibels: float) -> float:
    """As a keyboard would give it, for a microphone that is set about right."""
    return round(min(1.0, max(0.05, 0.5 + (decibels + 32) / 70)), 3)
