"""RtMidi, through python-rtmidi where that has wheels, and through supriya-midi on newer Pythons."""

import ctypes
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from types import ModuleType
from typing import Literal, Protocol, cast

Kind = Literal["MidiIn", "MidiOut"]
CORE_MIDI, ALSA, JACK, WINDOWS_MM, _DUMMY = 1, 2, 3, 4, 5


class PortError(Exception):
    """The MIDI system is not running, or the port is busy or gone."""


class Client(Protocol):
    """What the two bindings spell alike."""

    def get_ports(self) -> list[str]: ...
    def open_port(self, number: int, name: str, /) -> object: ...
    def open_virtual_port(self, name: str, /) -> object: ...
    def set_callback(self, callback: Callable[..., None], /) -> None: ...
    def send_message(self, message: tuple[int, ...], /) -> None: ...
    def delete(self) -> None: ...


@dataclass(frozen=True)
class Binding:
    _module: ModuleType
    apis: list[int]
    _message_in: Callable[..., list[int]]

    def client(self, kind: Kind, api: int, name: str, port: int | None = None) -> Client:
        """With `port`, it is connected to that one of its `get_ports`."""
        try:
            client = cast(Client, getattr(self._module, kind)(api, name))
            if port is None:
                client.get_ports()  # Only now does supriya-midi notice that JACK is not running.
            else:
                client.open_port(port, "in" if kind == "MidiIn" else "out")
        except (self._module.RtMidiError, RuntimeError) as error:
            raise PortError(str(error)) from error
        return client

    def listen(self, client: Client, receive: Callable[[list[int]], None]) -> None:
        client.set_callback(lambda first, *_: receive(self._message_in(first)))


def load_binding() -> Binding:
    """Raises ImportError if neither loads."""
    try:
        import rtmidi
    except ImportError:
        # The copy of JACK's library in its wheel is too old for today's servers, so the system's goes first.
        with suppress(OSError):
            ctypes.CDLL("libjack.so.0", ctypes.RTLD_GLOBAL)
        import supriya_midi

        apis = [int(api) for api in supriya_midi.get_compiled_apis() if api != _DUMMY]
        return Binding(supriya_midi, apis, list)
    return Binding(rtmidi, rtmidi.get_compiled_api(), lambda packet: packet[0])
