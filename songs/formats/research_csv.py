"""The song CSVs of Flute X GPT, the research system."""

import math
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from songs.errors import BadInput
from songs.file_titles import title_from
from songs.files import naming, read_number, read_table
from songs.formats.grid import Grid
from songs.melody import without_overlaps
from songs.score import Meter, Note, Score, Tempo, assemble, check_size, clean_title, lay_bars

INDEX_FILE = "index.csv"
_STORED_EARLY_S = 0.1
_REST = -1
_SETTINGS = ("prelude", "default_transpose", "measure_time", "metronome_per_measure")


def read_research_csv(path: Path) -> Score:
    settings, rows = _read_rows(path)
    bar_s = settings.get("measure_time", 0.0)
    if bar_s < 0.01:
        raise BadInput("It gives no bar length. Add a row `measure_time` with the seconds in one bar.")
    meter = Meter(round(settings.get("metronome_per_measure", 4)), 4)
    quarter_s = bar_s / meter.count
    transpose = round(settings.get("default_transpose", 0))
    grid = Grid(onset_s / quarter_s for _, onset_s, _ in rows)
    notes = {}
    for pitch, onset_s, offset_s in sorted(rows, key=lambda row: row[1]):
        if pitch != _REST:
            start, length = grid.place(onset_s / quarter_s, (offset_s + _STORED_EARLY_S) / quarter_s)
            notes[start] = Note(pitch + transpose, start, length)
    end = max((note.end_quarters for note in notes.values()), default=Fraction(0))
    bar_count = math.ceil(end / meter.bar_quarters)
    check_size(bars=bar_count)
    score = assemble(
        _indexed_title(path) or title_from(path),
        without_overlaps(list(notes.values())),
        lay_bars([(meter.bar_quarters, meter)] * bar_count),
        [Tempo(Fraction(0), round(60 / quarter_s, 3))],
    )
    return replace(score, other_titles=(clean_title(path.stem),))


def _read_rows(path: Path) -> tuple[dict[str, float], list[tuple[int, float, float]]]:
    settings = {}
    notes = []
    for line_number, row in enumerate(read_table(path), 1):
        padded = row + [""] * 5
        kind, cells = padded[0].casefold(), padded[1:]
        if kind in ("", "class") or kind.startswith(("//", "sep=")):
            continue
        with naming(f"line {line_number}"):
            if kind in _SETTINGS:
                settings[kind] = read_number(cells[0])
            elif kind == "note":
                pitch, onset_s, offset_s = (read_number(cells[index]) for index in (0, 2, 3))
                if pitch != round(pitch) or onset_s < 0 or offset_s + _STORED_EARLY_S <= onset_s:
                    raise BadInput("A note needs a whole pitch, and an end after its start. Correct the row.")
                notes.append((round(pitch), onset_s, offset_s))
            else:
                raise BadInput(
                    f"{row[0][:30]!r} is not a row of a Flute X GPT song. "
                    f"Use note, {', '.join(_SETTINGS)}, or // for a comment."
                )
    return settings, notes


def _indexed_title(path: Path) -> str:
    index = path.with_name(INDEX_FILE)
    if not index.is_file():
        return ""
    with naming(INDEX_FILE):
        rows = read_table(index)
    names = (path.name.casefold(), path.stem.casefold())
    return next(
        (row[1].lstrip("/") for row in rows if row[1:] and row[0].lstrip("/").casefold() in names), ""
    )
