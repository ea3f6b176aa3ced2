"""What passes between the machine's process and its parent."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from music_machine.audio.signals import Captured, SoundDevices, Speak, SpeechScheduled, StopSpeaking
from music_machine.audio.voices import Samples
from music_machine.commands import MachineCommand, Outcome
from music_machine.haptics.gloves import Gloves
from music_machine.instruments.messages import NoteHeard, NoteOff, Pedal, Playing
from music_machine.instruments.take import Take
from music_machine.live.playback import Playback
from music_machine.rig.fitting import FittingOrder, SensorsRead
from music_machine.rig.rig import RigSettings
from music_machine.robot.face import Mood
from music_machine.robot.performer import RobotSettings
from music_machine.state import MachineState


@dataclass(frozen=True)
class Devices:
    sound: bool = True
    midi_name: str | None = ""
    """Part of the name of the MIDI inputs to use: "" for all, None for none."""
    take: Take | None = None
    gloves: tuple[Callable[[], Gloves], ...] = ()
    """Made inside the machine's process, and moved along with the gloves on screen."""
    microphone: str | None = None
    """Part of its name: "" for the system's default, None for none."""
    instrument_microphone: str | None = None
    """Likewise. It is opened once an acoustic instrument is chosen."""
    round_trip_s: float | None = None
    """From mixing a sound to capturing it, as `fipple calibrate` measured it."""
    keys_delay_s: float = 0.0
    """From mixing a click to the press of a key that goes with it, likewise."""
    speech_output: str = ""
    robot: RobotSettings | None = None
    rig: RigSettings = field(default_factory=RigSettings)
    soundfont: Path | None = None


@dataclass(frozen=True)
class Setup:
    state: MachineState
    devices: Devices
    clock_offset_s: float


@dataclass(frozen=True)
class Request:
    number: int
    command: MachineCommand


@dataclass(frozen=True)
class Answer:
    number: int
    outcome: Outcome


@dataclass(frozen=True)
class ClockOffset:
    offset_s: float


class SoundDevice(NamedTuple):
    kind: Literal["input", "output"]
    name: str


@dataclass(frozen=True)
class SoundHealth:
    """The sound devices that are wanted."""

    working: frozenset[SoundDevice] = frozenset()
    failing: frozenset[SoundDevice] = frozenset()


@dataclass(frozen=True)
class DeviceReport:
    """What a host is shown of the devices, beside the boards that answer."""

    sound: SoundHealth = SoundHealth()
    sound_problems: tuple[tuple[SoundDevice, str], ...] = ()
    """Why each of these would not open."""
    output_rate: int = 0
    output_delay_s: float = 0.0
    midi_inputs: tuple[str, ...] = ()
    robot_connected: bool = False
    port_problems: tuple[str, ...] = ()


@dataclass(frozen=True)
class Probe:
    """A sound to measure a delay by, which is played at each of these times."""

    times_s: tuple[float, ...]
    samples: Samples


@dataclass(frozen=True)
class LendMicrophone:
    """For a measurement. One that was opened for it alone is closed again."""

    wanted: bool


@dataclass(frozen=True)
class UseDelays:
    round_trip_s: float | None
    keys_delay_s: float


@dataclass(frozen=True)
class AllowGloves:
    """Whether their wearer has agreed. Not a command, so that no teacher can send it."""

    allowed: bool


@dataclass(frozen=True)
class Pose:
    mood: Mood


@dataclass(frozen=True)
class StillHere:
    """The process that takes Escape and speech is alive. The gloves depend on it."""


@dataclass(frozen=True)
class StopGloves:
    pass


@dataclass(frozen=True)
class ResumeGloves:
    """Not a command, so that nothing but a key or click on this computer can send it."""


@dataclass(frozen=True)
class Overheard:
    """A note from the microphone, stamped with when it was captured."""

    message: NoteHeard | NoteOff


@dataclass(frozen=True)
class SoundTheRoom:
    pass


ToDevices = (
    Overheard
    | SoundTheRoom
    | Playing
    | Speak
    | StopSpeaking
    | Pose
    | StillHere
    | StopGloves
    | ResumeGloves
    | Playback
    | AllowGloves
    | FittingOrder
    | Probe
    | LendMicrophone
    | UseDelays
)
FromDevices = SoundDevices | Captured | SpeechScheduled | Pedal | SensorsRead
"""These pass the machine's logic by, and are not journalled."""
