"""Sorts a short phrase into one of the wishes in wordings.txt."""

import re
import threading
from collections import Counter
from functools import cache
from importlib.resources import files
from string import ascii_lowercase
from typing import Any

from songs.titles import plain

_training = threading.Lock()


@cache
def wordings() -> dict[str, str]:
    """Each wording, with its wish."""
    found: dict[str, str] = {}
    wish = ""
    for line in files(__package__).joinpath("wordings.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            wish = line.strip("[]")
        elif line and not line.startswith("#"):
            found |= {plain(wording): wish for wording in line.split("|")}
    return found


@cache
def vocabulary() -> frozenset[str]:
    everyday = (text for text, wish in wordings().items() if wish not in ("other", "unknown_song"))
    return frozenset(word for text in everyday for word in text.split())


def classify(phrase: str) -> tuple[str, float]:
    """The likeliest wish, and its probability."""
    words = [_respelled(word) for word in plain(phrase).split()]
    phrase = " ".join(words)
    if phrase in wordings():
        return wordings()[phrase], 1.0
    model = trained_model()
    chances = model.predict_proba([phrase])[0]
    # The model cannot see words that it never met, and they may be what the phrase is about.
    familiar = sum(word in _all_words() for word in words) / max(1, len(words))
    return str(model.classes_[chances.argmax()]), float(chances.max()) * (1 + familiar) / 2


@cache
def _all_words() -> Counter[str]:
    return Counter(word for text in wordings() for word in text.split())


def _respelled(word: str) -> str:
    """Mends a letter that was doubled, swapped, or left out of a longer word."""
    if word in _all_words() or len(word) > 20:
        return word
    slips = [re.sub(r"(.)\1+$", r"\1", word), re.sub(r"(.)\1{2,}", r"\1", word)]
    if len(word) > 3:
        slips += [word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(1, len(word) - 1)]
    if len(word) > 4:
        slips += [word[:at] + letter + word[at:] for at in range(1, len(word)) for letter in ascii_lowercase]
    return max((slip for slip in slips if slip in vocabulary()), key=_all_words().__getitem__, default=word)


def trained_model() -> Any:
    with _training:
        return _train()


@cache
def _train() -> Any:
    """Training is quick, so no pickled model has to be kept in step with scikit-learn."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline, make_union

    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+", sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), sublinear_tf=True),
    )
    model = make_pipeline(features, LogisticRegression(C=30, solver="newton-cg", tol=1e-3))
    return model.fit(list(wordings()), list(wordings().values()))
