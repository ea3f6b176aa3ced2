"""Takes a participant through one sitting: it sets the machine, holds it so, and keeps what happens."""

import threading
from collections.abc import Callable
from datetime import datetime
from typing import Any

from manager.comfort.discomfort import is_discomfort
from manager.context.news import Cued, Heard
from manager.dialogue.dialogue import Input
from manager.journal_lines import Line, MachineLostLine, TeacherLine
from manager.study import locks, wording
from manager.study.checking import Study
from manager.study.measuring import MeasuredTake
from manager.study.protocol import Question
from manager.study.record import (
    Answer,
    Cause,
    ComfortKept,
    Deviation,
    DeviationKind,
    Entry,
    Listened,
    Played,
    Record,
    local_time,
)
from manager.study.schedule import Task, next_task
from manager.study.settings import commands_towards, planned_state
from manager.workshop.workshop import Workshop
from music_machine.commands import AdjustComfort, Command, StartSession
from music_machine.events import (
    Event,
    PracticeEnded,
    PracticeStarted,
    ReferenceEnded,
    ReferenceStarted,
    StateChanged,
)
from music_machine.haptics.comfort import fingers_in_words
from music_machine.state import MachineState
from songs.errors import BadInput


class Conductor:
    """A workshop's input filter and its lock. Any thread may call `lock`, `answer` and `deviate`."""

    def __init__(
        self, study: Study, record: Record, first: Task, clock: Callable[[], datetime] = local_time
    ) -> None:
        self.protocol, self.record = study.protocol, record
        self.condition = study.protocol.conditions[first.part.condition]
        self.task: Task | None = first
        """None once the sitting is over."""
        self.latest = first
        """The task, or else the sitting's last."""
        self.just_trained = False
        """The latest take was one of training."""
        self.stopped_by: Cause = "participant"
        """Should the take that is under way be stopped."""
        self.failure: BadInput | None = None
        """Why the record could not be kept, which has ended the workshop."""
        self._song = study.states[first.part.song]
        self._sitting = first.sitting
        self._clock = clock
        self._changing = threading.RLock()
        self._set_for: Task | None = None
        self._phase_began_s: float | None = None
        self._state = self.planned
        self._measured: MeasuredTake | None = None
        self._unkept: list[MeasuredTake] = []
        self._gloves_at_start = ""
        self._music_uncounted = self._comfort_restored = False

    @property
    def planned(self) -> MachineState:
        return planned_state(self._song, self.protocol, self.condition, self.latest.phase)

    @property
    def will_ask_the_wearer(self) -> bool:
        """Before real gloves next move."""
        return self._machine.rig.needs_consent and self._workshop.consent.standing == "unasked"

    def begin(self, workshop: Workshop) -> None:
        self._workshop, self._machine = workshop, workshop.machine
        self._machine.listen(self._measure)
        workshop.inbox.journal.watch(self._hear_journal)

    def lock(self, call: Command, by_hand: bool) -> None:
        if isinstance(call, locks.ALWAYS):
            return
        with self._changing:
            task, state = self.task, self._machine.state
            if task is None or task.question:
                raise BadInput("There is nothing to play just now. Answer what is asked first.")
            if task.as_begun != self._set_for or (self._music_uncounted and state.activity == "idle"):
                raise BadInput("The study is still getting ready. Try again in a moment.")
            if refusal := locks.refusal_of(call, task, self.condition, self.planned, state):
                asked = f"{type(call).__name__} {call.model_dump_json(exclude_none=True)[:200]}"
                self.deviate("refused", "participant" if by_hand else "teacher", asked)
                raise BadInput(refusal)
            if state.activity == "reference" and locks.is_listening(call):
                raise BadInput("It is playing already. Let it end, or stop it.")
            if isinstance(call, StartSession) and state.guides:
                self._require_gloves()

    def answer(self, asked: Task, text: str) -> None:
        """An answer to a question that has passed, as from a double click, is dropped."""
        with self._changing:
            if asked != self.task or not asked.question:
                return
            if (given := _read_answer(asked.question, text)) is not None:
                self._add(
                    Answer(**self._place, question=asked.question.name, text=asked.question.text, **given)
                )
                self._workshop.inbox.post(lambda _: None)
                return
        self._workshop.inbox.notice(wording.how_to_answer(asked.question))

    def deviate(self, kind: DeviationKind, by: Cause, detail: str) -> None:
        self._add(Deviation(**self._place, kind=kind, by=by, detail=detail))

    def pause_gloves(self) -> None:
        self._workshop.inbox.do_by_hand(AdjustComfort(paused=True))

    def admit(self, item: Input) -> list[Input]:
        match item:
            case Heard(last_word_s=None) if self.task and self.task.question:
                if not self._workshop.asks_about_gloves:
                    hurts = is_discomfort(item.text)
                    if not (hurts and self.task.question.scale):
                        self.answer(self.task, item.text)
                    return [item] if hurts else []
            case StateChanged() if self._comfort_restored:
                self._keep_comfort()
            case PracticeStarted():
                self._note_start(item.at_s)
            case ReferenceEnded():
                self._keep_listen(item)
                self._music_uncounted = False
            case PracticeEnded():
                self._keep_take(item)
                self._music_uncounted = False
        return [item]

    def prompt(self, now_s: float) -> list[Input]:
        if not self._comfort_restored:
            kept = self.record.comfort
            restoring = AdjustComfort(kept.comfort.spared, strength=kept.comfort.strength, paused=kept.paused)
            if kept != self._comfort_now:
                self._machine.perform(restoring)
            self._comfort_restored = kept == self._comfort_now
        task = self.task
        if not task or task.as_begun == self._set_for or not self._comfort_restored:
            return []
        for command in commands_towards(self.planned, self._machine.state):
            if not self._machine.perform(command).ok:
                return []
        self._set_for, self._phase_began_s = task.as_begun, None
        return [Cued()]

    @property
    def _place(self) -> dict[str, Any]:
        order, phase = self.latest.place
        return {"at": self._clock(), "order": order, "phase": phase}

    @property
    def _comfort_now(self) -> ComfortKept:
        return ComfortKept(comfort=self._machine.state.comfort, paused=self._machine.state.paused)

    def _add(self, entry: Entry) -> None:
        with self._changing:
            try:
                self.record.add(entry)
            except BadInput as problem:
                self.failure, self.task = problem, None
                self._workshop.inbox.stop()
                return
            if self.task and isinstance(entry, Played | Listened | Answer):
                coming = next_task(self.protocol, self.record)
                self.task = coming if coming and coming.sitting == self._sitting else None
                self.latest = self.task or self.latest

    def _require_gloves(self) -> None:
        rig = self._machine.rig
        if self._workshop.consent.standing == "declined":
            self.deviate("refused", "participant", "They have not agreed to be moved by the gloves.")
            raise BadInput(
                "This part needs the gloves, and you said no. Ask for the gloves, or leave the study."
            )
        if rig.gloves == "held":
            raise BadInput(f"The gloves are held, so they would not guide. {rig.how_to_arm}".strip())
        if rig.gloves == "none" and self.protocol.real_gloves and not self.record.enrolment.simulated:
            raise BadInput("This study needs real gloves, and none are attached. Plug them in.")

    def _keep_comfort(self) -> None:
        before, now = self.record.comfort, self._comfort_now
        if now != before:
            self._add(now)
        if _comfort_in_words(now) != _comfort_in_words(before):
            self.deviate("comfort", "participant", _comfort_in_words(now))

    def _elapsed_s(self, at_s: float) -> float:
        return round(at_s - (at_s if self._phase_began_s is None else self._phase_began_s), 2)

    def _measure(self, event: Event) -> None:
        """On the machine's thread, for the events that never reach the dialogue."""
        if isinstance(event, StateChanged):
            self._state = event.state
        if isinstance(event, ReferenceStarted):
            self._note_start(event.at_s)
        if isinstance(event, PracticeStarted):
            self._measured = MeasuredTake(self._state, event)
            self._unkept.append(self._measured)
        elif isinstance(event, PracticeEnded):
            self._measured = None
        elif self._measured:
            self._measured.take_in(event)

    def _note_start(self, at_s: float) -> None:
        self._music_uncounted, self._gloves_at_start = True, self._machine.rig.gloves
        self.stopped_by = "participant"
        if self._phase_began_s is None:
            self._phase_began_s = at_s - self.latest.elapsed_s

    def _keep_listen(self, ended: ReferenceEnded) -> None:
        if ended.completed:
            self._add(Listened(**self._place, elapsed_s=self._elapsed_s(ended.at_s)))
        elif self.latest.phase.most_listens is not None:
            self.deviate("stopped", self.stopped_by, "The listening was stopped, and does not count.")

    def _keep_take(self, ended: PracticeEnded) -> None:
        if not self._unkept:
            return
        gloves = self._machine.rig.gloves
        facts, notes = self._unkept.pop(0).result(ended, self.planned, self._gloves_at_start)
        if not facts.completed:
            self.deviate("stopped", self.stopped_by, "The take was stopped, and does not count.")
        elif ended.review.silent:
            self.deviate("silent", "participant", "Nothing was heard in the take.")
        if facts.guidance_strength and self._gloves_at_start == "armed" != gloves:
            self.deviate("gloves_held", "machine", "The gloves were held or lost during the take.")
        self.just_trained = self.latest.is_training
        self._add(Played(**self._place, elapsed_s=self._elapsed_s(ended.at_s), facts=facts, notes=notes))

    def _hear_journal(self, line: Line) -> None:
        if isinstance(line, MachineLostLine):
            self.stopped_by = "machine"
        elif isinstance(line, TeacherLine):
            self.deviate("other_teacher", "machine", f"{line.teacher}: {line.reason}")


def _read_answer(question: Question, text: str) -> dict[str, Any] | None:
    if text.strip(" .").casefold() == wording.SKIP:
        return {}
    if not question.scale:
        return {"words": text}
    points = {str(point): point for point in range(question.scale[0], question.scale[1] + 1)}
    return {"value": points[text.strip(" .")]} if text.strip(" .") in points else None


def _comfort_in_words(kept: ComfortKept) -> str:
    spared = f", and leave the {fingers_in_words(kept.comfort.spared)} alone" if kept.comfort.spared else ""
    paused = " They are paused." if kept.paused else ""
    return f"The gloves push at {kept.comfort.strength:.0%} of their strength{spared}.{paused}"
