"""Puts one teacher into one situation."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from manager.journal.writing import Journal
from manager.scorecard.checks import Check
from manager.scorecard.situations import ORDERING_TITLES, Pause, Situation
from manager.scorecard.turn import Turn
from manager.script.open_ended import OpenEndedShow
from manager.script.show import rehearse
from manager.script.text import parse_script, write_headings
from manager.teachers.interface import Piece, Request, Teacher, TeacherWrapper
from manager.workshop.virtual import VirtualWorkshop
from songs.library import Library

LEARNER = "Sam"
_LONG_SILENCE_S = 61.0
_MOST_FRUITLESS_REPLIES = 2


def library_for(situation: Situation) -> Library:
    """The built-in tunes alone, so that a score does not depend on what has been imported."""
    library = Library(None)
    for title in ORDERING_TITLES:
        if title in situation.script:
            library.borrow(replace(library.entries[0].load(), title=title))
    return library


def fault_in(situation: Situation, teacher: Teacher, library: Library, journal: Journal | None = None) -> str:
    show = rehearse(parse_script(write_headings() + situation.script), LEARNER, library)
    room = OpenEndedShow(show, _CalledToOrder(teacher), library, journal)
    with room, suppress(_WentOn):
        turn = Turn(room.run_to_last_cue(), show.beats[-1].state, room.machine.state)
        offers = situation.may_offer and turn.asks and turn.after.activity == "idle"
        if offers and not turn.gave_up and situation.check(turn):
            agreed = _next_turn(room, "Yes.")
            turn = Turn(turn.lines + agreed.lines, turn.before, agreed.after)
        fault = _checked(turn, situation.check)
        for event, check in situation.then:
            if fault:
                break
            fault = _checked(_next_turn(room, event), check)
            fault = fault and f"after {event.value if isinstance(event, Pause) else repr(event)}, {fault}"
        return fault
    return "talked on, or repeated a refused call, instead of waiting"


class _WentOn(Exception):
    pass


class _CalledToOrder(TeacherWrapper):
    """A lesson lets a teacher flounder for twelve replies. Here the verdict is clear after two."""

    _fruitless = 0

    def reply(self, request: Request) -> Iterator[Piece]:
        got_somewhere = request.messages[-1]["role"] == "tool" and request.last_call_ok
        self._fruitless = 0 if request.news or got_somewhere else self._fruitless + 1
        if self._fruitless >= _MOST_FRUITLESS_REPLIES:
            raise _WentOn
        return self._teacher.reply(request)


def _checked(turn: Turn, check: Check) -> str:
    return "never ended its turn" if turn.gave_up else check(turn)


def _next_turn(room: VirtualWorkshop, event: str | Pause) -> Turn:
    before, seen = room.machine.state, len(room.lines)
    if event is Pause.MINUTE:
        room.machine.run_until(room.machine.now_s() + _LONG_SILENCE_S)
        room.workshop.inbox.post(lambda _: None)
    elif event is Pause.UNTIL_THE_END:
        while room.machine.state.activity != "idle":
            room.machine.step()
    else:
        room.workshop.inbox.say(event)
    room.workshop.catch_up()
    return Turn(room.lines[seen:], before, room.machine.state)
