"""What a question, a remark or an answer is about."""

from manager.language.heads import heads
from manager.language.reading import topic_of
from manager.teachers.coach.hearing import values
from manager.teachers.coach.hearing.clauses import Clause
from manager.teachers.coach.hearing.exercises import Exercise
from manager.teachers.coach.hearing.meant import WORTH_ASKING, Understanding, take_values
from manager.teachers.coach.hearing.values import Mention
from music_machine.state import MachineState

_NEAR_A_TOPIC, _SURELY_A_TOPIC, _SURE_OF_THE_TOPIC = 0.5, 0.8, 0.3
_MORE_LIKELY = 0.35
_HARMLESS = ("no", "thanks", "sorry", "pleased", "greeting", "foreign", "frustrated", "unsure", "hold_on")


def take_other_line(
    found: Understanding, clause: Clause, mentions: list[Mention], state: MachineState
) -> None:
    found.kind = clause.reading.kind
    if found.kind == "request":
        found.kind = "remark"
        found.wishes = [wish for wish in found.wishes if wish != clause.intent]
    take_values(found, mentions, state)
    found.pitch = values.pitch_in(found.text)
    wishes = found.wishes
    wishes[:] = [wish for wish in wishes if wish != "bars_with_a_gap"]
    if "recall" in wishes:
        found.exercise = Exercise("recall")
    if "what_about" in wishes and (found.pitch or found.bars):
        return
    open_question = found.kind == "question" and (
        not wishes or clause.intent in ("topic", "unknown_question", "what_about")
    )
    topic = topic_of(found.text)
    needed = _NEAR_A_TOPIC if open_question and clause.intent != "unknown_question" else _SURELY_A_TOPIC
    if clause.intent == "chat" and clause.reading.chances["topic"] >= WORTH_ASKING / 2:
        needed = _NEAR_A_TOPIC
    elif found.text.endswith("?"):
        needed = min(needed, (_NEAR_A_TOPIC + _SURELY_A_TOPIC) / 2)
    may_be_one = open_question or clause.intent in ("chat", "discomfort") or not wishes
    may_be_one |= found.kind == "question" and clause.reading.chances["topic"] >= WORTH_ASKING
    if topic and may_be_one and topic.nearness >= needed and topic.chance >= _SURE_OF_THE_TOPIC:
        found.kind, found.topic, found.wishes = "question", topic.name, []
    elif topic and clause.intent == "topic" and clause.chance >= _SURELY_A_TOPIC and topic.nearness >= needed:
        found.wishes, found.guess = [], Understanding(kind="question", topic=topic.name)
    elif (
        found.kind == "question" and not wishes and clause.intent != "topic" and clause.chance >= WORTH_ASKING
    ):
        # A question changes nothing, so the likeliest is simply answered.
        wishes.append(clause.intent)
    elif open_question and (other := _likeliest_question(clause)):
        found.wishes = [other]
    elif open_question:
        found.wishes = ["unknown_question"]
    elif (
        not wishes
        and clause.reading.kind in ("remark", "answer")
        and clause.reading.kind_chance >= _MORE_LIKELY
    ):
        wishes.append(
            clause.intent if clause.chance >= WORTH_ASKING and clause.intent in _HARMLESS else "chat"
        )


def _likeliest_question(clause: Clause) -> str | None:
    """Of those about this lesson."""
    chances, kinds = clause.reading.chances, heads().kinds
    own = (
        each
        for each in chances
        if kinds[each] == "question" and each not in ("topic", "unknown_question", "what_about")
    )
    likeliest = max(own, key=chances.__getitem__)
    return likeliest if chances[likeliest] >= WORTH_ASKING else None
