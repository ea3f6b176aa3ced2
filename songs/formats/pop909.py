"""A song folder of the POP909 data set: the melody track, in the bars of its beat file."""

import math
import zipfile
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from statistics import median, mode

import numpy as np

from songs.errors import BadInput
from songs.files import MAX_FILE_BYTES, naming, read_number, read_table, read_text
from songs.formats.grid import Grid
from songs.formats.midi_file import read_midi_file
from songs.melody import without_overlaps
from songs.score import (
    MAX_BEATS_IN_BAR,
    Meter,
    Note,
    Score,
    Segment,
    Tempo,
    assemble,
    check_size,
    clean_title,
    lay_bars,
)

BEAT_FILE = "beat_midi.txt"
_SECTION_GAP_S = 5.0
_FEWEST_NOTES_IN_SECTION = 8
_LONGEST_BREATH_QUARTERS = Fraction(1, 3)
_NOTICEABLE_TEMPO_CHANGE = 0.01


def is_song_folder(path: Path) -> bool:
    """A folder named by a number that holds that number's MIDI file, or any folder with a beat file."""
    numbered = path.name.isdigit() and (path / f"{path.name}.mid").is_file()
    return (path / BEAT_FILE).is_file() or (numbered and (path / "chord_midi.txt").is_file())


def read_pop909(folder: Path) -> Score:
    folder = folder.resolve()
    midi_path = _midi_path(folder)
    with naming(midi_path.name):
        midi = read_midi_file(midi_path)
        played = [note for track in midi.tracks if track.name.upper() == "MELODY" for note in track.notes]
        if not played:
            raise BadInput("It has no MELODY track. Import the MIDI file by itself, outside this folder.")
    times_s = [(midi.seconds_at(note.start_quarters), midi.seconds_at(note.end_quarters)) for note in played]
    with naming(BEAT_FILE):
        beats_s, downbeats = _covering(*_read_beats(folder / BEAT_FILE), times_s)
    places = np.interp(times_s, beats_s, np.arange(len(beats_s))).tolist()
    grid = Grid(start for start, _ in places)
    notes = _sung_line([Note(n.pitch, *grid.place(*place)) for n, place in zip(played, places, strict=True)])
    bars = lay_bars((Fraction(b - a), Meter(b - a, 4)) for a, b in pairwise(downbeats))
    name, artist = _index(folder.parent).get(_song_key(midi_path.stem), ("", ""))
    fallback = f"POP909 {midi_path.stem}"
    score = assemble(name or fallback, notes, bars, _tempos(beats_s, downbeats))
    sung = Segment(
        score.bar_at(notes[0].start_quarters).number,
        score.bar_at(notes[-1].end_quarters - Fraction(1, 64)).number,
    )
    score = score.excerpt(sung, score.title)
    return replace(
        score,
        sections=_sections(score),
        other_titles=(clean_title(fallback),),
        credit=clean_title(artist),
        warnings=() if name else ("No index beside the folder names it, so its number is its title.",),
    )


def _midi_path(folder: Path) -> Path:
    candidates = sorted(p for p in folder.iterdir() if p.suffix.lower() == ".mid" and p.name[0] != ".")
    if not candidates:
        raise BadInput(f"It has no MIDI file. Put {folder.name}.mid beside {BEAT_FILE}.")
    return next((path for path in candidates if path.stem == folder.name), candidates[0])


def _read_beats(path: Path) -> tuple[list[float], list[int]]:
    beats_s: list[float] = []
    downbeats = []
    for line_number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        with naming(f"line {line_number}"):
            cells = [read_number(cell) for cell in line.split()]
            if len(cells) != 3 or (beats_s and cells[0] < beats_s[-1] + 0.01):
                raise BadInput("Expected a later time and two flags. Restore the file from the data set.")
        if cells[2]:
            downbeats.append(len(beats_s))
        beats_s.append(cells[0])
    if len(downbeats) < 2 or max(b - a for a, b in pairwise(downbeats)) > MAX_BEATS_IN_BAR:
        raise BadInput("It marks too few downbeats. Restore the file from the data set.")
    return beats_s[downbeats[0] :], [beat - downbeats[0] for beat in downbeats]


def _covering(
    beats_s: list[float], downbeats: list[int], times_s: list[tuple[float, float]]
) -> tuple[list[float], list[int]]:
    """Add whole bars at both ends until every note lies inside a bar."""
    usual = mode(b - a for a, b in pairwise(downbeats))
    first_beat_s, last_beat_s = beats_s[1] - beats_s[0], beats_s[-1] - beats_s[-2]
    last_end_s = max(end for _, end in times_s)
    check_size(bars=(beats_s[0] / first_beat_s + max(0, last_end_s - beats_s[-1]) / last_beat_s) / usual)
    while beats_s[0] > times_s[0][0]:
        beats_s = [beats_s[0] - first_beat_s * back for back in range(usual, 0, -1)] + beats_s
        downbeats = [0, *(beat + usual for beat in downbeats)]
    while beats_s[downbeats[-1]] < last_end_s + last_beat_s:
        downbeats.append(downbeats[-1] + usual)
        while len(beats_s) <= downbeats[-1]:
            beats_s.append(beats_s[-1] + last_beat_s)
    return beats_s, downbeats


def _sung_line(notes: list[Note]) -> list[Note]:
    """One note at a time, and no tiny rests: the arrangers played the syllables detached."""
    highest_at = {n.start_quarters: n for n in sorted(notes, key=lambda n: (n.start_quarters, n.pitch))}
    line = without_overlaps(list(highest_at.values()))
    following = [*(note.start_quarters for note in line[1:]), None]
    return [_rounded_off(note, after) for note, after in zip(line, following, strict=True)]


def _rounded_off(note: Note, next_onset: Fraction | None) -> Note:
    step = Fraction(1) if note.end_quarters.denominator % 3 == 0 else Fraction(1, 2)
    end = math.ceil(note.end_quarters / step) * step
    if next_onset is not None and next_onset - end <= _LONGEST_BREATH_QUARTERS:
        end = next_onset
    return replace(note, length_quarters=end - note.start_quarters)


def _tempos(beats_s: list[float], downbeats: list[int]) -> list[Tempo]:
    tempos: list[Tempo] = []
    for first, last in pairwise(downbeats):
        pace = round(60 / median(b - a for a, b in pairwise(beats_s[first : last + 1])), 2)
        if not tempos or abs(pace - tempos[-1].quarters_per_minute) > _NOTICEABLE_TEMPO_CHANGE * pace:
            tempos.append(Tempo(Fraction(first), pace))
    return tempos


def _sections(score: Score) -> tuple[Segment, ...]:
    """Cut where the singer stops for an interlude."""
    sections = []
    first = 0
    for index, (note, after) in enumerate(pairwise(score.notes), 1):
        last_bar = score.bar_at(note.end_quarters - Fraction(1, 64)).number
        gap_s = score.seconds_at(after.start_quarters) - score.seconds_at(note.start_quarters)
        enough = min(index - first, len(score.notes) - index) >= _FEWEST_NOTES_IN_SECTION
        if gap_s >= _SECTION_GAP_S and enough and score.bar_at(after.start_quarters).number > last_bar:
            sections.append(Segment(score.bar_at(score.notes[first].start_quarters).number, last_bar))
            first = index
    return (*sections, Segment(score.bar_at(score.notes[first].start_quarters).number, score.whole.last_bar))


def _song_key(song_id: str) -> str:
    """Spreadsheets drop the zeros in 001."""
    return song_id.removesuffix(".0").lstrip("0")


def _index(folder: Path) -> dict[str, tuple[str, str]]:
    for path in (folder / "index.csv", folder / "index.xlsx"):
        if path.is_file():
            with naming(path.name):
                return _read_index(path, path.stat().st_mtime_ns)
    return {}


@lru_cache(maxsize=1)
def _read_index(path: Path, _modified_ns: int) -> dict[str, tuple[str, str]]:
    rows = read_table(path) if path.suffix == ".csv" else _read_workbook(path)
    for position, row in enumerate(rows):
        header = [cell.casefold() for cell in row]
        if "song_id" in header and "name" in header:
            records = (dict(zip(header, cells, strict=False)) for cells in rows[position + 1 :])
            return {
                _song_key(record.get("song_id", "")): (record.get("name", ""), record.get("artist", ""))
                for record in records
            }
    raise BadInput("It lacks the columns song_id and name. Restore it from the data set, or remove it.")


def _read_workbook(path: Path) -> list[list[str]]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
                raise OSError("too large")
        rows = openpyxl.load_workbook(path, data_only=True).worksheets[0].iter_rows(max_row=5000, max_col=20)
        return [["" if cell.value is None else str(cell.value).strip() for cell in row] for row in rows]
    except (OSError, zipfile.BadZipFile, LookupError, ValueError, SyntaxError) as error:
        raise BadInput(f"It cannot be read ({error}). Save it as index.csv.") from error
