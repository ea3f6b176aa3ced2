"""NAME on the command line."""

from songs.errors import BadInput

GUEST = "Guest"
_LONGEST_NAME = 40


def checked_name(learner: str | None, source: str = "--learner") -> str | None:
    """The name stands outside the quotation marks in what the model is told, so it must be only a name."""
    if learner is None:
        return None
    name = " ".join(learner.split())
    if not 0 < len(name) <= _LONGEST_NAME or not name.isprintable() or any(mark in name for mark in '"[]'):
        raise BadInput(
            f"{source} takes a name of 1 to {_LONGEST_NAME} characters, "
            "without double quotes or square brackets. Give a plain name."
        )
    return name


def is_guest(name: str) -> bool:
    return name.casefold() in ("", GUEST.casefold())


def stored_name(text: str) -> str:
    if not (name := checked_name(text, "A learner")) or is_guest(name):
        raise BadInput("A guest is never stored. Give a learner's own name.")
    return name
