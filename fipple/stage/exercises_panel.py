"""Lessons, routines, the speed ladder, plans, exercises and demonstrations, by hand."""

from collections.abc import Sequence
from functools import partial

from pygame import FRect

from fipple.stage import theme
from fipple.stage.controls import Do, Strip, mode_label
from fipple.stage.painter import Action, Painter, Target
from fipple.stage.text_box import TextBox
from learner.paths import path_for
from learner.routines import BUILT_IN
from manager.functions.calls import (
    Demonstrate,
    InspectTake,
    LoadPlanLesson,
    LoadSightReading,
    MakeExercise,
    MakePlan,
    ReturnToSong,
    StartLadder,
    StartLesson,
    StartRoutine,
    WriteExercise,
)
from music_machine.commands import Command
from music_machine.routines.definitions import FASTEST_BPM, SLOWEST_BPM
from music_machine.state import MachineState

_ROW = 47
_LONGEST_ABC = 2000
_GENERATED = {
    "Finger change": MakeExercise(kind="finger_change"),
    "Rhythm": MakeExercise(kind="rhythm"),
    "Long notes": MakeExercise(kind="long_notes"),
    "Scale": MakeExercise(kind="scale"),
}
# The label, the step, the least and the most.
_DIALS = {
    "start_bpm": ("From", 5, SLOWEST_BPM, FASTEST_BPM),
    "goal_bpm": ("To", 5, SLOWEST_BPM, FASTEST_BPM),
    "step_bpm": ("Step", 1, 1, 60),
    "pass_mark": ("Pass %", 5, 5, 100),
}


class ExercisesPanel:
    """The panel that starts a lesson, a routine, a ladder, a plan, an exercise or a demonstration."""

    def __init__(self, do: Do, own_routines: Sequence[str]) -> None:
        self.box = TextBox(_LONGEST_ABC)
        self.writing = False
        self._do = do
        self._own_routines = own_routines
        self._dialled: dict[str, int] = {}

    def draw(self, painter: Painter, area: FRect, state: MachineState) -> None:
        painter.box(area, theme.PANEL, radius=14)
        tops = iter(range(int(area.top) + 14, int(area.bottom) + 6 * _ROW, _ROW))

        def row(label: str) -> Strip:
            strip = Strip(area.left + 22, next(tops), 38)
            painter.text(label, strip.take(96).midleft, 15, theme.QUIET)
            return strip

        def button(strip: Strip, label: str, command: Command, width: float = 150, gap: float = 8) -> None:
            click = None if state.activity == "practice" or state.routine else partial(self._do, command)
            painter.button(strip.take(width, gap), painter.fitted(label, 15, width - 8), click, size=15)

        if lessons := path_for(state.instrument):
            button(strip := row("Lesson path"), "Next lesson", StartLesson())
            for lesson in lessons:
                width = min(48, (area.width - 300) / len(lessons) - 2)
                button(strip, str(lesson.number), StartLesson(number=lesson.number), width, gap=2)
        for label, names in (("Routines", [*BUILT_IN]), ("Saved ones", self._own_routines[:4])):
            if names:
                strip = row(label)
                for name in names:
                    button(strip, mode_label(name), StartRoutine(name=name))
        written = min(FASTEST_BPM, max(SLOWEST_BPM, round(state.beats_per_minute / state.tempo_multiplier)))
        values = {
            "start_bpm": max(SLOWEST_BPM, round(0.6 * written)),
            "goal_bpm": written,
            "step_bpm": 5,
            "pass_mark": 90,
        } | self._dialled
        strip = row("Speed ladder")
        for name, (label, step, *_) in _DIALS.items():
            painter.text(label, strip.take(9 * len(label), 4).midleft, 15, theme.QUIET)
            painter.stepper(
                strip.take(120, 16),
                label,
                str(values[name]),
                *(self._turn(name, values[name] + by) for by in (-step, step)),
            )
        button(
            strip := row(""),
            "Climb",
            StartLadder.model_validate(values | {"pass_mark": values["pass_mark"] / 100}),
        )
        button(strip, "Resume the last", StartLadder(resume=True))
        button(strip := row("More"), "Sight-reading", LoadSightReading())
        button(strip, "Make a plan", MakePlan())
        button(strip, "Next in my plan", LoadPlanLesson())
        bars = {"begin": state.segment.first_bar, "end": state.segment.last_bar}
        button(strip := row("These bars"), "As I played them", Demonstrate(source="take"))
        button(strip, "Mine, then written", Demonstrate(source="both"))
        button(strip, "Note by note", InspectTake.model_validate(bars))
        if state.can_wear_gloves:
            button(strip, "Feel them", Demonstrate(gloves=True))
        strip = row("Exercise")
        for label, command in _GENERATED.items():
            button(strip, label, command, 126)
        if state.song.exercise_by:
            button(strip, "Back to the song", ReturnToSong())
        place = (strip := row("Write one")).take(520)
        self.box.draw(painter, place, "In ABC, such as: G2 A2 B2 A2 | G8", self.writing)
        painter.targets.append(Target("exercise", place, partial(setattr, self, "writing", True)))
        painter.button(
            strip.take(96), "Load", self.load_what_is_written if self.box.text.strip() else None, size=15
        )

    def load_what_is_written(self) -> None:
        """The text stays, in case it is refused."""
        if self.box.text.strip():
            self.writing = False
            self._do(WriteExercise(title="My exercise", abc=self.box.text))

    def _turn(self, name: str, value: int) -> Action | None:
        *_, least, most = _DIALS[name]
        return partial(self._dialled.update, {name: value}) if least <= value <= most else None
