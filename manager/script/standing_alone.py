"""A recorded workshop leaned on its learner's memory, and a script has none.

So the script is rehearsed beside the journal, and given what it turns out to lack.
"""

from contextlib import suppress
from dataclasses import dataclass, replace

from learner.paths import path_for
from manager.functions import calls
from manager.journal import inputs
from manager.journal.reading import RecordedJournal, understanding
from manager.journal_lines import CommandLine, MachineInputLine
from manager.replay.happenings import happenings
from manager.script.show import Rehearsal, opening_of
from manager.script.text import Entry, LineFault, Script, read_call, write_call
from music_machine import commands
from music_machine.commands import Command, RunLadder, RunRoutine
from music_machine.events import StateChanged
from music_machine.state import MachineState
from songs.errors import BadInput
from songs.library import Library
from songs.notation.abc import as_abc
from songs.pitch import pitch_name
from songs.score import WHOLE_BARS

_LOADS = (calls.LoadSong, calls.ReturnToSong, calls.LoadPlanLesson)
_LEADS = (calls.StartRoutine, calls.StartLadder)
_ONLY_REMEMBERS = (calls.Remember, calls.MakePlan)
_LONGEST_TITLE = 80


@dataclass(frozen=True)
class _Result:
    """What a call came to in the workshop."""

    state: MachineState
    led: RunRoutine | RunLadder | None = None
    """The latest that was started."""


def standing_alone(script: Script, recording: RecordedJournal, library: Library) -> Script:
    """`script` was made from `recording`, so its entries have the journal's line numbers."""
    results, opening = _results_in(recording), recording.state
    if opening.song.exercise_by:
        script = replace(script, headings={k: entry for k, entry in script.headings.items() if k != "song"})
    # In a fork, the exercises that it writes cannot stand in for those that the script lacks.
    writer = _Writer(script, recording.learner, library.fork())
    carried = not opening.song.exercise_by
    for entry in script.entries:
        call = read_call(entry.text) if entry.keyword == "call" else None
        try:
            if not (carried or (entry.line == 1 and isinstance(call, calls.SetInstrument))):
                writer.load(opening, entry, is_song=True)
                carried = True
            if call and entry.line in results:
                writer.follow(call, entry, results[entry.line])
            else:
                writer.add(entry)
        except BadInput as problem:
            raise LineFault(entry.line, problem) from problem
    return replace(script, entries=tuple(writer.entries), warnings=tuple(dict.fromkeys(writer.warnings)))


def _results_in(recording: RecordedJournal) -> dict[int, _Result]:
    numbers = (number for number, _ in recording.lines(CommandLine))
    results: dict[int, _Result] = {}
    result = _Result(recording.state)
    for line, event in happenings(recording):
        if isinstance(event, StateChanged):
            result = replace(result, state=event.state)
        elif isinstance(line, MachineInputLine) and line.input["kind"] in ("RunRoutine", "RunLadder"):
            with understanding(max(results, default=1)):
                result = replace(result, led=inputs.from_json(line.input))
        elif isinstance(line, CommandLine):
            results[next(numbers)] = result
    return results


class _Writer:
    """Collects a script's entries, and rehearses each as it comes."""

    def __init__(self, script: Script, learner: str, library: Library) -> None:
        self.entries: list[Entry] = []
        self.warnings: list[str] = []
        self._rehearsal = Rehearsal(opening_of(script, library), library, learner, True, plays_through=True)
        self._titles: dict[str, str] = {}
        """What the script calls each exercise that it has written, by its piece in the workshop."""

    def add(self, entry: Entry) -> None:
        self._rehearsal.add(entry)
        self.entries.append(entry)

    def follow(self, call: Command, entry: Entry, result: _Result) -> None:
        wanted = result.state
        self._define_mode(wanted.mode, wanted, entry)
        if isinstance(call, _LOADS):
            self._arrive(call, entry, wanted)
        elif isinstance(call, _LEADS):
            self._lead(call, entry, result)
        elif isinstance(call, calls.WriteExercise | calls.MakeExercise):
            self._write(call, entry, wanted)
        elif isinstance(call, calls.StartLesson) and not call.number:
            self._start_lesson(entry, wanted)
        elif not self._accepts(entry):
            self._stand_in_for(call, entry)

    def load(self, wanted: MachineState, at: Entry, is_song: bool = False) -> None:
        song = wanted.song
        if song.exercise_by and song.piece not in self._titles:
            abc = as_abc(song, song.whole)
            self._call(calls.WriteExercise(title=song.title[:_LONGEST_TITLE], abc=abc, is_song=is_song), at)
            self._titles[song.piece] = self._now.song.title
        else:
            self._call(calls.LoadSong(song_title=self._titles.get(song.piece, song.title)), at)

    @property
    def _now(self) -> MachineState:
        return self._rehearsal.state

    def _has_song_of(self, wanted: MachineState) -> bool:
        song = wanted.song
        return self._now.song.title == (self._titles.get(song.piece) if song.exercise_by else song.title)

    def _call(self, call: Command, at: Entry) -> None:
        arguments = call.model_dump(mode="json", exclude_none=True)
        self.add(
            replace(at, keyword="call", text=write_call(type(call).__name__, arguments), mark="recorded")
        )

    def _accepts(self, entry: Entry) -> bool:
        with suppress(BadInput):
            self.add(entry)
            return True
        return False

    def _arrive(self, call: Command, entry: Entry, wanted: MachineState) -> None:
        if not (isinstance(call, calls.LoadSong) and wanted.song.exercise_by):
            self._accepts(entry)
        self._go_to(wanted, entry)
        if self._now.mode != wanted.mode:
            self._call(commands.SetHapticMode(mode=wanted.mode), entry)
        if self._now.tempo_multiplier != wanted.tempo_multiplier:
            self._call(commands.ModifyTempo(tempo_multiplier=wanted.tempo_multiplier), entry)

    def _go_to(self, wanted: MachineState, at: Entry, with_its_bars: bool = True) -> None:
        if self._now.instrument != wanted.instrument:
            self._call(calls.SetInstrument(instrument=wanted.instrument), at)
        if not self._has_song_of(wanted):
            self.load(wanted, at)
        if with_its_bars and (self._now.segment, self._now.trim) != (wanted.segment, wanted.trim):
            first, last = (None, None) if wanted.trim == WHOLE_BARS else wanted.trim
            begin, end = wanted.segment.first_bar, wanted.segment.last_bar
            self._call(commands.SelectSegment(begin=begin, end=end, first_note=first, last_note=last), at)
        if with_its_bars and self._now.hands != wanted.hands:
            self._call(commands.SelectHands(hands=wanted.hands), at)

    def _write(
        self, call: calls.WriteExercise | calls.MakeExercise, entry: Entry, wanted: MachineState
    ) -> None:
        if isinstance(call, calls.MakeExercise) and call.kind == "finger_change" and not call.notes:
            # It may have been chosen from takes that the script does not have.
            notes = " ".join(pitch_name(note.pitch) for note in wanted.song.notes[:2])
            self._call(call.model_copy(update={"notes": notes}), entry)
        else:
            self.add(entry)
        self._titles[wanted.song.piece] = self._now.song.title

    def _lead(self, call: calls.StartRoutine | calls.StartLadder, entry: Entry, result: _Result) -> None:
        self._go_to(result.state, entry, with_its_bars=isinstance(call, calls.StartLadder))
        match result.led:
            case RunLadder(ladder=ladder):
                settings = ladder.model_dump(include={*calls.StartLadder.model_fields})
                settings["start_bpm"] = ladder.at_bpm or ladder.start_bpm
                self._call(calls.StartLadder(**settings), entry)
            case RunRoutine(routine=routine):
                for step in routine.steps:
                    self._define_mode(step.mode or "", result.state, entry)
                if not self._accepts(entry):
                    self._call(calls.DefineRoutine(**routine.model_dump()), entry)
                    self.add(entry)
            case None:
                self.add(entry)

    def _start_lesson(self, entry: Entry, wanted: MachineState) -> None:
        """The next one is the first, for an actor."""
        titles = [lesson.title for lesson in path_for(wanted.instrument)]
        number = titles.index(wanted.song.title) + 1 if wanted.song.title in titles else None
        self._call(calls.StartLesson(number=number), entry)

    def _define_mode(self, name: str, wanted: MachineState, at: Entry) -> None:
        if name in wanted.presets and name not in self._now.presets:
            self._call(commands.DefineHapticPreset(name=name, **wanted.presets[name].model_dump()), at)

    def _stand_in_for(self, call: Command, entry: Entry) -> None:
        if isinstance(call, calls.Demonstrate) and call.source != "written":
            self._call(call.model_copy(update={"source": "written"}), entry)
            self.warnings.append(
                "A take from before this workshop was played back, and the script plays those bars "
                "as written. Check what the teacher says of them."
            )
        elif not isinstance(call, _ONLY_REMEMBERS):
            self.add(entry)
