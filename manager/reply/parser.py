"""Splits a reply's text into thought, speech and calls, wherever the stream happens to cut it.

Speech is let out a phrase at a time. No opening mark holds the end of a sentence, and after a bracket
only that counts as an end, so the first half of a mark can never be spoken.
"""

import json
import re
from dataclasses import dataclass

from manager.reply.markup import WRITTEN_CALL, calls_in
from manager.reply.phrases import first_phrase_end
from manager.teachers.interface import Call, Speech, Thought

_DOUBLE_QUOTES = '["“”„‟]{3,}'
_SINGLE_QUOTES = "['‘’]{3,}"
_NEVER = r"(?!)"


@dataclass(frozen=True)
class _Block:
    opening: str
    closing: str
    is_thought: bool = False


_JSON = _Block(r"\{(?=\s*[\"'])", _NEVER)
_BLOCKS = (
    _Block(_DOUBLE_QUOTES, _DOUBLE_QUOTES, is_thought=True),
    _Block(_SINGLE_QUOTES, _SINGLE_QUOTES, is_thought=True),
    _Block(r"<think(?:ing)?>", r"</think(?:ing)?>", is_thought=True),
    _Block(r"<(?:tool|function)_calls?>", r"</(?:tool|function)_calls?>"),
    _Block(r"<tool_response>", r"</tool_response>"),
    _Block(r"<function=", r"</function>"),
    _Block(r"\[TOOL_CALLS\]|<\|python_tag\|>|<[|｜]tool", _NEVER),
    _Block(r"```", r"```"),
    _Block(WRITTEN_CALL, r'\A(?:"[^"]*"|[^)"])*\)'),
    _JSON,
)
_OPENING = re.compile("|".join(f"({block.opening})" for block in _BLOCKS))
_SENTENCE_END = re.compile(r"[.!?…][\"”’)]?\s|[。！？]|(?<![{\[\s])\s*\n")
_BRACKET = re.compile(r"[<{\[]")
_UNSPOKEN = re.compile(r"<\|[^>]*\|>|</?[A-Za-z][^<>]*>|\*+|`|^\s*(?:#+|-)\s|^[\s\],]+|[\s\[]+$")

Part = Thought | Speech | Call


class ReplyParser:
    """Turns a model's streamed text into thoughts, speech and calls."""

    def __init__(self) -> None:
        self.unclosed_thought = False
        self._buffer = ""
        self._block: _Block | None = None
        self._opening = ""

    def feed(self, text: str) -> list[Part]:
        self._buffer += text
        return self._parse(final=False)

    def finish(self) -> list[Part]:
        parts = self._parse(final=True)
        if self._block:
            self.unclosed_thought = self._block.is_thought
            return parts + self._close(self._block, len(self._buffer), len(self._buffer))
        return parts + _speech(self._take(len(self._buffer)))

    def _parse(self, final: bool) -> list[Part]:
        parts: list[Part] = []
        while True:
            if self._block:
                span = self._closing_span(self._block, final)
                if not span:
                    return parts
                parts += self._close(self._block, *span)
                continue
            opening = _OPENING.search(self._buffer)
            if end := _speech_end(self._buffer[: opening.start() if opening else None]):
                parts += _speech(self._take(end))
            # A run of quotes at the very end may still grow.
            elif opening and (final or opening.end() < len(self._buffer)):
                parts += _speech(self._take(opening.start()))
                self._opening = self._take(len(opening[0]))
                block = _BLOCKS[(opening.lastindex or 1) - 1]
                empty_thought = block.opening in (_DOUBLE_QUOTES, _SINGLE_QUOTES) and len(self._opening) >= 6
                self._block = None if empty_thought else block
            else:
                return parts

    def _closing_span(self, block: _Block, final: bool) -> tuple[int, int] | None:
        if block is _JSON:
            try:
                end = json.JSONDecoder().raw_decode("{" + self._buffer)[1] - 1
            except (ValueError, RecursionError):
                return None
            return end, end
        closing = re.search(block.closing, self._buffer)
        return closing.span() if closing and (final or closing.end() < len(self._buffer)) else None

    def _close(self, block: _Block, start: int, end: int) -> list[Part]:
        self._block = None
        text = self._take(end)
        if block.is_thought:
            return [Thought(text[:start].strip())] if text[:start].strip() else []
        return list(calls_in(self._opening + text))

    def _take(self, length: int) -> str:
        taken, self._buffer = self._buffer[:length], self._buffer[length:]
        return taken


def _speech_end(text: str) -> int | None:
    sentence = _SENTENCE_END.search(text)
    phrase_end = first_phrase_end(_BRACKET.split(text[: sentence.end() if sentence else None], maxsplit=1)[0])
    return phrase_end or (sentence.end() if sentence else None)


def _speech(text: str) -> list[Part]:
    spoken = " ".join(_UNSPOKEN.sub("", text).split())
    return [Speech(spoken)] if any(character.isalnum() for character in spoken) else []
