"""The functions that find, load and describe songs."""

from itertools import groupby, islice

from manager.context.counting import counting_in_words
from manager.context.tokens import quoted
from manager.functions.bars import describe_bars
from manager.functions.calls import DescribeBars, FindSongs, LoadSong, SetInstrument
from manager.functions.resources import Resources
from music_machine.commands import OpenSong, Outcome
from music_machine.state import KEYBOARDS, Instrument, MachineState
from songs.arrange import arrange_for_flute
from songs.entry import EXACT_MATCH, Entry
from songs.errors import BadInput
from songs.finding import matching, title_for_both_hands, to_offer, wanted_in
from songs.hands import for_piano
from songs.winds import WINDS

_MOST_SONGS_LISTED = 30
_MOST_IMPORTS_LISTED = 8
_LISTED_OF_A_GRADE = 5
_MOST_CHANGES_LISTED = 3


def is_acoustic(command: SetInstrument, state: MachineState) -> bool:
    """Unless it is told, the same instrument is heard as before, and another comes through MIDI if it can."""
    same = command.instrument == state.instrument
    return same and state.acoustic if command.acoustic is None else command.acoustic


def hands_put_back(before: MachineState, state: MachineState) -> list[str]:
    """Whatever is loaded opens with both."""
    if state.instrument == "piano" and before.hands != state.hands == "both":
        return [f"Both hands are selected again, not the {before.hands} alone."]
    return []


def _listed(entries: list[Entry]) -> str:
    by_grade = groupby(
        entries, lambda entry: f"{'Piano grade' if entry.is_for_piano else 'Grade'} {entry.grade}"
    )
    return ". ".join(f"{grade}: {', '.join(map(_titled, alike))}" for grade, alike in by_grade)


def _some_of_each_grade(entries: list[Entry]) -> list[Entry]:
    """The imports come first, so that the built-in songs do not crowd them out."""
    imported = [entry for entry in entries if not entry.built_in][:_MOST_IMPORTS_LISTED]
    by_grade = groupby((e for e in entries if e.built_in), lambda entry: (entry.is_for_piano, entry.grade))
    return imported + [entry for _, alike in by_grade for entry in islice(alike, _LISTED_OF_A_GRADE)]


def _titled(entry: Entry) -> str:
    return f"{quoted(entry.title)} (exercise)" if entry.is_exercise else quoted(entry.title)


def load_song(call: LoadSong, at_hand: Resources) -> Outcome:
    state = at_hand.state
    outcome = _load(call.song_title, state.instrument, state.keyboard, state.acoustic, at_hand)
    at_hand.mark_the_way_back(state)
    return outcome


def set_instrument(call: SetInstrument, at_hand: Resources) -> Outcome:
    if call.keys is not None and call.keys not in KEYBOARDS:
        raise BadInput(f"That is no usual size. Choose from {', '.join(map(str, KEYBOARDS))}.")
    state = at_hand.state
    keyboard = KEYBOARDS[call.keys] if call.keys else state.keyboard
    return _load(state.song.title, call.instrument, keyboard, is_acoustic(call, state), at_hand)


def find_songs(call: FindSongs, at_hand: Resources) -> Outcome:
    query, library = call.query.strip(), at_hand.library
    entries = matching(library, query)
    if not wanted_in(query)[0].instrument:
        # A piano piece is still found for a flute player who names it.
        suited = to_offer(entries, at_hand.state.instrument)
        named = library.search(query, at_least=EXACT_MATCH)
        entries = list({entry.title: entry for entry in (*named, *suited)}.values()) or entries
    if not entries:
        nearest = library.search(query, at_least=0)[:5]
        return Outcome(True, f"Nothing matches. The nearest are: {_listed(nearest)}.")
    listed = (entries if query else _some_of_each_grade(entries))[:_MOST_SONGS_LISTED]
    unlisted = len(entries) - len(listed)
    more = (
        f" There are {unlisted} more: search by title, grade, instrument or occasion." if unlisted > 0 else ""
    )
    return Outcome(True, f"{_listed(listed)}.{more}")


def describe(call: DescribeBars, at_hand: Resources) -> Outcome:
    state = at_hand.state
    return Outcome(True, describe_bars(state, state.song.segment(call.begin, call.end)))


def _load(
    title: str, instrument: Instrument, keyboard: tuple[int, int], acoustic: bool, at_hand: Resources
) -> Outcome:
    before, written = at_hand.state, at_hand.library.find(title)
    arrangement = arrange_for_flute(written, WINDS[instrument]) if instrument in WINDS else None
    song = arrangement.score if arrangement else for_piano(written)
    opened = at_hand.insist_on(OpenSong(song, instrument, keyboard, acoustic))
    facts = [f"Loaded {quoted(song.title)} in {song.bars[0].meter}: {opened.text}"]
    facts += hands_put_back(before, at_hand.state)
    if instrument == "piano" and (piece := title_for_both_hands(song.title, at_hand.library.entries)):
        facts.append(f"It is for one hand; {quoted(piece)} has both.")
    facts += counting_in_words(song.bar_names)
    if len(song.sections) > 1:
        facts.append(f"Its parts are {', '.join(map(song.bar_names.span, song.sections))}.")
    if arrangement and (arrangement.semitones or arrangement.changes):
        facts += [line[:200] for line in arrangement.account()[: 1 + _MOST_CHANGES_LISTED]]
    return Outcome(True, " ".join(facts))
