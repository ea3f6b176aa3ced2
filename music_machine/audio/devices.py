"""Finding a sound device."""

from contextlib import suppress
from typing import Any, Literal

from songs.errors import BadInput


def portaudio() -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise BadInput(
            "There is no sound, because PortAudio is missing. "
            "On Debian or Ubuntu: sudo apt install libportaudio2"
        ) from error
    return sounddevice


def find_device(kind: Literal["input", "output"], name: str) -> dict[str, Any] | None:
    """The first whose name contains `name`, or with no name the system's default, if it has one."""
    sounddevice = portaudio()
    if not name:
        with suppress(sounddevice.PortAudioError, ValueError):
            return dict(sounddevice.query_devices(kind=kind))
        return None
    able = [device for device in sounddevice.query_devices() if device[f"max_{kind}_channels"]]
    for device in able:
        if name.casefold() in device["name"].casefold():
            return dict(device)
    names = ", ".join(dict.fromkeys(device["name"] for device in able)) or "none"
    raise BadInput(f"No sound {kind} is called {name!r}. Name one of those that are connected: {names}.")
