"""One reply on its way: the steps still to be taken, and what the history will keep of it."""

import json
import re
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import prompts
from manager.functions import catalogue
from manager.functions.calls import Wait
from manager.reply.parser import Part, ReplyParser
from manager.teachers.history import Message
from manager.teachers.interface import Call, Speech, Text, Thought
from music_machine.commands import Command, Outcome, PointAt
from songs.errors import BadInput

MOST_CALLS = 16


@dataclass
class Step:
    """A call, with its command if it passed the checks, and otherwise the reason why not."""

    call: Call
    arguments: dict[str, Any] = field(default_factory=dict)
    command: Command | None = None
    fault: str = ""


class Reply:
    """One reply of the teacher's, as steps to take and then as messages for the history."""

    def __init__(self, spare_ids: Iterator[str], own_functions: Collection[str] = ()) -> None:
        self.ended = False
        self.waits = self.started_music = False
        self.was_cut_off = False
        self.refusals: list[str] = []
        self.steps: deque[Speech | Step] = deque()
        self._spare_ids = spare_ids
        self._own_functions = own_functions
        self._parser = ReplyParser()
        self._content: list[Thought | Speech] = []
        self._words_heard = 0
        self._call_count = 0
        self._answered: list[tuple[Step, str]] = []

    @property
    def unclosed_thought(self) -> bool:
        return self._parser.unclosed_thought

    @property
    def empty(self) -> bool:
        return not self._content and not self._call_count

    @property
    def points_next(self) -> bool:
        """A model's calls follow all its words. Pointing must not wait until those have been spoken."""
        return (
            bool(self.steps)
            and isinstance(self.steps[0], Step)
            and isinstance(self.steps[0].command, PointAt)
            and not self._answered
            and not any(isinstance(step, Speech) for step in self.steps)
        )

    @property
    def ends_the_turn(self) -> bool:
        return self.waits or self.started_music or self.only_asks or self.empty

    @property
    def only_asks(self) -> bool:
        """It ends in a question, and has at most pointed."""
        speech = [part.text for part in self._content if isinstance(part, Speech)]
        only_points = all(isinstance(step.command, PointAt | Wait) for step, _ in self._answered)
        return only_points and bool(speech) and speech[-1].rstrip(" \"'”’)").endswith(("?", "？"))

    def add(self, piece: Text | Part) -> list[Thought]:
        if isinstance(piece, Text):
            return self._queue(self._parser.feed(piece.text))
        # Text that the parser still holds came first.
        return self._queue([*self._parser.finish(), piece])

    def end(self) -> list[Thought]:
        self.ended = True
        return self._queue(self._parser.finish())

    def start_over(self) -> None:
        self._parser = ReplyParser()
        self.steps = deque(step for step in self.steps if isinstance(step, Speech))

    def next_speech(self) -> str:
        """All the speech up to the next call."""
        sentences = []
        while self.steps and isinstance(speech := self.steps[0], Speech):
            sentences.append(speech.text)
            self.steps.popleft()
        return " ".join(sentences)

    def note_heard(self, text: str) -> None:
        self._words_heard += len(text.split())

    def cut_off(self) -> list[Step]:
        """Returns the calls that will now never run."""
        dropped = [step for step in self.steps if isinstance(step, Step)]
        self.steps.clear()
        self.ended = self.was_cut_off = True
        self._parser = ReplyParser()
        return dropped

    def answer(self, step: Step, outcome: Outcome) -> None:
        result = outcome.text if outcome.ok else prompts.message("error", reason=outcome.text)
        self._answered.append((step, result))

    def messages(self) -> list[Message]:
        content = self._as_heard()
        # A Wait that was not needed would cost its tokens in every later request.
        needless = self.started_music or (self.only_asks and bool(content))
        answered = [each for each in self._answered if not (needless and isinstance(each[0].command, Wait))]
        if not content and not answered:
            return []
        said: Message = {"role": "assistant", "content": content}
        if answered:
            said["tool_calls"] = [_as_tool_call(step) for step, _ in answered]
        results = ({"role": "tool", "tool_call_id": s.call.id, "content": text} for s, text in answered)
        return [said, *results]

    def _as_heard(self) -> str:
        kept, words_left = [], self._words_heard
        for part in self._content:
            if isinstance(part, Thought):
                kept.append(f'"""{part.text}"""')
                continue
            words = part.text.split()
            kept += words[:words_left]
            if (words_left := words_left - len(words)) < 0:
                break
        return "" if self.was_cut_off and not self._words_heard else " ".join(kept)

    def _queue(self, parts: list[Part]) -> list[Thought]:
        for part in parts:
            if isinstance(part, Thought):
                self._content.append(part)
            elif isinstance(part, Speech):
                self._content.append(part)
                self.steps.append(part)
            elif self._call_count < MOST_CALLS:
                self._call_count += 1
                self.steps.append(self._check(part))
            elif self._call_count == MOST_CALLS and not isinstance((step := self._check(part)).command, Wait):
                # One refusal stands for all the rest, so that an endless reply cannot fill the history.
                self._call_count += 1
                fault = prompts.message("not_run_too_many", most=MOST_CALLS)
                self.steps.append(replace(step, command=None, fault=fault))
        return [part for part in parts if isinstance(part, Thought)]

    def _check(self, call: Call) -> Step:
        taken = any(isinstance(step, Step) and step.call.id == call.id for step in self.steps)
        call_id = next(self._spare_ids) if taken or not call.id else call.id
        step = Step(replace(call, id=call_id, name=call.name.removeprefix("functions.")))
        try:
            step.arguments = catalogue.read_arguments(call.arguments)
            step.command = catalogue.checked(step.call.name, step.arguments, self._own_functions)
        except BadInput as fault:
            step.fault = str(fault)
        return step


def _as_tool_call(step: Step) -> dict[str, Any]:
    """Servers refuse a history that holds broken JSON or an odd name, even one that they sent."""
    call = step.call
    # The coach may note an age while it stands in, and the model gets this history when it is back.
    is_age = call.name == "Remember" and step.arguments.get("about") == "age"
    arguments = json.dumps(step.arguments | ({"text": "private"} if is_age else {}), ensure_ascii=False)
    function = {
        **call.extras.get("function", {}),
        "name": re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64] or "unnamed",
        "arguments": arguments if len(arguments) < 1000 else "{}",
    }
    return {**call.extras, "id": call.id, "type": "function", "function": function}
