"""Finding a sound device, and letting go of it."""

import ctypes
import sys
import time
from contextlib import suppress
from typing import Any, Literal

from songs.errors import BadInput

# PortAudio keeps a pointer to the name, not a copy.
_JACK_NAMES = {"machine": b"Fipple sound", "check": b"Fipple check"}
_LINKS_FORGOTTEN_S = 0.2


def take_own_jack_name(process: Literal["machine", "check"]) -> None:
    """Call it before `portaudio`.

    A client outlives its JACK server, and takes the wake-ups of any namesake on the next server.
    """
    with suppress(OSError, AttributeError):
        ctypes.CDLL("libportaudio.so.2").PaJack_SetClientName(_JACK_NAMES[process])


def portaudio() -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise BadInput(
            "There is no sound in or out, because PortAudio is missing. "
            "Install your system's package portaudio. On Debian or Ubuntu: sudo apt install libportaudio2"
        ) from error
    return sounddevice


def close_stream(stream: Any) -> None:
    """JACK's server spins for ever if a closed output's place goes to an input before its links are gone."""
    stream.close()
    time.sleep(_LINKS_FORGOTTEN_S)


def find_device(kind: Literal["input", "output"], name: str) -> dict[str, Any] | None:
    return next(iter(ways_to_device(kind, name)), None)


def ways_to_device(kind: Literal["input", "output"], name: str) -> list[dict[str, Any]]:
    """The device whose name is or contains `name`, or with no name the system's default, if it has one.

    Windows lists a device once for each of its interfaces. PortAudio's default, MME, adds 90 ms of delay,
    but takes formats that WASAPI refuses, so it comes second.
    """
    sounddevice = portaudio()
    interfaces = sounddevice.query_hostapis() if sys.platform == "win32" else ()
    wasapi: dict[str, Any] = next((each for each in interfaces if "WASAPI" in each["name"]), {})
    able = [dict(device) for device in sounddevice.query_devices() if device[f"max_{kind}_channels"]]
    if name:
        named = [device for device in able if name.casefold() in device["name"].casefold()]
        if not named:
            names = ", ".join(dict.fromkeys(device["name"] for device in able)) or "none"
            raise BadInput(
                f"No sound {kind} is called {name!r}. Name one of those that are connected: {names}."
            )
        named.sort(key=lambda device: device["name"].casefold() != name.casefold())
        quick = [device for device in named if device["index"] in wasapi.get("devices", ())][:1]
        return quick + [device for device in named[:1] if device not in quick]
    ways = [device for device in able if device["index"] == wasapi.get(f"default_{kind}_device")]
    with suppress(sounddevice.PortAudioError, ValueError):
        ways.append(dict(sounddevice.query_devices(kind=kind)))
    return ways
