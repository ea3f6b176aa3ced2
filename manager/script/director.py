"""Performs a show: it is the teacher, and decides at the dialogue's door when each cue has come."""

import math
import re
import threading
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace

from rapidfuzz import fuzz

from manager.comfort.discomfort import is_discomfort
from manager.comfort.meaning import meaning_of
from manager.context.news import Arrived, ByHand, Cued, Heard
from manager.dialogue.actions import Draft, VoiceBegan, VoiceDismissed
from manager.dialogue.dialogue import Input
from manager.functions.calls import Wait
from manager.functions.restoring import commands_between
from manager.journal_lines import WentToLine
from manager.reply.reply import MOST_CALLS
from manager.script.show import Beat, Show, Step
from manager.simulated.slips import Slips
from manager.teachers.interface import Handover, Piece, Request, Speech, Teacher, call_of
from manager.workshop.workshop import Workshop
from music_machine.commands import Command, InterruptSession
from music_machine.events import (
    PracticeEnded,
    PracticeStarted,
    Progress,
    ReferenceEnded,
    RoutineEnded,
    StateChanged,
)

Pace = Callable[[str], float]
"""With nobody there: how long the learner takes over these words."""

_DOUBLE_PRESS_S = 0.7
_INTERRUPTS_AFTER_SHARE = 0.4
_LIKE_THE_LINE = 72


class Director:
    """Performs a show: it gives the script's replies as the teacher, and decides when cues come.

    `advance`, `jump` and `hand_over` may be called from any thread.

    With a `pace`, cues come by themselves. With `open_ended`, the live teacher answers the last one;
    with `then_live`, it takes over once that has been answered.
    """

    def __init__(
        self, show: Show, live: Teacher, pace: Pace | None, open_ended: bool = False, then_live: bool = False
    ) -> None:
        self.show = show
        self.position = 0
        """The index of the beat whose cue is awaited."""
        self.is_live = False
        self.finished_s = math.inf
        self.misheard = ""
        self.plays: Slips | None = None
        """How the latest take that the script started is meant to go."""
        self._live = live
        self._pace = pace
        self._open_ended = open_ended
        self._then_live = then_live
        self._lock = threading.Lock()
        self._trigger: Heard | Cued | None = None
        self._steps: deque[Step] = deque()
        self._overheard: list[tuple[Request, str]] = []
        self._announced_live = False
        self.performing = self._pressed = self._music_plays = self._music_over = False
        self._reports = 0
        self._fired_s = -math.inf
        self._free_since_s = self._interrupt_s = 0.0

    def begin(self, workshop: Workshop) -> None:
        self._workshop, self._machine = workshop, workshop.machine

    @property
    def awaited(self) -> Beat | None:
        return self.show.beats[self.position] if self.position < len(self.show.beats) else None

    @property
    def label(self) -> str:
        return "Script"

    def advance(self, cuts_music: bool = True) -> None:
        self._workshop.inbox.post(lambda now_s: self._press(cuts_music, now_s))

    def jump(self, beats: int) -> None:
        self._workshop.inbox.post(lambda _: self._go_to(self.position + beats))

    def hand_over(self) -> None:
        """Or take the lesson back."""
        self._workshop.inbox.post(lambda _: self._go_to(self.position) if self.is_live else self._go_live())

    def admit(self, item: Input) -> list[Input]:
        self._follow_music(item)
        if self.is_live:
            return [item]
        match item:
            case Heard(text=text) | Draft(text=text) if self._is_a_real_complaint(text):
                self._break_off()
            case Heard(text=text) if self._machine.state.paused and meaning_of(text).reassures:
                pass
            case ByHand(command=InterruptSession()):
                self._break_off()
            case VoiceBegan():
                # An audience coughs and laughs, and must not hold the teacher up.
                return [replace(item, cuts_in=False)]
            case Draft():
                return []
            case Heard(text=text):
                if not self.performing and self._is_the_line(text):
                    return self._fire(replace(item, scripted=True))
                self.misheard = text
                return [VoiceDismissed()]
        is_a_cue = isinstance(item, Arrived | Progress | PracticeEnded | ReferenceEnded | RoutineEnded)
        spoken = self.awaited and self.awaited.words
        if is_a_cue and not (self.performing or spoken) and self._is_due(self._machine.now_s()):
            # The live teacher needs no cue beside the news itself.
            return [item, *(cue for cue in self._fire() if not (self.is_live and isinstance(cue, Cued)))]
        return [item]

    def prompt(self, now_s: float) -> list[Input]:
        if self._workshop.teacher_busy or self._trigger:
            return []
        if self.performing:
            self.performing, self._free_since_s = False, now_s
        if not (self.awaited or self._music_plays) and self.finished_s == math.inf:
            self.finished_s = now_s
            if self._then_live and not self.is_live:
                self._go_live()
        return self._fire() if not self.is_live and self._is_due(now_s) else []

    def warm_up(self) -> None:
        self._live.warm_up()

    def anticipate(self, request: Request) -> None:
        if self.is_live:
            self._live.anticipate(request)

    def overhear(self, request: Request, speech: str) -> None:
        self._overheard.append((request, speech))

    def reply(self, request: Request) -> Iterator[Piece]:
        with self._lock:
            if any(news is self._trigger for news in request.news):
                self._trigger = None
            steps = [] if self._trigger else self._next_steps()
            live, finished = self.is_live and not steps, bool(self._trigger) or not self._steps
        if live != self._announced_live:
            self._announced_live = live
            teacher = self._live if live else self
            yield Handover(teacher.label, f"The {'live teacher' if live else 'script'} has taken over.")
        if live:
            while self._overheard:
                self._live.overhear(*self._overheard.pop(0))
            yield from self._live.reply(request)
            return
        self.overhear(request, " ".join(step.text for step in steps if isinstance(step, Speech)))
        yield from (call_of(step) if isinstance(step, Command) else step for step in steps)
        if finished:
            yield call_of(Wait())

    def _next_steps(self) -> list[Step]:
        """As many as one reply may hold."""
        steps: list[Step] = []
        while self._steps and sum(isinstance(step, Command) for step in steps) < MOST_CALLS - 1:
            steps.append(self._steps.popleft())
        return steps

    def _follow_music(self, item: Input) -> None:
        match item:
            case StateChanged(state=state) if self._music_plays != (state.activity != "idle"):
                self._music_plays = not self._music_plays
                self._music_over, self._reports = False, 0
                self._free_since_s = self._interrupt_s = item.at_s
                if self._music_plays:
                    self._interrupt_s += _INTERRUPTS_AFTER_SHARE * state.passage().length_s
            case PracticeStarted():
                self._interrupt_s += item.origin_s - item.at_s
            case Progress():
                self._reports += 1
            case PracticeEnded(in_routine=False):
                self._music_over = item.review.completed
            case ReferenceEnded(in_routine=False):
                self._music_over = item.completed
            case RoutineEnded():
                self._music_over = True

    def _is_due(self, now_s: float) -> bool:
        if not (beat := self.awaited):
            return False
        if self._pressed or (beat.cue in ("end", "report") and self._music_over):
            return True
        if beat.cue == "report" and self._reports:
            return True
        if not self._pace:
            return False
        if self._music_plays:
            return beat.cue == "interrupts" and now_s >= self._interrupt_s
        return self._machine.state.activity == "idle" and now_s >= self._free_since_s + self._pace(beat.words)

    def _fire(self, heard: Heard | None = None) -> list[Input]:
        beat = self.show.beats[self.position]
        trigger = heard or (Heard(beat.words, scripted=True) if beat.words else Cued())
        self.position += 1
        self._pressed, self.misheard, self._fired_s = False, "", self._machine.now_s()
        self._reports -= beat.cue == "report" and self._reports > 0
        if self._open_ended and not self.awaited:
            self.is_live = True
            return [trigger]
        if self._music_plays and not beat.stops_music_itself and (beat.needs_quiet or beat.cue != "report"):
            self._machine.perform(InterruptSession())
        self.performing, self.plays = True, beat.plays if beat.starts_music else self.plays
        with self._lock:
            self._trigger, self._steps = trigger, deque(beat.steps)
        return [trigger]

    def _press(self, cuts_music: bool, now_s: float) -> None:
        """A press during the teacher's line is kept for its end, unless music is to follow."""
        if self.is_live or not (beat := self.awaited) or now_s - self._fired_s < _DOUBLE_PRESS_S:
            return
        music_to_come = self.performing and self.show.beats[self.position - 1].starts_music
        spoils_music = self._music_plays and not cuts_music and beat.cue != "interrupts"
        self._pressed = not (music_to_come or spoils_music)

    def _is_a_real_complaint(self, text: str) -> bool:
        acted = self.awaited and is_discomfort(self.awaited.words) and self._is_the_line(text)
        return is_discomfort(text) and not acted

    def _is_the_line(self, text: str) -> bool:
        heard, line = _plain(text), _plain(self.awaited.words if self.awaited else "")
        if not (line and heard):
            return False
        about_as_long = len(line) / 2 <= len(heard) <= 2 * len(line) + 12
        return (
            about_as_long
            and max(fuzz.ratio(heard, line), fuzz.token_set_ratio(heard, line) - 10) >= _LIKE_THE_LINE
        )

    def _go_live(self) -> None:
        self.is_live = True
        self._workshop.inbox.post(Cued(takes_over=True))

    def _go_to(self, position: int) -> None:
        if self.is_live:
            self._workshop.inbox.post(Cued())
        self.position, self.is_live, self.misheard = min(max(position, 0), len(self.show.beats)), False, ""
        self._music_over, self._reports, self._fired_s, self.finished_s = False, 0, -math.inf, math.inf
        self._workshop.inbox.record(WentToLine(self.position + 1))
        if self._workshop.teacher_busy or self._machine.state.activity != "idle":
            self._workshop.inbox.do_by_hand(InterruptSession())
        self.performing = True
        self._break_off()

    def _break_off(self) -> None:
        """The calls that are dropped with the rest of the reply must still take effect."""
        with self._lock:
            self._trigger, self._steps, self._pressed = None, deque(), False
        if self.performing:
            self._workshop.inbox.post(lambda _: self._restore())

    def _restore(self) -> None:
        wanted = self.awaited.state if self.awaited else self.show.final_state
        steps = [step for beat in self.show.beats for step in beat.steps if isinstance(step, Command)]
        for command in commands_between(self._machine.state, wanted, steps):
            self._workshop.inbox.do_by_hand(command)


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold().replace("'", "").replace("’", "")))
