"""A song as the pages draw and sound it: engraved lines, with the place of everything on them."""

import json
from functools import lru_cache
from typing import Any

from music_machine.display.engraving import engrave
from music_machine.display.lines import Line
from music_machine.display.look import COLOURS, Look, style_sheet
from music_machine.instruments.keyboard_flute import number_key_for
from music_machine.judging.passage import Passage
from songs.pitch import pitch_name
from songs.score import Score, Segment
from songs.source import Source


def letter_of(pitch: int, fifths: int) -> str:
    name = pitch_name(pitch, fifths).rstrip("-0123456789")
    return name[0] + name[1:].replace("#", "♯").replace("b", "♭")


def notes_of(song: Score, bars: Segment) -> list[list[float]]:
    return [
        [round(n.onset_s, 3), n.pitch, round(n.length_s, 3), n.bar]
        for n in Passage(song, bars, 1.0).all_parts
    ]


def sheet_of(song: Score, bars: Segment, width_spaces: int) -> str:
    """As JSON."""
    return _sheet_of(song, song.source, bars, width_spaces)


@lru_cache(maxsize=32)
def _sheet_of(song: Score, _source: Source | None, bars: Segment, width_spaces: int) -> str:
    """Songs with the same notes are equal, whatever their sources."""
    sheet = {
        "type": "sheet",
        "title": song.title,
        "width": width_spaces,
        "lines": [_line(line) for line in engrave(song, bars, width_spaces)],
        "styles": {colours: style_sheet(colours) for colours in COLOURS},
        "notes": notes_of(song, bars),
    }
    return json.dumps(sheet)


def _line(line: Line) -> dict[str, Any]:
    return {
        "svg": line.svg,
        "width": line.width,
        "height": line.height,
        "top_staff": line.top_staff,
        "staves": line.staves,
        "mark_ys": [line.mark_y(hand) for hand in (0, 1)],
        "bars": [[vars(span) for span in times] for times in line.printed_bars],
        "letters": [
            {
                "x": head.x,
                "y": y,
                "hand": head.hand,
                "name": head.name,
                "colours": {each: Look(each).colour(head.name[0], head.hand) for each in COLOURS},
                "key": number_key_for(head.note.pitch),
                "middle_c_y": head.y + head.step / 2,
            }
            for head, y in line.letters
        ],
    }
