"""A script as beats, each a cue and the teacher's reply, checked by running it on a virtual machine."""

import re
from dataclasses import dataclass, field
from typing import Literal

from manager.functions.calls import StartLadder, StartRoutine, Wait
from manager.functions.catalogue import FUNCTIONS, function_of
from manager.functions.dispatch import Dispatcher
from manager.reply.phrases import SENTENCE_END
from manager.script.text import NAME, REPLY_KEYWORDS, Entry, LineFault, Script, read_call
from manager.simulated.slips import OF_PITCH, Slip, Slips, read_slips, take_with
from manager.teachers.interface import Speech, Thought
from music_machine.commands import Command, InterruptSession, StartSession, SupplyTake
from music_machine.instruments.take import SILENCE
from music_machine.link import VirtualMachine
from music_machine.practice.session import BARS_PER_EVALUATION
from music_machine.state import MachineState
from songs.arrange import arrange_for_flute
from songs.errors import BadInput
from songs.library import Library

MAX_ENTRIES = 5000
MAX_CALLS_IN_BEAT = 150

Cue = Literal["key", "learner", "interrupts", "report", "end"]
Step = Speech | Thought | Command


@dataclass
class Beat:
    """One cue of a show, with the teacher's reply to it."""

    cue: Cue
    state: MachineState
    """As the beats before have left it."""
    words: str = ""
    hints: list[str] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    """The lines that it came from, with any cue that was implied."""
    plays: Slips | None = None
    starts_music: bool = False

    @property
    def speech(self) -> str:
        return " ".join(step.text for step in self.steps if isinstance(step, Speech))

    @property
    def stops_music_itself(self) -> bool:
        return (
            next((step for step in self.steps if not isinstance(step, Thought)), None) == InterruptSession()
        )

    @property
    def needs_quiet(self) -> bool:
        return any(map(_needs_quiet, self.steps))


@dataclass(frozen=True)
class Show:
    title: str
    learner: str
    beats: list[Beat]
    final_state: MachineState
    song_chosen: bool
    ends_playing: bool
    written_for: str = ""
    """The name in the script's heading, which its lines may hold whoever the learner is."""

    @property
    def sentences(self) -> list[str]:
        """All that the teacher will say, as it is voiced."""
        lines = (step.text for beat in self.beats for step in beat.steps if isinstance(step, Speech))
        return list(dict.fromkeys(sentence for line in lines for sentence in sentences_of(line)))


def sentences_of(text: str) -> list[str]:
    sentences = [""]
    for word in text.split():
        sentences[-1] += f" {word}"
        if SENTENCE_END.search(word):
            sentences.append("")
    return [sentence.strip() for sentence in sentences if sentence]


def rehearse(script: Script, learner: str, library: Library) -> Show:
    if len(script.entries) > MAX_ENTRIES:
        raise LineFault(
            script.entries[MAX_ENTRIES].line, f"A script has at most {MAX_ENTRIES:,} lines. Split it up."
        )
    rehearsal = Rehearsal(opening_of(script, library), library, learner, script.foreign, _reads_takes(script))
    for entry in script.entries:
        try:
            rehearsal.add(entry)
        except BadInput as problem:
            raise LineFault(entry.line, problem) from problem
    ends_playing, final_state = rehearsal.playing, rehearsal.finish()
    name, song_chosen = script.heading("name"), bool(script.heading("song"))
    return Show(
        script.heading("title"), learner, rehearsal.beats, final_state, song_chosen, ends_playing, name
    )


def opening_of(script: Script, library: Library) -> MachineState:
    try:
        title = script.heading("song")
        song = arrange_for_flute(library.find(title) if title else library.entries[0].load()).score
    except BadInput as problem:
        raise LineFault(script.headings["song"].line, problem) from problem
    return MachineState(song, song.whole)


def _reads_takes(script: Script) -> bool:
    called = (re.match(r"\w*", entry.text) for entry in script.entries if entry.keyword == "call")
    return any(name and name[0] in FUNCTIONS and FUNCTIONS[name[0]].reads_takes for name in called)


class Rehearsal:
    """Runs a script on a virtual machine, to check it and cut it into beats."""

    def __init__(
        self, state: MachineState, library: Library, learner: str, foreign: bool, plays_through: bool
    ) -> None:
        self.beats = [Beat("key", state)]
        self._machine = VirtualMachine(state, SILENCE)
        self._dispatcher = Dispatcher(self._machine, library, has_teacher=True)
        self._plays_through = plays_through
        self._plays: Slips = ()
        self._learner = learner
        self._foreign = foreign
        self._hints: list[Entry] = []
        self._calls = self._reports = 0

    def add(self, entry: Entry) -> None:
        if entry.keyword == "hint":
            self._hints.append(entry)
        elif entry.keyword == "plays":
            self._set_playing(entry)
        elif entry.keyword in REPLY_KEYWORDS:
            self._add_step(entry)
        else:
            self._begin_beat(entry)

    def finish(self) -> MachineState:
        if self._hints:
            self._begin_beat(Entry("wait", "end" if self.playing else "key"))
        self._stop()
        return self._machine.state

    @property
    def state(self) -> MachineState:
        return self._machine.state

    @property
    def playing(self) -> bool:
        return self._machine.state.activity != "idle"

    def _begin_beat(self, entry: Entry) -> None:
        cue = self._cue_of(entry)
        spoken = cue in ("learner", "interrupts")
        if cue != "report":
            self._stop()
        written = Entry(cue, entry.text, entry.line, entry.mark) if spoken else Entry("wait", cue, entry.line)
        hints = [self._named(hint) for hint in self._hints]
        words = self._named(entry) if spoken else ""
        beat = Beat(cue, self._machine.state, words, hints, [], [*self._hints, written])
        self.beats.append(beat)
        self._hints, self._calls = [], 0

    def _cue_of(self, entry: Entry) -> Cue:
        activity = self._machine.state.activity
        match entry.keyword, entry.text.casefold().rstrip("."):
            case "learner", _:
                return "learner"
            case "interrupts", _ if self.playing:
                return "interrupts"
            case "wait", "key":
                return "key"
            case "wait", "report" if activity == "practice":
                self._reports += 1
                if self._foreign or self._reports * BARS_PER_EVALUATION < len(self._machine.state.segment):
                    return "report"
                raise BadInput("This take gives no report here: one comes every four bars. Wait for end.")
            case "wait", "end" if self.playing:
                return "end"
            case "wait", other if other not in ("end", "report"):
                raise BadInput(f"There is no waiting for {other[:20]!r}. Wait for end, report or key.")
        if self._foreign:
            return "learner" if entry.keyword == "interrupts" else "end" if self.playing else "key"
        raise BadInput(
            "Nothing that this could wait for is playing here. Call StartSession first, or delete the line."
        )

    def _add_step(self, entry: Entry) -> None:
        text = self._named(entry)
        step: Step = Speech(text) if entry.keyword == "teacher" else Thought(text)
        if entry.keyword == "call":
            step = read_call(entry.text)
        if isinstance(step, Wait):
            return
        if _needs_quiet(step):
            if self.beats[-1].starts_music and self.playing:
                self._begin_beat(Entry("wait", "end", entry.line))
            self._stop()
        beat = self.beats[-1]
        if isinstance(step, Command):
            if not (outcome := self._dispatcher.carry_out(step)).ok:
                raise BadInput(outcome.text)
            if (calls := self._calls + 1) > MAX_CALLS_IN_BEAT:
                raise BadInput(f"That is over {MAX_CALLS_IN_BEAT} calls in a row. Put a cue among them.")
            self._calls = calls
            self._plays = () if function_of(step).starts_music else self._plays
            beat.starts_music = self.playing and (beat.starts_music or _needs_quiet(step))
        beat.steps.append(step)
        beat.entries.append(entry)

    def _set_playing(self, entry: Entry) -> None:
        beat, segment = self.beats[-1], self._machine.state.segment
        if not any(isinstance(step, StartSession | StartRoutine | StartLadder) for step in beat.steps):
            raise BadInput("No take begins here. Put this line right after call: StartSession().")
        beat.plays = self._plays = read_slips(entry.text)
        if strays := sorted(bar for slip in beat.plays for bar in slip.bars if bar not in segment):
            raise BadInput(f"Bar {strays[0]} is not part of this take. Choose within {segment}.")
        timed = self._machine.state.haptics.timing == "fixed"
        if not (timed or all(slip.kind in OF_PITCH or slip == Slip("silent") for slip in beat.plays)):
            raise BadInput(
                f"The music waits in this mode. Use only {', '.join(OF_PITCH)}, or silent throughout."
            )
        beat.entries.append(entry)

    def _stop(self) -> None:
        state = self._machine.state
        if self._plays_through and state.activity == "practice" and not state.routine:
            self._machine.perform(SupplyTake(take_with(self._plays, state)))
            while self._machine.step():
                pass
        self._machine.perform(InterruptSession())
        self._reports = 0

    def _named(self, entry: Entry) -> str:
        return entry.text.replace(NAME, self._learner)


def _needs_quiet(step: Step) -> bool:
    return isinstance(step, Speech) or (isinstance(step, Command) and function_of(step).needs_quiet)


def with_placeholder(text: str, learner: str) -> str:
    return re.sub(rf"(?<!\w){re.escape(learner)}(?!\w)", NAME, text)


def write_beats(beats: list[Beat]) -> str:
    return "".join("\n" + "".join(f"{entry}\n" for entry in beat.entries) for beat in beats if beat.entries)
