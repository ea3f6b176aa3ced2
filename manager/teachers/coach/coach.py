"""The coach as a teacher: it reads the news, and answers in speech and calls like any other."""

import math
import threading
from collections.abc import Iterator
from dataclasses import replace

from learner.skills import SIGHT_READING
from manager.comfort.meaning import meaning_of
from manager.comfort.wish import wish_for_gloves
from manager.context.news import (
    Arrived,
    Attached,
    AuthorHint,
    ByHand,
    Cued,
    GlovesChanged,
    Heard,
    News,
    Silence,
)
from manager.functions.calls import LoadSong
from manager.functions.recordings import Recordings
from manager.language.reading import read
from manager.teachers.coach import closing, knowledge, levers
from manager.teachers.coach.acquaintance import TOLD
from manager.teachers.coach.circumstances import Circumstances
from manager.teachers.coach.conversation import Conversation
from manager.teachers.coach.hearing.meant import Understanding
from manager.teachers.coach.hearing.understanding import understand
from manager.teachers.coach.hearing.volume import VOLUME_WISHES, names_a_sound
from manager.teachers.coach.lesson import Lesson, Move
from manager.teachers.coach.limits import is_a_teachers_limit
from manager.teachers.coach.next_step import NextStep
from manager.teachers.coach.questions import WHO_I_AM
from manager.teachers.coach.turn import Turn
from manager.teachers.interface import Piece, Request, Speech
from music_machine.commands import PlayReference, SelectSegment, SetHapticMode
from music_machine.events import PracticeEnded, PracticeStarted, Progress, ReferenceEnded, RoutineEnded
from music_machine.haptics.comfort import fingers_in_words
from songs.library import Library

_FEWEST_NOTES_TO_COMMENT_ON = 4
_WENT_WELL = 0.9
_ABOUT_THE_HANDS = (
    "set_hands",
    "more_help",
    "less_help",
    "no_help",
    "stop",
    "break",
    "hold_on",
    "too_hard",
    "feel_it",
    "undo",
)


class Coach:
    """The built-in teacher, which is made of rules and needs no model."""

    label = "Coach (rules, no language model)"

    def __init__(
        self,
        learner: str | None,
        library: Library,
        recordings: Recordings | None = None,
        has_gloves: bool = True,
    ) -> None:
        self._here = Circumstances(has_gloves)
        self._learner = learner
        self._library = library
        self._lock = threading.Lock()
        self._lesson = Lesson(library)
        self._next_step = NextStep(self._lesson)
        self._conversation = Conversation(self._lesson, library, recordings)
        self._open_question = ""
        self._put_off: tuple[str, Move] | None = None
        self._song_title: str | None = None
        self._stopped_the_take = False

    def warm_up(self) -> None:
        read("hello")

    def anticipate(self, request: Request) -> None:
        """The coach answers at once, so there is nothing to gain."""

    def overhear(self, request: Request, speech: str) -> None:
        own = " ".join(piece.text for piece in self.reply(request) if isinstance(piece, Speech))
        if own != speech:
            # The learner never heard the coach's own offer, and the script has chosen the mode.
            self._lesson.offer, self._open_question, self._lesson.mode_chosen = None, "", True
            self._stopped_the_take = False
            self._lesson.remedies_offered.clear()

    def reply(self, request: Request) -> Iterator[Piece]:
        # A reply that was cut off may still be under way on its own thread.
        with self._lock:
            return self._reply(request)

    def _reply(self, request: Request) -> Iterator[Piece]:
        turn = Turn(request.state, self._here)
        self._catch_up(turn, request)
        for refusal in request.refusals[:1]:
            turn.say(f"That did not work. {refusal}")
        spoken = [news for news in request.news if isinstance(news, Heard)]
        spoken_over = any(not isinstance(news, AuthorHint) for news in spoken)
        wishes: list[str] = []
        for news in request.news:
            self._keep_track(turn, news, spoken_over)
            if not spoken_over:
                self._react(turn, news)
        about_gloves = {news.words: news for news in request.news if isinstance(news, GlovesChanged)}
        for heard in spoken:
            turn.music, turn.question = None, ""
            if heard.text in about_gloves:
                self._follow_the_manager(turn, about_gloves[heard.text])
                continue
            self._put_off = None
            if is_a_teachers_limit(heard.text, turn.state):
                self._keep_to(turn, heard.text)
            elif meaning_of(heard.text).only_at_ease:
                turn.say("I am glad.")
                self._go_on(turn)
            else:
                understood, is_hint = self._understand(turn, heard.text), isinstance(heard, AuthorHint)
                wishes += self._conversation.answer(
                    turn, understood, self._open_question, may_object=not is_hint
                )
        self._conversation.thread.follow(turn, request.state, wishes)
        self._open_question = turn.question or self._open_question
        self._song_title = turn.state.song.title
        return turn.pieces()

    def _understand(self, turn: Turn, words: str) -> Understanding:
        known = self._conversation.memory.known
        return understand(words, self._library, turn.state, known.routines if known else ())

    def _follow_the_manager(self, turn: Turn, news: GlovesChanged) -> None:
        """It has answered for the gloves, so the coach adds only what else was clearly asked for."""
        self._lesson.offer = None
        whole = self._understand(turn, news.words)
        if whole.topic == "gloves_medical":
            knowledge.explain(turn, whole.topic, None)
        refuses = "no_help" in whole.wishes or wish_for_gloves(whole.text) is False
        if refuses or whole.topic == "gloves_medical":
            levers.put_gloves_away(turn)
        self._answer_the_rest(turn, self._understand(turn, news.rest), whole)
        put_off, self._put_off = self._put_off, None
        if news.question or turn.state.paused:
            self._put_off = self._hold_back(turn) or (None if turn.changes_something else put_off)
        elif put_off and not (turn.music or turn.question or turn.changes_something):
            self._lesson.ask(turn, *put_off)
        elif not (turn.music or turn.question):
            self._go_on(turn)

    def _answer_the_rest(self, turn: Turn, rest: Understanding, whole: Understanding) -> None:
        """Words that are not surely understood may be more of the complaint, and get no answer."""
        wishes = [wish for wish in rest.wishes if wish not in _ABOUT_THE_HANDS]
        if not names_a_sound(whole.text):
            wishes = [wish for wish in wishes if wish not in VOLUME_WISHES]
        exercise = None if rest.exercise and rest.exercise.wish in _ABOUT_THE_HANDS else rest.exercise
        rest = replace(rest, wishes=wishes, exercise=exercise, hands=None, guess=None, also_told=[])
        told = [fact for fact in (*whole.wishes, *whole.also_told) if fact in TOLD and fact not in wishes]
        self._conversation.acquaintance.overhear(turn, replace(whole, also_told=told))
        asks_for = rest.kind == "request" and (wishes or rest.has_value or rest.exercise)
        asks_about = rest.kind == "question" and (rest.topic or wishes) and "unknown_question" not in wishes
        if (asks_for or asks_about or {*wishes} & {*TOLD}) and rest.topic != "gloves_medical":
            self._conversation.answer(turn, rest, "")
        elif wishes == ["foreign"]:
            turn.say("I am sorry that I know only English.")

    def _hold_back(self, turn: Turn) -> tuple[str, Move] | None:
        """The manager's question must be the last thing heard. Returns what to ask once that is settled."""
        question, offer, self._lesson.offer = turn.question, self._lesson.offer, None
        turn.question = ""
        if turn.music:
            is_heard = isinstance(turn.music, PlayReference)
            return "Shall I play it for you now?" if is_heard else "Shall we go on?", turn.put_off_music()
        return (question, offer) if question and offer and offer != self._lesson.start else None

    def _keep_to(self, turn: Turn, words: str) -> None:
        self._here.instructions = "\n".join(filter(None, (self._here.instructions, words)))
        turn.say("I will keep to that today. For other days, an adult can add it to your instructions.")
        levers.keep_to_the_limits(turn)
        self._go_on(turn)

    def _go_on(self, turn: Turn) -> None:
        if self._lesson.offer and self._open_question:
            turn.question = self._open_question
        else:
            self._lesson.ask(turn, "Shall we go on?", self._lesson.start)

    def _catch_up(self, turn: Turn, request: Request) -> None:
        """A hand or another teacher may have changed the song since the coach last spoke."""
        self._conversation.thread.note_song(turn.state.song.title)
        if turn.state.song.title != self._song_title:
            self._lesson.forget_song()
            self._lesson.offer = self._put_off = None
            joined_midway = self._song_title is None and not any(isinstance(n, Arrived) for n in request.news)
            self._lesson.mode_chosen |= joined_midway and turn.state.mode != "off"

    def _keep_track(self, turn: Turn, news: News, spoken_over: bool) -> None:
        pupil = self._lesson.pupil
        if isinstance(news, PracticeEnded) and not news.review.silent:
            self._lesson.pieces_played.add(turn.state.song.piece)
            pupil.takes.append((turn.state.song.title, news.review))
            if not (turn.state.song.exercise_by or turn.state.song.piece == SIGHT_READING):
                pupil.takes_of_songs.append(pupil.takes[-1])
        if isinstance(news, PracticeStarted | PracticeEnded | ReferenceEnded):
            pupil.now_s = news.at_s
        if isinstance(news, PracticeStarted | ReferenceEnded) and pupil.began_s is None:
            pupil.began_s = news.at_s
        match news:
            case ByHand(command=SetHapticMode()):
                self._lesson.mode_chosen = True
                self._lesson.offer = None
            case ByHand(command=SelectSegment()):
                self._lesson.choose_passage(turn.state.segment)
                self._lesson.offer = None
            case PracticeStarted():
                self._lesson.offer = None
            case Arrived(known=known):
                self._here.surroundings = news.surroundings
                self._conversation.memory.know(known)
                if known:
                    self._conversation.acquaintance.know(known, turn)
            case Attached():
                self._here.sensor_flute = news.sensor_flute
            case PracticeEnded(review=review) if (
                spoken_over or news.in_routine or not review.completed
            ) and not review.silent:
                self._lesson.last_review = review

    def _react(self, turn: Turn, news: News) -> None:
        lesson, idle = self._lesson, turn.state.activity == "idle"
        match news:
            case Arrived():
                self._greet(turn, news)
            case PracticeEnded(in_routine=True) | ReferenceEnded(in_routine=True):
                pass
            case RoutineEnded() if idle:
                self._conversation.memory.respond(turn, news)
            case Progress(review=review, bars_left=bars_left) if turn.state.activity == "practice":
                self._stopped_the_take = self._next_step.watch(turn, review, bars_left)
            case PracticeEnded(review=review) if idle:
                stopped_by_coach, self._stopped_the_take = self._stopped_the_take, False
                if stopped_by_coach:
                    turn.say("Let us stop there.")
                if review.completed or stopped_by_coach:
                    self._next_step.respond_to_take(turn, review)
                    self._use_the_pause(turn, news.at_s)
                else:
                    if len(review.written_notes) >= _FEWEST_NOTES_TO_COMMENT_ON and not review.silent:
                        lesson.comment_on(turn, review)
                    lesson.ask(turn, "We have stopped. Shall we go again?", lesson.start)
            case ReferenceEnded(completed=True) if idle:
                turn.say("Now it is your turn.", "Now you try.", "Over to you.")
                lesson.ask_ready(turn)
            case ByHand(command=LoadSong()) if idle:
                lesson.ask(turn, f"Shall I play {turn.state.song.title} for you first?", lesson.introduce)
            case Cued(takes_over=True) if idle and not (turn.question or turn.music):
                lesson.ask(turn, f"Shall we go on with {turn.state.song.title}?", lesson.start)
            case Silence() if idle and turn.state.paused:
                turn.say("Take your time, and tell me how the gloves feel.")
            case Silence() if idle:
                turn.say("Take your time. Say help if you would like me to explain.")
                turn.question = self._open_question if lesson.offer else ""
            case Silence():
                way = "press Stop" if turn.here.in_a_browser else "press Escape to stop"
                turn.say(f"The music is waiting for you: play the note under the line, or {way}.")

    def _use_the_pause(self, turn: Turn, now_s: float) -> None:
        pupil, acquaintance = self._lesson.pupil, self._conversation.acquaintance
        if pupil.has_run_out_of_time(now_s):
            turn.say(f"Our {pupil.minutes} minutes are up.")
            closing.sum_up(turn, pupil)
            pupil.began_s = math.inf
            self._lesson.ask(turn, "Shall we end with one more play-through?", self._lesson.start)
        elif (
            self._lesson.offer == self._lesson.start
            and len(pupil.takes) % 2
            and pupil.takes[-1][1].accuracy >= _WENT_WELL
            and pupil.takes[-1][1].heard_enough
        ):
            acquaintance.ask_next(turn)

    def _greet(self, turn: Turn, arrived: Arrived) -> None:
        if arrived.known and arrived.known.takes:
            turn.say(f"Welcome back, {self._learner}!")
        else:
            turn.say(f"Hello{f', {self._learner}' if self._learner else ''}!")
            if not turn.here.child:
                turn.say(WHO_I_AM)
                turn.say("Tell me about yourself whenever you like, and ask me anything about the music.")
        if turn.state.spared and turn.state.can_wear_gloves:
            turn.say(f"The {turn.guides} will leave your {fingers_in_words(turn.state.spared)} alone.")
        if turn.here.declined_gloves and turn.state.can_wear_gloves:
            turn.say(f"The {turn.guides} stay off until you ask for them.")
        if arrived.known:
            self._conversation.acquaintance.goal.count_down(turn)
            self._conversation.memory.welcome(turn, arrived.known, arrived.song_chosen)
        if turn.question:
            return
        title = turn.state.song.title
        if arrived.song_chosen or title != self._library.entries[0].title:
            question = f"Today we have {title}. Shall I play it for you first?"
        else:
            question = (
                f"Shall we begin with {title}, which has only three notes? Say yes, or name another song."
            )
        self._lesson.ask(turn, question, self._lesson.introduce)
