"""The learner's goal and its date: hearing them, and planning backwards."""

import re
from datetime import date

from manager.functions.calls import Remember
from manager.teachers.coach.hearing import facts
from manager.teachers.coach.hearing.understanding import Understanding
from manager.teachers.coach.lesson import Lesson
from manager.teachers.coach.turn import Turn

_DAYS_TO_POLISH = 3
_BARS_A_DAY = 4
_LONGEST_GOAL = 200
_CALLS_OFF = re.compile(r"\b(?:cancell?ed|called off|is off|is over|(?:not|isn'?t) happening)\b")
_CORRECTS = re.compile(
    r"\b(?:actually|moved|postponed|brought forward|put back|changed|instead|i meant?|now)\b"
)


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

    def is_moved_by(self, text: str) -> bool:
        corrects = self._pupil.goal_by and _CORRECTS.search(text)
        return bool(corrects and self._is_named_in(text) and facts.date_in(text, self.today))

    def is_called_off_by(self, text: str) -> bool:
        return bool(_CALLS_OFF.search(text)) and self._is_named_in(text)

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
        only_the_date = bool(by and pupil.goal_by and _CORRECTS.search(heard.text))
        if not only_the_date:
            lead = re.match(
                r"(?i).*?\bmy (?:goal|aim|dream) is (?:to )?|.*\bminutes\b.*?\b(?:and|but) ", heard.words
            )
            pupil.goal = heard.words[lead.end() if lead else 0 :][:_LONGEST_GOAL] or heard.words
        pupil.goal_by = by
        turn.call(Remember(about="goals", text=pupil.goal, by=pupil.goal_by))
        turn.say(
            f"I have noted that goal, for {pupil.goal_by.day} {pupil.goal_by:%B}."
            if pupil.goal_by
            else "I have noted that goal."
        )
        if pupil.goal_by and not heard.title:
            self.tell_prospects(turn)
        if heard.title:
            self._lesson.offer_song(turn, heard.title)
        elif not (only_the_date or re.search(r"\bplay (?:this|it)\b", heard.text)):
            question = f"Which tune will you play? Name one, or say yes for {turn.state.song.title}."
            self._lesson.ask(turn, question, self._lesson.introduce)
