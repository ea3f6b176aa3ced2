"""Where things are stored, and what the environment asks for."""

import os
from pathlib import Path

from platformdirs import user_data_path

from songs.errors import BadInput

DEFAULT_MODEL = "gpt-4.1"


def variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def number(name: str, default: float, least: float, most: float) -> float:
    text = variable(name)
    try:
        value = float(text or default)
    except ValueError:
        value = least - 1
    if not least <= value <= most:
        raise BadInput(f"{name} is {text!r}. Set it to a number from {least:g} to {most:g}, or unset it.")
    return value


def limit_maths_threads() -> None:
    """Before NumPy loads. Our arrays are small, and its spinning threads would starve the sound."""
    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(name, "1")


def home() -> Path:
    chosen = variable("FIPPLE_HOME")
    return Path(chosen).expanduser() if chosen else user_data_path("fipple", appauthor=False)


def writable_home() -> Path:
    try:
        home().mkdir(parents=True, exist_ok=True)
        (home() / "machine.log").touch()
    except OSError as error:
        raise BadInput(
            f"Cannot write in {home()} ({error.strerror}). Set FIPPLE_HOME to a folder."
        ) from error
    return home()
