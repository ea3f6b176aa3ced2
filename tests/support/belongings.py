"""A recording, and the data folder as Fipple 0.1 left it."""

import hashlib
import re

from music_machine.judging.passage import Passage
from songs.library import Library
from tests.support.takes import clean, write_midi


def recording_of(title, path):
    song = Library(None).find(title)
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_midi(path, clean(Passage(song, song.whole, 1.0)))


def released_folder(typed):
    """For a name with an accent."""
    name = typed.casefold()
    return f"{re.sub(r'[^a-z0-9]+', '-', name).strip('-')}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def files_in(home, *kinds):
    return [path for kind in kinds for path in (home / kind).glob("*/**/*") if path.is_file()]
