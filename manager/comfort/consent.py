"""What a wearer is told and asked before real gloves move them, and after their first take."""

from dataclasses import dataclass, replace
from typing import Literal

from manager.comfort.clauses import clauses_of
from manager.comfort.meaning import meaning_of
from manager.comfort.phrases import is_wholly
from music_machine import commands, selection
from music_machine.commands import MachineCommand
from music_machine.rig.state import RigState
from music_machine.state import MachineState

FIRST_STRENGTH = 0.5
WHAT_THEY_DO = (
    "The gloves have small motors that lift and press your fingers. "
    "They are not for a hand that is hurt, painful or numb."
)


@dataclass(frozen=True)
class Question:
    about: Literal["consent", "comfort"]
    statement: str
    words: str


ABOUT_COMFORT = Question("comfort", "That was your first time with the gloves.", "Are they comfortable?")


def about_consent(ways_to_stop: str, accustomed: bool) -> Question:
    statement = ways_to_stop if accustomed else f"{WHAT_THEY_DO} {ways_to_stop}"
    return Question("consent", f"One moment first. {statement}", "May the gloves move your fingers?")


def ways_to_stop(rig: RigState, windowed: bool, hears: bool) -> str:
    """Only those that work here."""
    ways = ["say stop"] if hears else []
    ways.append("press Escape" if windowed else "press Control and C")
    if any(board.condition.fingers and board.condition.holds is not None for board in rig.attached):
        ways.append("press the stop button")
    listed = " or ".join(filter(None, (", ".join(ways[:-1]), ways[-1])))
    return f"To make the gloves let go at any moment, {listed}. You can also take them off."


def answer_to(question: Question, text: str, teacher_name: str) -> bool | None:
    """None unless all of the words are a clear yes or a clear no."""
    meaning = meaning_of(text, (), teacher_name)
    clauses = [
        replace(clause, words=words)
        for clause in clauses_of(text)
        if (words := clause.words.removesuffix(teacher_name.casefold()).strip())
    ]
    if not clauses or any(clause.asks for clause in clauses):
        return None
    polite = [is_wholly("courtesy", clause.words) for clause in clauses]

    def all_say(phrases: str) -> bool:
        said = [is_wholly(phrases, clause.words) for clause in clauses]
        return any(said) and all(map(max, said, polite))

    if all_say("refusal" if question.about == "consent" else "no"):
        return False
    if meaning.discomfort:
        return None
    if question.about == "comfort":
        is_well = meaning.reassures and not meaning.wanted
        only_agrees = all(is_wholly("agreement", words) for words in meaning.rest)
        return True if is_well and only_agrees else None
    return True if all_say("consent") else None


def would_guide(start: MachineCommand, state: MachineState) -> bool:
    match start:
        case commands.StartSession():
            return replace(state, **selection.starting(state, start)).guides
        case commands.PlayDemonstration():
            return start.gloves and state.can_wear_gloves and not state.paused
        case commands.RunLadder():
            return state.guides and state.haptics.timing == "fixed"
        case commands.RunRoutine(routine=routine):
            modes = {step.mode or state.mode for step in routine.steps if step.action == "play"}
            return any(replace(state, mode=mode, partner="off").guides for mode in modes & {*state.presets})
    return False
