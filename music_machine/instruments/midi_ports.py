"""Listens to MIDI inputs, and follows them as they are unplugged and plugged in again."""

import math
import re
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress

from music_machine.instruments.messages import Pedal, Playing
from music_machine.instruments.midi_binding import WINDOWS_MM, Client, Kind, PortError, load_binding
from music_machine.instruments.midi_decoder import MidiDecoder

LOOK_EVERY_S = 0.5
CLIENT_NAME = "Fipple"
LOOPBACK = "midi through"
_TIMER_LATE_S = 0.01


def open_scanners(kind: Kind, tell: Callable[[str], None]) -> dict[int, Client]:
    """One for each of the system's MIDI interfaces that is running."""
    try:
        binding = load_binding()
    except ImportError:
        tell(
            f"MIDI {'instruments are' if kind == 'MidiIn' else 'output is'} off: its library did not load. "
            "Install Fipple again, or on Linux, ALSA's library (libasound2 or alsa-lib)."
        )
        return {}
    scanners = {}
    for api in binding.apis:
        with suppress(PortError):
            scanners[api] = binding.client(kind, api, f"{CLIENT_NAME} scanner")
    return scanners


def keep_looking(
    kind: Kind,
    look: Callable[[dict[int, Client]], None],
    tell: Callable[[str], None],
    closed: threading.Event,
) -> None:
    """Returns after the first look. CoreMIDI brings news of ports only to the thread that first used it."""
    first: Future[None] = Future()

    def watch() -> None:
        try:
            look(scanners := open_scanners(kind, tell))
        except Exception as error:
            first.set_exception(error)
            return
        first.set_result(None)
        while not closed.wait(LOOK_EVERY_S):
            look(scanners)

    threading.Thread(target=watch, daemon=True, name=f"{kind} ports").start()
    first.result()


def _lasting_names(api: int, listed: Sequence[str | None]) -> list[str]:
    """Windows ends each name with its place in the list, which shifts. macOS gives twins the same name."""
    names = [re.sub(r" \d+$", "", name or "") if api == WINDOWS_MM else name or "" for name in listed]
    return [f"{name} {n}" if name and names.count(name) > 1 else name for n, name in enumerate(names)]


class MidiPorts:
    """Listens to every MIDI input whose name contains `wanted`, for as long as the process lives."""

    def __init__(
        self,
        wanted: str,
        now_s: Callable[[], float],
        play: Callable[[Playing | Pedal], None],
        tell: Callable[[str], None],
        is_wind: Callable[[], bool] = lambda: True,
    ) -> None:
        self._is_wind = is_wind
        self._decoding = threading.Lock()
        self._awaited: set[MidiDecoder] = set()
        self._wanted = wanted.casefold()
        self._now_s = now_s
        self._play = play
        self._tell = tell
        self._open: dict[tuple[int, str], tuple[Client, MidiDecoder]] = {}
        self._refused: set[tuple[int, str]] = set()
        keep_looking("MidiIn", self._look, tell, threading.Event())
        if wanted and not self._open:
            tell(f"No MIDI input is called {wanted!r}. Plug it in, and it will be picked up.")

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(re.sub(r"\s+\d+:\d+$", "", name) for _, name in [*self._open])

    @property
    def known_after_s(self) -> float:
        """How far in the past a note may be stamped when it arrives."""
        after_s = max((decoder.known_after_s for _, decoder in [*self._open.values()]), default=0.0)
        return after_s + _TIMER_LATE_S if after_s else 0.0

    def _look(self, scanners: dict[int, Client]) -> None:
        present = {}
        for api, scanner in scanners.items():
            with suppress(Exception):  # A port may vanish between being counted and being named.
                listed = scanner.get_ports()
                names = _lasting_names(api, listed)
                present = {(api, name): n for n, name in enumerate(names) if self._suits(listed[n])}
            # JACK mirrors the system's own ports, and each note must be heard once.
            if present:
                break
        for key in self._open.keys() - present.keys():
            port, decoder = self._open.pop(key)
            port.delete()
            with self._decoding:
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
        binding, decoder = load_binding(), MidiDecoder()
        try:
            port = binding.client("MidiIn", key[0], CLIENT_NAME, number)
        except PortError:
            self._refused.add(key)
            self._tell(f"{_short(key[1])} is busy. Close the program that has it, and plug it in again.")
            return
        binding.listen(port, lambda message: self._decode(decoder, message))
        self._open[key] = (port, decoder)
        self._tell(f"{_short(key[1])} is connected as an instrument.")

    def _decode(self, decoder: MidiDecoder, message: list[int]) -> None:
        """A slur is known once the bend has rested, when no message comes. A timer gives an empty one."""
        with self._decoding:
            decoder.wind = self._is_wind()
            for playing in decoder.decode(message, now_s := self._now_s()):
                self._play(playing)
            deadline_s = decoder.deadline_s
            if not message:
                self._awaited.discard(decoder)
            if deadline_s < math.inf and decoder not in self._awaited:
                self._awaited.add(decoder)
                threading.Timer(deadline_s - now_s, self._decode, (decoder, [])).start()


def _short(port_name: str) -> str:
    return "MIDI input " + re.sub(r"\s+\d+:\d+$", "", port_name)
