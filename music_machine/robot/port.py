"""The robot's MIDI output, followed as it is unplugged and plugged in again."""

import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from music_machine.instruments.midi_binding import Client, PortError, load_binding
from music_machine.instruments.midi_ports import CLIENT_NAME, keep_looking
from music_machine.robot.performer import Message, Performer, RobotSettings

# A MIDI cable needs 90 ms for every key's note-off, and JACK sends only once a block.
_DRAIN_S = 0.12


class RobotPort:
    """Sends the robot its MIDI.

    The robot is put at rest whenever the port opens or closes.
    """

    def __init__(self, settings: RobotSettings, tell: Callable[[str], None]) -> None:
        self._wanted = settings.port_name
        self._at_rest = Performer(settings).at_rest()
        self._tell = tell
        self._port: Client | None = None
        self._lock = threading.RLock()
        self._closed = threading.Event()
        keep_looking("MidiOut", self._look, tell, self._closed)
        if not self.connected:
            tell(f"No free MIDI output is called {self._wanted!r}. Plug the robot in, or fix FIPPLE_ROBOT.")

    @property
    def connected(self) -> bool:
        return self._port is not None

    def send(self, messages: Iterable[Message]) -> None:
        with self._lock, suppress(Exception):  # A port that has just vanished must not stop the music.
            if self._port:
                for message in messages:
                    self._port.send_message(message)

    def close(self) -> None:
        self._closed.set()
        if self.connected:
            self.send(self._at_rest)
            time.sleep(_DRAIN_S)

    def _look(self, scanners: dict[int, Client]) -> None:
        found: list[tuple[int, int]] = []
        for api, scanner in scanners.items():
            with suppress(Exception):  # A port may vanish between being counted and being named.
                names = [name.casefold() for name in scanner.get_ports()]
                found += [
                    (api, number)
                    for number, name in enumerate(names)
                    if self._wanted.casefold() in name and not name.startswith(CLIENT_NAME.casefold())
                ]
        if (port := self._port) and not found:
            with self._lock:
                self._port = None
            port.delete()
            self._tell("The robot was unplugged. The speakers play the reference until it is back.")
        elif found and not self.connected:
            with suppress(PortError):
                port = load_binding().client("MidiOut", found[0][0], f"{CLIENT_NAME} robot", found[0][1])
                time.sleep(_DRAIN_S)  # JACK makes a connection only at a later block.
                with self._lock:
                    self._port = port
                    self.send(self._at_rest)
                self._tell("The robot is connected, and will play the reference.")
