"""Fipple, an open music tutor. The names in `__all__` are all that it offers; docs/formats.md describes
them."""

from importlib import import_module
from typing import TYPE_CHECKING

from fipple.process.own_packages import check_none_is_hidden as _check_none_is_hidden

if TYPE_CHECKING:
    from fipple.api import (
        BadInput,
        Call,
        Coverage,
        Note,
        Pattern,
        Played,
        Review,
        Situation,
        Song,
        Verdict,
        Workshop,
        load_song,
        review_take,
        run_workshop,
    )

__all__ = [
    "BadInput",
    "Call",
    "Coverage",
    "Note",
    "Pattern",
    "Played",
    "Review",
    "Situation",
    "Song",
    "Verdict",
    "Workshop",
    "load_song",
    "review_take",
    "run_workshop",
]

_check_none_is_hidden()
import_module("manager.telemetry").turn_off()

if not TYPE_CHECKING:
    # They load on first use, so that the command line starts quickly.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'fipple' has no attribute {name!r}")
        return getattr(import_module("fipple.api"), name)

    def __dir__() -> list[str]:
        return __all__
