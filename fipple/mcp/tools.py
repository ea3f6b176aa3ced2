"""What an assistant can call: the teacher's own functions, and those that work on files."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import Field

import prompts
from fipple.home.learner_files import is_anothers
from fipple.home.plans import Planning
from fipple.home.reviews import review_file
from fipple.home.songs import AS_IT_IS, read_or_find
from fipple.workshop.local import LocalWorkshop
from learner.board.work import read_board, work_through
from learner.store.records import checking
from manager.context.news import settings_in_words
from manager.functions.calls import Wait
from manager.functions.catalogue import FUNCTIONS, checked, lean_schema
from manager.journal_lines import (
    ByHandLine,
    Line,
    NoticeLine,
    PracticeEndedLine,
    RoutineEndedLine,
    RoutineLine,
)
from music_machine.commands import Command, Outcome
from music_machine.processes.waiting import wait_until
from music_machine.state import Instrument
from songs.errors import BadInput
from songs.library import Library
from songs.score import Score

_LONGEST_WAIT_S = 45
_MOST_NEWS = 40


class OpenScore(Command):
    file: str = Field(min_length=1, max_length=1000)


class ReviewTake(Command):
    song: str = Field(min_length=1, max_length=1000)
    take: str = Field(min_length=1, max_length=1000)
    instrument: Instrument | None = None


class PlanSong(Command):
    song: str = Field(min_length=1, max_length=1000)
    instrument: Instrument | None = None


class ListPlans(Command):
    pass


class ReadBoard(Command):
    file: str = Field(min_length=1, max_length=1000)


class WorkOnBoard(ReadBoard):
    pass


_ON_FILES = {
    tool.__name__: tool for tool in (OpenScore, ReviewTake, PlanSong, ListPlans, ReadBoard, WorkOnBoard)
}


def definitions() -> list[dict[str, Any]]:
    words = prompts.sections("functions") | prompts.sections("assistant")
    tools = {name: function.call for name, function in FUNCTIONS.items()} | _ON_FILES
    return [
        {"name": name, "description": words[name], "parameters": lean_schema(tools[name])} for name in tools
    ]


@dataclass
class Tools:
    """Carries out an assistant's calls in a workshop, and gathers the news for it."""

    room: LocalWorkshop
    library: Library
    learner: str
    _news: list[str] = field(default_factory=list)

    def hear_journal(self, line: Line) -> None:
        match line:
            case PracticeEndedLine():
                self._news.append(line.report)
            case RoutineLine() | RoutineEndedLine() | NoticeLine():
                self._news.append(line.text)

    def call(self, name: str, arguments: dict[str, Any], stops: int | None = None) -> Outcome:
        notebook = self.room.workshop.notebook
        try:
            if name != "InterruptSession" and not notebook.of_a_guest:
                notebook.learner.profile()  # It refuses a learner who has been deleted.
            if name in _ON_FILES:
                with checking():
                    command: Command = _ON_FILES[name].model_validate(arguments)
                outcome = Outcome(True, json.dumps(self._on_files(command), ensure_ascii=False))
            elif isinstance(command := checked(name, arguments), Wait):
                outcome = Outcome(True, self._wait())
            else:
                outcome = self.room.workshop.dispatcher.carry_out(command, stops)
        except BadInput as problem:
            outcome = Outcome(False, str(problem))
        if name in FUNCTIONS:
            self.room.workshop.inbox.record(ByHandLine(name, arguments, outcome.ok, outcome.text))
        if not self.room.stage:
            self.room.workshop.catch_up()
        return outcome

    def _wait(self) -> str:
        machine = self.room.machine
        if self.room.stage:
            consent = self.room.workshop.consent
            wait_until(lambda: self.room.workshop.inbox.empty, 0.3)
            wait_until(
                lambda: machine.state.activity == "idle" and not consent.holds_the_lesson, _LONGEST_WAIT_S
            )
            wait_until(lambda: bool(self._news), 0.3)
        else:
            self.room.workshop.settle()
        news, self._news = self._news[-_MOST_NEWS:], []
        going = prompts.sections("assistant")["still_playing"] if machine.state.activity != "idle" else ""
        return "\n".join([*news, going or settings_in_words(machine.state)])

    def _on_files(self, command: Command) -> Any:
        notebook = self.room.workshop.notebook
        learner, shelf = notebook.learner, None if notebook.of_a_guest else self.library
        match command:
            case OpenScore(file=file):
                return {"title": self.library.borrow(self._song(file)).title}
            case ReviewTake():
                reviewed = review_file(self._song(command.song), self._own(command.take), command.instrument)
                if not notebook.of_a_guest:
                    with self.room.workshop.dispatcher.take_recorder.caught_up():
                        reviewed.keep(self.learner, notebook)
                mistakes = [note.to_json() for note in reviewed.review.notes if note.mistake]
                return {key: value for key, value in reviewed.to_json().items() if key != "notes"} | {
                    "mistakes": mistakes
                }
            case PlanSong():
                plan, files = Planning(learner, command.instrument, None, shelf).of_score(
                    self._song(command.song), None
                )
                return plan.to_json(files)
            case WorkOnBoard(file=file):
                told: list[str] = []
                work_through(self._own(file), Planning(learner, library=shelf).of_file, told.append)
                return {"done": told}
            case ReadBoard(file=file):
                cards = read_board(self._own(file)).cards
                return {
                    "cards": [{c.name: card[c.name.casefold()] for c in card.table.columns} for card in cards]
                }
        return {"plans": [item.body for item in learner.kept("plan")]}

    def _song(self, song: str) -> Score:
        self._own(song)
        return read_or_find(song, self.library, AS_IT_IS)

    def _own(self, text: str) -> Path:
        """In the data folder, only this learner's own files can be named."""
        try:
            path = Path(text).expanduser().resolve()
        except (OSError, ValueError, RuntimeError) as error:
            raise BadInput("That is not a usable path. Correct it.") from error
        if is_anothers(path, self.learner):
            raise BadInput("That file is another learner's. Name one of this learner's own.")
        return path
