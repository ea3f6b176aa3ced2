"""Where a learner was: their last song and instrument, and the way back from each exercise."""

from typing import TYPE_CHECKING

from learner.repertoire import Repertoire
from learner.store.records import Place, WayBack
from music_machine.state import MachineState
from songs.formats.lesson_note import title_of_piece

if TYPE_CHECKING:
    from learner.store.learner import Learner

_TAKES_CONSIDERED = 300


def place_of(state: MachineState) -> Place:
    return Place(
        piece=state.song.piece,
        song=title_of_piece(state.song.title),
        instrument=state.instrument,
        keyboard=state.keyboard,
        acoustic=state.acoustic,
    )


def last_seat(learner: "Learner") -> Place | None:
    """For its instrument. Its song need not be at hand."""
    return next(iter(_places(learner)), None)


def last_place(learner: "Learner", repertoire: Repertoire) -> Place | None:
    """The last instrument, with the last song that is still at hand. An exercise stands for its song."""
    places = _places(learner)
    ways_back = {item.name: WayBack(**item.body) for item in learner.kept("exercise")}
    for place in places:
        way_back = ways_back.get(place.piece)
        song = way_back if way_back and not way_back.is_song else place
        if title := repertoire.title_of(song.piece, song.song):
            return places[0].model_copy(update={"piece": song.piece, "song": title})
    return None


def _places(learner: "Learner") -> list[Place]:
    """What was on the stand or was played, the newest first. A take does not tell its keyboard."""
    stood = [(item.at, Place(**item.body)) for item in learner.kept("place")]
    seats = {place.instrument: place.model_dump(include={"keyboard", "acoustic"}) for _, place in stood}
    played = [
        (
            take.at,
            Place(
                piece=take.piece, song=take.song, instrument=take.instrument, **seats.get(take.instrument, {})
            ),
        )
        for take in learner.takes_in_brief(latest=_TAKES_CONSIDERED)
    ]
    return [place for _, place in sorted([*stood, *played], key=lambda each: -each[0])]


def way_back_from(piece: str, learner: "Learner") -> WayBack | None:
    return next((WayBack(**item.body) for item in learner.kept("exercise") if item.name == piece), None)


def keep_way_back(title: str, piece: str, is_song: bool, before: MachineState, learner: "Learner") -> WayBack:
    """An exercise that follows another leads back to the same place."""
    if (earlier := way_back_from(before.song.piece, learner)) and not earlier.is_song:
        way_back = earlier.model_copy(update={"exercise": title, "is_song": is_song})
    else:
        way_back = WayBack(
            exercise=title,
            is_song=is_song,
            piece=before.song.piece,
            song=before.song.title,
            **vars(before.segment),
            trim=before.trim,
            hands=before.hands,
            tempo=before.tempo_multiplier,
        )
    learner.keep("exercise", piece, way_back.model_dump(mode="json"))
    return way_back
