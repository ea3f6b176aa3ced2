"""An install leaves out a package that has no wheel for the computer, and with it one part of Fipple."""

from importlib.util import find_spec

from songs.errors import BadInput


def has(module: str) -> bool:
    return find_spec(module) is not None


def need(part: str, *modules: str) -> None:
    if lacking := next((module for module in modules if not has(module)), None):
        raise BadInput(
            f"{part} needs {lacking}, which is not installed. Install Fipple afresh with Python 3.13, "
            "or on a newer system if that has no build of it either."
        )
