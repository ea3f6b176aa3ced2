"""What pip cannot install: sound, MIDI, the voice's phonemes, and on Debian `venv` itself."""

from __future__ import annotations

import ctypes
import os
import shlex
import shutil
import subprocess
import sys

# PortAudio brings ALSA's library with it, which MIDI needs. On macOS and Windows, both come with the wheels.
_MANAGERS = {
    "apt-get": ("apt-get update && apt-get install", "libportaudio2", "espeak-ng"),
    "dnf": ("dnf install", "portaudio", "espeak-ng"),
    "pacman": ("pacman -S --needed", "portaudio", "espeak-ng"),
    "zypper": ("zypper install", "libportaudio2", "espeak-ng"),
    "brew": ("brew install", "portaudio", "espeak-ng"),
    "winget": ("winget install --exact --id", "", "eSpeak-NG.eSpeak-NG"),
}


def has_portaudio() -> bool:
    try:
        return sys.platform != "linux" or bool(ctypes.CDLL("libportaudio.so.2"))
    except OSError:
        return False


def venv_package(python: str) -> str | None:
    """Debian and Ubuntu package it apart from Python."""
    asking = (
        "import importlib.util, sys;"
        "importlib.util.find_spec('ensurepip') or print('python%d.%d-venv' % sys.version_info[:2])"
    )
    return subprocess.run([python, "-I", "-c", asking], capture_output=True, text=True).stdout.strip() or None


def offer(venv: str | None) -> None:
    """Asks, if somebody is there to answer, and otherwise names the line that installs them."""
    manager = next(filter(shutil.which, _MANAGERS), "")
    install, portaudio, espeak = _MANAGERS.get(manager, ("", "PortAudio", "espeak-ng"))
    uses = {venv: "to install Fipple"} if venv else {}
    if not has_portaudio():
        uses[portaudio] = "for sound and MIDI"
    if not shutil.which("espeak-ng"):
        uses[espeak] = "for the teacher's own voice"
    if not uses:
        return
    _say("This computer lacks " + ", and ".join(f"{name} {use}" for name, use in uses.items()) + ".")
    if not manager:
        _say("Install that with your system's package manager.")
        return
    sudo = ["sudo"] if manager not in ("brew", "winget") and os.geteuid() else []
    commands = [[*sudo, *step.split()] for step in " ".join([install, *uses]).split("&&")]
    _say("This line installs that:\n\n    " + " && ".join(map(shlex.join, commands)) + "\n")
    if _agreed() and not all(
        shutil.which(each[0]) and subprocess.call(each, stdout=2) == 0 for each in commands
    ):
        _say("That did not work. Ask this computer's administrator to run it.")


def _agreed() -> bool:
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    print("Run it now? [Y/n] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    return bool(answer) and answer.strip().lower() in ("", "y", "yes")


def _say(text: str) -> None:
    print(text, file=sys.stderr)
