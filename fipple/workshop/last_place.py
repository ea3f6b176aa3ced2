"""Puts a returning learner back at their last song and instrument."""

from dataclasses import replace

from fipple.home.learners import stored_already
from fipple.workshop.opening_state import PlayerSetup
from learner.paths import repertoire_in
from learner.places import last_place, last_seat
from songs.library import Library
from songs.score import Score


def where_they_were(
    name: str, library: Library, setup: PlayerSetup, live: bool = True
) -> tuple[Score, PlayerSetup]:
    """What `setup` asks for wins. A newcomer has the easiest song. Only `live` playing is listened to."""
    learner, repertoire = stored_already(name), repertoire_in(library)
    place = learner and last_place(learner, repertoire)
    song = (place and repertoire.song_called(place.song)) or library.entries[0].load()
    seat = place or (learner and last_seat(learner))
    if not seat or setup.instrument or setup.hands or setup.keys:
        return song, setup
    keys = "-".join(str(end) for end in seat.keyboard) if seat.instrument == "piano" else None
    acoustic = setup.acoustic or (seat.acoustic and live)
    return song, replace(setup, instrument=seat.instrument, keys=keys, acoustic=acoustic)
