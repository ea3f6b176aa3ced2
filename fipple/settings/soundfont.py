"""Which instruments sound: Fipple's own, or those of a user's SoundFont."""

import os
from pathlib import Path

from fipple.settings import environment
from songs.errors import BadInput


def read_soundfont() -> Path | None:
    """The file is tried in a process of its own, which is ended again."""
    if not (named := environment.variable("FIPPLE_SOUNDFONT")):
        return None
    path = Path(os.path.expanduser(named)).absolute()  # noqa: PTH111 (the other raises for an unknown user)
    try:
        is_soundfont = path.is_file() and _begins_as_soundfont(path)
    except OSError as error:
        raise BadInput(
            f"FIPPLE_SOUNDFONT cannot be read ({error.strerror}). Name another, or unset it."
        ) from error
    if not is_soundfont:
        fault = "is no SoundFont" if path.exists() else "does not exist"
        raise BadInput(
            f"FIPPLE_SOUNDFONT is {named!r}, which {fault}. Name a .sf2 or .sf3 file, or unset it."
        )
    from music_machine.audio.timbres.soundfont import SoundFont

    SoundFont(path).close()
    return path


def _begins_as_soundfont(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(12)
    return start[:4] == b"RIFF" and start[8:] == b"sfbk"
