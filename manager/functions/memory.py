"""The functions that read and add to what is known of the learner."""

from typing import get_args

from learner import goals
from learner.store.records import FEWEST_MINUTES, MOST_MINUTES, OLDEST, YOUNGEST, Level, checking
from manager.context.briefing import briefing
from manager.context.news import comfort_in_words
from manager.context.tokens import quoted
from manager.functions.calls import Recall, Remember
from manager.functions.resources import Resources
from music_machine.commands import Outcome
from songs.errors import BadInput


def recall(call: Recall, at_hand: Resources) -> Outcome:
    known = briefing(at_hand.notebook.recollect(at_hand.state.instrument))
    return Outcome(True, "\n".join([known, *comfort_in_words(at_hand.state)]))


def remember(call: Remember, at_hand: Resources) -> Outcome:
    notebook = at_hand.notebook
    if call.about in ("assigned", "carry_forward"):
        notebook.remark(call.about, call.text)
    elif call.about == "goals":
        goals.add_goal(notebook.learner, call.text, call.by, notebook.today)
    elif call.about == "goal_reached":
        return Outcome(True, f"No longer a goal: {quoted(goals.drop_goal(notebook.learner, call.text))}.")
    elif call.about == "age":
        age = _whole_number(call.text, "An age", YOUNGEST, OLDEST)
        notebook.learner.change_profile(age=age, age_since=notebook.today)
    elif call.about == "minutes":
        minutes = _whole_number(call.text, "A lesson's length in minutes", FEWEST_MINUTES, MOST_MINUTES)
        notebook.learner.change_profile(minutes=minutes)
    elif call.about in ("has_played", "wants_gloves"):
        if (answer := call.text.strip().casefold()) not in ("yes", "no"):
            raise BadInput(f"{call.about} is yes or no. Give one of them.")
        notebook.learner.change_profile(**{call.about: answer == "yes"})
    else:
        text = call.text.strip().casefold() if call.about == "level" else call.text
        if call.about == "level" and text not in get_args(Level):
            raise BadInput(f"The level is one word: {', '.join(get_args(Level))}. Choose one.")
        with checking():
            notebook.learner.change_profile(**{call.about: text})
    return Outcome(True, "Kept for today: a guest is not remembered." if notebook.of_a_guest else "Saved.")


def _whole_number(text: str, what: str, least: int, most: int) -> int:
    if not (text.strip().isdecimal() and least <= int(text) <= most):
        raise BadInput(f"{what} is a whole number from {least} to {most}. Give it in digits.")
    return int(text)
