"""How long a silence must last to end a turn, by what was said and how."""

import re
from typing import Literal

from manager.voice.hearing import words

Ending = Literal["answered", "finished", "level", "doubtful", "unfinished"]
PATIENCE_S: dict[Ending, float] = {
    "answered": 0.22,
    "finished": 0.62,
    "level": 0.9,
    "doubtful": 1.4,
    "unfinished": 2.2,
}

_LEADS_ON = words.set_of(
    "a an the my your our and or but because if to of for from with at by into about than i i'm i'd i'll "
    "we let's could would should shall are be very really just also load teach bar bars measure measures "
    "until called um uh er erm hmm"
)
_MAY_LEAD_ON = words.set_of(
    "play try learn like want can will is was maybe well so through do hear practice song then on in"
)
_OPENERS = re.compile(
    r"(?:can|could|would|will) (?:you|we|i)(?: please)?$|(?:teach|show|give|let) me$|^please$"
    r"|(?:tempo|speed) (?:two|too|2)$"
)
_NEEDS_A_MAIN_CLAUSE = re.compile(
    r"(?:when|whenever|if|because|although|while|after|before|since)\b[^,?]*\.?$"
)
_OPEN_QUESTION = re.compile(r"\b(?:what|which|where|who|why|how)\b")
_ASKS_FOR_A_NUMBER = re.compile(r"\bhow (?:old|many|long)\b")
_SENTENCES_OF_A_QUESTION = 2
# Whisper makes the first words of a sentence into some whole one, and is then unsure of it.
_MOST_WORDS_OF_A_FRAGMENT, _UNSURE_BELOW = 3, -0.35


def ending(
    text: str, name: str, teacher_said: str = "", tone_is_level: bool = False, log_chance: float = 0.0
) -> Ending:
    """By the last word more than the punctuation: Whisper puts a full stop after nearly anything."""
    said = words.words_of(text)
    asks = text.endswith("?") and len(said) > 3
    trails_off = text.endswith(("...", "…", "-", "—"))
    if words.only_calls(text, name) or trails_off or _OPENERS.search(" ".join(said)):
        return "unfinished"
    if not text.endswith(",") and _answers(text, teacher_said):
        return "answered"
    if said[-1] in _LEADS_ON:
        return "doubtful" if asks else "unfinished"
    leads_on = (said[-1] in _MAY_LEAD_ON and not asks) or _NEEDS_A_MAIN_CLAUSE.match(text.casefold())
    may_be_a_fragment = len(said) <= _MOST_WORDS_OF_A_FRAGMENT and log_chance < _UNSURE_BELOW
    if leads_on or may_be_a_fragment or text[-1] not in ".!?":
        return "doubtful"
    return "level" if tone_is_level and not asks else "finished"


def _answers(text: str, teacher_said: str) -> bool:
    """A hint such as "Say yes to start." may follow the teacher's question."""
    latest = re.split(r"(?<=[.!?]) ", teacher_said.casefold())[-_SENTENCES_OF_A_QUESTION:]
    question = next((sentence for sentence in reversed(latest) if sentence.endswith("?")), "")
    if words.is_number(text):
        return bool(_ASKS_FOR_A_NUMBER.search(question))
    wants_yes_or_no = "say yes" in " ".join(latest) or (question and not _OPEN_QUESTION.match(question))
    return bool(wants_yes_or_no) and words.is_short_answer(text)
