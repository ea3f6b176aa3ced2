"""The labelled lines from which the encoder and its classifiers learn."""

import csv
import hashlib
import random
import re
from collections import Counter
from pathlib import Path

from benchmarks.training.framed_lines import framed_orders, framed_parts, framed_questions, said_by_a_parent
from manager.language import wordings
from manager.language.features import features_of

CLINC = Path(__file__).resolve().parents[3] / "shared" / "data" / "clinc150"
OF_A_LESSON = {
    "yes": "yes",
    "no": "no",
    "maybe": "unsure",
    "repeat": "repeat",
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
        "speak_faster": r"(?:too|so) slow|(?<!too )(?<!so )(?<!less )(?<!as )(?:fast|quick)|speed .*\bup",
    },
    "change_volume": {
        "quieter": r"too loud|down|decreas|lower|reduce|quieter|softer",
        "louder": r"too (?:low|quiet|soft)|\bup\b|increas|louder|raise|boost|higher",
    },
}
_OFF_TOPIC_LINES_OF_AN_INTENT, _LESSON_LINES_OF_AN_INTENT = 24, 70


def clinc_lines():
    """Its training part. Lines that have nothing to do with a lesson are chat."""
    with (CLINC / "train.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    random.Random(0).shuffle(rows)
    taken = Counter()
    for row in rows:
        intent, text = row["intent"], row["text"]
        taken[intent] += 1
        if intent == "cancel":
            continue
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
    lines += [
        pairs_of(wordings.questions_by_topic()),
        [*framed_orders(), *framed_parts(), *framed_questions()],
    ]
    features = sorted(features_of("Please don't play bars 3 to 4 so quickly"))
    return hashlib.sha256(repr((lines, features)).encode()).hexdigest()


def _may_be_a_complaint(text, label):
    """Such a line must not teach the comfort classifier that it is harmless."""
    of_the_body = re.search(r"hand|finger|thumb|wrist|arm|hurt|sore|ache|strong|tight|pull|push", text)
    about_relief = label in (
        "break",
        "stop",
        "no_help",
        "less_help",
        "frustrated",
        "gloves_strength",
        "gloves_taking_off",
    )
    return label == "gloves_medical" or bool(about_relief and of_the_body)


def training_sets():
    """The lines of each classifier, and the kind of each intent."""
    ours = {kind: wordings.read_wordings(kind) for kind in wordings.KINDS}
    topics, comfort = pairs_of(wordings.questions_by_topic()), wordings.read_wordings("comfort")
    clinc = [*clinc_lines()]
    lines = [pair for by_label in ours.values() for pair in pairs_of(by_label)]
    told = {label: ours["remark"][label] for label in ("beginner", "experienced", "goal")}
    lines += [*framed_orders(), *said_by_a_parent(pairs_of(ours["request"] | ours["answer"] | told))]
    topics += framed_questions()
    intents = [*lines, *((text, "topic") for text, _ in topics), *clinc]
    intents += [(text, "discomfort") for text in comfort["discomfort"] if text.isascii()][::2]
    intents += [(text, "at_ease") for text in comfort["at_ease"]]
    others = [text for text, label in [*lines, *topics, *clinc] if not _may_be_a_complaint(text, label)]
    others += comfort["at_ease"] + comfort["harmless"]
    complaints = [(text, "discomfort") for text in comfort["discomfort"]]
    complaints += [*said_by_a_parent(complaints), *framed_parts(), *((text, "harmless") for text in others)]
    kinds = {label: kind for kind, by_label in ours.items() for label in by_label}
    kinds |= {"topic": "question", "discomfort": "remark", "at_ease": "remark"}
    sets = {"intent": intents, "topic": topics, "comfort": complaints}
    return {name: [*dict.fromkeys(pairs)] for name, pairs in sets.items()}, kinds
