"""The options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from songs.winds import WINDS

BAD_INPUT = 2


class TeacherKind(StrEnum):
    GPT = "gpt"
    COACH = "coach"


class Candidate(StrEnum):
    GPT = "gpt"
    COACH = "coach"
    WAITING = "waiting"
    RANDOM = "random"


class VideoSize(StrEnum):
    SMALL = "360p"
    MEDIUM = "540p"
    HD = "720p"
    FULL_HD = "1080p"


class RigParts(StrEnum):
    GLOVES = "gloves"
    LEFT = "left"
    RIGHT = "right"
    FLUTE = "flute"
    ALL = "all"


if TYPE_CHECKING:

    class Instrument(StrEnum):
        PIANO = "piano"

else:
    Instrument = StrEnum("Instrument", {name.upper(): name for name in ("flute", "piano", *WINDS)})


class Partner(StrEnum):
    DUET = "duet"
    ROBOT = "robot"
    ORCHESTRA = "orchestra"


class Accompaniment(StrEnum):
    AUTO = "auto"
    OFF = "off"
    CHORDS = "chords"
    OOMPAH = "oompah"
    ARPEGGIO = "arpeggio"
    STRUM = "strum"
    WALKING = "walking"


class Hands(StrEnum):
    BOTH = "both"
    RIGHT = "right"
    LEFT = "left"


class Level(StrEnum):
    BEGINNER = "beginner"
    INTERMEDIATE = "intermediate"
    ADVANCED = "advanced"


class Listen(StrEnum):
    ANY = "any"
    NAME = "name"
    PUSH = "push"
    OFF = "off"


Song = Annotated[str, Argument(metavar="SONG", help="A title in the library, or a file.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Headless = Annotated[bool, Option("--headless", help="No window and no sound; time runs as fast as it can.")]
RealTime = Annotated[bool, Option("--real-time", help="With --headless: time runs at its true speed.")]
Take = Annotated[
    Path | None, Option(metavar="FILE", help="A MIDI or sound file that stands in for the instrument.")
]
JournalFile = Annotated[Path | None, Option(metavar="FILE", help="Where to write the journal.")]
Midi = Annotated[str, Option(metavar="NAME", help="Use only MIDI inputs with this in their name.")]
Learner = Annotated[str | None, Option(metavar="NAME", help="Who is learning. Without it, a guest.")]
Ports = Annotated[
    list[str] | None, Option("--port", metavar="PORT", help="A board's serial port. It may be given again.")
]
ResearchBoards = Annotated[
    str | None, Option(metavar="ADDRESS", help="Listen on this address for the research system's boards.")
]
ResearchCalibration = Annotated[Path | None, Option(metavar="DIR", help="Their folder with active.config.")]
AcceptNoWatchdog = Annotated[
    bool,
    Option("--accept-no-watchdog", help="Confirm that the research boards cannot release by themselves."),
]
Teacher = Annotated[TeacherKind | None, Option(help="GPT if a key or server is set, else the coach.")]
Listening = Annotated[
    Listen | None, Option(help="What the teacher answers: any speech, its name, push-to-talk, or none.")
]
Tune = Annotated[int | None, Option(metavar="N", help="Tune X:N of an ABC book.")]
Part = Annotated[int | None, Option(metavar="N", help="Use this part or track alone.")]
Split = Annotated[str | None, Option(metavar="NOTE", help="The right hand's lowest note, such as C4.")]
_INSTRUMENTS = f"One of {', '.join(Instrument)}."
Played = Annotated[
    Instrument | None, Option(metavar="NAME", help=f"{_INSTRUMENTS} By default, the six-hole flute.")
]
Recorded = Annotated[
    Instrument | None, Option(metavar="NAME", help=f"{_INSTRUMENTS} By default, Fipple works it out.")
]
RecordedTake = Annotated[Path, Argument(metavar="TAKE", help="A MIDI or sound recording.")]
Acoustic = Annotated[bool, Option("--acoustic", help="Hear the flute or the piano through the microphone.")]
Partnered = Annotated[Partner | None, Option(help="Who plays along, at your tempo.")]
Accompanied = Annotated[
    Accompaniment | None,
    Option(metavar="STYLE", help=f"How the tune's chord names are played: {', '.join(Accompaniment)}."),
]
Tempo = Annotated[float | None, Option(help="Times the written tempo, from 0.5 to 2.")]
Bars = Annotated[
    str | None, Option(metavar="3-6", help="The bars to play, counted with repeats written out.")
]
Backing = Annotated[
    Path | None, Option(metavar="FILE", help="A recording of the song, for the orchestra to play.")
]
HandsPlayed = Annotated[Hands | None, Option(help="Piano: the hands to play. The machine plays the other.")]
Keys = Annotated[
    str | None, Option(metavar="61", help="Piano: a short keyboard's size, or its ends (C2-C7).")
]
