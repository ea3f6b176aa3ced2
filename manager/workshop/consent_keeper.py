"""Keeps real gloves still until their wearer has agreed, and holds the music back while they are asked."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from manager.comfort import consent
from manager.comfort.consent import ABOUT_COMFORT, FIRST_STRENGTH, Question
from manager.comfort.wish import wish_for_gloves
from manager.context.news import Answered, Aside, Heard
from manager.dialogue.actions import Draft, VoiceDismissed
from manager.dialogue.dialogue import Input
from manager.functions.dispatch import Dispatcher
from manager.functions.start_gate import Again
from manager.workshop.call_queue import CallQueue
from manager.workshop.comfort_keeper import ComfortKeeper
from manager.workshop.inbox import Inbox
from music_machine.commands import AdjustComfort, MachineCommand, Outcome
from music_machine.events import Event, PracticeEnded, RoutineEnded
from music_machine.haptics.gloves import Guide
from music_machine.link import MachineLink

_ASKING = Outcome(
    True, "The learner is being asked about the gloves. It starts by itself once they answer.", held_back=True
)
_OCCUPIED = Outcome(False, "The host is busy with the stage. Start again when that is done.")


@dataclass(frozen=True)
class Room:
    windowed: bool
    teacher_name: str
    hears: Callable[[], bool]
    """Whether a spoken "stop" would be heard."""


class ConsentKeeper:
    """Asks the wearer before the first push and after a new wearer's first take, whoever teaches.

    The answer comes from the learner's own words or a click on this computer. No function leads here.

    It belongs to the workshop's thread. `answer`, `reconsider`, `occupy` and `vacate` are for any thread.
    """

    def __init__(
        self,
        machine: MachineLink,
        inbox: Inbox,
        dispatcher: Dispatcher,
        calls: CallQueue,
        comfort: ComfortKeeper,
        room: Room,
        accustomed: bool,
    ) -> None:
        self.standing: Literal["unasked", "agreed", "declined"] = "unasked"
        self.question: Question | None = None
        self._machine = machine
        self._inbox = inbox
        self._dispatcher = dispatcher
        self._calls = calls
        self._comfort = comfort
        self._room = room
        self._accustomed = accustomed
        self._has_been_moved = self._starting = False
        self._start: Again | None = None
        self._stops = 0
        self._lets_through: Callable[[str], bool] | None = None
        self._asides: list[Aside] = []
        dispatcher.ask_before_starts(self._hold_back)

    @property
    def holds_the_lesson(self) -> bool:
        return bool(self.question or self._start or self._starting or self._lets_through)

    @property
    def waits_for_arming(self) -> bool:
        is_agreed = self._start is not None and self.question is None and self.standing == "agreed"
        return is_agreed and self._room.windowed and self._machine.rig.gloves == "held"

    def ways_to_stop(self) -> str:
        return consent.ways_to_stop(self._machine.rig, self._room.windowed, self._room.hears())

    def answer(self, question: Question, yes: bool | None) -> None:
        """By hand. With None nobody is there to answer, and the lesson goes on without the gloves."""

        def settle(_now_s: float) -> None:
            if question is self.question:
                self._settle(question, yes)

        def report(_now_s: float) -> None:
            if question is self.question:
                self._inbox.post(Answered({True: "Yes.", False: "No.", None: "(no answer)"}[yes]))
                self._inbox.post(settle)

        self._inbox.post(report)

    def reconsider(self) -> None:
        self._inbox.post(lambda _: self._ask_anew())

    def occupy(self, lets_through: Callable[[str], bool], statement: str = "") -> None:
        """The teacher waits and no music starts. Only the words that are let through are heard."""

        def begin(_now_s: float) -> None:
            self._withdraw()
            self._lets_through = lets_through
            self._asides.append(Aside(statement, teacher_waits=True))

        self._inbox.post(begin)

    def vacate(self) -> None:
        def end(_now_s: float) -> None:
            self._lets_through = None
            self._asides.append(Aside())

        self._inbox.post(end)

    def take_asides(self) -> list[Aside]:
        asides, self._asides = self._asides, []
        return asides

    def intercept(self, item: Input, question_was_heard: bool) -> list[Input] | None:
        """What takes the place of words that no teacher or script is to have."""
        if self._lets_through and isinstance(item, Heard | Draft) and not self._lets_through(item.text):
            return [VoiceDismissed()]
        if not (isinstance(item, Heard) and not item.scripted and (question := self.question)):
            return None
        if (yes := consent.answer_to(question, item.text, self._room.teacher_name)) is None:
            return None
        self._comfort.forget_turn()
        if yes and (self._asides or not question_was_heard):
            # It may have been meant for whatever was asked before.
            self._ask(question, self._start)
        else:
            self._settle(question, yes)
        return [Answered(item.text, item.last_word_s)]

    def note_words(self, heard: Heard) -> None:
        """They were no clear answer, and go to the teacher."""
        self.question = self._start = None
        wish = None if heard.scripted else wish_for_gloves(heard.text)
        if (self.standing, wish) in (("declined", True), ("agreed", False)):
            self._stand("unasked")

    def note_event(self, event: Event) -> None:
        rig, state = self._machine.rig, self._machine.state
        if isinstance(event, Guide) and event.direction != "release":
            self._has_been_moved |= self.standing == "agreed" and (rig.gloves == "armed" or rig.half_armed)
        elif state.paused:
            # The comfort rule is asking already.
            self._has_been_moved = False
        elif self._check_is_due and _is_an_ending(event) and not self.holds_the_lesson:
            self._ask(ABOUT_COMFORT, None)

    def go_on(self, is_quiet: bool) -> None:
        """Starts what was held back, once it is answered and nobody is speaking."""
        if self._stops != self._dispatcher.stops:
            self._withdraw()
        elif self._start and is_quiet and not (self.question or self.waits_for_arming):
            call, self._start, self._starting = self._start, None, True
            self._calls.run(partial(call, self._stops), self._started)

    @property
    def _check_is_due(self) -> bool:
        return self._has_been_moved and not self._accustomed and self.standing == "agreed"

    def _hold_back(self, call: Again, start: MachineCommand) -> Outcome | None:
        """On the thread that makes the call."""
        state = self._machine.state
        if self._lets_through:
            return _OCCUPIED
        if state.activity == "practice" or state.routine:
            return None
        must_ask = self._machine.rig.needs_consent and (self.standing == "unasked" or self._check_is_due)
        if must_ask and consent.would_guide(start, state):
            self._inbox.post(partial(self._ask_before, call, self._dispatcher.stops))
            return _ASKING
        if self.question or self._start:
            self._inbox.post(lambda _: self._withdraw())
        return None

    def _ask_before(self, call: Again, stops: int, _now_s: float) -> None:
        if stops == self._dispatcher.stops:
            self._ask(ABOUT_COMFORT if self._check_is_due else self._about_consent(), call)

    def _ask_anew(self) -> None:
        if self._machine.state.activity == "idle" and not self.holds_the_lesson:
            self._stand("unasked")
            self._ask(self._about_consent(), None)

    def _about_consent(self) -> Question:
        return consent.about_consent(self.ways_to_stop(), self._accustomed)

    def _ask(self, question: Question, start: Again | None) -> None:
        self.question, self._start, self._stops = question, start, self._dispatcher.stops
        self._asides.append(Aside(question.statement, question.words, teacher_waits=True))

    def _withdraw(self) -> None:
        if self.question or self._start:
            self.question = self._start = None
            self._asides.append(Aside())

    def _settle(self, question: Question, yes: bool | None) -> None:
        self.question = None
        if yes is None or (question.about == "consent" and not yes):
            self._stand("declined")
            sentences = ["Then the gloves stay still, and the screen shows the fingers instead."]
        elif question.about == "consent":
            sentences = self._agree()
        elif yes:
            self._accustomed = True
            self._comfort.note_accustomed()
            sentences = ["Good."]
            if self._machine.state.strength_allowed < 1:
                sentences.append("They stay this gentle until you ask for stronger gloves.")
        else:
            self._start = None
            sentences = [self._comfort.complain()]
        if yes and self.standing == "agreed" and self._machine.rig.gloves == "held":
            sentences.append(self._machine.rig.how_to_arm)
        self._asides.append(Aside(" ".join(sentences), teacher_waits=self._start is not None))

    def _agree(self) -> list[str]:
        if self._accustomed:
            self._stand("agreed")
            return ["Thank you."]
        gentle = min(FIRST_STRENGTH, self._machine.state.strength_allowed)
        if not self._comfort.perform(AdjustComfort(strength=gentle)).ok:
            self._start = None
            return ["The gloves could not be made gentle, so they stay still. Let us try again."]
        self._stand("agreed")
        return [f"Thank you. We begin gently, at {gentle:.0%} of their strength."]

    def _stand(self, standing: Literal["unasked", "agreed", "declined"]) -> None:
        self.standing = standing
        self._machine.allow_gloves(standing == "agreed")

    def _started(self, outcome: Outcome) -> None:
        self._starting = False
        if not outcome.ok:
            self._inbox.notice(outcome.text)
        if not self.holds_the_lesson:
            self._asides.append(Aside())


def _is_an_ending(event: Event) -> bool:
    """Of a take that was played through. One that was cut off is asked about before the next."""
    if isinstance(event, PracticeEnded):
        return event.review.completed and not event.in_routine
    return isinstance(event, RoutineEnded)
