"""fipple songs"""

import json
import time
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from fipple import terminal
from fipple.home.songs import PartChoice, find_song, open_library
from fipple.settings import outputs
from learner.paths import apart_from_lessons
from music_machine.state import Instrument
from songs.arrange import arrange_for_flute
from songs.errors import BadInput
from songs.fingering.suggesting import fingers_for, place_of
from songs.hands import for_piano
from songs.importing import read_songs
from songs.library import Library
from songs.melody import melody_of
from songs.outputs import write_output
from songs.pitch import pitch_name
from songs.score import Note, Score
from songs.spelling import spelled_out
from songs.winds import WINDS

_BATCH_S = 0.5


def import_songs(path: Path, choice: PartChoice, as_json: bool) -> bool:
    """Returns whether everything was imported. One bad file does not stop the rest."""
    library = open_library()
    imported = []
    problems: list[str] = []
    if choice != PartChoice() and path.is_dir():
        raise BadInput("--tune, --part and --split are for one file. Name a file, or leave them out.")
    songs = read_songs(path) if choice == PartChoice() else [choice.read(path)]
    for given, song in _added_to(library, _readable(songs, problems)):
        if not song.title.casefold().startswith(given.title.casefold()):
            terminal.say(
                f"{given.title} is in the library as {song.title}. To change that, use: fipple songs rename",
                aside=True,
            )
        summary = arrange_for_flute(song).summary()
        imported.append({"title": song.title, "sections": len(song.sections), "arrangement": summary})
        for warning in song.warnings:
            terminal.say(f"{song.title}: {warning}", aside=True)
        if not as_json:
            parts = f" in {len(song.sections)} parts" if len(song.sections) > 1 else ""
            terminal.say(
                f"Imported {song.title}: {song.bar_names.span(song.whole)}{parts}. For the flute: {summary}"
            )
    if as_json:
        _print_json({"imported": imported, "problems": problems})
    elif len(imported) + len(problems) > 1:
        terminal.say(f"{len(imported)} imported, {len(problems)} refused.")
    return not problems


def _readable(songs: Iterable[Score | BadInput], problems: list[str]) -> Iterator[Score]:
    for song in songs:
        if isinstance(song, BadInput):
            problems.append(str(song))
            terminal.say(str(song), aside=True)
        else:
            yield song


def _added_to(library: Library, songs: Iterator[Score]) -> Iterator[tuple[Score, Score]]:
    """Each as it was read and as it is stored. They go in batches, as the library is read for each batch."""
    while batch := _next_batch(songs):
        yield from zip(batch, library.add_all([*map(apart_from_lessons, batch)]), strict=True)


def _next_batch(songs: Iterator[Score]) -> list[Score]:
    batch, until_s = [], time.monotonic() + _BATCH_S
    for song in songs:
        batch.append(song)
        if time.monotonic() > until_s:
            break
    return batch


def show_song(
    song: str,
    choice: PartChoice,
    melody: bool,
    instrument: Instrument | None,
    as_json: bool,
    svg: Path | None,
) -> None:
    if svg:
        outputs.check_file(svg, song)
        outputs.takes_standard_output(svg, as_json)
    score = spelled_out(find_song(song, open_library(), choice))
    arrangement = arrange_for_flute(score, WINDS[instrument]) if instrument in WINDS else None
    score = arrangement.score if arrangement else melody_of(score) if melody else score
    if svg:
        _write_svg(score, svg, instrument, melody)
        if not as_json:
            return
    if as_json:
        document = _as_json(score, at_piano=instrument == "piano")
        if arrangement:
            document["arrangement"] = {
                "semitones": arrangement.semitones,
                "changes": [{**vars(change), "reason": change.reason} for change in arrangement.changes],
                "account": arrangement.account(),
            }
        _print_json(document)
        return
    terminal.say(f"{score.title}{f' ({score.credit})' if score.credit else ''}")
    pace, names = score.tempos[0].quarters_per_minute, score.bar_names
    played = for_piano(score).notes if instrument == "piano" else score.notes
    terminal.say(
        f"{score.bars[0].meter}, {pace:.0f} quarter notes a minute, "
        f"{names.span(score.whole)}, {len(played)} notes"
    )
    if len(score.parts) > 1:
        terminal.say("Its parts: " + ", ".join(f"{n} {part.name}" for n, part in enumerate(score.parts, 1)))
    if len(score.sections) > 1:
        terminal.say(
            "; ".join(f"Part {n}: {names.span(section)}" for n, section in enumerate(score.sections, 1))
        )
    for line in arrangement.account() if arrangement else ():
        terminal.say(line)
    for bar, notes in groupby(played, lambda note: score.bar_at(note.start_quarters).number):
        chords = groupby(notes, lambda note: note.start_quarters)
        spelled = " ".join("+".join(_name(note, score) for note in chord) for _, chord in chords)
        terminal.say(f"{names.label(bar):>4} | {spelled}")


def _name(note: Note, score: Score) -> str:
    return pitch_name(note.pitch, score.fifths_for(note))


def _write_svg(score: Score, path: Path, instrument: Instrument | None, melody: bool) -> None:
    """With no instrument named, a single line of notes is left as it is, and anything else is a pianist's."""
    from fipple.settings.look import read_look
    from music_machine.display.whole_score import whole_score_svg

    for_wind = instrument in WINDS
    if not (for_wind or melody):
        tune = melody_of(score)
        is_one_line = not (instrument or score.source) and len(tune.notes) == len(score.notes)
        score = tune if is_one_line else for_piano(score)
    look = read_look()
    picture = whole_score_svg(score, look, look.names_letters(for_wind))
    write_output(path, [picture.encode(errors="replace")], terminal.remark)


def _as_json(score: Score, at_piano: bool) -> dict[str, Any]:
    piano = for_piano(score)
    hand_of = {(n.id, n.start_quarters): ("right", "left")[n.staff] for n in piano.notes}
    is_for_piano = at_piano or any(p.staves > 1 for p in score.parts) or len({*hand_of.values()}) > 1
    fingers = fingers_for(piano) if is_for_piano else {}
    finger_of = {(n.id, n.start_quarters): fingers.get(place_of(n)) for n in piano.notes}

    def fingered(note: Note) -> dict[str, Any]:
        finger = finger_of.get((note.id, note.start_quarters))
        if note.finger or not finger:
            return {"finger": note.finger, "finger_suggested": False}
        return {"finger": finger.number, "finger_suggested": finger.suggested}

    return {
        "title": score.title,
        "notes": [
            {
                "id": note.id,
                "pitch": note.pitch,
                "name": _name(note, score),
                **fingered(note),
                "start": float(note.start_quarters),
                "length": float(note.length_quarters),
                "bar": score.bar_at(note.start_quarters).number,
                "part": note.part + 1,
                "hand": hand_of.get((note.id, note.start_quarters)),
                "marks": note.marks,
            }
            for note in score.notes
        ],
        "parts": [part.name for part in score.parts],
        "bars": [
            {
                "bar": b.number,
                "printed": b.printed or str(b.number),
                "start": float(b.start_quarters),
                "length": float(b.length_quarters),
                "meter": str(b.meter),
            }
            for b in score.bars
        ],
        "tempos": [
            {"start": float(tempo.start_quarters), "quarters_per_minute": tempo.quarters_per_minute}
            for tempo in score.tempos
        ],
        "sections": [vars(section) for section in score.sections],
    }


def _print_json(document: dict[str, Any]) -> None:
    print(json.dumps(document, ensure_ascii=False))
