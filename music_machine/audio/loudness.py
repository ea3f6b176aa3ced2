"""How loud a sound is as it goes along."""

import numpy as np

from music_machine.audio.voices import Samples


def loudness_of(samples: Samples, step: int) -> Samples:
    """The root mean square of each whole run of `step` samples."""
    frames = samples[: len(samples) // step * step].reshape(-1, step)
    return np.asarray(np.sqrt(np.square(frames).mean(axis=1)))
