"""Plays bars to the learner, as they are written or as they were played."""

from manager.functions.calls import Demonstrate
from manager.functions.resources import Resources
from manager.functions.stored_takes import takes_of_the_song
from music_machine.commands import Outcome, PlayDemonstration
from music_machine.judging.review import Review, Tone
from music_machine.selection import bars_named
from songs.errors import BadInput
from songs.score import WHOLE_BARS, Segment

_LONGEST_PAUSE_S, _SHORTEST_S = 2.0, 0.02


def demonstrate(call: Demonstrate, at_hand: Resources) -> Outcome:
    state = at_hand.state
    bars = bars_named(state.song, call.begin, call.end, state.segment)
    trim = state.trim if (call.begin, call.end) == (None, None) else WHOLE_BARS
    played, played_s = tuple[Tone, ...](), 0.0
    if call.source != "written":
        if call.source == "take" and call.gloves:
            raise BadInput("The gloves move only as the music is written. Use the source written or both.")
        if not call.sound:
            raise BadInput("A take can only be heard. Turn the sound on, or use the source written.")
        if not (take := next(takes_of_the_song(at_hand, 1, bars), None)):
            where = state.song.bar_names.span(bars, goes_on=True)
            raise BadInput(f"There is no take of {where} of this song yet. Start one first.")
        taken = take.review.segment
        bars, trim = (
            Segment(max(bars.first_bar, taken.first_bar), min(bars.last_bar, taken.last_bar)),
            WHOLE_BARS,
        )
        played, played_s = _as_played(take.review, bars)
    written = call.source != "take"
    return at_hand.machine.perform(
        PlayDemonstration(bars, trim, played, played_s, written, call.sound, call.gloves)
    )


def _as_played(review: Review, bars: Segment) -> tuple[tuple[Tone, ...], float]:
    """From the first beat, and how long that lasts. A long search for a note is cut short."""
    times = [each for each in review.bars if each.bar in bars]
    bar_of = {round(note.onset_s, 4): note.bar for note in review.notes if note.onset_s is not None}
    start_s, end_s = (times[0].start_s, times[-1].end_s) if times else (0.0, 0.0)
    tones = [
        tone
        for tone in review.tones
        if (bar_of[tone.onset_s] in bars if tone.onset_s in bar_of else start_s <= tone.onset_s < end_s)
    ]
    if not tones:
        where = review.bar_names.span(bars, goes_on=True)
        raise BadInput(f"No sound of {where} is kept from that take. Start a new one.")
    start_s = silent_from_s = min(start_s, tones[0].onset_s)
    moved = []
    for tone in tones:
        if not review.timed:
            start_s += max(0.0, tone.onset_s - silent_from_s - _LONGEST_PAUSE_S)
        silent_from_s = max(silent_from_s, tone.end_s, tone.onset_s + _SHORTEST_S)
        ends_s = max(tone.end_s, tone.onset_s + _SHORTEST_S)
        moved.append(tone._replace(onset_s=tone.onset_s - start_s, end_s=ends_s - start_s).rounded())
    return tuple(moved), round(max(silent_from_s, end_s if review.timed else 0.0) - start_s, 4)
