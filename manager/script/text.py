"""A script's own file: one `keyword: text` to a line, like a play."""

import json
import re
from dataclasses import dataclass, field, replace
from typing import Any

from rapidfuzz import fuzz, process

from manager.functions.catalogue import FUNCTIONS, checked, read_arguments
from manager.reply.markup import written_arguments
from music_machine.commands import Command
from songs.errors import BadInput

FORMAT_VERSION = 1
MAX_LINE_CHARACTERS = 2000
NAME = "__NAME__"
HEADINGS = ("title", "name", "song", "made")
REPLY_KEYWORDS = ("teacher", "thinks", "call")
_KEYWORDS = (*REPLY_KEYWORDS, "learner", "interrupts", "wait", "plays", "hint")
_MARKS = ("picked", "hinted", "edited", "recorded")
_LINE = re.compile(r"([A-Za-z ]+?)\s*(?:\((\w+)\))?\s*[:：](.*)")
_CALL = re.compile(r"(\w+)\s*(?:\((.*)\))?")
_STRAIGHT_QUOTES = str.maketrans("“”„", '"""')


@dataclass(frozen=True)
class Entry:
    keyword: str
    text: str
    line: int = 0
    mark: str = ""
    """How the line was made."""

    def __str__(self) -> str:
        return f"{self.keyword}{f' ({self.mark})' if self.mark else ''}: {one_line(self.text)}"


@dataclass(frozen=True)
class Script:
    entries: tuple[Entry, ...]
    headings: dict[str, Entry] = field(default_factory=dict)
    foreign: bool = False
    """It was not written in this format, so a cue that has no music to wait for becomes a key press."""
    warnings: tuple[str, ...] = ()

    def heading(self, keyword: str) -> str:
        return self.headings[keyword].text if keyword in self.headings else ""


def one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


class LineFault(BadInput):
    """What is wrong with one line of a script."""

    def __init__(self, line: int, problem: object) -> None:
        super().__init__(line, problem)
        self.line, self.problem = line, str(problem)

    def __str__(self) -> str:
        return f"Line {self.line}: {self.problem}"


def parse_script(text: str) -> Script:
    first = re.match(
        r"(?:[ \t]*(?:#.*)?\n)*[ \t]*fipple script *: *(\d{1,6})[ \t]*(?:\n|$)", text, re.IGNORECASE
    )
    if text.lstrip().startswith(("[", "{")):
        raise BadInput("It is JSON. Make a script of it first, with: fipple script convert.")
    if not first:
        raise LineFault(
            1, f"It is neither a journal nor a script. Begin a script with: fipple script: {FORMAT_VERSION}"
        )
    if int(first[1]) > FORMAT_VERSION:
        raise BadInput("It was written for a newer Fipple. Upgrade to open it.")
    entries = parse_entries(text[first.end() :], first[0].count("\n") + 1)
    headings = {entry.keyword: entry for entry in entries if entry.keyword in HEADINGS}
    for entry in entries:
        if headings.get(entry.keyword, entry) is not entry:
            raise LineFault(headings[entry.keyword].line, f"There is a {entry.keyword} already. Keep one.")
    return Script(tuple(entry for entry in entries if entry.keyword not in HEADINGS), headings)


def begins_with_keyword(row: str) -> bool:
    found = _LINE.fullmatch(one_line(row[:80]))
    return bool(found and found[1].casefold() in _KEYWORDS)


def parse_entries(text: str, first_line: int = 1) -> list[Entry]:
    """An indented line that begins with no keyword carries on the one above."""
    entries: list[Entry] = []
    for number, row in enumerate(text.split("\n"), first_line):
        if not (words := one_line(row)) or words.startswith("#"):
            continue
        found = _LINE.fullmatch(words) if len(words) <= 2 * MAX_LINE_CHARACTERS else None
        if found and (keyword := found[1].casefold()) in (*HEADINGS, *_KEYWORDS):
            entries.append(Entry(keyword, found[3].strip(), number, (found[2] or "").casefold()))
        elif found and (meant := process.extractOne(keyword, _KEYWORDS, scorer=fuzz.ratio, score_cutoff=80)):
            raise LineFault(number, f"{keyword!r} looks like a misspelt keyword. Write {meant[0]}.")
        elif row[0].isspace() and entries:
            entries[-1] = replace(entries[-1], text=f"{entries[-1].text} {words}".strip())
        elif len(words) <= MAX_LINE_CHARACTERS:
            raise LineFault(
                number,
                f"{words[:30]!r} has no keyword. Begin it with one of {', '.join(_KEYWORDS)}, and a colon.",
            )
        if len(words) > 2 * MAX_LINE_CHARACTERS or not entries or len(entries[-1].text) > MAX_LINE_CHARACTERS:
            raise LineFault(number, f"It is over {MAX_LINE_CHARACTERS:,} characters. Split it up.")
    for entry in entries:
        if not entry.text:
            raise LineFault(entry.line, f"Nothing follows {entry.keyword}. Add its text, or delete the line.")
        if entry.mark not in ("", *_MARKS):
            raise LineFault(
                entry.line, f"There is no mark {entry.mark[:20]!r}. Use one of {', '.join(_MARKS)}."
            )
    return entries


def write_headings(**headings: str) -> str:
    lines = [str(Entry(keyword, text)) for keyword, text in headings.items() if text]
    return "\n".join([f"fipple script: {FORMAT_VERSION}", *lines, ""])


def read_call(text: str) -> Command:
    """As in `SelectSegment(begin=1, end=4)`."""
    found = _CALL.fullmatch(text if '"' in text else text.translate(_STRAIGHT_QUOTES))
    if not found and re.search(r"\)\s*#", text):
        raise BadInput("A comment follows the call. Put it on a line of its own.")
    if not found:
        raise BadInput('That is not a call. Write it like LoadSong(song_title="Ode to Joy").')
    name, inside = found[1], found[2] or ""
    if name in FUNCTIONS and (arguments := written_arguments(name, inside)) is not None:
        return checked(name, read_arguments(arguments))
    if name in FUNCTIONS:
        raise BadInput("The arguments cannot be read. Write name=value, with text in double quotes.")
    return checked(name, {})


def write_call(name: str, arguments: dict[str, Any]) -> str:
    listed = (f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in arguments.items())
    return f"{name}({', '.join(listed)})"
