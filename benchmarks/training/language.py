"""Trains the classifiers on top of the encoder, and replaces their weights. It takes a few minutes."""

from collections import Counter
from functools import cache

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from benchmarks.training.language_lines import digest, training_sets
from manager.language import encoder
from manager.language.features import features_of, tidied
from manager.language.heads import WEIGHTS

FEWEST_LINES_WITH_A_FEATURE = 3
# Its lines, whether it sees their words and their meaning, and how closely it may fit them.
HEADS = {
    "intent": ("intent", False, True, 10),
    "intent_by_words": ("intent", True, False, 60),
    "topic": ("topic", True, True, 30),
    "comfort": ("comfort", True, True, 10),
    "comfort_by_words": ("comfort", True, False, 30),
}


@cache
def meaning_of(text):
    return encoder.shared.get().encode(tidied(text))


def trained(pairs, with_words, with_meaning, strength):
    texts, labels = zip(*pairs, strict=True)
    found = [features_of(text) if with_words else set() for text in texts]
    counts = Counter(feature for features in found for feature in features)
    features = sorted(feature for feature, count in counts.items() if count >= FEWEST_LINES_WITH_A_FEATURE)
    row_of = {feature: row for row, feature in enumerate(features)}
    rarity = np.log(len(pairs) / np.array([counts[feature] for feature in features], np.float32))
    words, rarest = sparse.lil_matrix((len(texts), len(features)), dtype=np.float32), rarity.max(initial=0)
    for line, own in enumerate(found):
        if rows := sorted(row_of[feature] for feature in own if feature in row_of):
            size = np.square(rarity[rows]).sum() + (len(own) - len(rows)) * rarest**2
            words[line, rows] = rarity[rows] / np.sqrt(size)
    meanings = np.array([*map(meaning_of, texts)]) if with_meaning else np.zeros((len(texts), 0), np.float32)
    lines = sparse.hstack([words, meanings], format="csr", dtype=np.float32) if with_words else meanings
    model = LogisticRegression(C=strength, solver="newton-cg", tol=1e-4).fit(lines, labels)
    weights, bias = model.coef_.T, model.intercept_
    if len(model.classes_) == 2:
        weights, bias = np.hstack([0 * weights, weights]), np.hstack([0 * bias, bias])
    return {
        "labels": model.classes_,
        "features": np.array(features, str),
        "rarity": rarity,
        # Rounded weights are mostly zero, and so take little room.
        "for_words": (np.round(weights[: len(features)] * 8) / 8 + 0.0).astype(np.float16),
        "for_meaning": weights[len(features) :].astype(np.float16),
        "bias": bias.astype(np.float32),
    }


def main():
    (sets, kinds), stored = training_sets(), {}
    for name, (lines, *settings) in HEADS.items():
        arrays = trained(sets[lines], *settings)
        stored |= {f"{name}.{part}": array for part, array in arrays.items()}
        print(f"{name}: {len(sets[lines]):,} lines, {len(arrays['labels'])} labels", flush=True)
    texts, topics = zip(*sets["topic"], strict=True)
    asked = np.array([*map(meaning_of, texts)])
    np.savez_compressed(
        WEIGHTS,
        **stored,
        kinds=np.array([kinds[label] for label in stored["intent.labels"]]),
        asked=np.round(127 * asked / np.abs(asked).max(axis=1, keepdims=True)).astype(np.int8),
        asked_for=np.array(topics),
        digest=np.array(digest()),
    )


if __name__ == "__main__":
    main()
