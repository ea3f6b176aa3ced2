"""How the coach gets to know the learner, and answers what they ask about themselves."""

import re
from collections.abc import Container
from dataclasses import replace
from datetime import date

from learner.recollection import Recollection
from manager.functions.calls import Remember
from manager.teachers.coach.goal import Goal
from manager.teachers.coach.hearing import facts
from manager.teachers.coach.hearing.meant import Understanding
from manager.teachers.coach.lesson import Lesson
from manager.teachers.coach.turn import Turn

TOLD = ("age", "beginner", "experienced", "minutes", "goal", "goal_moved", "goal_dropped", "daily_practice")
_QUESTIONS = {
    "minutes": "How many minutes do we have today?",
    "experience": "What have you played before, if anything?",
    "age": "How old are you, if I may ask?",
    "goal": "What would you like to be able to play, and by when?",
}
_OF_EXPERIENCE = re.compile(
    r"\b(?:bit|little|some|lots?|years?|school|grade|used to|once|played|lessons|choir|sang|sing"
    r"|piano|keyboard|recorder|flute|guitar|violin|drums|ukulele|cello|clarinet|trumpet|sax\w*)\b"
)
_OLDEST_CHILD, _YOUNGEST_ADULT = 11, 18
_LONGEST_QUOTE = 200


class Acquaintance:
    """Asks each question once, at a pause, and never in a way that holds the lesson up."""

    def __init__(self, lesson: Lesson) -> None:
        self.goal = Goal(lesson)
        self._pupil = lesson.pupil
        self._asked: set[str] = set()
        self._open = ""

    def know(self, known: Recollection, turn: Turn) -> None:
        pupil = self._pupil
        self.goal.today = date.fromisoformat(known.today) if known.today else self.goal.today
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
        if asked == "age" and heard.wishes == ["age"] and len(facts.ages_stated(text)) == 1:
            return replace(heard, kind="answer")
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
            if re.search(r"\b(?:no|none|nothing|never|not|nope)\b", text):
                wish = "beginner"
            elif heard.instrument or _OF_EXPERIENCE.search(text):
                wish = "experienced"
        elif asked == "goal" and facts.date_in(text, self.goal.today):
            wish = "goal"
        return replace(Understanding([wish], "answer"), words=heard.words, text=text) if wish else heard

    def hear(self, turn: Turn, wish: str, heard: Understanding) -> None:
        pupil, text = self._pupil, heard.text
        match wish:
            case "age" if heard.kind != "answer" and self._may_be_anothers_age(text):
                self._open = "age"
                turn.say("Thank you for telling me.")
                turn.question = "How old is the one who is playing? Or say yes to go on."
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
                turn.say("That will help you. I will begin each new song with less help.")
            case "goal_moved" if pupil.goal:
                self.goal.move(turn, heard.text)
            case "goal" | "goal_moved":
                self.goal.hear(turn, heard)
            case "goal_dropped" if pupil.goal:
                self.goal.offer_to_drop(turn)
            case "daily_practice":
                turn.call(Remember(about="assigned", text=f"Their own plan: {heard.words[:_LONGEST_QUOTE]}"))
                turn.say(
                    "I have noted that plan. Give each day a warm-up, then the hard bars slowly, and "
                    "then one "
                    "play-through. Say make a plan, and I will split this song into lessons."
                )
            case _:
                turn.say("Thank you for telling me.")

    def overhear(self, turn: Turn, heard: Understanding, answered: Container[str] = ()) -> None:
        """What is told in passing is noted, and gets no question."""
        for fact in heard.also_told:
            if fact not in answered and not (fact == "age" and self._may_be_anothers_age(heard.text)):
                self.hear(turn, fact, heard)

    def _may_be_anothers_age(self, text: str) -> bool:
        """A grown learner may speak of their children, and a parent of themselves."""
        stated = facts.ages_stated(text)
        is_grown = (self._pupil.age or 0) >= _YOUNGEST_ADULT
        return len({age.years for age in stated}) > 1 or (
            is_grown and any(not age.is_the_speakers and age.years < _YOUNGEST_ADULT for age in stated)
        )

    def answer(self, turn: Turn, wish: str) -> bool:
        """A question about themselves. False if it is none."""
        pupil = self._pupil
        match wish:
            case "ready_in_time":
                self.goal.tell_prospects(turn)
            case "time_left" if pupil.minutes_left is not None:
                turn.say(f"We have about {pupil.minutes_left} of our {pupil.minutes} minutes left.")
            case "time_left" if pupil.goal_by:
                self.goal.tell_prospects(turn)
            case "time_left":
                turn.say(
                    "As long as you like. Tell me how many minutes you have, and I will watch the clock."
                )
            case "my_goal" if not pupil.goal:
                turn.say("You have not told me of a goal. What would you like to play, and by when?")
            case "my_goal":
                turn.say(f"You told me: {pupil.goal.rstrip('.')}.")
                self.goal.count_down(turn)
            case "my_age":
                turn.say(f"You told me that you are {pupil.age}." if pupil.age else "You have not told me.")
            case "my_homework":
                turn.say(pupil.homework or "I have given you nothing to practise yet.")
            case "teacher_said" if turn.here.instructions:
                turn.say(
                    f"Your teacher asks: {turn.here.instructions[:_LONGEST_QUOTE].rstrip('.')}. I keep "
                    "to that."
                )
            case "teacher_said":
                turn.say("No teacher has left me any instructions for you.")
            case _:
                return False
        return True
