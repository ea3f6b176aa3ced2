"""The manager: a state machine that stands between learner, teacher and machine. It does no I/O.

waiting ──news──► asked ──pieces──► speak, then run each call ──Wait──► waiting
                    ▲                         │
                    └──── no Wait, or a refused call (both bounded)

Music that has started, or a reply that only asks a question, counts as Wait.
A voice holds all of this still. Words then cut the reply off; after a cough it carries on.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count

import prompts
from manager.context.news import (
    Answered,
    Arrived,
    Aside,
    Attached,
    ByHand,
    GlovesChanged,
    Heard,
    News,
    in_words,
)
from manager.context.recap import Recap
from manager.dialogue import actions
from manager.dialogue.actions import (
    Action,
    CallFinished,
    Draft,
    MusicStopped,
    Record,
    ReplyEnded,
    Said,
    SpeechEnded,
)
from manager.dialogue.agenda import Agenda, calls_for_action
from manager.dialogue.floor import Floor, Voice
from manager.functions.calls import Remember, Wait
from manager.functions.catalogue import function_of
from manager.journal_lines import (
    CallLine,
    HeardLine,
    Line,
    NoticeLine,
    SpeechLine,
    TeacherLine,
    ThoughtLine,
    ToldLine,
    UsageLine,
)
from manager.reply.phrases import SENTENCE_END
from manager.reply.reply import Reply, Step
from manager.teachers.history import DEFAULT_TOKEN_BUDGET, History, Message
from manager.teachers.interface import Call, Handover, Piece, Request, Speech, Text, Thought, Usage
from manager.teachers.preamble import preamble_for
from music_machine.commands import Command, InterruptSession, Outcome
from music_machine.events import Notice, PracticeStarted, Progress, ReferenceEnded, StateChanged
from music_machine.instruments.messages import NoteOn
from music_machine.state import MachineState

MOST_ASKS_PER_TURN = 12
MOST_FAULTY_REPLIES_RUNNING = 4
GAVE_UP = "The teacher lost its way, so its turn was ended. Speak again, or restart with --teacher coach."

Answer = ReplyEnded | Said | SpeechEnded | CallFinished | MusicStopped
Input = News | Answered | StateChanged | NoteOn | Piece | Voice | Answer


class Dialogue:
    """Decides when the teacher is asked, heard and obeyed: inputs go in, and actions come out."""

    def __init__(self, learner: str, state: MachineState, token_budget: int = DEFAULT_TOKEN_BUDGET) -> None:
        self.learner = learner
        self.token_budget = token_budget
        self._state = state
        self._agenda = Agenda()
        self._floor = Floor()
        self._recap = Recap(learner)
        self._arrived = Arrived(song_chosen=False)
        preamble = preamble_for(state.instrument, self._arrived)
        self._history = History(token_budget, lambda: self._recap.in_words(self._state), preamble)
        self._spare_ids = (f"call{number:05}" for number in count(1))
        self._out: list[Action] = []
        self._reply: Reply | None = None
        self._running: Step | None = None
        self._last_done: Command | None = None
        self._speaking = False
        self._stopping = False
        self._unrecorded_speech = ""
        self._news_to_repeat: tuple[News, ...] = ()
        self._turns_unrecorded: list[Heard | Answered] = []
        self._cut_short = False
        self._last_call_ok = False
        self._owes_answer = False
        self._asks = 0
        self._faulty_replies = 0
        self._tokens_used = 0
        self._statement = self._question = ""
        """The manager's own words about the gloves. They open and close the teacher's next turn."""
        self._putting_question = self._teacher_muted = self._teacher_waits = False
        self._aside: Aside | None = None
        self._aside_reply: Reply | None = None
        self._asides_question = ""
        self.question_was_heard = False
        """That question is the last thing that the learner has heard, so a bare yes answers it."""

    @property
    def waiting(self) -> bool:
        return self._reply is None and not self._stopping

    @property
    def listening(self) -> bool:
        return self._floor.taken

    @property
    def deadline_s(self) -> float:
        free = self.waiting and not (self._floor.taken or self._teacher_waits)
        return self._agenda.due_s(self._state.activity, self._free_timing) if free else math.inf

    def handle(self, inputs: Iterable[Input], now_s: float) -> list[Action]:
        for item in inputs:
            self._take_in(item, now_s)
        if self._reply:
            self._carry_on(self._reply, now_s)
        # What was heard of a reply stands in the journal before the words that cut it off.
        while self._turns_unrecorded and not (self._reply and self._reply.was_cut_off):
            turn = self._turns_unrecorded.pop(0)
            self._record(HeardLine(turn.text, turn.last_word_s))
        if self.waiting and (draft := self._floor.take_draft()) and not self._teacher_waits:
            self._anticipate(draft)
        if self._aside and self.waiting and not self._floor.taken and self._state.activity == "idle":
            self._speak_aside(self._aside, now_s)
        if self.waiting and not (self._floor.taken or self._teacher_waits):
            self._agenda.notice_silence(now_s, self._state.activity, self._free_timing)
            if self.deadline_s <= now_s:
                self._asks = self._faulty_replies = 0
                self._ask()
        out, self._out = self._out, []
        return out

    def closing_request(self) -> Request:
        """For the note that closes the workshop."""
        words = "\n".join(filter(None, [self._in_words(self._agenda.news), prompts.message("closing")]))
        return self._request((), {"role": "user", "content": words})

    @property
    def _free_timing(self) -> bool:
        return self._state.haptics.timing == "free"

    def _take_in(self, item: Input, now_s: float) -> None:
        if isinstance(item, News):
            self._hear_of(item, now_s)
        elif isinstance(item, Answered):
            self._take_turn(item)
        elif isinstance(item, StateChanged):
            before, self._state = self._state, item.state
            if before.instrument != item.state.instrument:
                self._history.begin_with(preamble_for(item.state.instrument, self._arrived))
        elif isinstance(item, NoteOn):
            self._agenda.note_played(now_s)
        elif isinstance(item, Voice):
            self._out += self._floor.follow(item)
            if isinstance(item, Draft):
                self._stop_music()
                self._cut_off()
        elif isinstance(item, Said):
            self._note_said(item.text)
        elif isinstance(item, SpeechEnded):
            self._speaking = False
        elif isinstance(item, MusicStopped):
            self._stopping = False
        elif isinstance(item, Usage):
            self._tokens_used += item.prompt_tokens + item.reply_tokens
            self._record(
                UsageLine(
                    item.prompt_tokens,
                    item.reply_tokens,
                    item.cached_tokens,
                    item.estimated,
                    self._tokens_used,
                )
            )
        elif self._reply:
            self._add_to(self._reply, item)

    def _add_to(self, reply: Reply, item: Input) -> None:
        if reply.was_cut_off and not isinstance(item, CallFinished):
            return
        if isinstance(item, Text | Speech | Thought | Call):
            self._think(reply.add(item))
        elif isinstance(item, ReplyEnded):
            self._think(reply.end())
        elif isinstance(item, Handover):
            reply.start_over()
            self._record(TeacherLine(item.teacher, item.reason))
        elif isinstance(item, CallFinished) and self._running:
            step, self._running = self._running, None
            self._last_done = step.command if item.outcome.ok else None
            if self._last_done:
                reply.started_music |= function_of(self._last_done).starts_music
            if isinstance(self._last_done, Remember) and self._last_done.about != "age":
                self._recap.note_saved(self._last_done.about, self._last_done.text)
            self._answer(reply, step, item.outcome)

    def _hear_of(self, news: News, now_s: float) -> None:
        if not isinstance(news, PracticeStarted | Notice | Attached):
            self._last_done = None
        if isinstance(news, Arrived):
            self._arrived = news
            self._history.begin_with(preamble_for(self._state.instrument, news))
        elif isinstance(news, GlovesChanged):
            self._note_gloves(news)
        elif isinstance(news, Aside):
            self._aside = news if news.statement else None
            self._teacher_waits, self.question_was_heard = news.teacher_waits, False
            self._agenda.teacher_waits(now_s)
        elif isinstance(news, Heard):
            self._aside, self._teacher_waits = None, False
            self._stop_music()
            self._take_turn(news)
        elif isinstance(news, ByHand) and isinstance(news.command, InterruptSession):
            self._news_to_repeat = ()
            self._cut_off()
        self._recap.note(news, self._state)
        if self._is_worth_telling(news):
            self._agenda.add(news, now_s)

    def _take_turn(self, turn: Heard | Answered) -> None:
        self._cut_off()
        self._turns_unrecorded.append(turn)
        # Typed words too: they must get through, even if the microphone died in mid-sentence.
        self._out += self._floor.give_back()

    def _is_worth_telling(self, news: News) -> bool:
        if isinstance(news, Aside):
            return bool(news.statement)
        if self._state.routine:
            # The machine leads it by itself, so the teacher is told only of its takes and its end.
            return not isinstance(news, PracticeStarted | Progress | ReferenceEnded)
        if self._arrived.surroundings.every_report:
            return True
        if isinstance(news, Progress):
            return calls_for_action(news)
        return not (isinstance(news, ReferenceEnded) and news.practice_follows)

    def _note_gloves(self, news: GlovesChanged) -> None:
        self.question_was_heard = False
        if news.aloud:
            self._statement, self._question = news.statement, news.question
            self._teacher_muted = news.is_whole_answer
        else:
            self._record(NoticeLine(news.statement))
        # The answer comes behind the machine's new state, which the teacher must see.
        if not self._stopping:
            self._stopping = True
            self._out.append(actions.StopMusic())

    def _stop_music(self) -> None:
        # A start may be under way, whose news has not arrived yet.
        if not self._stopping and (self._state.activity != "idle" or self._running):
            self._stopping = True
            self._out.append(actions.StopMusic())

    def _cut_off(self) -> None:
        if not self._reply or self._reply.was_cut_off:
            return
        self._speaking = True
        self._out.append(actions.CutOff())
        for step in self._reply.cut_off():
            self._record_call(step, Outcome(False, prompts.message("not_run_overtaken")))

    def _note_said(self, text: str) -> None:
        if self._reply:
            self._reply.note_heard(text)
        self.question_was_heard = self._putting_question
        self._unrecorded_speech = f"{self._unrecorded_speech} {text}".strip()
        if SENTENCE_END.search(text):
            self._record_speech()

    def _carry_on(self, reply: Reply, now_s: float) -> None:
        while not (self._running or self._stopping):
            if (speech := reply.next_speech()) and not self._teacher_muted:
                self._speaking = True
                self._out.append(actions.Say(speech))
            # Calls wait for the end of the stream: a thought left open would void them.
            if not reply.ended or (self._speaking and not reply.points_next):
                return
            if not self._speaking:
                self._record_speech()
            if not reply.steps:
                self._conclude(reply, now_s)
                return
            step = reply.steps[0]
            assert isinstance(step, Step)
            if self._floor.taken and not isinstance(step.command, Wait):
                return
            reply.steps.popleft()
            self._begin(reply, step)

    def _begin(self, reply: Reply, step: Step) -> None:
        command = step.command
        if reply.unclosed_thought:
            self._answer(reply, step, Outcome(False, prompts.message("not_run_unclosed")))
        elif command is None:
            self._answer(reply, step, Outcome(False, step.fault))
        elif isinstance(command, Wait):
            reply.waits = True
            self._answer(reply, step, Outcome(True, prompts.message("waiting")))
        elif command == self._last_done:
            self._answer(reply, step, Outcome(False, prompts.message("not_run_repeat")), at_fault=False)
        else:
            self._running = step
            self._out.append(actions.Run(command))

    def _answer(self, reply: Reply, step: Step, outcome: Outcome, at_fault: bool = True) -> None:
        reply.answer(step, outcome)
        self._last_call_ok = outcome.ok
        if at_fault and not outcome.ok:
            reply.refusals.append(outcome.text)
        self._record_call(step, outcome)

    def _conclude(self, reply: Reply, now_s: float) -> None:
        self._reply, self._putting_question = None, False
        if reply is self._aside_reply:
            self._end_aside(reply, now_s)
            return
        messages = reply.messages()
        for message in messages:
            self._history.add(message)
        if reply.was_cut_off:
            if not self._statement:
                self._question, self._teacher_muted = "", False
            self._cut_short = bool(messages)
            self._news_to_repeat = (
                () if messages else tuple(n for n in self._news_to_repeat if isinstance(n, Heard))
            )
            self._agenda.teacher_waits(now_s)
            self._owes_answer = False
            return
        self._news_to_repeat = ()
        unanswered = self._owes_answer = self._owes_answer and reply.empty
        faulty = reply.unclosed_thought or bool(reply.refusals) or unanswered
        self._faulty_replies = self._faulty_replies + 1 if faulty else 0
        if reply.unclosed_thought:
            self._tell(prompts.message("unclosed_thought"))
        if not faulty and reply.ends_the_turn:
            self._end_turn(now_s)
        elif self._faulty_replies > MOST_FAULTY_REPLIES_RUNNING or self._asks >= MOST_ASKS_PER_TURN:
            self._record(NoticeLine(GAVE_UP))
            self._owes_answer = False
            self._end_turn(now_s)
        else:
            # Some servers would take a last message of the model's own as text to be continued.
            only_spoke = not faulty and len(messages) == 1
            nudge = "empty_reply" if unanswered else "not_waiting" if only_spoke else ""
            self._ask(tuple(reply.refusals), nudge and prompts.message(nudge))

    def _end_turn(self, now_s: float) -> None:
        self._agenda.teacher_waits(now_s)
        question, self._question, self._teacher_muted = self._question, "", False
        if question and self._state.activity == "idle":
            self._reply, self._putting_question = self._own_reply(question), True
            self._carry_on(self._reply, now_s)

    def _own_reply(self, words: str) -> Reply:
        reply = Reply(self._spare_ids)
        reply.add(Speech(words))
        reply.end()
        reply.waits = True
        return reply

    def _speak_aside(self, aside: Aside, now_s: float) -> None:
        self._aside, self._asides_question = None, aside.question
        self._reply = self._aside_reply = self._own_reply(aside.statement)
        self._carry_on(self._reply, now_s)

    def _end_aside(self, reply: Reply, now_s: float) -> None:
        """It stays out of the history, since the teacher is told of it as news."""
        question, self._asides_question = self._asides_question, ""
        self._agenda.teacher_waits(now_s)
        if question and self._teacher_waits and not (reply.was_cut_off or self._aside):
            self._reply = self._aside_reply = self._own_reply(question)
            self._putting_question = True
            self._carry_on(self._reply, now_s)

    def _ask(self, refusals: tuple[str, ...] = (), if_no_news: str = "") -> None:
        news = self._agenda.take()
        if words := self._in_words(news) or if_no_news:
            self._tell(words)
        self._owes_answer |= any(isinstance(item, Arrived | Heard) for item in news)
        self._asks += 1
        self._cut_short = False
        own = [function["name"] for function in self._arrived.surroundings.own_functions]
        self._reply = Reply(self._spare_ids, own)
        # A teacher made of rules reads no history, so it gets again what it was cut off from answering.
        self._news_to_repeat = (*self._news_to_repeat, *news)
        request = self._request(self._news_to_repeat)
        self._out.append(actions.Ask(replace(request, refusals=refusals, last_call_ok=self._last_call_ok)))
        if statement := self._statement:
            self._statement = ""
            self._reply.add(Speech(statement))
            self._speaking = True
            self._out.append(actions.Say(self._reply.next_speech()))

    def _anticipate(self, draft: Heard) -> None:
        news = (*self._agenda.news, draft)
        self._out.append(
            actions.Anticipate(self._request(news, {"role": "user", "content": self._in_words(news)}))
        )

    def _request(self, news: tuple[News, ...], *more: Message) -> Request:
        messages = [*self._history.for_request(), *more]
        return Request(messages, news, (), self._state, tools=self._history.preamble.tools)

    def _in_words(self, news: Sequence[News]) -> str:
        lines = [in_words(item, self.learner, self._state) for item in news]
        if self._cut_short:
            lines.insert(0, prompts.message("cut_off"))
        return "\n".join(lines)

    def _tell(self, words: str) -> None:
        self._history.add({"role": "user", "content": words})
        self._record(ToldLine(words))

    def _record_call(self, step: Step, outcome: Outcome) -> None:
        self._record(CallLine(step.call.name, step.arguments, outcome.ok, outcome.text))

    def _record_speech(self) -> None:
        if self._unrecorded_speech:
            self._record(SpeechLine(self._unrecorded_speech))
        self._unrecorded_speech = ""

    def _think(self, thoughts: list[Thought]) -> None:
        for thought in thoughts:
            self._record(ThoughtLine(thought.text))

    def _record(self, line: Line) -> None:
        self._out.append(Record(line))
