"""Sound that passes between the machine and the voice. Times are on the machine's clock."""

from dataclasses import dataclass

from music_machine.audio.voices import Samples


@dataclass(frozen=True)
class SoundDevices:
    """What could be opened."""

    output: bool
    microphone: bool


@dataclass(frozen=True)
class Block:
    at_s: float
    rate: int
    samples: Samples


@dataclass(frozen=True)
class Captured:
    """A block from the microphone, and what each output was given since the last one.

    An output's block has two columns: all that it plays, and the speech within that.
    """

    microphone: Block
    outputs: tuple[Block, ...] = ()


@dataclass(frozen=True)
class Speak:
    """Play this straight after any speech that is queued. Answered by `SpeechScheduled`."""

    number: int
    samples: Samples
    rate: int


@dataclass(frozen=True)
class SpeechScheduled:
    number: int
    start_s: float
    """When its first sample leaves the speaker."""


@dataclass(frozen=True)
class StopSpeaking:
    pass
