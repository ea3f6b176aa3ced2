"""What one turn of the learner's says about their hands and the gloves."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from manager.comfort.body import fingers_named
from manager.comfort.clauses import Clause, clauses_of
from manager.comfort.discomfort import asks_about_pain, complains, denies_pain
from manager.comfort.harmless import is_harmless, request_beside_a_complaint, sounds_urgent
from manager.comfort.phrases import has, is_wholly, pattern
from manager.language.reading import chance_of_discomfort
from songs.flute import FINGERS

_WORDS_TO_SAY_WHERE = 7
_SURELY_NO_COMPLAINT, _NO_DOUBT, _MAY_BE_A_COMPLAINT, _A_COMPLAINT = 0.015, 0.02, 0.04, 0.5
"""By the classifier, which is asked beside the word lists."""


@dataclass
class Meaning:
    """What a learner's words say about their hands and the gloves."""

    discomfort: bool = False
    sore: set[int] = field(default_factory=set)
    """The fingers that are named, but for those that are said to be well."""
    at_ease: bool = False
    """They say that it is comfortable, or that nothing hurts."""
    denies_pain: bool = False
    takes_it_back: bool = False
    """As in "actually it does", which is a complaint only after a denial."""
    answer: bool | None = None
    """A bare yes or no."""
    permitted: set[int] = field(default_factory=set)
    """The gloves are told in so many words that they may move these."""
    wanted: set[int] = field(default_factory=set)
    """These are said to be well, or guidance is asked for them."""
    stronger: bool = False
    speaks_of_hands: bool = False
    """Something is stated of their hands or the gloves, and it is not understood."""
    speaks_of_playing: bool = False
    harmless: bool = True
    """Every clause is surely understood, and none is a complaint."""
    rest: list[str] = field(default_factory=list)
    """The clauses that are left for the teacher."""

    @property
    def only_at_ease(self) -> bool:
        return self.at_ease and self.answer is None and not self.rest

    @property
    def plain_rest(self) -> str:
        """Those of them that surely are no part of a complaint."""
        return ", ".join(filter(is_harmless, self.rest))

    @property
    def reassures(self) -> bool:
        return self.harmless and (self.at_ease or self.answer is True)


def meaning_of(text: str, titles: Sequence[str] = (), teacher_name: str = "Fipple") -> Meaning:
    found = Meaning()
    clauses = clauses_of(re.sub(rf"(?i)\b{re.escape(teacher_name)}\b", "teacher", text))
    chance = chance_of_discomfort(text)
    surely_none = chance is not None and chance < _SURELY_NO_COMPLAINT
    for clause in clauses:
        _read(clause, found, titles, surely_none and not _complains_by_itself(clause.words))
    if chance is not None:
        _weigh_chance(chance, found)
    each = [clause.words for clause in clauses]
    if len(each) == 1 and is_wholly("only_a_side", each[0]):
        found.sore = fingers_named(f"my {each[0]}")
    _weigh_reassurance(each, found)
    if any(has("the_other", words) and not has("about_playing", words) for words in each):
        found.sore |= set(FINGERS) - found.wanted - _said_to_be_well(each)
    if found.rest or found.answer is False:
        # "When it is better" or "but not today" may stand beside it, so it is asked back.
        found.wanted, found.permitted = found.wanted | found.permitted, set()
    if found.discomfort or not clauses or sounds_urgent(clause.words for clause in clauses):
        found.harmless = False
    return found


def _complains_by_itself(words: str) -> bool:
    """A request beside a complaint, as in "ouch, let me hear it", makes the whole line look harmless."""
    if not complains(words):
        return False
    each = words.split()
    end = next((end for end in range(1, len(each)) if is_harmless(" ".join(each[end:]))), len(each))
    alone = (" ".join(each[:end]), *pattern("cry").findall(words))
    return any((chance_of_discomfort(part) or 0) >= _A_COMPLAINT for part in alone)


def _weigh_chance(chance: float, found: Meaning) -> None:
    if chance < _NO_DOUBT and not found.sore:
        found.speaks_of_hands = False
    elif chance >= _MAY_BE_A_COMPLAINT and not (found.harmless or found.discomfort):
        # "My right ring finger" may only say where, after a complaint that has lowered the strength already.
        only_says_where = found.sore and len(" ".join(found.rest).split()) <= _WORDS_TO_SAY_WHERE
        found.discomfort = chance >= _A_COMPLAINT and not only_says_where
        found.speaks_of_hands = not found.discomfort


def _weigh_reassurance(clauses: list[str], found: Meaning) -> None:
    """What stands beside "it doesn't hurt" or "that hand is fine" may turn it round."""
    found.denies_pain = any(map(denies_pain, clauses))
    found.takes_it_back = any(is_wholly("takes_it_back", words) for words in clauses)
    for words in clauses:
        if found.denies_pain and is_wholly("takes_it_back", words):
            found.discomfort = True
            found.sore |= found.wanted
        elif (found.denies_pain and is_wholly("but_there", words)) or (
            found.at_ease and is_wholly("not_there", words)
        ):
            found.discomfort = True
            found.sore |= fingers_named(words)
    in_part = found.at_ease and bool(found.wanted)
    if (found.denies_pain or in_part) and not (found.harmless or found.speaks_of_playing):
        found.speaks_of_hands = True


def _read(clause: Clause, found: Meaning, titles: Sequence[str], surely_none: bool) -> None:
    words = clause.words
    named = set(FINGERS) if "all my fingers" in words else fingers_named(words)
    if complains(words) and surely_none and not (named or has("body", words)):
        # As in "a gentler pace". It is not held harmless, so it still pauses a guided take.
        found.harmless = False
        found.rest.append(words)
    elif complains(words):
        found.discomfort = True
        found.sore |= named
        found.rest += request_beside_a_complaint(words)
    elif is_wholly("permission", words) and not clause.asks:
        found.permitted |= named
    elif _says_all_is_well(clause):
        found.at_ease = True
        found.wanted |= named
    elif is_wholly("stronger", words):
        found.stronger = True
    elif is_wholly("no", words):
        found.answer = False
    elif is_wholly("yes", words) and not clause.asks:
        found.answer = found.answer is not False
    else:
        found.rest.append(words)
        found.speaks_of_playing |= has("about_playing", words) or _asks_how_to_play(words)
        found.harmless &= is_harmless(words, titles)
        if has("asks_to_move", words) and not has("negation", words):
            found.wanted |= named
        elif is_wholly("well", words) and words.startswith("only ") and named:
            found.discomfort = True
            found.sore |= set(FINGERS) - named
        elif not (_sets_apart(words) or _asks_how_to_play(words)):
            found.sore |= named
            found.speaks_of_hands |= _is_about_their_hands(words)


def _asks_how_to_play(words: str) -> bool:
    asks = re.match(r"(?:which|what|where|how)\b.*\b(?:play|start|begin|use|put|goes)s?\b", words)
    return bool(asks) and not has("about_feeling", words)


def _sets_apart(words: str) -> bool:
    """What it names is not what is sore."""
    denied = is_wholly("not_there", words) or denies_pain(words)
    return denied or has("sets_apart", words) or is_wholly("well", words)


def _is_about_their_hands(words: str) -> bool:
    if has("about_playing", words):
        return False
    if has("about_feeling", words) and (has("body", words) or has("glove", words)):
        return True
    return has("about_their_hands", words) and not has("question", words)


def _says_all_is_well(clause: Clause) -> bool:
    words = clause.words
    denies = denies_pain(words) and is_wholly("short_statement", words)
    return not clause.asks and (is_wholly("at_ease", words) or denies)


def _said_to_be_well(clauses: list[str]) -> set[int]:
    return {finger for words in clauses if is_wholly("well", words) for finger in fingers_named(words)}


def in_answer_to(question: str, meaning: Meaning) -> Meaning:
    """A yes to a teacher's "Does it hurt?" is a complaint, and so is a no to "Are they comfortable?"."""
    words = " ".join(clause.words for clause in clauses_of(question))
    if has("comfort", words) and not has("pain", words):
        is_complaint = meaning.answer is False and not meaning.at_ease
    else:
        is_complaint = meaning.answer is True and not meaning.at_ease and asks_about_pain(words)
    if not is_complaint:
        return meaning
    return replace(meaning, discomfort=True, harmless=False, sore=meaning.sore | fingers_named(words))
