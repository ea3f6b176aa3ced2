"""The linear classifiers on top of the encoder. `benchmarks/training/language.py` trains them."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from manager.language.encoder import Vector

WEIGHTS = Path(__file__).with_name("heads.npz")


@dataclass(frozen=True)
class Head:
    """One classifier. It goes by the words, the meaning or both."""

    labels: tuple[str, ...]
    row_of: dict[str, int]
    rarity: Vector
    for_words: NDArray[np.float16]
    for_meaning: Vector
    bias: Vector

    def chances(self, features: set[str], meaning: Vector | None) -> dict[str, float]:
        rows = sorted(self.row_of[feature] for feature in features if feature in self.row_of)
        # A word that was never met may be what the line is about, so it thins the others out.
        unknown = (len(features) - len(rows)) * self.rarity.max(initial=0) ** 2
        weights = self.rarity[rows] / np.sqrt(np.square(self.rarity[rows]).sum() + unknown + 1e-9)
        scores = self.bias + weights @ self.for_words[rows].astype(np.float32)
        if meaning is not None and self.for_meaning.size:
            scores += meaning @ self.for_meaning
        odds = np.exp(scores - scores.max())
        return dict(zip(self.labels, map(float, odds / odds.sum()), strict=True))


@dataclass(frozen=True)
class Heads:
    intent: Head
    intent_by_words: Head
    topic: Head
    comfort: Head
    comfort_by_words: Head
    kinds: dict[str, str]
    """Of each intent."""
    asked: Vector
    """The meaning of each way in which a topic is asked for, with its topic in `asked_for`."""
    asked_for: NDArray[np.str_]


@cache
def heads() -> Heads:
    with np.load(WEIGHTS) as stored:

        def head(name: str) -> Head:
            return Head(
                tuple(stored[f"{name}.labels"].tolist()),
                {feature: row for row, feature in enumerate(stored[f"{name}.features"].tolist())},
                stored[f"{name}.rarity"],
                stored[f"{name}.for_words"],
                stored[f"{name}.for_meaning"].astype(np.float32),
                stored[f"{name}.bias"],
            )

        intent, asked = head("intent"), stored["asked"].astype(np.float32)
        return Heads(
            intent,
            head("intent_by_words"),
            head("topic"),
            head("comfort"),
            head("comfort_by_words"),
            dict(zip(intent.labels, stored["kinds"].tolist(), strict=True)),
            asked / np.linalg.norm(asked, axis=1, keepdims=True),
            stored["asked_for"],
        )
