"""The learner's goal and its date: hearing them, and planning backwards."""

import re
from datetime import date
from functools import partial

from manager.functions.calls import Remember
from manager.teachers.coach.hearing import facts
from manager.teachers.coach.hearing.meant import Understanding
from manager.teachers.coach.lesson import Lesson
from manager.teachers.coach.turn import Turn

_DAYS_TO_POLISH = 3
_BARS_A_DAY = 4
_LONGEST_GOAL = 200


class Goal:
    def __init__(self, lesson: Lesson) -> None:
        self.today = date.today()
        self._lesson = lesson
        self._pupil = lesson.pupil

    def count_down(self, turn: Turn) -> None:
        if (by := self._pupil.goal_by) and (days := (by - self.today).days) >= 0:
            when = {0: "is today", 1: "is tomorrow"}.get(days, f"is {days} days away")
            turn.say(f"The day that you are aiming for {when}.")

    def tell_prospects(self, turn: Turn) -> None:
        """Planned backwards from the date."""
        song, by = turn.state.song, self._pupil.goal_by
        if by is None:
            turn.say(
                "Tell me the date and the tune, and I will work it out. A short tune takes a week or two."
            )
            return
        days = max(0, (by - self.today).days)
        learning_days = max(1, days - _DAYS_TO_POLISH)
        bars_a_day = -(-len(song.whole) // learning_days)
        verdict = "That is enough time" if bars_a_day <= _BARS_A_DAY else "That is tight"
        turn.say(f"You have {days} {'day' if days == 1 else 'days'}. {verdict} for {song.title}:")
        pace = "a bar" if bars_a_day == 1 else f"{bars_a_day} bars"
        turn.say(f"learn {pace} a day, and keep the last days for playing it through.")

    def move(self, turn: Turn, text: str) -> None:
        """It asks first, unless they name the goal: it may be the dentist that has moved."""
        if not (by := facts.date_in(text, self.today)):
            turn.say("Tell me the goal again with its new date, and I will note it.")
        elif self._is_named_in(text):
            self._set_date(turn, by)
        else:
            question = f"Shall I move your goal to {_day(by)}?"
            self._lesson.ask(turn, question, partial(self._confirm_date, by=by))

    def _confirm_date(self, turn: Turn, by: date) -> None:
        self._set_date(turn, by)
        self._lesson.ask_ready(turn)

    def _set_date(self, turn: Turn, by: date) -> None:
        self._pupil.goal_by = by
        self._note(turn)
        self.tell_prospects(turn)

    def _is_named_in(self, text: str) -> bool:
        of_the_goal = {*re.findall(r"\w{4,}", self._pupil.goal.casefold())}
        return not of_the_goal.isdisjoint(re.findall(r"\b(?:the|my) (\w+)", text))

    def offer_to_drop(self, turn: Turn) -> None:
        self._lesson.ask(turn, f"Shall I forget this goal: {self._pupil.goal.rstrip('.')}?", self._drop)

    def _drop(self, turn: Turn) -> None:
        turn.call(Remember(about="goal_reached", text=self._pupil.goal[:_LONGEST_GOAL]))
        self._pupil.goal, self._pupil.goal_by = "", None
        turn.say("It is forgotten.")
        self._lesson.ask_ready(turn)

    def hear(self, turn: Turn, heard: Understanding) -> None:
        pupil = self._pupil
        by = facts.date_in(heard.text, self.today)
        if by and pupil.goal_by and not heard.title and self._is_named_in(heard.text):
            self._set_date(turn, by)
            return
        lead = re.match(
            r"(?i).*?\bmy (?:goal|aim|dream) is (?:to )?|.*\bminutes\b.*?\b(?:and|but) ", heard.words
        )
        pupil.goal = heard.words[lead.end() if lead else 0 :][:_LONGEST_GOAL] or heard.words
        pupil.goal_by = by
        self._note(turn)
        if heard.title:
            self._lesson.offer_song(turn, heard.title)
            return
        if by:
            self.tell_prospects(turn)
        if not re.search(r"\bplay (?:this|it)\b", heard.text):
            question = f"Which tune will you play? Name one, or say yes for {turn.state.song.title}."
            self._lesson.ask(turn, question, self._lesson.introduce)

    def _note(self, turn: Turn) -> None:
        goal, by = self._pupil.goal, self._pupil.goal_by
        turn.call(Remember(about="goals", text=goal[:_LONGEST_GOAL], by=by))
        turn.say(f"I have noted that goal, for {_day(by)}." if by else "I have noted that goal.")


def _day(day: date) -> str:
    return f"{day.day} {day:%B}"
