"""How the coach gets to know the learner, shapes the lesson to them, and closes it."""

import re
from collections import Counter
from dataclasses import replace
from datetime import date

from learner.recollection import Recollection
from manager.functions.calls import Remember
from manager.teachers.coach import feedback
from manager.teachers.coach.hearing import facts
from manager.teachers.coach.hearing.understanding import Understanding
from manager.teachers.coach.lesson import Lesson, as_hard
from manager.teachers.coach.turn import Turn

TOLD = ("age", "beginner", "experienced", "minutes", "goal", "goal_dropped", "daily_practice")
_QUESTIONS = {
    "minutes": "How many minutes do we have today?",
    "experience": "What have you played before, if anything?",
    "age": "How old are you, if I may ask?",
    "goal": "What would you like to be able to play, and by when?",
}
_OLDEST_CHILD = 11
_DAYS_TO_POLISH = 3
_BARS_A_DAY = 4
_LONGEST_GOAL = 200
_WORTH_COUNTING = 0.6
_CORRECTS = re.compile(
    r"\b(?:actually|moved|postponed|brought forward|put back|changed|instead|i meant?|now)\b"
)


class Acquaintance:
    """Asks each question once, at a pause, and never in a way that holds the lesson up."""

    def __init__(self, lesson: Lesson) -> None:
        self.today = date.today()
        self._lesson = lesson
        self._pupil = lesson.pupil
        self._asked: set[str] = set()
        self._open = ""

    def know(self, known: Recollection, turn: Turn) -> None:
        pupil = self._pupil
        self.today = date.fromisoformat(known.today) if known.today else self.today
        pupil.age, pupil.minutes = known.age, known.minutes
        pupil.goal, pupil.goal_by = known.goal or (known.goals, None)
        pupil.has_played = True if known.level != "beginner" else known.has_played
        if known.bars_mastered and not pupil.has_played:
            pupil.has_played = None
        pupil.pieces_under_way = known.pieces_under_way
        pupil.homework = next((past.assigned for past in known.workshops if past.assigned), "")
        turn.here.declined_gloves = known.wants_gloves is False
        turn.here.child = known.child or (known.age is not None and known.age <= _OLDEST_CHILD)
        turn.here.instructions = known.instructions
        if known.takes:
            self._asked |= {"experience", "age"}
        if known.child:
            self._asked |= _QUESTIONS.keys()

    def ask_next(self, turn: Turn) -> bool:
        """A yes still means what the last question offered."""
        pupil = self._pupil
        known = {
            "minutes": pupil.minutes,
            "experience": pupil.has_played,
            "age": pupil.age,
            "goal": pupil.goal or None,
        }
        wanted = ("experience",) if turn.here.child else _QUESTIONS
        self._open = next((each for each in wanted if known[each] is None and each not in self._asked), "")
        if self._open:
            self._asked.add(self._open)
            turn.question = f"{_QUESTIONS[self._open]} Or say yes to go on."
        return bool(self._open)

    def as_an_answer(self, heard: Understanding) -> Understanding:
        """After its own question, "seven" is an age and "the piano" is what they have played."""
        asked, self._open, text = self._open, "", heard.text
        if asked in ("age", "minutes") and re.fullmatch(r"(?:about |maybe )?\d+\W*", text):
            return Understanding([asked], "answer", heard.words, text)
        if (
            not asked
            or heard.kind == "question"
            or {*heard.wishes} & {*TOLD, "yes", "start", "again", "listen"}
        ):
            return heard
        is_plain = not (heard.has_value or heard.exercise) and len(text.split()) <= 6
        is_vague = is_plain and {*heard.wishes} <= {"chat", "no", "set_tempo", "set_bars", "set_instrument"}
        is_vague |= is_plain and heard.kind == "remark" and len(text.split()) <= 2
        wish = ""
        if is_vague and (
            (asked == "age" and facts.age_in(text)) or (asked == "minutes" and facts.minutes_in(text))
        ):
            wish = asked
        elif asked == "experience" and (
            is_vague or (heard.instrument and not re.search("use|switch|want", text))
        ):
            wish = "beginner" if re.search(r"\b(?:no|none|nothing|never|not|nope)\b", text) else "experienced"
        elif asked == "goal" and facts.date_in(text, self.today):
            wish = "goal"
        return replace(Understanding([wish], "answer"), words=heard.words, text=text) if wish else heard

    def hear(self, turn: Turn, wish: str, heard: Understanding) -> None:
        pupil, text = self._pupil, heard.text
        match wish:
            case "age" if age := facts.age_in(text):
                pupil.age = age
                turn.here.child |= age <= _OLDEST_CHILD
                turn.call(Remember(about="age", text=str(age)))
                turn.say(
                    f"{age} is a lovely age to start!"
                    if age <= _OLDEST_CHILD
                    else "Thank you. Music can be learned at any age."
                )
            case "minutes" if (minutes := facts.minutes_in(text)) and (pupil.takes or "left" in text):
                pupil.minutes, pupil.began_s = minutes, None
                turn.say(
                    f"Then we will stay with {turn.state.where}, and I will tell you when the time is up."
                )
            case "minutes" if minutes := facts.minutes_in(text):
                pupil.minutes, pupil.began_s = minutes, None
                turn.call(Remember(about="minutes", text=str(minutes)))
                work = "the first few bars" if pupil.needs_small_steps else "a few bars at a time"
                turn.say(
                    f"Here is the plan for {minutes} minutes: we listen, learn {work}, and end with a "
                    "play-through. "
                    "I will tell you when the time is up."
                )
            case "beginner":
                pupil.has_played = False
                turn.call(Remember(about="level", text="beginner"))
                turn.call(Remember(about="has_played", text="no"))
                turn.say("Then you are in the right place. We will go gently.")
            case "experienced":
                pupil.has_played = True
                turn.call(Remember(about="has_played", text="yes"))
                turn.say("That will help you. I will give you less help at first.")
            case "goal":
                self._hear_goal(turn, heard)
            case "goal_dropped" if pupil.goal:
                self._lesson.ask(
                    turn, f"Shall I forget this goal: {pupil.goal.rstrip('.')}?", self._drop_goal
                )
            case "daily_practice":
                turn.call(Remember(about="assigned", text=f"Their own plan: {heard.words[:_LONGEST_GOAL]}"))
                turn.say(
                    "I have noted that plan. Give each day a warm-up, then the hard bars slowly, and "
                    "then one "
                    "play-through. Say make a plan, and I will split this song into lessons."
                )
            case _:
                turn.say("Thank you for telling me.")

    def answer(self, turn: Turn, wish: str) -> bool:
        """A question about themselves. False if it is none."""
        pupil = self._pupil
        match wish:
            case "ready_in_time":
                self.tell_prospects(turn)
            case "time_left" if pupil.minutes_left is not None:
                turn.say(f"We have about {pupil.minutes_left} of our {pupil.minutes} minutes left.")
            case "time_left" if pupil.goal_by:
                self.tell_prospects(turn)
            case "time_left":
                turn.say(
                    "As long as you like. Tell me how many minutes you have, and I will watch the clock."
                )
            case "my_age":
                turn.say(f"You told me that you are {pupil.age}." if pupil.age else "You have not told me.")
            case "my_homework":
                turn.say(pupil.homework or "I have given you nothing to practise yet.")
            case "teacher_said" if turn.here.instructions:
                turn.say(
                    f"Your teacher asks: {turn.here.instructions[:_LONGEST_GOAL].rstrip('.')}. I keep "
                    "to that."
                )
            case "teacher_said":
                turn.say("No teacher has left me any instructions for you.")
            case _:
                return False
        return True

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

    def close(self, turn: Turn) -> None:
        """What was gained, and what to practise."""
        if not (takes := self._pupil.takes_of_songs):
            return
        title = Counter(song for song, _ in reversed(takes)).most_common(1)[0][0]
        last = next(review for song, review in reversed(takes) if song == title)
        first = next(
            review for song, review in takes if song == title and (as_hard(last, review) or review is last)
        )
        count, bars = len(last.written_notes), last.bar_names.span(last.segment, goes_on=True)
        if last.notes_right > first.notes_right:
            turn.say(
                f"Today {bars} of {title} went from {first.notes_right} to {last.notes_right} of "
                f"{count} notes right."
            )
        elif last.accuracy < _WORTH_COUNTING:
            turn.say(f"Today you made a start on {bars} of {title}, and found out where it is hard.")
        else:
            turn.say(f"Today you played {bars} of {title} with {last.notes_right} of {count} notes right.")
        if last.mistakes:
            weakest = last.bar_names.span(feedback.weakest_bars(last), goes_on=True)
            homework = f"Practise {weakest} of {title} slowly, a few minutes each day."
        else:
            homework = f"Play {bars} of {title} once each day, so that it stays with you."
        turn.call(Remember(about="assigned", text=homework[:400]))
        turn.say(homework)
        self._pupil.homework = homework

    def _drop_goal(self, turn: Turn) -> None:
        turn.call(Remember(about="goal_reached", text=self._pupil.goal[:_LONGEST_GOAL]))
        self._pupil.goal, self._pupil.goal_by = "", None
        turn.say("It is forgotten.")
        self._lesson.ask_ready(turn)

    def _hear_goal(self, turn: Turn, heard: Understanding) -> None:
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
