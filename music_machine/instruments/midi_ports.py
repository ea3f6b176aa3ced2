"""Listens to MIDI inputs, and follows them as they are unplugged and plugged in again."""

import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal

from music_machine.instruments.messages import Pedal, Playing
from music_machine.instruments.midi_decoder import MidiDecoder

LOOK_EVERY_S = 0.5
CLIENT_NAME = "Fipple"
LOOPBACK = "midi through"


def open_scanners(kind: Literal["MidiIn", "MidiOut"], tell: Callable[[str], None]) -> dict[int, Any]:
    """One for each of the system's MIDI interfaces that is running."""
    try:
        import rtmidi
    except ImportError:
        tell(
            f"MIDI {'instruments are' if kind == 'MidiIn' else 'output is'} off: python-rtmidi did not load. "
            "Use Python 3.11 or 3.12 (on Linux with libasound2), or `pip install python-rtmidi`."
        )
        return {}
    scanners = {}
    for api in rtmidi.get_compiled_api():
        with suppress(rtmidi.RtMidiError):
            scanners[api] = getattr(rtmidi, kind)(api, f"{CLIENT_NAME} scanner")
    return scanners


class MidiPorts:
    """Every input whose name contains `wanted`, for as long as the process lives."""

    def __init__(
        self,
        wanted: str,
        now_s: Callable[[], float],
        play: Callable[[Playing | Pedal], None],
        tell: Callable[[str], None],
    ) -> None:
        self._wanted = wanted.casefold()
        self._now_s = now_s
        self._play = play
        self._tell = tell
        self._open: dict[tuple[int, str], tuple[Any, MidiDecoder]] = {}
        self._refused: set[tuple[int, str]] = set()
        self._scanners = open_scanners("MidiIn", tell)
        self._look()
        if wanted and not self._open:
            tell(f"No MIDI input is called {wanted!r}. Plug it in, and it will be picked up.")
        threading.Thread(target=self._watch, daemon=True, name="midi ports").start()

    def _watch(self) -> None:
        while True:
            time.sleep(LOOK_EVERY_S)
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
        ours = name.startswith(CLIENT_NAME.casefold())
        return bool(name) and not ours and (self._wanted in name if self._wanted else LOOPBACK not in name)

    def _connect(self, key: tuple[int, str], number: int) -> None:
        import rtmidi

        decoder = MidiDecoder()

        def receive(packet: tuple[list[int], float], _data: object) -> None:
            for playing in decoder.decode(packet[0], self._now_s()):
                self._play(playing)

        try:
            port = rtmidi.MidiIn(key[0], CLIENT_NAME)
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
