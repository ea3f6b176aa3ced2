"""Where things are stored, and what the environment asks for."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

from platformdirs import user_data_path

from fipple.settings.data_folder import keep_private
from songs.errors import BadInput
from songs.files import make_folder

Choice = TypeVar("Choice", bound=str)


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


def whole_number(name: str, allowed: range) -> int | None:
    text = variable(name)
    if text and text not in map(str, allowed):
        raise BadInput(
            f"{name} is {text!r}. Set it to a whole number from {allowed[0]} to {allowed[-1]}, or unset it."
        )
    return int(text) if text else None


def choice(name: str, allowed: Sequence[Choice]) -> Choice:
    """The first is the default."""
    text = variable(name).casefold() or allowed[0]
    if text not in allowed:
        raise BadInput(f"{name} is {variable(name)!r}. Set it to one of {', '.join(allowed)}, or unset it.")
    return allowed[allowed.index(text)]


def key(name: str) -> str:
    text = variable(name)
    if not (text.isascii() and text.isprintable()):
        raise BadInput(f"{name} holds characters that no key has. Copy it again.")
    return text


def web_address(name: str) -> str:
    text = variable(name)
    with suppress(ValueError):
        address = urlsplit(text)
        valid = address.scheme in ("http", "https") and address.hostname and address.port != 0
        if not text or (valid and text.isprintable()):
            return text
    raise BadInput(f"{name} is not a web address. Write it like http://localhost:11434/v1.")


def limit_maths_threads() -> None:
    """Before NumPy loads. Our arrays are small, and its spinning threads would starve the sound."""
    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(name, "1")


def stay_offline() -> None:
    """For this process and its children: a speech model that is not here yet is not fetched."""
    os.environ["HF_HUB_OFFLINE"] = "1"


def home() -> Path:
    """Every way to the data folder leads through here, so this is where an open one is made private."""
    chosen = variable("FIPPLE_HOME")
    folder = Path(chosen).expanduser() if chosen else user_data_path("fipple", appauthor=False)
    keep_private(folder, is_the_default=not chosen)
    return folder


def writable_home() -> Path:
    try:
        make_folder(home())
        (home() / "machine.log").touch(0o600)
    except OSError as error:
        raise BadInput(
            f"Cannot write in {home()} ({error.strerror}). Set FIPPLE_HOME to a folder."
        ) from error
    return home()
