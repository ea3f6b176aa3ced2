"""Moves a song between a learner's own and the common ones. Its backing goes where it goes."""

from pathlib import Path

from manager.functions.partners import backing_path
from songs.errors import BadInput
from songs.files import make_folder
from songs.library import Library
from songs.score import Score


def share(title: str, library: Library) -> Score:
    private = backing_path(library, library.own_song(title))
    shared = library.share(title)
    _move(private, backing_path(library, shared))
    return shared


def withdraw(song: Score, common: Library, owners: list[Library]) -> None:
    for library in owners:
        library.take_as_own(song)
    _move(backing_path(common, song), backing_path(owners[0], song))
    common.path_of(song.title).unlink()


def take_in(songs: list[Score], library: Library) -> None:
    """All of them, or none."""
    for count, song in enumerate(songs):
        try:
            library.take_as_own(song)
        except BadInput:
            for title in {stored.title for stored in songs[:count]}:
                library.remove_own(title)
            raise


def _move(old: Path, new: Path) -> None:
    try:
        if old.exists() and not new.exists():
            make_folder(new.parent)
            old.rename(new)
    except OSError as error:
        raise BadInput(f"The backing could not be moved ({error.strerror}). Add it again.") from error
