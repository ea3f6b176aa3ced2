"""How long a voice takes over a text: a straight line in its length, learned from every batch."""

import json
import math
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from songs.files import write_whole

FORMAT_VERSION = 1
_CHARACTERS_PER_UNIT = 100
_FIRST_GUESS = (0.8, 0.1)


class SynthesisTime:
    """Predicts how long a voice will take over a text, and learns from each batch.

    The file holds a line for each voice. One that cannot be read costs only what was learned, and
    one from a later release is left alone.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._models: dict[str, Any] = {}
        self._lines: dict[str, tuple[float, float]] = {}
        for voice, stored in self._stored()["voices"].items():
            with suppress(KeyError, TypeError, ValueError):
                line = float(stored["seconds_per_100_characters"]), float(stored["base_s"])
                self._lines |= {voice: line} if all(map(math.isfinite, line)) else {}

    def line(self, voice: str) -> tuple[float, float]:
        """Seconds for each character, and for each batch."""
        slope, base_s = self._lines.get(voice, _FIRST_GUESS)
        return slope / _CHARACTERS_PER_UNIT, base_s

    def learn(self, voice: str, characters: int, seconds: float) -> None:
        model = self._models.get(voice) or self._models.setdefault(voice, self._resumed(voice))
        model.partial_fit([[characters / _CHARACTERS_PER_UNIT]], [seconds])
        slope, base_s = self._lines[voice] = float(model.coef_[0]), float(model.intercept_[0])
        stored = self._stored()
        if stored["version"] == FORMAT_VERSION:
            stored["voices"][voice] = {"seconds_per_100_characters": slope, "base_s": base_s}
            with suppress(OSError):
                write_whole(self._path, json.dumps(stored, indent=1).encode())

    def _resumed(self, voice: str) -> Any:
        from sklearn.linear_model import SGDRegressor

        # Huber's loss, so that one stall of the computer does not bend the line.
        model = SGDRegressor(loss="huber", epsilon=0.5, penalty=None, learning_rate="constant", eta0=0.2)
        model.partial_fit([[0.0]], [0.0])
        model.coef_, model.intercept_ = np.array(self._lines.get(voice, _FIRST_GUESS))[:, None]
        return model

    def _stored(self) -> dict[str, Any]:
        with suppress(OSError, ValueError, TypeError, KeyError, RecursionError):
            stored = json.loads(self._path.read_bytes())
            if stored["version"] > FORMAT_VERSION:
                return {"version": stored["version"], "voices": {}}
            return {"version": FORMAT_VERSION, "voices": dict(stored["voices"])}
        return {"version": FORMAT_VERSION, "voices": {}}
