"""Bars in words, with their notes, lengths, marks and fingerings."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import groupby

from manager.context.counting import as_argument
from music_machine.state import MachineState
from songs.fingering.suggesting import Finger, Place, fingers_for, place_of
from songs.hands import LEFT, RIGHT
from songs.pitch import pitch_name
from songs.score import Bar, Direction, Note, Score, Segment, is_essential

_MOST_BARS_DESCRIBED, _MOST_NOTES_DESCRIBED, _MOST_NOTES_IN_BRIEF = 16, 120, 32
_FOR_THE_PIANO = (
    "Each note or chord has its number in the bar, its beat, and its length in quarter notes. "
    "Finger 1 is the thumb."
)
_DIRECTIONS = {
    "steady": "hairpin ends",
    "free": "freely",
    "a_tempo": "a tempo",
    "pause": "pause",
    "pedal": "pedal",
    "pedal_up": "pedal up",
}
_MARKS = {"legato": "slurred", "optional": "cue"}


def describe_bars(state: MachineState, segment: Segment) -> str:
    song = state.song
    last, room = segment.first_bar, _MOST_NOTES_DESCRIBED - len(song.notes_in(_only(segment.first_bar)))
    while last < min(segment.last_bar, segment.first_bar + _MOST_BARS_DESCRIBED - 1):
        if (room := room - len(song.notes_in(_only(last + 1)))) < 0:
            break
        last += 1
    shown = Segment(segment.first_bar, last)
    sentences = _for_a_pipe(state, shown) if state.wind else _for_two_hands(song, shown)
    if shown != segment:
        sentences.append(f"Ask again for the bars after {as_argument(last, song.bar_names)}.")
    return " ".join(sentences)


def notes_in_brief(song: Score) -> str:
    """By name and bar, so that a writer can see what was understood."""
    notes = [note for note in song.notes if is_essential(note.marks)]
    bars = groupby(notes[:_MOST_NOTES_IN_BRIEF], lambda note: song.bar_at(note.start_quarters))
    chords = ((groupby(its, lambda note: note.start_quarters)) for _, its in bars)
    text = " | ".join(" ".join("+".join(_name(n, song) for n in chord) for _, chord in bar) for bar in chords)
    return f"{text} and so on" if notes[_MOST_NOTES_IN_BRIEF:] else text


def _for_a_pipe(state: MachineState, shown: Segment) -> list[str]:
    song, sentences = state.song, ["Lengths are in quarter notes."]
    for bar in song.bars_in(shown):
        position, items = bar.start_quarters, []
        for note in song.notes:
            start, end = max(note.start_quarters, position), min(note.end_quarters, bar.end_quarters)
            if start < end:
                if start > position:
                    items.append(f"rest {start - position}")
                tied = "tied " if start > note.start_quarters else ""
                items.append(" ".join([f"{tied}{_name(note, song)} {end - start}", *_marks(note)]))
                position = end
        if position < bar.end_quarters:
            items.append(f"rest {bar.end_quarters - position}")
        sentences.append(
            f"Bar {song.bar_names.label(bar.number)}: {', '.join(items)}.{_directions(song, bar)}"
        )
    names = {note.pitch: _name(note, song) for note in song.notes_in(shown)}
    return [*sentences, *(f"{names[pitch]}: {state.fingering_of(pitch)}." for pitch in sorted(names))]


def _for_two_hands(song: Score, shown: Segment) -> list[str]:
    start = song.bar(shown.first_bar).start_quarters
    fifths = song.fifths_at(start)
    key = (
        f"{abs(fifths)} {'sharp' if fifths > 0 else 'flat'}{'s' if abs(fifths) > 1 else ''}"
        if fifths
        else "none"
    )
    sentences = [_FOR_THE_PIANO, f"Key signature: {key}."]
    if earlier := [
        each.text for each in song.directions if each.kind == "dynamic" and each.start_quarters < start
    ]:
        sentences.append(f"The dynamic so far is {earlier[-1]}.")
    fingers = fingers_for(song)
    for bar in song.bars_in(shown):
        hands = (
            f"{name} hand {_hand(song, bar, staff, fingers)}"
            for staff, name in ((RIGHT, "right"), (LEFT, "left"))
        )
        sentences.append(
            f"Bar {song.bar_names.label(bar.number)}: {'; '.join(hands)}.{_directions(song, bar)}"
        )
    if not any(note.finger for note in song.notes_in(shown)):
        sentences.append("No fingering is printed here.")
    if any(fingers[place].suggested for place in map(place_of, song.notes_in(shown)) if place in fingers):
        sentences.append("A finger in brackets is Fipple's suggestion.")
    return sentences


def _hand(song: Score, bar: Bar, staff: int, fingers: Mapping[Place, Finger]) -> str:
    onsets = song.onsets_in(bar.number)
    its = [n for n in song.notes if n.staff == staff and n.start_quarters < bar.end_quarters]
    items = [
        f"{_name(note, song)} tied over for {min(note.end_quarters, bar.end_quarters) - bar.start_quarters}"
        for note in its
        if note.start_quarters < bar.start_quarters < note.end_quarters
    ]
    begun = (note for note in its if note.start_quarters >= bar.start_quarters)
    for at, together in groupby(begun, lambda note: note.start_quarters):
        number = f"{onsets.index(at) + 1}) " if at in onsets else ""
        voices = groupby(together, lambda note: (note.length_quarters, note.marks))
        chords = " with ".join(_chord([*notes], song, bar, fingers) for _, notes in voices)
        items.append(f"{number}beat {_beat(at, bar)} {chords}")
    return ", ".join(items) or "rests"


def _chord(notes: list[Note], song: Score, bar: Bar, fingers: Mapping[Place, Finger]) -> str:
    """Its notes are alike but for their pitches and fingers."""
    first = notes[0]
    words = ["+".join(_name(note, song) for note in notes)]
    words += [f"for {first.length_quarters}"] if first.length_quarters else []
    words += ["tied into the next bar"] if first.end_quarters > bar.end_quarters else []
    if any(its := [fingers.get(place_of(note)) for note in notes]):
        words.append(f"finger {'+'.join(finger.label if finger else '?' for finger in its)}")
    return " ".join([*words, *_marks(first)])


def _marks(note: Note) -> list[str]:
    return [_MARKS.get(mark, mark) for mark in note.marks]


def _directions(song: Score, bar: Bar) -> str:
    within = (
        each for each in song.directions if bar.start_quarters <= each.start_quarters < bar.end_quarters
    )
    printed = (each for each in within if each.kind != "jump")
    marked = dict.fromkeys(
        f"{_direction(each)} at beat {_beat(each.start_quarters, bar)}" for each in printed
    )
    return f" Marked: {', '.join(marked)}." if marked else ""


def _direction(direction: Direction) -> str:
    return direction.text if direction.kind == "dynamic" else _DIRECTIONS.get(direction.kind, direction.kind)


def _beat(quarters: Fraction, bar: Bar) -> str:
    return f"{1 + float((quarters - bar.downbeat_quarters) / bar.meter.beat_quarters):.3g}"


def _name(note: Note, song: Score) -> str:
    return pitch_name(note.pitch, song.fifths_for(note))


def _only(bar: int) -> Segment:
    return Segment(bar, bar)
