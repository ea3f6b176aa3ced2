"""The conversation at the terminal in which a script is written."""

import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from fipple import terminal
from fipple.settings import environment
from manager.journal_lines import ToldLine
from manager.scorecard.baselines import WaitingTeacher
from manager.script.candidates import Candidate, sample
from manager.script.manuscript import Manuscript
from manager.script.open_ended import OpenEndedShow
from manager.script.text import Entry, LineFault, begins_with_keyword, parse_entries
from manager.teachers.interface import Teacher, TeacherFailed
from songs.errors import BadInput
from songs.files import read_text
from songs.library import Library

HELP = """At the teacher's turn:
  2               pick candidate 2
  edit 2 WORDS    take its calls, with your own words (with none, your editor opens)
  hint TEXT       ask again, with advice that stays out of the history
  more            ask again
At the learner's turn, type what they say. While music plays, Enter lets it end.
At any time: undo, help, quit, or any line of a script, such as call: PlayReference()"""
_EDIT = re.compile(r"edit\s+(\d{1,3}):?\s*(.*)", re.IGNORECASE)


class Authoring:
    """Asks the author for a script's next line, and offers replies for the teacher."""

    def __init__(
        self, manuscript: Manuscript, hire: Callable[[], Teacher], library: Library, count: int
    ) -> None:
        self._manuscript = manuscript
        self._hire = hire
        self._library = library
        self._count = count
        self._candidates: list[Candidate] | None = None
        self._hint = ""

    def run(self) -> None:
        for line in HELP.split("\n"):
            terminal.say(line)
        self._list("So far, it ends:", self._manuscript.script.entries[-6:])
        while (
            answer := terminal.ask(self._question(), keep_case=True)
        ) is not None and answer.casefold() != "quit":
            try:
                self._obey(answer)
            except LineFault as fault:
                terminal.say(fault.problem, aside=True)
            except BadInput as problem:
                terminal.say(str(problem), aside=True)

    def _question(self) -> str:
        show = self._manuscript.show()
        if not self._manuscript.teacher_is_next:
            return (
                "Music plays. Enter, plays: …, wait: report, interrupts: … >"
                if show.ends_playing
                else f"{show.learner} says >"
            )
        if self._candidates is None:
            self._offer()
        return "Teacher: a number, edit, hint or more >"

    def _offer(self) -> None:
        show, self._candidates = self._manuscript.show(), []
        if show.beats[-1].cue in ("end", "report"):
            room = OpenEndedShow(show, WaitingTeacher(), self._library)
            with room:
                room.run_to_last_cue()
                told = [line.text for line in room.lines if isinstance(line, ToldLine)]
            terminal.say(told[-1])
        try:
            self._candidates = sample(show, self._hire, self._library, self._count, self._hint)
        except TeacherFailed as failure:
            terminal.say(f"{failure} Then type more, or write the line yourself.", aside=True)
        for number, candidate in enumerate(self._candidates, 1):
            self._list(f"{number}.", candidate)
        if 0 < len(self._candidates) < self._count:
            terminal.say(
                f"The other {self._count - len(self._candidates)} were the same as one of these, or failed."
            )

    def _obey(self, answer: str) -> None:
        word, _, rest = answer.partition(" ")
        if answer.casefold() == "help":
            for line in HELP.split("\n"):
                terminal.say(line)
        elif answer.casefold() == "undo":
            if not (undone := self._manuscript.undo()):
                raise BadInput("There is nothing left to undo.")
            self._list("Taken back:", undone)
            self._candidates, self._hint = None, ""
        elif begins_with_keyword(answer):
            self._add([_marked(entry) for entry in parse_entries(answer)])
        elif not self._manuscript.teacher_is_next:
            if answer.isdigit():
                raise BadInput(f"It is the learner's turn. If they say that, type learner: {answer}")
            if answer or self._manuscript.show().ends_playing:
                self._add([Entry("learner", answer) if answer else Entry("wait", "end")])
        elif answer.casefold() == "more" or (word.casefold() == "hint" and rest):
            self._candidates, self._hint = None, rest or self._hint
        elif edit := _EDIT.fullmatch(answer):
            self._add(_edited(self._chosen(edit[1]), edit[2]))
        else:
            self._add(list(self._chosen(answer)))

    def _chosen(self, number: str) -> Candidate:
        candidates = {str(index): candidate for index, candidate in enumerate(self._candidates or (), 1)}
        if number not in candidates:
            raise BadInput("That is no candidate's number. Type one of them, or help.")
        return candidates[number]

    def _add(self, entries: list[Entry]) -> None:
        if not entries:
            raise BadInput("Nothing was left, so nothing was added. Choose again.")
        self._manuscript.add(entries, self._hint if any(entry.mark == "hinted" for entry in entries) else "")
        self._candidates, self._hint = None, ""

    @staticmethod
    def _list(heading: str, entries: tuple[Entry, ...] | list[Entry]) -> None:
        if entries:
            terminal.say(heading)
        for entry in entries:
            terminal.say(f"    {replace(entry, mark='')}")


def _marked(entry: Entry) -> Entry:
    return replace(entry, mark="edited") if entry.keyword in ("teacher", "thinks", "call") else entry


def _edited(candidate: Candidate, words: str) -> list[Entry]:
    if words:
        place = next((index for index, entry in enumerate(candidate) if entry.keyword == "teacher"), 0)
        rest = [entry for entry in candidate[place:] if entry.keyword != "teacher"]
        return [*candidate[:place], Entry("teacher", words, mark="edited"), *rest]
    before = {(entry.keyword, entry.text): entry for entry in candidate}
    after = parse_entries(_in_editor("".join(f"{replace(entry, mark='')}\n" for entry in candidate)))
    return [before.get((entry.keyword, entry.text)) or _marked(entry) for entry in after]


def _in_editor(text: str) -> str:
    editor = (
        environment.variable("VISUAL")
        or environment.variable("EDITOR")
        or ("notepad" if os.name == "nt" else "vi")
    )
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "reply.txt").write_text(text, encoding="utf-8")
        try:
            subprocess.run([*shlex.split(editor, posix=os.name != "nt"), path], check=True)
        except (OSError, ValueError, subprocess.CalledProcessError) as error:
            raise BadInput(
                f"The editor {editor!r} failed. Set EDITOR, or give the words after the number."
            ) from error
        return read_text(path)
