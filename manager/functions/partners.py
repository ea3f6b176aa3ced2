"""Finds what a partner is to play: the other part of the song, or the backing that is kept for it."""

import hashlib
from pathlib import Path

from music_machine.commands import SeatPartner
from music_machine.following.orchestra import need_stretching
from music_machine.state import MachineState, Partner
from songs.arrange import arrange_for_flute
from songs.audience import worded
from songs.errors import BadInput
from songs.library import Library
from songs.other_part import other_part
from songs.score import Score


def backing_path(library: Library, song: Score) -> Path:
    """Named by the notes, so that it serves a song from a file too, and never one that has been changed."""
    folder = library.own_folder if library.is_own(song.title) else library.folder
    if not folder:
        raise BadInput("No backing recording can be reached here. Ask in a live workshop.")
    notes = sorted((round(song.seconds_at(note.start_quarters), 3), note.pitch) for note in song.notes)
    return folder / "backings" / f"{hashlib.sha256(repr(notes).encode()).hexdigest()[:20]}.backing"


def seat_for(partner: Partner, state: MachineState, library: Library) -> SeatPartner:
    if partner == "off":
        return SeatPartner(partner)
    written = library.find(state.song.title)
    semitones = arrange_for_flute(written, state.wind).semitones if state.wind else 0
    if partner != "orchestra":
        has_two_hands = len({note.staff for note in state.song.notes}) > 1
        return SeatPartner(partner, () if has_two_hands else other_part(written, state.song, semitones))
    need_stretching()
    if not (path := backing_path(library, written)).exists():
        raise BadInput(
            worded(
                "This song has no backing recording yet. Start Fipple with --backing and a sound file.",
                "This song has no backing recording yet. Add one in the Library, under More.",
            )
        )
    if semitones % 12:
        raise BadInput("The tune was moved to another key for this instrument. Use the duet partner instead.")
    return SeatPartner(partner, backing=str(path))
