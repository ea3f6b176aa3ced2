"""A song as the pages draw and sound it: engraved lines, with the place of everything on them."""

import json
from functools import lru_cache
from typing import Any

from music_machine.display.engraving import TOP_LINE_STEPS, Line, engrave
from music_machine.instruments.keyboard_flute import number_key_for
from music_machine.judging.passage import Passage
from songs.pitch import pitch_name
from songs.score import Score, Segment

MOST_BARS_SHOWN = 200


def stretch_of(song: Score, bar: int) -> Segment:
    """A long piece is shown a stretch at a time."""
    whole, step = song.whole, MOST_BARS_SHOWN // 2
    first = max(whole.first_bar, min(bar // step * step, whole.last_bar - MOST_BARS_SHOWN))
    return Segment(first, min(whole.last_bar, first + MOST_BARS_SHOWN))


def letter_of(pitch: int, fifths: int) -> str:
    name = pitch_name(pitch, fifths).rstrip("-0123456789")
    return name[0] + name[1:].replace("#", "♯").replace("b", "♭")


def notes_of(song: Score, bars: Segment) -> list[list[float]]:
    return [
        [round(n.onset_s, 3), n.pitch, round(n.length_s, 3), n.bar]
        for n in Passage(song, bars, 1.0).all_parts
    ]


@lru_cache(maxsize=32)
def sheet_of(song: Score, bars: Segment, width_spaces: int) -> str:
    """As JSON."""
    lines = [_line(line, song) for line in engrave(song, bars, width_spaces)]
    sheet = {
        "type": "sheet",
        "title": song.title,
        "width": width_spaces,
        "lines": lines,
        "notes": notes_of(song, bars),
    }
    return json.dumps(sheet)


def _line(line: Line, song: Score) -> dict[str, Any]:
    chords: dict[tuple[float, int], dict[str, Any]] = {}
    for note in song.notes_in(Segment(min(line.bars), max(line.bars))):
        if note.length_quarters:
            start = float(note.start_quarters)
            chord = {
                "x": line.x_at(start),
                "hand": note.staff,
                "letters": [],
                "key": number_key_for(note.pitch),
            }
            chords.setdefault((start, note.staff), chord)["letters"].insert(
                0, letter_of(note.pitch, song.fifths_for(note))
            )
    return {
        "svg": line.svg[line.svg.index("<svg") :],
        "width": line.width,
        "height": line.height,
        "staves": [{"top": top, "top_step": TOP_LINE_STEPS[clef]} for top, clef in line.staves],
        "bars": [{"bar": bar, "left": left, "right": right} for bar, (left, right) in line.bars.items()],
        "quarters": line.anchor_quarters,
        "xs": line.anchor_xs,
        "chords": [*chords.values()],
    }
