"""The functions for routines, ladders, lessons, sight-reading and plans."""

from dataclasses import replace
from typing import Any

from learner import paths, routines, sight_reading
from learner.notebook import ladder_name
from learner.planning.files import folder_for, write_plan
from learner.planning.plan import Pupil
from learner.planning.planner import plan_for
from learner.recollection import next_in_plan, unfinished_ladders
from learner.store.records import KeptRoutine, checking
from manager.context.tokens import quoted
from manager.functions import calls
from manager.functions.playing import lead
from manager.functions.resources import Resources
from music_machine.commands import (
    ModifyTempo,
    Outcome,
    RunLadder,
    RunRoutine,
    SelectHands,
    SelectSegment,
    SetHapticMode,
)
from music_machine.routines.definitions import SLOWEST_BPM, Ladder, Routine
from music_machine.routines.leading import RoutineLeader
from music_machine.state import Instrument
from songs.errors import BadInput
from songs.score import Score

_FIRST_RUNG = 0.6


def define_routine(call: calls.DefineRoutine, at_hand: Resources) -> Outcome:
    routine, song = routines.with_a_free_name(Routine.model_validate(call.model_dump())), at_hand.state.song
    RoutineLeader(routine, at_hand.state)
    belongs = routines.belongs_to(routine, song)
    routines.keep(routine, at_hand.notebook.learner, song if belongs else None)
    runs_on = quoted(song.title) if belongs else "whatever is selected"
    return Outcome(True, f"Routine {routine.name} is saved. StartRoutine runs it on {runs_on}.")


def start_routine(call: calls.StartRoutine, at_hand: Resources) -> Outcome:
    own = {item.name: item.body for item in at_hand.notebook.learner.kept("routine")}
    if call.name in routines.BUILT_IN:
        return lead(RunRoutine(routines.BUILT_IN[call.name]), at_hand)
    if call.name not in own:
        choices = ", ".join([*routines.BUILT_IN, *own][:20])
        raise BadInput(f"There is no routine {call.name!r}. Choose from {choices}.")
    kept, loaded = KeptRoutine.model_validate(own[call.name]), ""
    if kept.piece not in ("", at_hand.state.song.piece):
        if not (title := at_hand.notebook.repertoire().title_of(kept.piece, kept.song)):
            raise BadInput(f"That routine is for {quoted(kept.song)}, which is not at hand. Define it again.")
        before = at_hand.state
        at_hand.open(at_hand.library.find(title))
        at_hand.mark_the_way_back(before)
        loaded = f"Loaded its song, {quoted(title)}. "
    outcome = lead(RunRoutine(Routine(**kept.model_dump(exclude={"piece", "song"}))), at_hand)
    return replace(outcome, text=loaded + outcome.text)


def start_ladder(call: calls.StartLadder, at_hand: Resources) -> Outcome:
    learner, asked = at_hand.notebook.learner, call.model_dump(exclude_none=True, exclude={"resume"})
    repertoire = at_hand.notebook.repertoire(at_hand.state.song.piece)
    if call.resume:
        _return_to(next(unfinished_ladders(learner, repertoire), None), at_hand)
    state = at_hand.state
    unfinished = [item for item in learner.kept("ladder") if not item.body["reached"]]
    written = round(state.beats_per_minute / state.tempo_multiplier)
    goal = asked.get("goal_bpm") or max(written, asked.get("start_bpm", 0))
    stored = next((item.body["ladder"] for item in unfinished if item.name == ladder_name(state)), None)
    settings = (
        stored or {"start_bpm": max(SLOWEST_BPM, round(_FIRST_RUNG * goal)), "goal_bpm": goal}
    ) | asked
    # The human teacher's rules win.
    settings |= next((item.body for item in learner.kept("rules")), {})
    if stored:
        same_start = settings["start_bpm"] == stored["start_bpm"]
        settings["at_bpm"] = min(stored["at_bpm"], settings["goal_bpm"]) if same_start else None
    with checking():
        ladder = Ladder.model_validate(settings)
    return replace(lead(RunLadder(ladder), at_hand), explanation=ladder.rule())


def start_lesson(call: calls.StartLesson, at_hand: Resources) -> Outcome:
    finished = {item.name for item in at_hand.notebook.learner.kept("lesson")}
    lesson = paths.lesson_on(at_hand.state.instrument, call.number, finished)
    _open(lesson.song(), at_hand)
    outcome = lead(RunRoutine(routines.NOTE_BY_NOTE), at_hand)
    explanation = f"{lesson.title}. {lesson.teach}"
    return Outcome(outcome.ok, f"{explanation} {outcome.text}", explanation)


def load_sight_reading(call: calls.LoadSightReading, at_hand: Resources) -> Outcome:
    _open(sight_reading.phrase_for(at_hand.notebook.learner, at_hand.state), at_hand)
    return Outcome(True, "Loaded a fresh phrase of four bars. Do not play the reference first.")


def make_plan(call: calls.MakePlan, at_hand: Resources) -> Outcome:
    state, notebook = at_hand.state, at_hand.notebook
    if not at_hand.plans:
        raise BadInput("No files are written here. Ask in a live workshop.")
    notebook.repertoire(state.song.piece)
    pupil = Pupil.of(notebook.learner, state.song.piece, state.instrument)
    plan = plan_for(at_hand.library.find(state.song.title), state.instrument, pupil)
    files = write_plan(plan, folder_for(plan, at_hand.plans))
    plan.keep_for(notebook.learner, files)
    notebook.tell(f"The {len(files)} lessons are in {files[0].parent}.")
    first = "; ".join(plan.heading(lesson) for lesson in plan.lessons[:4])
    return Outcome(True, f"{len(files)} lessons are saved, and the screen shows where. They begin: {first}.")


def load_plan_lesson(call: calls.LoadPlanLesson, at_hand: Resources) -> Outcome:
    if not (lesson := next_in_plan(at_hand.notebook.learner, None, at_hand.notebook.repertoire())):
        raise BadInput("No plan has a lesson left. Choose a song, and make a plan for it.")
    _open(at_hand.library.find(lesson.song), at_hand, lesson.instrument)
    at_hand.insist_on(SelectSegment(begin=lesson.bars.first_bar, end=lesson.bars.last_bar))
    if lesson.hands != at_hand.state.hands:
        at_hand.insist_on(SelectHands(hands=lesson.hands))
    at_hand.insist_on(SetHapticMode(mode=lesson.mode))
    at_hand.insist_on(ModifyTempo(tempo_multiplier=lesson.tempo))
    hand = "" if lesson.hands == "both" else f", {lesson.hands} hand"
    return Outcome(
        True,
        f"Next in the plan: {at_hand.state.where}{hand}. "
        "A good take with the metronome and no help finishes it.",
    )


def _return_to(latest: dict[str, Any] | None, at_hand: Resources) -> None:
    if not latest:
        raise BadInput("There is no unfinished ladder for a song in the library. Start a new one.")
    _open(at_hand.library.find(latest["song"]), at_hand, latest["instrument"])
    at_hand.insist_on(SelectSegment(begin=latest["first_bar"], end=latest["last_bar"]))
    if latest["hands"] != "both":
        at_hand.insist_on(SelectHands(hands=latest["hands"]))


def _open(song: Score, at_hand: Resources, instrument: Instrument | None = None) -> None:
    at_hand.open(at_hand.library.borrow(song), instrument)
