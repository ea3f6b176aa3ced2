"""A learner's goals: the text in their profile, and those that teachers have added to it."""

import re
from collections.abc import Mapping
from datetime import date
from typing import TYPE_CHECKING

from learner.store.records import LONGEST_TEXT, Goal, checking
from songs.errors import BadInput

if TYPE_CHECKING:
    from learner.store.learner import Learner

MOST_GOALS = 12


def goals_in_words(learner: "Learner") -> str:
    """Those with a date come first, the soonest leading, and then the newest."""
    added = sorted((Goal(**item.body) for item in learner.kept("goal")), key=lambda goal: goal.by or date.max)
    texts = [*(goal.in_words() for goal in added), learner.profile().goals]
    return "; ".join(filter(None, texts))[:LONGEST_TEXT]


def foremost_goal(learner: "Learner", today: date) -> tuple[str, date | None] | None:
    """The one with the nearest date still to come, or else the newest."""
    added = [Goal(**item.body) for item in learner.kept("goal")]
    coming = sorted(
        (goal for goal in added if goal.by and goal.by >= today), key=lambda goal: goal.by or today
    )
    if goals := coming or added:
        return goals[0].text, goals[0].by
    return (text, None) if (text := learner.profile().goals) else None


def add_goal(learner: "Learner", text: str, by: date | None, today: date) -> None:
    """The same words again only change the date."""
    if by and by < today:
        raise BadInput(f"{by} is in the past, as today is {today}. Give a later date.")
    with checking():
        goal = Goal(text=text, by=by)
    kept = {item.name: Goal(**item.body) for item in learner.kept("goal")}
    if not (name := goal.text.casefold().rstrip(".")):
        raise BadInput("The goal has no words. Say what it is.")
    if name not in kept and len(kept) >= MOST_GOALS:
        raise BadInput(f"There are {MOST_GOALS} goals already. First mark one as reached.")
    goal = goal if by else kept.get(name, goal)
    learner.keep("goal", name, goal.model_dump(mode="json"))


def drop_goal(learner: "Learner", text: str) -> str:
    """Returns the goal that was meant. Two may differ by one word, so being alike is not enough."""
    goals = {item.name: Goal(**item.body) for item in learner.kept("goal")}
    words = _words_of(text)
    exact = [name for name, goal in goals.items() if text.strip() == goal.text]
    same = [name for name, goal in goals.items() if words in map(_words_of, (goal.text, goal.in_words()))]
    meant = exact or same or [name for name, goal in goals.items() if _is_short_for(words, goal)]
    if len(meant) != 1:
        choices = "; ".join(goal.text for goal in goals.values()) or "none"
        raise BadInput(f"Give one goal that a teacher added, in its own words. They are: {choices}.")
    learner.discard("goal", meant[0])
    return goals[meant[0]].text


def _words_of(text: str) -> list[str]:
    return re.findall(r"[\w#♯♭]+", text.casefold())


def _is_short_for(words: list[str], goal: Goal) -> bool:
    """As "the wedding" is for "Play at the wedding". A goal's beginning, or half of two things, asks less."""
    whole = _words_of(goal.text)
    return bool(words) and whole[-len(words) :] == words and "and" not in whole[: -len(words)]


def change_profile(learner: "Learner", changes: Mapping[str, object]) -> None:
    """As an adult edits it, who sees all the goals as one text, and replaces them all."""
    if changes.get("goals") == goals_in_words(learner):
        changes = {name: value for name, value in changes.items() if name != "goals"}
    if changes:
        learner.change_profile(**changes)
    for item in learner.kept("goal") if "goals" in changes else ():
        learner.discard("goal", item.name)
