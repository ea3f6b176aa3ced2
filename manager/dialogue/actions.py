"""What the manager asks its shell to do, and what the shell reports back."""

from dataclasses import dataclass

from manager.journal_lines import Line
from manager.teachers.interface import Request
from music_machine.commands import Command, Outcome


@dataclass(frozen=True)
class Ask:
    """Answered by the teacher's pieces, then `ReplyEnded`."""

    request: Request


@dataclass(frozen=True)
class Anticipate:
    """This will probably be asked in a moment, so the teacher may begin on it."""

    request: Request


@dataclass(frozen=True)
class Say:
    """Queued behind earlier speech. Answered by `Said`, and by `SpeechEnded` once none is left."""

    text: str


@dataclass(frozen=True)
class HoldSpeech:
    held: bool


@dataclass(frozen=True)
class CutOff:
    """Drop the rest of the reply. Answered by `Said` for any part that was heard, and `SpeechEnded`."""


@dataclass(frozen=True)
class FreeGloves:
    free: bool


@dataclass(frozen=True)
class Run:
    """Answered by `CallFinished`."""

    command: Command


@dataclass(frozen=True)
class StopMusic:
    """Answered by `MusicStopped`."""


@dataclass(frozen=True)
class Record:
    """Write this in the journal."""

    line: Line


Action = Ask | Anticipate | Say | HoldSpeech | CutOff | FreeGloves | Run | StopMusic | Record


@dataclass(frozen=True)
class ReplyEnded:
    pass


@dataclass(frozen=True)
class Said:
    """These words have reached the learner."""

    text: str


@dataclass(frozen=True)
class SpeechEnded:
    pass


@dataclass(frozen=True)
class CallFinished:
    outcome: Outcome


@dataclass(frozen=True)
class MusicStopped:
    pass


@dataclass(frozen=True)
class VoiceBegan:
    """Followed by `VoiceDismissed`, or else by drafts and then `Heard`."""

    cuts_in: bool
    frees_gloves: bool


@dataclass(frozen=True)
class Draft:
    """The learner has said this to the teacher, and may go on."""

    text: str


@dataclass(frozen=True)
class VoiceDismissed:
    """It was a cough, a count, or meant for somebody else."""
