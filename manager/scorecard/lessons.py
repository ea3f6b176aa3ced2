"""A whole lesson between a teacher and a simulated learner."""

from dataclasses import dataclass

from manager.journal.writing import Journal
from manager.journal_lines import PracticeEndedLine, SpeechLine
from manager.scorecard.trial import LEARNER
from manager.simulated.learners import KINDS, SimulatedLearner
from manager.teachers.interface import Teacher
from manager.workshop.virtual import VirtualWorkshop
from music_machine.commands import StartSession
from music_machine.events import Event, PracticeEnded
from music_machine.link import VirtualMachine
from music_machine.state import MachineState
from songs.library import Library

TAKES_IN_A_LESSON = 10
_MOST_TURNS = 25
_TAKES_IN_A_TEST = 5


@dataclass(frozen=True)
class SimulatedLesson:
    kind: str
    takes: int
    accuracy_before: float
    accuracy_after: float
    """Of the learner's whole song at the written tempo with no help."""


def run_lesson(
    kind: str, seed: int, teacher: Teacher, library: Library, journal: Journal | None = None
) -> SimulatedLesson:
    song = library.find(KINDS[kind].song)
    state, learner = MachineState(song, song.whole), SimulatedLearner(KINDS[kind], seed)
    before = _unaided_accuracy(learner, state)
    with VirtualWorkshop(teacher, LEARNER, state, library, journal, player=learner.play) as room:
        room.machine.listen(learner.follow)
        heard = takes = 0
        for _ in range(_MOST_TURNS):
            room.workshop.catch_up()
            while (takes := _takes_in(room)) < TAKES_IN_A_LESSON and _run_music(room):
                pass
            if takes >= TAKES_IN_A_LESSON:
                break
            said = " ".join(line.text for line in room.lines[heard:] if isinstance(line, SpeechLine))
            heard = len(room.lines)
            room.workshop.inbox.say(learner.answer(said))
    return SimulatedLesson(kind, takes, before, _unaided_accuracy(learner, state))


def _takes_in(room: VirtualWorkshop) -> int:
    return sum(isinstance(line, PracticeEndedLine) for line in room.lines)


def _run_music(room: VirtualWorkshop) -> bool:
    """To the end of what is playing. False if nothing is."""
    activity = room.machine.state.activity
    while room.machine.state.activity == activity and room.machine.step():
        ended = room.machine.state.activity != activity
        room.workshop.catch_up()
        if ended:
            break
    return activity != "idle"


def _unaided_accuracy(learner: SimulatedLearner, state: MachineState) -> float:
    events: list[Event] = []
    for _ in range(_TAKES_IN_A_TEST):
        machine = VirtualMachine(state, learner.attempt(state))
        machine.listen(events.append)
        machine.perform(StartSession())
        while machine.step():
            pass
    return (
        sum(event.review.accuracy for event in events if isinstance(event, PracticeEnded)) / _TAKES_IN_A_TEST
    )
