"""The one check before anything about a learner goes to a model: consent, and no child's name."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import prompts
from manager.teachers.history import Message
from manager.teachers.interface import Call, Piece, TeacherFailed, Text
from manager.teachers.names import Names, Writer
from songs.errors import BadInput

if TYPE_CHECKING:
    from learner.store.learner import Learner

_MARK = re.compile(r"\[name(\d{0,4})\]", re.IGNORECASE)
_MARK_BEGUN = re.compile(r"\[(?:n|na|nam|name\d{0,4})?\Z", re.IGNORECASE)
NO_CONSENT = "A child needs an adult's consent to use a model. An adult can give it in the studio."


class Barred(TeacherFailed):
    pass


def _nobody(name: str) -> None:
    return None


class Gate:
    """Checks consent, and takes children's names out, before anything goes to a model.

    For what concerns these learners. It can be pickled, for the voice's process.
    """

    def __init__(
        self, learners: Iterable[str] = (), find: "Callable[[str], Learner | None]" = _nobody
    ) -> None:
        self.learners = tuple(learners)
        self._find = find
        self._children: dict[str, str] = {}
        self._names = Names()
        self._hidden: list[str] = []
        self._lacking_consent()

    def lacks_consent(self) -> str | None:
        """The child who lacks it now, if any. Each call reads the store afresh."""
        try:
            return self._lacking_consent()
        except BadInput:
            # While the store is out of reach, an adult's lesson goes on.
            return next(iter(self._children), None)

    def check(self) -> None:
        if self.lacks_consent():
            raise Barred(NO_CONSENT)

    def let_out(self, messages: list[Message]) -> list[Message]:
        """The first message is Fipple's own, and the same for everyone."""
        self.check()
        if not self._names:
            return messages
        system, *rest = messages
        for message in rest:
            if message["role"] == "user" and isinstance(message["content"], str):
                self._names.add_introduced(message["content"])
        note = prompts.sections("models")["hidden_name"]
        return [system | {"content": f"{system['content']}\n\n{note}"}, *map(self._hidden_message, rest)]

    def let_in(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        held = ""
        for piece in pieces:
            if isinstance(piece, Text) and self._names:
                text = held + piece.text
                cut = begun.start() if (begun := _MARK_BEGUN.search(text)) else len(text)
                held = text[cut:]
                yield Text(self.restore(text[:cut]))
                continue
            if held:
                yield Text(held)
            held = ""
            if isinstance(piece, Call):
                piece = replace(piece, arguments=self._restore(piece.arguments, _escaped))
            yield piece

    def let_out_speech(self, text: str) -> str:
        """A voice would read a mark aloud, so the name is left out."""
        self.check()
        for begin, end in reversed(list(self._names.spans(text, "assistant"))):
            text = text[:begin].rstrip(", ") + re.sub(r"^['’]s\b", "", text[end:])
        return text

    def hide(self, text: str, writer: Writer = "tool") -> str:
        """Each spelling has a mark of its own, so that a recording's name comes back as it was."""
        parts, done = [], 0
        for begin, end in self._names.spans(text, writer):
            if (spelling := text[begin:end]) not in self._hidden:
                self._hidden.append(spelling)
            number = self._hidden.index(spelling) + 1
            parts += [text[done:begin], "[name]" if number == 1 else f"[name{number}]"]
            done = end
        return "".join(parts) + text[done:]

    def restore(self, text: str) -> str:
        return self._restore(text, str)

    def _restore(self, text: str, written: Callable[[str], str]) -> str:
        def spelling(mark: re.Match[str]) -> str:
            index = int(mark[1] or 1) - 1
            return written(self._hidden[index if index < len(self._hidden) else 0])

        return _MARK.sub(spelling, text) if self._hidden else text

    def _hidden_message(self, message: Message) -> Message:
        hidden = dict(message)
        if isinstance(message["content"], str):
            hidden["content"] = self.hide(message["content"], message["role"])
        if "tool_calls" in message:
            hidden["tool_calls"] = [self._hidden_call(call) for call in message["tool_calls"]]
        return hidden

    def _hidden_call(self, call: dict[str, Any]) -> dict[str, Any]:
        def hide_value(text: str) -> str:
            return self.hide(f'"{text}"')[1:-1]

        arguments = with_texts_changed(json.loads(call["function"]["arguments"]), hide_value)
        return call | {
            "function": call["function"] | {"arguments": json.dumps(arguments, ensure_ascii=False)}
        }

    def _lacking_consent(self) -> str | None:
        lacking = None
        for name in self.learners:
            learner = self._find(name)
            profile = learner.profile() if learner else None
            if learner and profile and profile.child and name not in self._children:
                self._children[name] = learner.id
                self._names.add(learner.name)
                self._hidden.append(learner.name)
            # Deleting a child takes the consent with it, whoever has that name next.
            deleted = name in self._children and not (learner and learner.id == self._children[name])
            if deleted or (profile and not profile.may_use_a_model):
                lacking = lacking or name
        return lacking


def with_texts_changed(value: Any, change: Callable[[str], str]) -> Any:
    """Of a JSON value. Its keys stay."""
    if isinstance(value, dict):
        return {key: with_texts_changed(inner, change) for key, inner in value.items()}
    if isinstance(value, list):
        return [with_texts_changed(inner, change) for inner in value]
    return change(value) if isinstance(value, str) else value


def _escaped(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]
