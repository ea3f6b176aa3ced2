"""What one line, or one clause of it, is taken to be."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from statistics import geometric_mean

from manager.language import encoder
from manager.language.encoder import Encoder, Vector
from manager.language.features import features_of, tidied
from manager.language.heads import heads

_WORDS_SHARE = 0.3


@dataclass(frozen=True)
class Reading:
    kind: str
    """A request, a question, a remark, an answer or a correction. It is decided first."""
    kind_chance: float
    intent: str
    """The likeliest of that kind."""
    chance: float
    chances: dict[str, float]
    by_meaning: bool


@dataclass(frozen=True)
class Topic:
    name: str
    chance: float
    nearness: float
    """To the nearest question that is known for it, up to 1."""


def read(text: str) -> Reading:
    return _read(tidied(text), encoder.shared.get())


def topic_of(text: str) -> Topic | None:
    """Of the coach's knowledge. It needs the encoder."""
    if (meaning := _meaning(tidied(text), encoder.shared.get())) is None:
        return None
    chances = heads().topic.chances(features_of(text), meaning)
    name = max(chances, key=chances.__getitem__)
    return Topic(name, chances[name], float((heads().asked[heads().asked_for == name] @ meaning).max()))


def chance_of_discomfort(text: str) -> float | None:
    """It needs the encoder, and does not wait for it."""
    if (meaning := _meaning(tidied(text), encoder.shared.get_in_time())) is None:
        return None
    # The fine-tuned encoder is too sure of lines unlike its own, and the words alone temper it.
    both, features = (heads().comfort, heads().comfort_by_words), features_of(text)
    return geometric_mean([head.chances(features, meaning)["discomfort"] for head in both])


@lru_cache(maxsize=64)
def _meaning(text: str, model: Encoder | None) -> Vector | None:
    return model.encode(text) if model else None


@lru_cache(maxsize=64)
def _read(text: str, model: Encoder | None) -> Reading:
    kinds, chances = heads().kinds, heads().intent_by_words.chances(features_of(text), None)
    if model:
        by_meaning = heads().intent.chances(set(), _meaning(text, model))
        odds = {
            intent: chance**_WORDS_SHARE * by_meaning[intent] ** (1 - _WORDS_SHARE)
            for intent, chance in chances.items()
        }
        total = sum(odds.values())
        chances = {intent: each / total for intent, each in odds.items()}
    of_kinds: dict[str, float] = defaultdict(float)
    for intent, chance in chances.items():
        of_kinds[kinds[intent]] += chance
    kind = max(of_kinds, key=of_kinds.__getitem__)
    intent = max((each for each in chances if kinds[each] == kind), key=chances.__getitem__)
    return Reading(kind, of_kinds[kind], intent, chances[intent], chances, model is not None)
