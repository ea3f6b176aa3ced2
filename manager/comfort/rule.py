"""What the learner's words do to the gloves, and what is said about it. It does no I/O."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from manager.comfort.meaning import Meaning, in_answer_to, meaning_of
from manager.comfort.phrases import is_wholly
from manager.context.news import Heard
from music_machine.commands import AdjustComfort, Ouch
from music_machine.haptics.comfort import GENTLER, fingers_in_words
from music_machine.state import MachineState
from songs.flute import FINGERS

_COMFORTABLE = "Are they comfortable now?"
_TURNS_TO_SAY_WHERE = 3
_UNTIL_THEY_SAY = "until you tell me that all is well with them"


@dataclass
class Ruling:
    commands: list[Ouch | AdjustComfort] = field(default_factory=list)
    statement: str = ""
    question: str = ""
    rest: str | None = None
    """What is left of the words for a teacher made of rules, where it is not all of them."""
    is_whole_answer: bool = False
    """The teacher's own speech could only repeat it or contradict it."""
    needs_arming: bool = False
    """If real gloves are held, the learner should now hear how they are armed."""


@dataclass(frozen=True)
class _Question:
    if_yes: AdjustComfort
    about_comfort: bool = False
    sore: frozenset[int] = frozenset()
    """Named in words that were not understood."""
    lowered: bool = False
    is_first: bool = False
    """An answer that is not understood gets the question once more."""


class ComfortRule:
    """Decides how the gloves change when a learner speaks of pain or comfort, whoever teaches.

    Without `gloves`, as in a browser, a complaint is still heeded, but no doubt arises.
    """

    def __init__(self, titles: Callable[[], Sequence[str]], teacher_name: str, gloves: bool) -> None:
        self._titles = titles
        self._teacher_name = teacher_name
        self._gloves = gloves
        self._asked: _Question | None = None
        self._stops_guidance = self._lowered = self._scripted = False
        self._spared_in_turn: set[int] = set()
        self._last_turn = Meaning()
        self._turns_since_complaint = _TURNS_TO_SAY_WHERE

    def voice_began(self, state: MachineState) -> None:
        """The take may be over by the time that the words are known."""
        under_way = state.activity == "practice" or bool(state.routine)
        self._stops_guidance |= self._gloves and ((under_way and state.guides) or state.is_being_felt)

    def voice_dismissed(self) -> None:
        self._stops_guidance = self._lowered = self._scripted = False
        self._spared_in_turn = set()

    def draft(self, text: str, state: MachineState) -> list[Ouch | AdjustComfort]:
        """A complaint is heeded before the turn is over. The strength is lowered once in a turn."""
        self.voice_began(state)
        meaning = meaning_of(text, (), self._teacher_name)
        return self._protect(meaning.sore, state) if meaning.discomfort else []

    def complaint(self, state: MachineState) -> Ruling:
        """For a no to a question about comfort that was not this rule's own."""
        ruling = self._after_discomfort(Meaning(discomfort=True), state)
        self.voice_dismissed()
        return ruling

    def turn(
        self, heard: Heard, state: MachineState, question_was_heard: bool, teacher_asked: str = ""
    ) -> Ruling:
        """A bare yes answers this rule's own question if that was the last thing heard."""
        self.voice_began(state)
        self._scripted = heard.scripted
        self._turns_since_complaint += 1
        self._stops_guidance &= not heard.scripted
        asked, self._asked = self._asked, None
        meaning = meaning_of(heard.text, self._titles() if self._stops_guidance else (), self._teacher_name)
        if (
            asked
            and not asked.about_comfort
            and all(is_wholly("agreement", words) for words in meaning.rest or [""])
        ):
            meaning = replace(meaning, answer=meaning.answer is not False, rest=[])
        if not (asked and question_was_heard):
            meaning = in_answer_to(teacher_asked, meaning)
            meaning.harmless &= meaning.answer is not False or meaning.at_ease
            meaning.answer = None
        if self._last_turn.denies_pain and meaning.takes_it_back and meaning.answer is None:
            sore = meaning.sore | self._last_turn.wanted
            meaning = replace(meaning, discomfort=True, harmless=False, sore=sore, rest=[])
        self._last_turn = meaning
        ruling = self._rule(meaning, state, asked)
        self.voice_dismissed()
        return ruling

    def _rule(self, meaning: Meaning, state: MachineState, asked: _Question | None) -> Ruling:
        if asked and asked.about_comfort and not meaning.discomfort:
            says_no = meaning.answer is False and not meaning.at_ease
            says_where = meaning.sore and not (meaning.answer or meaning.harmless)
            if says_no or says_where:
                self._lowered = asked.lowered
                meaning = replace(meaning, discomfort=True, sore=meaning.sore | asked.sore)
            if says_no:
                return self._after_a_no(meaning, state)
        names_another_part = meaning.sore - {*state.spared} and not (
            meaning.speaks_of_playing or self._scripted
        )
        if (
            names_another_part
            and not meaning.discomfort
            and self._turns_since_complaint <= _TURNS_TO_SAY_WHERE
        ):
            self._lowered = True
        if meaning.discomfort or self._lowered:
            return self._after_discomfort(meaning, state)
        if self._scripted:
            return Ruling()
        may_be_their_hands = self._gloves and state.can_wear_gloves and meaning.speaks_of_hands
        if (self._stops_guidance and not meaning.harmless) or may_be_their_hands:
            return self._in_doubt(meaning)
        one_hand_is_well = meaning.at_ease and meaning.wanted and not _all_in_use(meaning.wanted, state)
        about_a_spared_part = meaning.wanted & {*state.spared}
        unclear = not meaning.harmless or (one_hand_is_well and not about_a_spared_part)
        if asked and asked.is_first and state.paused and unclear:
            self._asked = replace(asked, is_first=False)
            return Ruling(
                [],
                "I need a plain yes or no about the gloves. If anything hurts or feels numb, say no, "
                "and rest.",
                _COMFORTABLE,
            )
        return self._after_reassurance(meaning, state, asked)

    def _in_doubt(self, meaning: Meaning) -> Ruling:
        self._asked = _Question(AdjustComfort(paused=False), True, frozenset(meaning.sore), is_first=True)
        statement = f"To be safe, I have paused the gloves {_UNTIL_THEY_SAY}."
        if not meaning.speaks_of_hands:
            return Ruling([AdjustComfort(paused=True)], statement, _COMFORTABLE)
        # No list holds every ailment, and "they are comfortable" says nothing of a hand that has one.
        if spare := tuple(sorted(meaning.sore)):
            statement += (
                f" They will leave your {fingers_in_words(spare)} alone until you ask for guidance there."
            )
        return Ruling([AdjustComfort(spare=spare, paused=True)], statement, _COMFORTABLE, meaning.plain_rest)

    def _protect(self, sore: set[int], state: MachineState) -> list[Ouch | AdjustComfort]:
        commands: list[Ouch | AdjustComfort] = [] if self._lowered else [Ouch()]
        self._lowered = True
        self._spared_in_turn |= sore
        self._turns_since_complaint = 0
        spare = tuple(sorted(sore - {*state.spared}))
        pause = self._gloves and state.can_wear_gloves and not (state.paused or self._scripted)
        if spare or pause:
            commands.append(AdjustComfort(spare=spare, paused=True if pause else None))
        return commands

    def _after_discomfort(self, meaning: Meaning, state: MachineState) -> Ruling:
        commands = self._protect(meaning.sore, state)
        promise = "push more gently"
        if self._spared_in_turn:
            promise = f"leave your {fingers_in_words(self._spared_in_turn)} alone, and {promise}"
        rest = ", ".join(meaning.rest)
        if not (self._gloves and state.can_wear_gloves):
            statement = (
                f"I am sorry. Rest as long as you like. Whenever you wear the gloves, they will {promise}."
            )
            return Ruling(commands, statement, rest=rest)
        statement = f"I am sorry. The gloves have let go. From now on they will {promise}."
        if not self._spared_in_turn:
            statement += " If it is one hand, tell me which."
        if not self._scripted:
            statement += f" They stay still {_UNTIL_THEY_SAY}."
        self._asked = _Question(AdjustComfort(paused=False), True, lowered=True, is_first=True)
        return Ruling(commands, statement, _COMFORTABLE, rest, is_whole_answer=not rest)

    def _after_a_no(self, meaning: Meaning, state: MachineState) -> Ruling:
        commands = self._protect(meaning.sore, state)
        statement = (
            f"Then they stay still {_UNTIL_THEY_SAY}. Ask somebody to help you with them, or take them off."
        )
        if self._spared_in_turn:
            statement += f" They will go on leaving your {fingers_in_words(self._spared_in_turn)} alone."
        self._asked = _Question(AdjustComfort(), True, lowered=True)
        return Ruling(commands, statement, rest=meaning.plain_rest, is_whole_answer=not meaning.plain_rest)

    def _after_reassurance(self, meaning: Meaning, state: MachineState, asked: _Question | None) -> Ruling:
        rest = ", ".join(meaning.rest)
        agreed = asked.if_yes if asked and meaning.answer and meaning.harmless else AdjustComfort()
        unspare = sorted({*agreed.unspare, *meaning.permitted} & {*state.spared})
        of_every_finger = not meaning.wanted or _all_in_use(meaning.wanted, state)
        comfortable = meaning.at_ease and meaning.harmless and of_every_finger
        resumes = agreed.paused is False or (
            comfortable and (state.paused or bool(asked and asked.about_comfort))
        )
        change = AdjustComfort(
            unspare=tuple(unspare), strength=agreed.strength, paused=False if resumes else None
        )
        sentences = []
        if resumes and {*state.spared} - {*unspare} == set(FINGERS):
            sentences.append("Good. The gloves will go on leaving both hands alone.")
        elif resumes:
            sentences.append("Good. The gloves may guide you again.")
        if unspare:
            sentences.append(f"The gloves may move your {fingers_in_words(unspare)} again.")
        if agreed.strength is not None:
            sentences.append(f"The gloves will push at {agreed.strength:.0%} of their strength.")
        if sentences:
            return Ruling([change], " ".join(sentences), rest=rest, needs_arming=True)
        if asked and meaning.answer is False:
            return Ruling([], "Then the gloves stay as they are.", rest=rest)
        # A lost "don't" would turn these round, so they are asked back.
        if wanted := sorted(meaning.wanted & {*state.spared}):
            self._asked = _Question(AdjustComfort(unspare=tuple(wanted)))
            hand = fingers_in_words(wanted)
            return Ruling(
                [], f"The gloves are leaving your {hand} alone.", "Shall they guide there again?", ""
            )
        if meaning.stronger and state.strength_allowed < 1:
            strength = min(1.0, round(max(0.1, state.strength_allowed / GENTLER), 2))
            self._asked = _Question(AdjustComfort(strength=strength))
            statement = f"The gloves push at {state.strength_allowed:.0%} of their strength."
            return Ruling([], statement, f"Shall I raise that to {strength:.0%}?", rest)
        return Ruling()


def _all_in_use(fingers: set[int], state: MachineState) -> bool:
    return fingers | {*state.spared} == set(FINGERS)
