"""One turn of talk: what kind of line it was decides who answers it, and what is asked next."""

import re
from collections import Counter
from dataclasses import replace
from functools import partial

from manager.functions.recordings import Recordings
from manager.teachers.coach import closing, knowledge, levers
from manager.teachers.coach.acquaintance import TOLD, Acquaintance
from manager.teachers.coach.hearing.understanding import Understanding
from manager.teachers.coach.lesson import Lesson
from manager.teachers.coach.memory import CoachMemory
from manager.teachers.coach.objections import Objections
from manager.teachers.coach.questions import Questions
from manager.teachers.coach.requests import Requests
from manager.teachers.coach.thread import OPPOSITE, Thread
from manager.teachers.coach.turn import Turn
from music_machine.state import MachineState, label_of
from songs.library import Library
from songs.score import Segment

_GUESSES = {
    "slower": "go slower",
    "faster": "go faster",
    "normal_tempo": "go at the written speed",
    "start": "start playing",
    "again": "play it again",
    "listen": "hear it",
    "too_hard": "make it easier",
    "too_easy": "make it harder",
    "smaller": "take fewer bars",
    "weak_bars": "work on the hard bars",
    "other_song": "try another song",
    "easy_song": "try an easier song",
    "hard_song": "try a harder song",
    "previous_song": "go back to the song before",
    "whole_song": "take the whole song",
    "next": "move on",
    "back": "go back to the bars before",
    "more_help": "have more help",
    "less_help": "have less help",
    "no_help": "play without the {guides}",
    "wait_for_me": "have the music wait for you",
    "full_guidance": "have the {guides} lead every note",
    "help_on_slips": "have help only after a slip",
    "keep_time": "play with the beat",
    "hide_score": "hide the score",
    "show_score": "see the score",
    "overlay_on": "see your notes over the score",
    "overlay_off": "hide the notes that you play",
    "metronome_on": "have the metronome on",
    "metronome_off": "turn the metronome off",
    "louder": "have it louder",
    "quieter": "have it quieter",
    "speak_slower": "have me speak more slowly",
    "speak_faster": "have me speak faster",
    "undo": "put it back as it was",
    "any_exercise": "do an exercise",
    "my_take": "hear what you played",
    "bye": "stop for today",
}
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
_OF_THE_MUSIC = {"speak_slower": "slower", "speak_faster": "faster"}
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
        heard = self._in_context(self.acquaintance.as_an_answer(heard), turn.state)
        wishes = [wish for wish in heard.wishes if wish not in _COURTESIES]
        if heard.no_such_bars and heard.kind in ("request", "question") and "stop" not in wishes:
            turn.say(heard.no_such_bars)
            turn.question = "Which bars do you mean?"
            return ["set_bars"]
        if heard.exercise or heard.has_value or (heard.kind == "request" and wishes):
            if not (may_object and self._objections.raise_any(turn, heard)):
                self._carry_out(turn, heard, wishes)
            return wishes or ["value"]
        if heard.guess and (wanted := self._in_words(heard.guess, turn)):
            meant = partial(self.answer, heard=heard.guess, open_question="")
            self._lesson.ask(
                turn, f"{turn.one_of('Do you want to', 'Did you mean that you want to')} {wanted}?", meant
            )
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
        if self.thread.just_changed and way and (other := _other_speed(way, heard.text)):
            return Understanding(["undo", other])
        if self.thread.just_pointed and (follow_up := _about_that_note(heard)):
            return Understanding([follow_up], "question", heard.words, heard.text)
        meant = {"other_way": OPPOSITE[way] if way else "undo", "more_so": way or "again", "undo": "undo"}
        if self.thread.just_changed and change and heard.denied in change.wishes:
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

    def _carry_out(self, turn: Turn, heard: Understanding, wishes: list[str]) -> None:
        lesson = self._lesson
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
        if heard.topic == "plans" and "my plan" in heard.text:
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

    def _in_words(self, guess: Understanding, turn: Turn) -> str:
        if guess.title:
            return f"play {guess.title}"
        if guess.bars:
            return f"take {turn.state.song.bar_names.span(Segment(*guess.bars))}"
        if guess.tempo_multiplier:
            return f"go at {guess.tempo_multiplier:.0%} of the written speed"
        if guess.instrument:
            return f"play the {label_of(guess.instrument)}"
        if guess.mode:
            return f"use {guess.mode.replace('_', ' ')} mode"
        return _GUESSES.get(guess.wishes[0] if guess.wishes else "", "").format(guides=turn.guides)


def _other_speed(way: str, text: str) -> str | None:
    """Where the speed of the voice was taken for that of the music, or the other way round."""
    meant = re.search(
        r"\b(?:meant?|no)\W+(?:the |your )?(?:(music|song|tune|tempo)|you\b|voice|talking|speaking)", text
    )
    if not meant:
        return None
    return (
        _OF_THE_MUSIC.get(way)
        if meant[1]
        else {music: voice for voice, music in _OF_THE_MUSIC.items()}.get(way)
    )


def _about_that_note(heard: Understanding) -> str | None:
    if re.search(
        r"\b(?:the )?(?:next (?:one|note)|(?:one|note) after(?: it| that)?|after that)\W*$", heard.text
    ):
        return "following_note"
    asks_how = "help" in heard.wishes or (heard.kind == "question" and heard.text.startswith("how do"))
    return "fingering" if asks_how and re.search(r"\bplay (?:it|that)\b", heard.text) else None
