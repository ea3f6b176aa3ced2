"""fipple practice"""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from fipple import terminal
from fipple.home.learner_name import checked_name
from fipple.home.lesson_files import lesson_settings
from fipple.home.songs import PartChoice, find_song, open_library
from fipple.workshop.attendees import attendee_named
from fipple.workshop.local import Options, open_local
from fipple.workshop.opening_state import PlayerSetup, opening_state
from manager.context import take_report
from manager.functions.catalogue import checked, read_arguments
from music_machine.commands import (
    FASTEST_TEMPO,
    SLOWEST_TEMPO,
    Command,
    ModifyTempo,
    SelectSegment,
    SetHapticMode,
    StartSession,
)
from music_machine.events import PracticeEnded
from music_machine.machine import Machine
from music_machine.state import MachineState
from songs.errors import BadInput
from songs.files import naming, read_text

_LINGER_S = 2.0
_UNCONFIRMED = "A model read these notes from a picture, and nobody has confirmed them."


@dataclass(frozen=True)
class Exercise:
    mode: str | None
    tempo: float | None
    bars: str | None
    routine: str | None
    ladder: dict[str, float] | None

    def start(self) -> list[Command]:
        if self.routine is not None and self.ladder is not None:
            raise BadInput("A routine and a ladder cannot run at once. Leave one out.")
        if self.routine and self.routine.lower().endswith(".json"):
            with naming(self.routine):
                definition = read_arguments(read_text(Path(self.routine)))
                return [
                    checked("DefineRoutine", definition),
                    checked("StartRoutine", {"name": definition["name"]}),
                ]
        if self.routine is not None:
            return [checked("StartRoutine", {"name": self.routine})]
        return [] if self.ladder is None else [checked("StartLadder", self.ladder)]


def run_practice(
    song: str,
    choice: PartChoice,
    setup: PlayerSetup,
    exercise: Exercise,
    learner: str | None,
    options: Options,
    as_json: bool,
) -> None:
    name, start = checked_name(learner), exercise.start()
    library = open_library(learner=name)
    lesson = lesson_settings(song, library)
    score, attendee = find_song(song, library, choice, keep=bool(name)), attendee_named(name or "")
    tempo = lesson.tempo if exercise.tempo is None else exercise.tempo
    mode = lesson.mode if exercise.mode is None else exercise.mode
    choices = [SetHapticMode(mode=mode[:40] or " "), *music_choices(tempo, exercise.bars)]
    state = opening_state(score, setup.for_lesson(lesson), library, attendee, choices)
    _check_that_it_can_start(state)
    if lesson.teach:
        terminal.say(lesson.teach, aside=True)
    if not lesson.confirmed:
        terminal.say(_UNCONFIRMED, aside=True)
    endings: list[PracticeEnded] = []
    with open_local(options, state, library, attendee) as room:
        machine = room.machine
        machine.listen(lambda event: endings.append(event) if isinstance(event, PracticeEnded) else None)
        for command in start:
            if not (outcome := room.workshop.dispatcher.carry_out(command)).ok:
                raise BadInput(outcome.text)
            terminal.say(outcome.text, aside=True)
        if not start:
            room.workshop.inbox.do_by_hand(StartSession())
        if room.stage:
            # A person may want to study the marks. A program that waits for the result does not.
            unattended = as_json or options.take is not None
            room.show(
                lambda: (
                    unattended
                    and bool(endings)
                    and not machine.state.routine
                    and machine.now_s() > endings[-1].at_s + _LINGER_S
                )
            )
        else:
            room.workshop.settle()
    if not endings:
        raise BadInput("The session never got under way, so there is no review. Run it again.")
    # A saved routine may have loaded its own song.
    review, title = endings[-1].review, machine.state.song.title
    if as_json:
        print(json.dumps({"title": title, **review.to_json()}, ensure_ascii=False))
    else:
        terminal.say(f"{title}: {take_report.rating_in_words(review)}. {take_report.describe(review)}")


def music_choices(tempo: float, bars: str | None) -> list[Command]:
    if not SLOWEST_TEMPO <= tempo <= FASTEST_TEMPO:
        raise BadInput(
            f"--tempo {tempo:g} is out of range. Give a multiple from {SLOWEST_TEMPO} to {FASTEST_TEMPO}."
        )
    commands: list[Command] = [ModifyTempo(tempo_multiplier=tempo)]
    if bars is not None:
        ends = re.fullmatch(r"\s*(\d{1,6})\s*(?:([-–:])\s*(-1|\d{1,6})?)?\s*", bars)
        if not ends:
            raise BadInput(f"--bars {bars!r} is not a range of bars. Write it like 3-6, or 5 for one bar.")
        commands.append(SelectSegment(begin=int(ends[1]), end=int(ends[3] or (-1 if ends[2] else ends[1]))))
    return commands


def _check_that_it_can_start(state: MachineState) -> None:
    rehearsal = Machine(state)
    outcome, _ = rehearsal.perform(StartSession(), 0.0)
    if not outcome.ok:
        raise BadInput(outcome.text)
    if notice := rehearsal.out_of_reach():
        terminal.say(notice.strip(), aside=True)
