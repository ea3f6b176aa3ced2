"""The research system's scripts: a JSON array of chat messages, with its own names for things."""

import json
import re
from collections.abc import Iterator
from typing import Any

from manager.functions.catalogue import read_arguments
from manager.reply.parser import ReplyParser
from manager.script.text import MAX_LINE_CHARACTERS, NAME, Entry, LineFault, Script, one_line, write_call
from manager.teachers.interface import Speech, Thought
from music_machine.commands import FASTEST_TEMPO, SLOWEST_TEMPO
from songs.errors import BadInput
from songs.library import Library

_FUNCTIONS = {
    "wait": "Wait",
    "start_session": "StartSession",
    "interrupt_session": "InterruptSession",
    "play_reference_audio": "PlayReference",
    "set_haptic_mode": "SetHapticMode",
    "set_visual_feedback": "ToggleVisual",
    "load_song": "LoadSong",
    "select_segment": "SelectSegment",
    "modify_tempo": "ModifyTempo",
}
_ARGUMENTS = {"segment_begin": "begin", "segment_end": "end"}
# Its editions of these songs have more bars than ours.
_BARS_THERE = {"Twinkle Twinkle Little Star": 40, "Salley Gardens": 20}
_ADAPTIVE = re.compile(r"(fixed|free)[-_ ](?:tempo|timing)[-_ ]adaptive", re.IGNORECASE)
_QUOTED = re.compile(r"\b(?:says|said):\s*(?:[\"“](.*)[\"”]|(.+))")
# In the published script, the placeholder also replaced the "dan" of "guidance" and "dancer".
_INSIDE_A_WORD = re.compile(rf"{NAME}(?=c[ei])")
_SPACE = re.compile(r"\s*")


def parse_research_script(text: str, library: Library) -> Script:
    translator = _Translator(library)
    entries = []
    for line, message in _messages(text):
        try:
            entries += [Entry(keyword, words, line) for keyword, words in translator.translate(message, line)]
        except BadInput as problem:
            raise LineFault(line, problem) from problem
    return Script(tuple(entries), foreign=True, warnings=tuple(translator.warnings))


def _messages(text: str) -> Iterator[tuple[int, Any]]:
    try:
        count = len(json.loads(text))
    except json.JSONDecodeError as error:
        raise LineFault(error.lineno, f"It is not valid JSON ({error.msg}). Correct it there.") from error
    except (ValueError, RecursionError) as error:
        raise BadInput(
            "It is nested too deeply, or holds an endless number. Give a list of messages."
        ) from error
    position, line, counted = text.index("["), 1, 0
    for _ in range(count):
        space = _SPACE.match(text, position + 1)
        assert space
        line, counted = line + text.count("\n", counted, space.end()), space.end()
        message, end = json.JSONDecoder().raw_decode(text, space.end())
        yield line, message
        position = max(end, text.find(",", end))


class _Translator:
    """Turns the research system's messages into a script's entries."""

    def __init__(self, library: Library) -> None:
        self.warnings: list[str] = []
        self._library = library
        self._song = library.entries[0].load()

    def translate(self, message: Any, line: int) -> Iterator[tuple[str, str]]:
        if not isinstance(message, dict) or message.get("role") not in (
            "assistant",
            "user",
            "system",
            "function",
        ):
            if isinstance(message, dict) and "event" in message:
                raise BadInput(
                    "This is a journal that was saved as one list. Save it with one object to a line."
                )
            raise BadInput("This is not a message. Give it the role assistant or user.")
        if hint := _text(message, "hint"):
            yield "hint", one_line(hint)
        if message.get("skip_during_script"):
            return
        if message["role"] == "user":
            yield from _cue(one_line(_text(message, "content")))
        elif message["role"] == "assistant":
            yield from _reply(_text(message, "content"))
            if message.get("function_call") is not None:
                yield "call", self._call(message["function_call"], line)

    def _call(self, call: Any, line: int) -> str:
        old_name = call.get("name") if isinstance(call, dict) else None
        if not isinstance(old_name, str) or old_name not in _FUNCTIONS:
            raise BadInput(
                f"There is no function {str(old_name or '')[:40]!r}. Use one of {', '.join(_FUNCTIONS)}."
            )
        given = call.get("arguments") or ""
        old = read_arguments(given if isinstance(given, str) else json.dumps(given))
        arguments = {_ARGUMENTS.get(key, key): value for key, value in old.items()}
        match _FUNCTIONS[old_name], arguments:
            case "ModifyTempo", {"tempo_multiplier": percent}:
                if not (
                    isinstance(percent, int | float) and 100 * SLOWEST_TEMPO <= percent <= 100 * FASTEST_TEMPO
                ):
                    raise BadInput(f"The tempo is {str(percent)[:20]}. Give a percentage from 50 to 200.")
                arguments["tempo_multiplier"] = percent / 100
            case "SetHapticMode", {"mode": str(mode)}:
                arguments["mode"] = _ADAPTIVE.sub(r"\1_adaptive", mode)
            case "LoadSong", {"song_title": str(title)}:
                self._song = self._library.find(title)
            case "SelectSegment", {"begin": int(begin), "end": int(end)}:
                arguments |= self._fitted(begin, end, line)
        return write_call(_FUNCTIONS[old_name], arguments)

    def _fitted(self, begin: int, end: int, line: int) -> dict[str, int]:
        last = self._song.whole.last_bar
        if not last < max(begin, end) <= _BARS_THERE.get(self._song.title, 0) or begin > end > 0:
            return {}
        first = begin if begin <= last else max(1, last - (end - begin if end > 0 else 3))
        self.warnings.append(
            f"Line {line}: Our {self._song.title} ends at bar {last}, so bars {first}-{last} are played."
        )
        return {"begin": first, "end": last}


def _text(message: dict[str, Any], key: str) -> str:
    text = message.get(key) or ""
    if not isinstance(text, str) or len(text) > 2 * MAX_LINE_CHARACTERS:
        raise BadInput(f"Its {key} is not text of up to {2 * MAX_LINE_CHARACTERS:,} characters. Correct it.")
    return _INSIDE_A_WORD.sub("dan", text)


def _cue(content: str) -> Iterator[tuple[str, str]]:
    if quoted := _QUOTED.search(content):
        during = "in the middle of" in content[: quoted.start()].casefold()
        words = (quoted[1] or quoted[2] or "").strip()
        yield ("interrupts" if during else "learner", words) if words else ("wait", "key")
    elif "just played" in content:
        yield "hint", content
        yield "wait", "report" if "ahead" in content else "end"
    elif re.search(r"(?:reference|session).* has (?:finished|stopped|ended)", content, re.IGNORECASE):
        yield "wait", "end"
    else:
        yield ("learner", content) if content else ("wait", "key")


def _reply(content: str) -> Iterator[tuple[str, str]]:
    parser = ReplyParser()
    parts = parser.feed(content) + parser.finish()
    if parser.unclosed_thought:
        raise BadInput("A thought is opened and never closed. Close its triple quotes.")
    yield from (("thinks", one_line(part.text)) for part in parts if isinstance(part, Thought))
    if speech := " ".join(part.text for part in parts if isinstance(part, Speech)):
        yield "teacher", one_line(speech)
