"""What a participant does next. It follows from their record alone, so a crash loses no place."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

from manager.study.allocation import Part, parts_for
from manager.study.protocol import Phase, Protocol, Question
from manager.study.record import Answer, Listened, Played, Record


@dataclass(frozen=True)
class Task:
    """To play in a phase, or with a `question`, to answer that."""

    part: Part
    phase: Phase
    question: Question | None = None
    takes: int = 0
    """Those that count, so far."""
    listens: int = 0
    elapsed_s: float = 0.0

    @property
    def sitting(self) -> tuple[int, int]:
        """The visit and the part. Each has a workshop of its own, so no teacher carries anything over."""
        return self.phase.after_days or 0, self.part.order

    @property
    def place(self) -> tuple[int | None, str]:
        """As the record has it."""
        if self.question and self.question.when != self.phase.name:
            return None, self.question.when
        return self.part.order, self.phase.name

    @property
    def is_training(self) -> bool:
        return self.phase.is_training and not self.question

    @property
    def may_listen(self) -> bool:
        most = self.phase.most_listens
        return not self.question and (most is None or self.listens < most)

    @property
    def as_begun(self) -> "Task":
        return Task(self.part, self.phase, self.question)


def next_task(protocol: Protocol, record: Record) -> Task | None:
    for task in _tasks(protocol, parts_for(protocol, record.enrolment.slot)):
        if task.question:
            if all(answer.question != task.question.name for answer in record.during(Answer, *task.place)):
                return task
        elif not is_over(task.phase, record, task.part.order):
            takes = sum(take.facts.completed for take in record.during(Played, *task.place))
            listens = len(record.during(Listened, *task.place))
            return replace(task, takes=takes, listens=listens, elapsed_s=_elapsed_s(record, *task.place))
    return None


def due_on(task: Task, protocol: Protocol, record: Record) -> date | None:
    """The first day for a test of retention."""
    day = day_of_training(protocol, record)
    return day + timedelta(task.phase.after_days) if day and task.phase.after_days else None


def day_of_training(protocol: Protocol, record: Record) -> date | None:
    """The last, if there were several."""
    names = {phase.name for phase in protocol.phases_of("training")}
    return max((take.at.date() for take in record.all(Played) if take.phase in names), default=None)


def is_over(phase: Phase, record: Record, order: int) -> bool:
    takes = record.during(Played, order, phase.name)
    if sum(take.facts.completed for take in takes) >= phase.most_takes or meets_criterion(phase, takes):
        return True
    return bool(phase.minutes and _elapsed_s(record, order, phase.name) >= 60 * phase.minutes)


def meets_criterion(phase: Phase, takes: list[Played]) -> bool:
    """Only takes of all the bars, at the full tempo, can meet it."""
    if not (criterion := phase.criterion):
        return False
    latest = [take.facts for take in takes if take.facts.completed][-criterion.in_a_row :]
    return sum(take.whole and take.accuracy >= criterion.accuracy for take in latest) == criterion.in_a_row


def _elapsed_s(record: Record, order: int | None, phase: str) -> float:
    music: list[Played | Listened] = [
        *record.during(Played, order, phase),
        *record.during(Listened, order, phase),
    ]
    return max((each.elapsed_s for each in music), default=0.0)


def _tasks(protocol: Protocol, parts: tuple[Part, ...]) -> Iterator[Task]:
    def questions(when: str, part: Part, phase: Phase) -> Iterator[Task]:
        return (Task(part, phase, question) for question in protocol.questions if question.when == when)

    yield from questions("start", parts[0], protocol.phases[0])
    for visit in dict.fromkeys(phase.after_days for phase in protocol.phases):
        for part in parts:
            for phase in (phase for phase in protocol.phases if phase.after_days == visit):
                yield Task(part, phase)
                yield from questions(phase.name, part, phase)
    yield from questions("end", parts[-1], protocol.phases[-1])
