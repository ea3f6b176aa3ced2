"""Gives a teacher some bars of a take, note by note, beside earlier takes of them."""

from itertools import islice

from learner.recollection import day_of
from learner.takes import Brief
from manager.context import note_by_note
from manager.context.tokens import quoted
from manager.functions.calls import InspectTake
from manager.functions.home_takes import recordings_in
from manager.functions.resources import Resources
from manager.functions.stored_takes import latest_takes, read_back, takes_of
from music_machine.commands import Outcome
from music_machine.judging.review import Review
from music_machine.state import arranged_for
from songs.errors import BadInput
from songs.hands import for_piano
from songs.score import Score, Segment

_MOST_COMPARED = 3


def inspect_take(call: InspectTake, at_hand: Resources) -> Outcome:
    text = _of_a_take(call, at_hand) if call.recording is None else _of_a_recording(call, at_hand)
    return Outcome(True, text, explanation=text)


def _of_a_take(call: InspectTake, at_hand: Resources) -> str:
    briefs = latest_takes(at_hand)
    if not briefs:
        raise BadInput("Nothing has been played yet. Start a session first.")
    if call.takes_ago >= len(briefs):
        raise BadInput(f"There are not that many takes. Give takes_ago from 0 to {len(briefs) - 1}.")
    brief = briefs[call.takes_ago]
    if not (take := read_back(call.takes_ago, brief, at_hand)):
        raise BadInput("That take's record is damaged. Choose another.")
    bars = _bars_asked(call, take.review)
    lines, shown = note_by_note.page_of(take.review, bars, _song_of(brief, at_hand))
    earlier = takes_of(brief.piece, brief.instrument, shown, at_hand, since=call.takes_ago + 1)
    places = note_by_note.places_in(take.review, shown)
    alike = (each for each in earlier if places and places <= note_by_note.places_in(each.review, shown))
    compared = [
        f"takes_ago {each.takes_ago}, {_conditions(each.brief)}: "
        f"{note_by_note.in_sum(each.review, shown, places)}."
        for each in islice(alike, _MOST_COMPARED)
    ]
    comparison = ["The same bars before:", *compared] if compared else []
    return "\n".join([f"{quoted(brief.song)}, {_conditions(brief)}.", *lines, *comparison])


def _of_a_recording(call: InspectTake, at_hand: Resources) -> str:
    state = at_hand.state
    song = for_piano(at_hand.library.find(state.song.title))
    review, version, _ = recordings_in(at_hand).reviewed(call.recording or "", song, state)
    if review.evidence != "enough":
        raise BadInput(f"That recording does not follow {quoted(song.title)}. Load its song first.")
    lines, _ = note_by_note.page_of(review, _bars_asked(call, review), version)
    return "\n".join([f"That recording, against {quoted(song.title)} at its own tempo.", *lines])


def _bars_asked(call: InspectTake, review: Review) -> Segment:
    """A first bar alone begins a page."""
    taken = review.segment
    first = taken.first_bar if call.begin is None else taken.last_bar if call.begin == -1 else call.begin
    last = taken.last_bar if call.end in (None, -1) else call.end or 0
    if first > last and call.end is not None:
        raise BadInput(f"Bar {first} comes after bar {last}. Give the earlier bar first.")
    if first > taken.last_bar or last < taken.first_bar:
        raise BadInput(f"That take has only {review.where}. Choose within that, or an earlier take.")
    return Segment(max(first, taken.first_bar), min(last, taken.last_bar))


def _song_of(brief: Brief, at_hand: Resources) -> Score | None:
    state = at_hand.state
    if (brief.piece, brief.instrument) == (state.song.piece, state.instrument):
        return state.song
    repertoire = at_hand.notebook.repertoire()
    title = repertoire.title_of(brief.piece, brief.song)
    song = repertoire.song_called(title) if title else None
    return song and arranged_for(brief.instrument, song)


def _conditions(brief: Brief) -> str:
    hand = "" if brief.hands_played == "both" else f", {brief.hands_played} hand"
    return f"{day_of(brief.at)}, mode {brief.mode}, tempo {brief.tempo:.0%}{hand}"
