"""Training lines that are made by setting words into frames.

The same order stands in a request, a refusal, a question and a story, so only the frame can tell them apart.
"""

import random
import re

from manager.language.wordings import questions_by_topic, read_wordings

_FRAMES_OF_AN_ORDER = {"order": 8, "dont": 3, "should_change": 1.5, "why_did_you": 0.5, "chat": 1}
_PARTS_IN_A_FRAME = {"discomfort": 12, "harmless": 16}
# To refuse one of these is a wish of its own: "don't start" means wait, and "don't show the score" hide it.
_NEVER_DENIED = (
    *("start", "again", "show_score", "overlay_on", "metronome_on"),
    *("set_partner", "no_partner", "leave_out", "more_help", "full_guidance", "wait_for_me"),
)
_RIVALS = (
    ("slower", "faster", "speak_slower", "speak_faster"),
    ("start", "listen", "my_take"),
    ("louder", "quieter", "faster", "slower"),
    ("next", "back", "whole_song", "smaller", "other_song"),
    ("more_help", "less_help", "too_hard", "too_easy", "slower"),
)


_FRAMES_OF_A_TOPIC = 6
_OF_A_CHILD = {
    r"\bI (want|need|like|think|keep|know|feel|get|wish|prefer)\b": r"{he} \1s",
    r"\bI have\b": "{he} has",
    r"\bI don't\b": "{he} doesn't",
    r"\bI(?:'m| am|'ve)\b": "{he}'s",
    r"\bI\b": "{he}",
    r"\bmyself\b": "{him}self",
    r"\bme\b": "{him}",
    r"\bmy\b": "{his}",
}
_CHILDREN = ({"he": "he", "him": "him", "his": "his"}, {"he": "she", "him": "her", "his": "her"})
_SHARE_SAID_BY_A_PARENT = 0.2


def _other_than(intent, orders, chance):
    """Mostly one that is easily taken for it."""
    rivals = [each for group in _RIVALS if intent in group for each in group]
    among = rivals if rivals and chance.random() < 0.6 else orders
    return chance.choice(orders[chance.choice([each for each in among if each != intent])])


def framed_orders():
    chance, orders, frames = random.Random(0), read_wordings("orders"), read_wordings("frames")
    for intent, own in orders.items():
        for order in own:
            yield order, intent
            for kind, count in _FRAMES_OF_AN_ORDER.items():
                if kind == "dont" and intent in _NEVER_DENIED:
                    continue
                for frame in chance.sample(frames[kind], int(count + chance.random())):
                    line = frame.format(order=order, other=_other_than(intent, orders, chance))
                    yield line, intent if kind == "order" else kind


def framed_parts():
    chance, frames = random.Random(0), read_wordings("comfort_frames")
    for label, count in _PARTS_IN_A_FRAME.items():
        for frame in frames[label]:
            for part in chance.sample(frames["part"], count):
                yield frame.format(part=part), label


def framed_questions():
    chance, frames = random.Random(0), read_wordings("frames")["asked"]
    for topic, questions in questions_by_topic().items():
        for question in chance.sample(questions, _FRAMES_OF_A_TOPIC):
            yield chance.choice(frames).format(order=question), topic


def said_by_a_parent(pairs):
    """Some of the lines again, as they are said on a child's behalf."""
    chance = random.Random(0)
    for text, label in pairs:
        if re.search(r"\b(?:I|me)\b", text) and chance.random() < _SHARE_SAID_BY_A_PARENT:
            child = chance.choice(_CHILDREN)
            for own, of_a_child in _OF_A_CHILD.items():
                text = re.sub(own, of_a_child.format(**child), text)
            yield text, label
