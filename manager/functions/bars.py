"""Bars in words, with their notes, lengths and fingerings."""

from itertools import groupby

from songs.pitch import pitch_name
from songs.score import Score, Segment, is_essential
from songs.winds import SIX_HOLE_FLUTE, Wind

_MOST_BARS_DESCRIBED = 16


def describe_bars(song: Score, segment: Segment, wind: Wind | None = None) -> str:
    shown = Segment(segment.first_bar, min(segment.last_bar, segment.first_bar + _MOST_BARS_DESCRIBED - 1))
    notes = song.notes_in(shown)
    sentences = ["Lengths are in quarter notes."]
    for bar in song.bars_in(shown):
        if song.parts[0].staves > 1:
            sentences.append(f"Bar {bar.number}: {_both_hands(song, bar.number)}.")
            continue
        position, items = bar.start_quarters, []
        for note in song.notes:
            start, end = max(note.start_quarters, position), min(note.end_quarters, bar.end_quarters)
            if start < end:
                if start > position:
                    items.append(f"rest {start - position}")
                tied = "tied " if start > note.start_quarters else ""
                items.append(f"{tied}{pitch_name(note.pitch)} {end - start}")
                position = end
        if position < bar.end_quarters:
            items.append(f"rest {bar.end_quarters - position}")
        sentences.append(f"Bar {bar.number}: {', '.join(items)}.")
    pitches = sorted({note.pitch for note in notes if song.parts[0].staves == 1})
    sentences += [
        f"{pitch_name(pitch)}: {(wind or SIX_HOLE_FLUTE).describe_fingering(pitch)}." for pitch in pitches
    ]
    if shown != segment:
        sentences.append(f"Ask again for the bars after {shown.last_bar}.")
    return " ".join(sentences)


def _both_hands(song: Score, bar: int) -> str:
    start, hands = song.bar(bar).start_quarters, []
    for staff, hand in enumerate(("right", "left")):
        notes = (
            note
            for note in song.notes_in(Segment(bar, bar))
            if note.staff == staff and is_essential(note.marks)
        )
        chords = [
            f"{'+'.join(pitch_name(note.pitch, song.fifths_at(at)) for note in chord)} at {at - start}"
            for at, chord in groupby(notes, lambda note: note.start_quarters)
        ]
        hands.append(f"{hand} hand {', '.join(chords) or 'rests'}")
    return "; ".join(hands)
