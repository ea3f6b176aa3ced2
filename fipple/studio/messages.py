"""What a browser sends. `t` is on its audio clock, which is the machine's."""

import struct
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, TypeAdapter

from fipple.studio.forms import Form
from music_machine.audio.signals import Block, Captured
from music_machine.judging.passage import Hands
from music_machine.state import Instrument, Partner

SOUND_HEADER = struct.Struct("<IId")
"""Kind, rate and time. After it come 16-bit samples."""
Width = Annotated[int, Field(ge=24, le=160)]
_LATEST_S = 1e6


class _Timed(Form):
    t: float = Field(ge=-10, le=_LATEST_S)


class Hello(Form):
    song: str = ""
    instrument: Instrument
    microphone: bool = False
    by_microphone: frozenset[Instrument] = frozenset()
    """The instruments that this device hears so, should the teacher change to one."""
    midi: bool = False
    teacher: bool = False
    aloud: bool = False
    width: Width = 60
    delay_s: float = Field(default=0, ge=0, le=1)
    """From when a sound is scheduled to the stamp of a note that is played with it."""
    measured: bool = False
    bars: tuple[int, int] | None = None
    hands: Hands = "both"
    mode: str = Field(default="off", min_length=1, max_length=40)
    tempo: float = Field(default=1, ge=0.5, le=2)
    partner: Partner = "off"


class Tick(_Timed):
    type: Literal["tick"]


class Midi(_Timed):
    type: Literal["midi"]
    data: tuple[
        Annotated[int, Field(ge=128, le=255)],
        Annotated[int, Field(ge=0, le=127)],
        Annotated[int, Field(ge=0, le=127)],
    ]


class Key(_Timed):
    type: Literal["key"]
    key: str = Field(pattern=r"^([0-9sdfjkl-]|space|shift)$")
    down: bool


class LetGo(_Timed):
    type: Literal["let_go"]
    pausing: bool = False


class Call(_Timed):
    type: Literal["call"]
    name: str
    arguments: dict[str, Any] = Field(default_factory=dict)


class Say(_Timed):
    type: Literal["say"]
    text: str


class Resize(_Timed):
    type: Literal["resize"]
    width: Width


class Aloud(_Timed):
    type: Literal["aloud"]
    aloud: bool


Message = Tick | Midi | Key | LetGo | Call | Say | Resize | Aloud
MESSAGE: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="type")])


def captured(data: bytes) -> Captured:
    """The microphone's samples alternate with those that the browser played. Raises ValueError."""
    _, rate, at_s = SOUND_HEADER.unpack(data[: SOUND_HEADER.size].ljust(SOUND_HEADER.size))
    if not (8000 <= rate <= 192_000 and -10 <= at_s <= _LATEST_S):
        raise ValueError("not a block of sound")
    heard, played = (
        np.frombuffer(data[SOUND_HEADER.size :], "<i2").reshape(-1, 2).T.astype(np.float32) / 32768
    )
    return Captured(
        Block(at_s, rate, heard), (Block(at_s, rate, np.stack([played, np.zeros_like(played)], axis=1)),)
    )
