"""Sorts a short phrase into one of the wishes in wordings.txt."""

import threading
from functools import cache
from importlib.resources import files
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
    phrase = plain(phrase)
    if phrase in wordings():
        return wordings()[phrase], 1.0
    model = trained_model()
    chances = model.predict_proba([phrase])[0]
    return str(model.classes_[chances.argmax()]), float(chances.max())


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
