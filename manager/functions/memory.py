"""The functions that rest on what is known of the learner.
They are bound to one learner, and take no name."""

from pathlib import Path

from learner import paths, routines, sight_reading
from learner.notebook import Notebook, ladder_name
from learner.planning.files import write_plan
from learner.planning.plan import Pupil
from learner.planning.planner import plan_for
from learner.recollection import TAKES_CONSIDERED, next_in_plan
from learner.store.records import checking
from manager.context.briefing import briefing
from manager.context.news import comfort_in_words
from manager.functions import catalogue
from manager.functions.take_recorder import TakeRecorder
from music_machine.commands import (
    Command,
    ModifyTempo,
    OpenSong,
    Outcome,
    RunLadder,
    RunRoutine,
    SelectHands,
    SelectSegment,
    SetHapticMode,
)
from music_machine.link import MachineLink
from music_machine.routines.definitions import SLOWEST_BPM, Ladder, Routine
from music_machine.routines.leading import RoutineLeader
from music_machine.state import Instrument, MachineState, arranged_for
from songs.errors import BadInput
from songs.library import Library
from songs.score import Score

_FIRST_RUNG = 0.6


class Memory:
    def __init__(
        self,
        notebook: Notebook,
        scribe: TakeRecorder,
        machine: MachineLink,
        library: Library,
        plans: Path | None,
    ) -> None:
        self.notebook = notebook
        self.scribe = scribe
        self._machine = machine
        self._library = library
        self._plans = plans

    def carry_out(self, command: Command) -> Outcome:
        with self.scribe.caught_up():
            return self._carry_out(command)

    def _carry_out(self, command: Command) -> Outcome:
        state, learner = self._machine.state, self.notebook.learner
        match command:
            case catalogue.Recall():
                known = briefing(self.notebook.recollect(state.instrument))
                return Outcome(True, "\n".join([known, *comfort_in_words(state)]))
            case catalogue.Remember(about="assigned" | "carry_forward" as about, text=text):
                self.notebook.remark(about, text)
            case catalogue.Remember(about=about, text=text):
                with checking():
                    learner.change_profile(**{about: text.strip().casefold() if about == "level" else text})
            case catalogue.DefineRoutine():
                routine = routines.with_a_free_name(Routine.model_validate(command.model_dump()))
                RoutineLeader(routine, state)
                routines.keep(routine, learner)
                return Outcome(True, f"Routine {routine.name} is saved. StartRoutine runs it.")
            case catalogue.StartRoutine(name=name):
                return self._machine.perform(RunRoutine(self._routine(name)))
            case catalogue.StartLadder():
                return self._start_ladder(command)
            case catalogue.StartLesson(number=number):
                lesson = paths.lesson_on(
                    state.instrument, number, {item.name for item in learner.kept("lesson")}
                )
                self._open(lesson.song())
                outcome = self._machine.perform(RunRoutine(routines.NOTE_BY_NOTE))
                return Outcome(outcome.ok, f"{lesson.title}. {lesson.teach} {outcome.text}")
            case catalogue.LoadSightReading():
                self._open(sight_reading.phrase_for(learner, state))
                return Outcome(True, "Loaded a fresh phrase of four bars. Do not play the reference first.")
            case catalogue.MakePlan():
                return Outcome(True, self._plan(state))
            case catalogue.LoadPlanLesson():
                return Outcome(True, self._load_plan_lesson())
        return Outcome(
            True, "Kept for today: a guest is not remembered." if self.notebook.of_a_guest else "Saved."
        )

    def _routine(self, name: str) -> Routine:
        own = {item.name: item.body for item in self.notebook.learner.kept("routine")}
        if name not in routines.BUILT_IN | own:
            raise BadInput(
                f"There is no routine {name!r}. Choose from {', '.join([*routines.BUILT_IN, *own][:20])}."
            )
        return routines.BUILT_IN.get(name) or Routine.model_validate(own[name])

    def _start_ladder(self, command: catalogue.StartLadder) -> Outcome:
        state, asked = self._machine.state, command.model_dump(exclude_none=True, exclude={"resume"})
        unfinished = [item for item in self.notebook.learner.kept("ladder") if not item.body["reached"]]
        if command.resume:
            if not (
                latest := next(
                    (item for item in unfinished if self.notebook.has_song(item.body["song"])), None
                )
            ):
                raise BadInput("There is no unfinished ladder for a song in the library. Start a new one.")
            self._open(self._library.find(latest.body["song"]), latest.body["instrument"])
            self._do(SelectSegment(begin=latest.body["first_bar"], end=latest.body["last_bar"]))
            if latest.body["hands"] != "both":
                self._do(SelectHands(hands=latest.body["hands"]))
            state = self._machine.state
        written = round(state.beats_per_minute / state.tempo_multiplier)
        goal = asked.get("goal_bpm") or max(written, asked.get("start_bpm", 0))
        stored = next((item.body["ladder"] for item in unfinished if item.name == ladder_name(state)), None)
        settings = (
            stored or {"start_bpm": max(SLOWEST_BPM, round(_FIRST_RUNG * goal)), "goal_bpm": goal}
        ) | asked
        # The human teacher's rules win.
        settings |= next((item.body for item in self.notebook.learner.kept("rules")), {})
        if stored:
            same_start = settings["start_bpm"] == stored["start_bpm"]
            settings["at_bpm"] = min(stored["at_bpm"], settings["goal_bpm"]) if same_start else None
        with checking():
            return self._machine.perform(RunLadder(Ladder.model_validate(settings)))

    def _plan(self, state: MachineState) -> str:
        if not self._plans:
            raise BadInput("No files are written here. Ask in a live workshop.")
        pupil = Pupil.of(self.notebook.learner, state.song.title, state.instrument)
        plan = plan_for(self._library.find(state.song.title), state.instrument, pupil)
        files = write_plan(plan, self._plans / plan.folder_name)
        self.notebook.learner.keep("plan", plan.title, plan.to_json(files))
        self.notebook.tell(f"The {len(files)} lessons are in {files[0].parent}.")
        first = "; ".join(lesson.heading for lesson in plan.lessons[:4])
        return f"{len(files)} lessons are saved, and the screen shows where. They begin: {first}."

    def _load_plan_lesson(self) -> str:
        learner, has_song = self.notebook.learner, paths.has_song_in(self._library)
        takes = learner.takes_in_brief(latest=TAKES_CONSIDERED)
        if not (lesson := next_in_plan(learner.kept("plan"), takes, None, has_song)):
            raise BadInput("No plan has a lesson left. Choose a song, and make a plan for it.")
        self._open(self._library.find(lesson.song), lesson.instrument)
        self._do(SelectSegment(begin=lesson.bars.first_bar, end=lesson.bars.last_bar))
        if lesson.hands != self._machine.state.hands:
            self._do(SelectHands(hands=lesson.hands))
        self._do(SetHapticMode(mode=lesson.mode))
        self._do(ModifyTempo(tempo_multiplier=lesson.tempo))
        hand = f", {lesson.hands} hand" * (lesson.hands != "both")
        return (
            f"Next in the plan: {lesson.bars}{hand}. A good take with the metronome and no help finishes it."
        )

    def _open(self, song: Score, instrument: Instrument | None = None) -> None:
        state = self._machine.state
        instrument = instrument or state.instrument
        arranged = arranged_for(instrument, self._library.borrow(song))
        self._do(
            OpenSong(arranged, instrument, state.keyboard, state.acoustic and instrument == state.instrument)
        )

    def _do(self, command: Command | OpenSong) -> None:
        if not (outcome := self._machine.perform(command)).ok:
            raise BadInput(outcome.text)
