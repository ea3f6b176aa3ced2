"""Fipple 0.1 put the easy versions of recordings in the common library. This returns them, once."""

import re
from contextlib import suppress
from pathlib import Path

from fipple import terminal
from fipple.home.learner_files import OWN_SONGS, locked
from fipple.settings import environment
from learner.folders import folder_name, folder_names
from songs.errors import BadInput
from songs.files import write_whole
from songs.library import Library
from songs.score import Score
from songs.titles import plain

_TITLE = re.compile(r"(.+) \(easy\)(?: \(\d+\))?")


def return_to_their_owners(library: Library) -> None:
    """What cannot be written now is tried again at the next start."""
    done = environment.home() / OWN_SONGS / ".version"
    if done.exists():
        return
    with suppress(BadInput, OSError), locked():
        if done.exists():
            return
        for entry in library.entries:
            if title := _TITLE.fullmatch(entry.title):
                _give_back(entry.title, title[1], library)
        write_whole(done, b"1\n")


def _give_back(title: str, recording: str, library: Library) -> None:
    from fipple.home import own_songs
    from fipple.home.learners import known_names

    try:
        song = library.find(title)
    except BadInput:
        return
    takes = (environment.home() / "recordings").glob("*/*")
    folders = {
        take.parent.name for take in takes if plain(take.stem) == plain(recording) and _gives(take, song)
    }
    if not folders:
        terminal.say(
            f"{title} is in everybody's library. If it was made from a private recording, "
            f"delete {library.path_of(title)}",
            aside=True,
        )
        return
    present = {folder: folder_name(name) for name in known_names() for folder in folder_names(name)}
    theirs = [library.fork(environment.home() / OWN_SONGS / present.get(each, each)) for each in folders]
    own_songs.withdraw(song, library, theirs)


def _gives(take: Path, song: Score) -> bool:
    from music_machine.listening.easy import easy_version
    from music_machine.whole_take.recording import read_recording

    with suppress(BadInput):
        notes = read_recording(take).notes
        return any(easy_version(notes, song.title, piano).notes == song.notes for piano in (False, True))
    return False
