"""One turn of talk: what kind of line it was decides who answers it, and what is asked next."""

import re
from collections import Counter
from dataclasses import replace
from functools import partial

from manager.functions.recordings import Recordings
from manager.teachers.coach import closing, knowledge, levers
from manager.teachers.coach.acquaintance import TOLD, Acquaintance
from manager.teachers.coach.guesses import question_about
from manager.teachers.coach.hearing.meant import Understanding
from manager.teachers.coach.lesson import Lesson
from manager.teachers.coach.memory import CoachMemory
from manager.teachers.coach.objections import Objections
from manager.teachers.coach.questions import Questions
from manager.teachers.coach.requests import Requests
from manager.teachers.coach.thread import OPPOSITE, Thread
from manager.teachers.coach.turn import Turn
from music_machine.state import MachineState
from songs.library import Library

_REMARKS = {
    "greeting": ("Hello!", "Hello again!"),
    "thanks": ("You are welcome.", "My pleasure."),
    "pleased": ("I am glad.", "That is good to hear."),
    "at_ease": ("I am glad.", "That is good to hear."),
    "sorry": ("No harm done.", "That is quite all right."),
    "im_back": ("Welcome back!",),
    "chat": (
        "I see.",
        "I hear you.",
        "I see. Now, back to the music.",
    ),
    "foreign": ("I am sorry, I know only English. Simple words will do: start, stop, slower.",),
    "lost_place": ("That happens to everybody. Follow the moving line, and come in again at the next bar.",),
    "discomfort": ("If anything hurts, stop and rest, and tell somebody.",),
    "stray_keys": ("Those look like flute keys. They play once practice has started, or after Tab.",),
}
_PAUSES = {
    "stop": ("All right, we have stopped. Say start when you want to go on.",),
    "break": ("Take your time, and shake your hands loose. Say start when you are back.",),
    "hold_on": ("Of course. I will wait until you say start.", "No hurry. Say start when you are ready."),
    "unsure": ("Take your time.", "There is no hurry."),
}
_MOST_REPEATS = 2
_OTHER_SPEED = {
    "meant_the_music": ({"speak_slower": "slower", "speak_faster": "faster"}, "set_tempo"),
    "meant_the_voice": ({"slower": "speak_slower", "faster": "speak_faster"}, "speak_otherwise"),
}
"""Where one speed was taken for the other: what each change stood for, and what to ask if there was none."""
_OF_PLAYING = re.compile(
    r"play|try|go|start|begin|\btop\b|\btake\b|practi|\brun\b|\b(?:re)?do\b|\blets\b|\bwe\b"
)
_OF_BARS = re.compile(r"\b(?:bars?|bit|part|section|line|phrase|on)\b")
_OF_A_PLACE = ("fingering", "what_notes", "show_note", "note_length", "how_was_it", "why_wrong")
_MUSIC = ("listen", "start", "again")
_COURTESIES = ("yes", "no", "greeting", "thanks", "sorry", "pleased", "chat", "dont")
_NOT_UNDERSTOOD = (
    "I did not understand that. Could you put it another way?",
    "I am sorry, I did not catch that. Say help to hear what I can do.",
    "That escaped me too. A few plain words work best, such as slower, or let me hear it.",
)


class Conversation:
    def __init__(self, lesson: Lesson, library: Library, recordings: Recordings | None) -> None:
        self.memory = CoachMemory(lesson, library)
        self.acquaintance = Acquaintance(lesson)
        self.thread = Thread(library)
        self._lesson = lesson
        self._times_left_open: Counter[str] = Counter()
        self._objections = Objections(lesson)
        self._questions = Questions(lesson, library, self.thread)
        self._requests = Requests(lesson, library, self.thread, recordings)

    def answer(
        self, turn: Turn, heard: Understanding, open_question: str, may_object: bool = True
    ) -> list[str]:
        """Returns the wishes that it acted on."""
        as_said, heard = heard, self._in_context(self.acquaintance.as_an_answer(heard), turn.state)
        self.acquaintance.overhear(turn, as_said, answered=heard.wishes)
        self.thread.just_explained = bool(heard.topic) or heard.wishes == ["repeat"]
        wishes = [wish for wish in heard.wishes if wish not in _COURTESIES]
        if heard.no_such_bars and heard.kind in ("request", "question") and "stop" not in wishes:
            turn.say(heard.no_such_bars)
            turn.question = "Which bars do you mean?"
            return ["set_bars"]
        if heard.exercise or heard.has_value or (heard.kind == "request" and wishes):
            if not (may_object and self._objections.raise_any(turn, heard)):
                self._carry_out(turn, heard, wishes)
            return wishes or ["value"]
        if heard.guess and (question := question_about(heard.guess, turn)):
            self._lesson.ask(turn, question, partial(self.answer, heard=heard.guess, open_question=""))
        elif wishes or heard.topic or {"yes", "no"}.isdisjoint(heard.wishes):
            self._talk(turn, heard, wishes or heard.wishes[-1:], open_question)
        elif "no" in heard.wishes:
            self._lesson.offer = None
            turn.say("All right.", "As you like.")
            turn.question = turn.one_of("What would you like instead?", "What shall we do instead?")
        else:
            offer, self._lesson.offer = self._lesson.offer or self._lesson.start, None
            offer(turn)
        return heard.wishes

    def _in_context(self, heard: Understanding, state: MachineState) -> Understanding:
        """The last change says what "the other way" and "more" are, and what "don't" takes back."""
        way, change = self.thread.direction(), self.thread.last_change
        for correction, (mix_ups, otherwise) in _OTHER_SPEED.items():
            if correction in heard.wishes:
                mixed_up = self.thread.just_changed and way in mix_ups
                return Understanding(["undo", mix_ups[way or ""]] if mixed_up else [otherwise])
        if self.thread.just_pointed and heard.wishes == ["next"] and not _OF_BARS.search(heard.text):
            return Understanding(["following_note"], "question", heard.words, heard.text)
        if (
            heard.wishes == ["no_help"]
            and state.partner != "off"
            and not state.guides
            and "glove" not in heard.text
        ):
            return Understanding(partner="off")
        if heard.wishes == ["again"] and self.thread.just_explained and not _OF_PLAYING.search(heard.text):
            return Understanding(["repeat"], "question")
        of_the_tempo = "undo" in heard.wishes and re.search(r"\bthe (?:speed|tempo)\b", heard.text)
        if of_the_tempo and "keep" not in heard.text and (tempo := self.thread.tempo_before(state)):
            return Understanding(tempo_multiplier=tempo)
        if "what_about" in heard.wishes:
            return self._follow_up(heard)
        if "not_so_much" in heard.wishes and change and way in ("slower", "faster") and not heard.has_value:
            halfway = (change.before.tempo_multiplier + state.tempo_multiplier) / 2
            return Understanding(tempo_multiplier=round(halfway, 2))
        meant = {"other_way": OPPOSITE[way] if way else "undo", "more_so": way or "again", "undo": "undo"}
        meant["not_so_much"] = meant["other_way"]
        if self.thread.just_changed and change and heard.denied in (*change.wishes, *change.amounts_to):
            meant["dont"] = "undo"
        if change and state.segment.first_bar == state.song.whole.first_bar:
            meant["back"] = "undo"
        if change and change.before.song.title != state.song.title and not state.song.exercise_by:
            meant["back_to_song"] = "undo"
        if not meant.keys() & {*heard.wishes}:
            return heard
        wishes = [*dict.fromkeys(meant.get(wish, wish) for wish in heard.wishes)]
        if len({*wishes} - {*_COURTESIES, *_PAUSES}) > 1:
            wishes = [wish for wish in wishes if wish != "undo"]
        exercise = None if "back_to_song" in meant and "back_to_song" in heard.wishes else heard.exercise
        return (
            replace(heard, wishes=wishes, exercise=exercise)
            if heard.kind == "request"
            else Understanding(wishes)
        )

    def _follow_up(self, heard: Understanding) -> Understanding:
        """The last question again, of another note or other bars."""
        asked = self.thread.last_question
        if heard.bars and asked:
            return replace(heard, wishes=[asked])
        if heard.bars:
            return Understanding(kind="question", guess=Understanding(bars=heard.bars))
        return replace(heard, wishes=["note_length" if asked == "note_length" else "fingering"])

    def _carry_out(self, turn: Turn, heard: Understanding, wishes: list[str]) -> None:
        lesson, self.thread.last_question = self._lesson, None
        offer, prepares_take, lesson.offer = lesson.offer, lesson.offer_prepares_take, None
        if (
            wishes == ["start"]
            and not heard.has_value
            and offer
            and prepares_take
            and "no" not in heard.wishes
        ):
            offer(turn)
            return
        if "check_recording" not in wishes and not self._requests.apply_values(turn, heard):
            return
        for wish in wishes:
            if not (wish in _MUSIC or self._respond(turn, wish, heard)):
                self._requests.grant(turn, wish, heard)
        waits = bool({"bye", *_PAUSES} & {*wishes})
        if heard.exercise:
            self.memory.answer(turn, heard.exercise)
            turn.question = turn.question or "What would you like to do next?"
        elif turn.music:
            return
        elif "listen" in wishes:
            lesson.introduce(turn)
        elif "start" in wishes or "again" in wishes:
            lesson.start(turn)
        elif waits or turn.question:
            return
        elif heard.title:
            lesson.introduce(turn)
        elif (
            offer
            and re.match(r"(?:yes|yeah|yep|ya|ok|okay|sure)\W+(?:please\W+)?but\b", heard.text)
            and not prepares_take
        ):
            offer(turn)
        else:
            lesson.ask_ready(turn)

    def _talk(self, turn: Turn, heard: Understanding, wishes: list[str], open_question: str) -> None:
        """Nothing changes, and the question that was open stays so."""
        lesson = self._lesson
        if "repeat" in wishes:
            turn.say(self.thread.last_speech or "I had not said anything yet.")
            return
        self.thread.last_question = next((wish for wish in wishes if wish in _OF_A_PLACE), None)
        if "about_my_plan" in wishes:
            self.memory.offer_plan(turn)
        elif heard.topic:
            knowledge.explain(turn, heard.topic, lesson.last_review)
            if heard.topic == "gloves_medical":
                levers.put_gloves_away(turn)
        elif not [wish for wish in wishes if self._respond(turn, wish, heard)]:
            turn.say(*_NOT_UNDERSTOOD)
            return
        if turn.question or {*wishes} & {"bye", *_PAUSES}:
            return
        self._times_left_open[open_question] += 1
        if self._times_left_open[open_question] > _MOST_REPEATS:
            # They have moved on from that offer.
            self._times_left_open.clear()
            goes_on = lesson.start if lesson.pupil.takes else lesson.introduce
            lesson.ask(
                turn, turn.one_of("Shall we play?", "Ready for some music?", "Shall we go on?"), goes_on
            )
        elif not lesson.offer:
            lesson.ask(turn, turn.one_of("Shall we go on?", "Shall we play?"), lesson.start)
        if not ({*wishes} & {"greeting", *TOLD} and self.acquaintance.ask_next(turn)):
            asks_of_them = open_question.endswith("Or say yes to go on.")
            turn.question = turn.question or ("Shall we go on?" if asks_of_them else open_question)

    def _respond(self, turn: Turn, wish: str, heard: Understanding) -> bool:
        """To whatever asks for no change. False if it is not of that sort."""
        if wish in _REMARKS or wish in _PAUSES:
            turn.say(*(_REMARKS | _PAUSES)[wish])
        elif wish in TOLD:
            self.acquaintance.hear(turn, wish, heard)
        elif wish == "bored":
            turn.say("Then let us have something new.")
            self._lesson.suggest_song(turn, self._lesson.songs_after(turn))
        elif wish == "bye":
            closing.sum_up(turn, self._lesson.pupil)
            if turn.state.paused:
                levers.note_wish_for_gloves(turn, False)
            turn.say("Thank you for playing. Goodbye!")
        elif wish == "dont":
            turn.say("All right, I will leave it as it is.", "Understood. Nothing changes.")
        elif wish == "frustrated":
            turn.say("Everybody feels so at times, and it passes.", "It is hard at first for everybody.")
            self._lesson.ask(turn, "Shall we make it easier for a while?", self._ease)
        else:
            return self.acquaintance.answer(turn, wish) or self._questions.answer(turn, wish, heard)
        return True

    def _ease(self, turn: Turn) -> None:
        self._lesson.make_easier(turn)
        self._lesson.ask_ready(turn)
