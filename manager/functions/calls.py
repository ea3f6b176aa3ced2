"""The functions' arguments. Those that the machine carries out itself are in its `commands`."""

from datetime import date
from typing import Any, Literal

from pydantic import ConfigDict, Field

from music_machine.commands import Command
from music_machine.routines.definitions import Name, Routine
from music_machine.state import Instrument, Partner

ExerciseKind = Literal["finger_change", "rhythm", "long_notes", "scale", "tune"]


class Wait(Command):
    # Small models invent arguments for it, and waiting can do no harm.
    model_config = ConfigDict(extra="ignore")


class LoadSong(Command):
    song_title: str = Field(min_length=1, max_length=200)


class FindSongs(Command):
    query: str = Field(default="", max_length=200)


class DescribeBars(Command):
    begin: int
    end: int


class SetInstrument(Command):
    instrument: Instrument
    keys: int | None = None
    acoustic: bool | None = None


class SetPartner(Command):
    partner: Partner


class ListRecordings(Command):
    pass


class TranscribeRecording(Command):
    name: str = Field(default="", max_length=200)


class CheckRecording(Command):
    name: str = Field(default="", max_length=200)
    song_title: str = Field(default="", max_length=200)


class Recall(Command):
    pass


class Remember(Command):
    about: Literal[
        "level",
        "goals",
        "goal_reached",
        "preferences",
        "assigned",
        "carry_forward",
        "age",
        "minutes",
        "has_played",
        "wants_gloves",
    ]
    text: str = Field(min_length=1, max_length=400)
    by: date | None = None


class DefineRoutine(Routine, Command):
    pass


class StartRoutine(Command):
    name: Name


class StartLadder(Command):
    start_bpm: float | None = None
    goal_bpm: float | None = None
    step_bpm: float | None = None
    pass_mark: float | None = None
    timing_weight: float | None = None
    extra_weight: float | None = None
    resume: bool | None = None


class StartLesson(Command):
    number: int | None = None


class LoadSightReading(Command):
    pass


class MakePlan(Command):
    pass


class LoadPlanLesson(Command):
    pass


class WriteExercise(Command):
    title: str = Field(min_length=1, max_length=80)
    abc: str = Field(min_length=1, max_length=4000)
    is_song: bool = False


class MakeExercise(Command):
    kind: ExerciseKind
    notes: str = Field(default="", max_length=1000)


class ReturnToSong(Command):
    pass


class Demonstrate(Command):
    begin: int | None = None
    end: int | None = None
    source: Literal["written", "take", "both"] = "written"
    sound: bool = True
    gloves: bool = False


class InspectTake(Command):
    begin: int | None = None
    end: int | None = None
    takes_ago: int = Field(default=0, ge=0, le=199)
    recording: str | None = Field(default=None, max_length=200)


class OwnCall(Command):
    """Of a function that a Python program has added. That function checks the arguments."""

    name: str
    arguments: dict[str, Any]
