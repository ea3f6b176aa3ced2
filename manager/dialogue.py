"""The manager: a state machine that stands between learner, teacher and machine. It does no I/O.

waiting ──news──► asked ──pieces──► speak, then run each call ──Wait──► waiting
                    ▲                         │
                    └──── no Wait, or a refused call (both bounded)
"""

import math
from collections.abc import Iterable
from itertools import count

import prompts
from manager import actions
from manager.actions import Action, CallFinished, MusicStopped, Record, ReplyEnded, SpeechEnded
from manager.agenda import Agenda
from manager.functions.catalogue import Wait
from manager.history import DEFAULT_TOKEN_BUDGET, History
from manager.news import Arrived, ByHand, Heard, News, in_words
from manager.recap import Recap
from manager.reply.parser import Thought
from manager.reply.reply import Reply, Step
from manager.teachers.interface import Call, Handover, Piece, Request, Speech, Text, Usage
from music_machine.commands import Command, InterruptSession, Outcome, PlayReference, StartSession
from music_machine.events import Event, Notice, PracticeStarted, StateChanged
from music_machine.instruments.messages import NoteOn
from music_machine.state import MachineState

MOST_ASKS_PER_TURN = 12
MOST_FAULTY_REPLIES_RUNNING = 4
_GAVE_UP = "The teacher lost its way, so its turn was ended. Speak again, or restart with --teacher coach."

Input = News | Event | Piece | ReplyEnded | SpeechEnded | CallFinished | MusicStopped


class Dialogue:
    def __init__(self, learner: str, state: MachineState, token_budget: int = DEFAULT_TOKEN_BUDGET) -> None:
        self._learner = learner
        self._state = state
        self._agenda = Agenda()
        self._recap = Recap(learner)
        self._history = History(token_budget, lambda: self._recap.in_words(self._state))
        self._spare_ids = (f"call{number:05}" for number in count(1))
        self._out: list[Action] = []
        self._reply: Reply | None = None
        self._running: Step | None = None
        self._last_done: Command | None = None
        self._speaking = False
        self._stopping = False
        self._overtaken = False
        self._owes_answer = False
        self._asks = 0
        self._faulty_replies = 0
        self._tokens_used = 0

    @property
    def waiting(self) -> bool:
        return self._reply is None and not self._stopping

    @property
    def deadline_s(self) -> float:
        return self._agenda.due_s(self._state.activity, self._free_timing) if self.waiting else math.inf

    def handle(self, inputs: Iterable[Input], now_s: float) -> list[Action]:
        for item in inputs:
            self._take_in(item, now_s)
        if self._reply:
            self._carry_on(self._reply, now_s)
        if self.waiting:
            self._agenda.notice_silence(now_s, self._state.activity, self._free_timing)
            if self.deadline_s <= now_s:
                self._asks = self._faulty_replies = 0
                self._ask()
        out, self._out = self._out, []
        return out

    @property
    def _free_timing(self) -> bool:
        return self._state.haptics.timing == "free"

    def _take_in(self, item: Input, now_s: float) -> None:
        if isinstance(item, News):
            self._hear_of(item, now_s)
        elif isinstance(item, StateChanged):
            self._state = item.state
        elif isinstance(item, NoteOn):
            self._agenda.note_played(now_s)
        elif isinstance(item, SpeechEnded):
            self._speaking = False
        elif isinstance(item, MusicStopped):
            self._stopping = False
        elif isinstance(item, Usage):
            self._tokens_used += item.prompt_tokens + item.reply_tokens
            self._record("usage", **vars(item), total_tokens=self._tokens_used)
        elif self._reply:
            self._add_to(self._reply, item)

    def _add_to(self, reply: Reply, item: Input) -> None:
        if isinstance(item, Text | Speech | Call):
            self._think(reply.add(item))
        elif isinstance(item, ReplyEnded):
            self._think(reply.end())
        elif isinstance(item, Handover):
            reply.start_over()
            self._record("teacher", teacher=item.teacher, reason=item.reason)
        elif isinstance(item, CallFinished) and self._running:
            step, self._running = self._running, None
            self._last_done = step.command if item.outcome.ok else None
            self._answer(reply, step, item.outcome)

    def _hear_of(self, news: News, now_s: float) -> None:
        if not isinstance(news, PracticeStarted | Notice):
            self._last_done = None
        if isinstance(news, Heard):
            self._record("heard", text=news.text)
            # A start may be under way, whose news has not arrived yet.
            if self._state.activity != "idle" or self._running:
                self._stopping = True
                self._out.append(actions.StopMusic())
        if isinstance(news, Heard) or (
            isinstance(news, ByHand) and isinstance(news.command, InterruptSession)
        ):
            self._overtaken = self._reply is not None
            self._out += [actions.Hurry()] * self._speaking
        self._recap.note(news, self._state)
        self._agenda.add(news, now_s)

    def _carry_on(self, reply: Reply, now_s: float) -> None:
        while not (self._speaking or self._running or self._stopping):
            if speech := reply.next_speech():
                self._speaking = True
                self._record("speech", text=speech)
                self._out += [actions.Say(speech), *[actions.Hurry()] * self._overtaken]
            elif not reply.ended:
                # Calls wait for the end of the stream: a thought left open would void them.
                return
            elif reply.steps and isinstance(step := reply.steps.popleft(), Step):
                self._begin(reply, step)
            else:
                self._conclude(reply, now_s)
                return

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
        elif self._overtaken and isinstance(command, StartSession | PlayReference):
            self._answer(reply, step, Outcome(False, prompts.message("not_run_overtaken")), at_fault=False)
        else:
            self._running = step
            self._out.append(actions.Run(command))

    def _answer(self, reply: Reply, step: Step, outcome: Outcome, at_fault: bool = True) -> None:
        reply.answer(step, outcome)
        if at_fault and not outcome.ok:
            reply.refusals.append(outcome.text)
        self._record(
            "call", name=step.call.name, arguments=step.arguments, ok=outcome.ok, result=outcome.text
        )

    def _conclude(self, reply: Reply, now_s: float) -> None:
        self._reply = None
        messages = reply.messages()
        for message in messages:
            self._history.add(message)
        unanswered = self._owes_answer = self._owes_answer and reply.empty
        faulty = reply.unclosed_thought or bool(reply.refusals) or unanswered
        self._faulty_replies = self._faulty_replies + 1 if faulty else 0
        if reply.unclosed_thought:
            self._tell(prompts.message("unclosed_thought"))
        if not faulty and (reply.waits or reply.empty):
            self._agenda.teacher_waits(now_s)
        elif self._faulty_replies > MOST_FAULTY_REPLIES_RUNNING or self._asks >= MOST_ASKS_PER_TURN:
            self._record("notice", text=_GAVE_UP)
            self._owes_answer = False
            self._agenda.teacher_waits(now_s)
        else:
            # Some servers would take a last message of the model's own as text to be continued.
            only_spoke = not faulty and len(messages) == 1
            nudge = "empty_reply" if unanswered else "not_waiting" if only_spoke else ""
            self._ask(tuple(reply.refusals), nudge and prompts.message(nudge))

    def _ask(self, refusals: tuple[str, ...] = (), if_no_news: str = "") -> None:
        news = self._agenda.take()
        if words := "\n".join(in_words(item, self._learner, self._state) for item in news) or if_no_news:
            self._tell(words)
        self._owes_answer |= any(isinstance(item, Arrived | Heard) for item in news)
        self._asks += 1
        self._overtaken = False
        self._reply = Reply(self._spare_ids)
        self._out.append(
            actions.Ask(Request(self._history.for_request(), tuple(news), refusals, self._state))
        )

    def _tell(self, words: str) -> None:
        self._history.add({"role": "user", "content": words})
        self._record("told", text=words)

    def _think(self, thoughts: list[Thought]) -> None:
        for thought in thoughts:
            self._record("thought", text=thought.text)

    def _record(self, event: str, /, **fields: object) -> None:
        self._out.append(Record(event, fields))
