"""Listens to MIDI inputs, and follows them as they are unplugged and plugged in again."""

import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from music_machine.instruments.messages import Playing
from music_machine.instruments.midi_decoder import MidiDecoder

_LOOK_EVERY_S = 0.5
_CLIENT_NAME = "Fipple"
_LOOPBACK = "midi through"


class MidiPorts:
    """Every input whose name contains `wanted`, for as long as the process lives."""

    def __init__(
        self,
        wanted: str,
        now_s: Callable[[], float],
        play: Callable[[Playing], None],
        tell: Callable[[str], None],
    ) -> None:
        self._wanted = wanted.casefold()
        self._now_s = now_s
        self._play = play
        self._tell = tell
        self._open: dict[tuple[int, str], tuple[Any, MidiDecoder]] = {}
        self._refused: set[tuple[int, str]] = set()
        self._scanners = self._open_scanners()
        self._look()
        if wanted and not self._open:
            tell(f"No MIDI input is called {wanted!r}. Plug it in, and it will be picked up.")
        threading.Thread(target=self._watch, daemon=True, name="midi ports").start()

    def _open_scanners(self) -> dict[int, Any]:
        try:
            import rtmidi
        except ImportError:
            self._tell(
                "MIDI instruments are off: python-rtmidi did not load. "
                "Use Python 3.11 or 3.12 (on Linux with libasound2), or `pip install python-rtmidi`."
            )
            return {}
        scanners = {}
        for api in rtmidi.get_compiled_api():
            with suppress(rtmidi.RtMidiError):
                scanners[api] = rtmidi.MidiIn(api, f"{_CLIENT_NAME} scanner")
        return scanners

    def _watch(self) -> None:
        while True:
            time.sleep(_LOOK_EVERY_S)
            self._look()

    def _look(self) -> None:
        present = {}
        for api, scanner in self._scanners.items():
            with suppress(Exception):  # A port may vanish between being counted and being named.
                present = {(api, name): n for n, name in enumerate(scanner.get_ports()) if self._suits(name)}
            # JACK mirrors the system's own ports, and each note must be heard once.
            if present:
                break
        for key in self._open.keys() - present.keys():
            port, decoder = self._open.pop(key)
            port.delete()
            for release in decoder.release_all(self._now_s()):
                self._play(release)
            self._tell(f"{_short(key[1])} was unplugged. Plug it in again to carry on with it.")
        self._refused &= present.keys()
        for key in present.keys() - self._open.keys() - self._refused:
            self._connect(key, present[key])

    def _suits(self, name: str | None) -> bool:
        name = (name or "").casefold()
        return bool(name) and (self._wanted in name if self._wanted else _LOOPBACK not in name)

    def _connect(self, key: tuple[int, str], number: int) -> None:
        import rtmidi

        decoder = MidiDecoder()

        def receive(packet: tuple[list[int], float], _data: object) -> None:
            for playing in decoder.decode(packet[0], self._now_s()):
                self._play(playing)

        try:
            port = rtmidi.MidiIn(key[0], _CLIENT_NAME)
            port.open_port(number, "in")
        except rtmidi.RtMidiError:
            self._refused.add(key)
            self._tell(f"{_short(key[1])} is busy. Close the program that has it, and plug it in again.")
            return
        port.set_callback(receive)
        self._open[key] = (port, decoder)
        self._tell(f"{_short(key[1])} is connected as an instrument.")


def _short(port_name: str) -> str:
    return "MIDI input " + re.sub(r"\s+\d+:\d+$", "", port_name)
