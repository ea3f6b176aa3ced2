"""Trains the classifiers of manager/language, and replaces their weights. It takes a few minutes.

With --held-out, it trains on four fifths, reports on the rest, and writes nothing.
"""

import argparse
import csv
import hashlib
import random
import re
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from manager.language import encoder, wordings
from manager.language.features import features_of, tidied
from manager.language.heads import WEIGHTS

CLINC = Path(__file__).resolve().parents[3] / "shared" / "data" / "clinc150"
OF_A_LESSON = {
    "yes": "yes",
    "no": "no",
    "maybe": "unsure",
    "repeat": "repeat",
    "cancel": "stop",
    "greeting": "greeting",
    "goodbye": "bye",
    "thank_you": "thanks",
    "are_you_a_bot": "who_are_you",
    "what_is_your_name": "who_are_you",
    "what_can_i_ask_you": "help",
    "what_song": "what_song",
    "next_song": "other_song",
}
_DIRECTIONS = {
    "change_speed": {
        "speak_slower": r"too (?:fast|quick)|(?:so|less|as) (?:fast|quick)|(?<!too )(?<!so )slow",
        "speak_faster": r"too slow|so slow|(?<!too )(?<!so )(?<!less )(?<!as )(?:fast|quick)|speed (?:\w+ ){0,2}up",
    },
    "change_volume": {
        "quieter": r"too loud|down|decreas|lower|reduce|quieter|softer",
        "louder": r"too (?:low|quiet|soft)|\bup\b|increas|louder|raise|boost|higher",
    },
}
_OFF_TOPIC_LINES_OF_AN_INTENT, _LESSON_LINES_OF_AN_INTENT = 24, 70
_MEANING_WEIGHT = 1.0
_STRENGTH = 60


def clinc_lines():
    """Its training part. Lines that have nothing to do with a lesson are chat."""
    with (CLINC / "train.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    random.Random(0).shuffle(rows)
    taken = Counter()
    for row in rows:
        intent, text = row["intent"], row["text"]
        taken[intent] += 1
        if intent in _DIRECTIONS:
            ways = [label for label, pattern in _DIRECTIONS[intent].items() if re.search(pattern, text)]
            unnamed = "set_volume" if intent == "change_volume" else "speak_otherwise"
            if re.search(r"\d|\bfour\b", text) or not ways:
                yield text, unnamed
            elif len(ways) == 1:
                yield text, ways[0]
        elif intent in OF_A_LESSON and taken[intent] <= _LESSON_LINES_OF_AN_INTENT:
            yield text, OF_A_LESSON[intent]
        elif intent not in OF_A_LESSON and (
            intent == "oos" or taken[intent] <= _OFF_TOPIC_LINES_OF_AN_INTENT
        ):
            yield text, "chat"


def pairs_of(by_label):
    return [(text, label) for label, texts in by_label.items() for text in texts]


def digest():
    """Of all that is ours in the training, so that a test can tell when the weights are out of date."""
    lines = [pairs_of(wordings.read_wordings(name)) for name in (*wordings.KINDS, "comfort")]
    lines.append(pairs_of(wordings.questions_by_topic()))
    features = sorted(features_of("Please don't play bars 3 to 4 so quickly"))
    return hashlib.sha256(repr((lines, features)).encode()).hexdigest()


@cache
def meaning_of(text):
    return encoder.shared.get().encode(tidied(text))


def trained(pairs, with_meaning, fewest=3):
    """The arrays of one head, and a function that gives its chances for some lines."""
    counts = Counter(feature for text, _ in pairs for feature in features_of(text))
    features = sorted(feature for feature, count in counts.items() if count >= fewest)
    row_of = {feature: row for row, feature in enumerate(features)}
    rarity = np.log(len(pairs) / np.array([counts[feature] for feature in features], np.float32))

    def matrix(texts):
        words = sparse.lil_matrix((len(texts), len(features)), dtype=np.float32)
        for line, text in enumerate(texts):
            found = features_of(text)
            rows = sorted(row_of[feature] for feature in found if feature in row_of)
            size = np.square(rarity[rows]).sum() + (len(found) - len(rows)) * rarity.max() ** 2
            words[line, rows] = rarity[rows] / np.sqrt(size + 1e-9)
        meanings = [_MEANING_WEIGHT * np.array([*map(meaning_of, texts)])] if with_meaning else []
        return sparse.hstack([words, *meanings], format="csr", dtype=np.float32)

    texts, labels = zip(*pairs, strict=True)
    model = LogisticRegression(C=_STRENGTH, solver="newton-cg", tol=2e-4).fit(matrix(texts), labels)
    weights, bias = model.coef_.T, model.intercept_
    if len(model.classes_) == 2:
        weights, bias = np.hstack([0 * weights, weights]), np.hstack([0 * bias, bias])
    for_words = weights[: len(features)]
    arrays = {
        "labels": model.classes_,
        "features": np.array(features),
        "rarity": rarity,
        # Rounded weights are mostly zero, and so take little room.
        "for_words": (np.round(for_words * 8) / 8).astype(np.float16),
        "for_meaning": (_MEANING_WEIGHT * weights[len(features) :]).astype(np.float16),
        "bias": bias.astype(np.float32),
    }
    return arrays, lambda some: model.predict(matrix(some))


def training_sets():
    ours = {kind: wordings.read_wordings(kind) for kind in wordings.KINDS}
    topics, comfort = pairs_of(wordings.questions_by_topic()), wordings.read_wordings("comfort")
    clinc = [*clinc_lines()]
    lines = [pair for by_label in ours.values() for pair in pairs_of(by_label)]
    intents = [*lines, *((text, "topic") for text, _ in topics), *clinc]
    intents += [(text, "discomfort") for text in comfort["discomfort"][::3]]
    intents += [(text, "at_ease") for text in comfort["at_ease"]]
    others = [text for text, _ in [*lines, *clinc[::4]]] + comfort["at_ease"] + comfort["harmless"]
    others += [text for text, _ in topics]
    complaints = [(text, "discomfort") for text in comfort["discomfort"]] + [
        (text, "harmless") for text in others
    ]
    kinds = {label: kind for kind, by_label in ours.items() for label in by_label}
    kinds |= {"topic": "question", "discomfort": "remark", "at_ease": "remark"}
    sets = {"intent": intents, "intent_by_words": intents, "topic": topics, "comfort": complaints}
    return {name: [*dict.fromkeys(pairs)] for name, pairs in sets.items()}, kinds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true")
    held_out, (sets, kinds) = parser.parse_args().held_out, training_sets()
    stored = {}
    for name, pairs in sets.items():
        random.Random(0).shuffle(pairs)
        kept = len(pairs) // 5 if held_out else 0
        arrays, predict = trained(pairs[kept:], name != "intent_by_words", 2 if name == "topic" else 3)
        stored |= {f"{name}.{part}": array for part, array in arrays.items()}
        print(f"{name}: {len(pairs):,} lines, {len(arrays['labels'])} labels", flush=True)
        if held_out:
            texts, labels = zip(*pairs[:kept], strict=True)
            print(f"  {np.mean(predict(texts) == np.array(labels)):.1%} of the held-out fifth are right")
    if not held_out:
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
