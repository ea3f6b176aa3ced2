"""fipple follow"""

import json
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from fipple import terminal
from fipple.home.songs import PartChoice, open_library, read_or_find
from music_machine.judging.passage import Hands, Passage
from music_machine.listening.sound_file import is_sound, read_sound
from music_machine.listening.spectra import RATE
from music_machine.listening.takes import hear_take
from music_machine.practice.tracing import Position, trace_notes, trace_sound
from music_machine.state import Instrument, arranged_for
from music_machine.whole_take.recording import read_recording
from music_machine.whole_take.written_pitch import as_written
from songs.errors import BadInput
from songs.files import naming
from songs.winds import SIX_HOLE_FLUTE, WINDS

_PAUSE_S = 2.0
_ENOUGH_TO_TELL_S = 20


def run_follow(
    song: str,
    take: Path,
    choice: PartChoice,
    instrument: Instrument | None,
    hands: Hands | None,
    as_json: bool,
) -> None:
    written = read_or_find(song, open_library(checked=False), choice)
    score, wind = arranged_for(instrument or "piano", written), WINDS.get(instrument or "")
    if wind and hands:
        raise BadInput("--hands is for the piano. Leave it out, or use --instrument piano.")
    warnings: list[str] = []
    with terminal.bar("Listening") as progress:
        if is_sound(take) and not instrument and not hands:
            heard = hear_take(take, written, None, lambda _: None, _ENOUGH_TO_TELL_S)
            score, wind = heard.score, None if heard.piano else SIX_HOLE_FLUTE
        passage = Passage(score, score.whole, 1.0, hands or "both")
        if not passage.notes:
            raise BadInput("The score has no notes for that hand. Choose the other.")
        if is_sound(take):
            with naming(take):
                positions = [
                    *trace_sound(passage, read_sound(take, RATE, progress, warn=warnings.append), wind)
                ]
        else:
            recording = as_written(
                read_recording(take, wind is not None if instrument else None, score), score, wind
            )
            positions, warnings = [*trace_notes(passage, recording.notes)], [*recording.warnings]
    for warning in warnings:
        terminal.say(f"{take}: {warning}", aside=True)
    if as_json:
        entries = [
            {"t": round(t, 6), "quarter": round(quarter, 6), "bar": _bar(passage, quarter)}
            for t, quarter, _ in positions
        ]
        print(json.dumps({"title": score.title, "positions": entries}, ensure_ascii=False))
        return
    moved = len({position.quarter for position in positions}) > 1
    for line in _story(passage, positions) if moved else ["Nothing of this piece was heard."]:
        terminal.say(line)


def _bar(passage: Passage, quarter: float) -> int:
    return passage.score.bar_at(quarter + 1e-6).number


def _story(passage: Passage, positions: list[Position]) -> Iterator[str]:
    """A line for each bar that is entered, each leap and each pause."""
    names = passage.score.bar_names
    moves = [positions[0], *(now for before, now in pairwise(positions) if now.quarter != before.quarter)]
    yield f"{moves[0].t:8.2f} s  bar {names.label(_bar(passage, moves[0].quarter)):<4} begins"
    for before, now in pairwise(moves):
        left, bar = _bar(passage, before.quarter), _bar(passage, now.quarter)
        due_s = now.pace * abs(passage.seconds_at(now.quarter) - passage.seconds_at(before.quarter))
        longest_s = _PAUSE_S + 2 * due_s if bar - left in (0, 1) else _PAUSE_S
        remarks = []
        if now.t - before.t > longest_s and before is not moves[0]:
            remarks.append(f"after a pause of {now.t - before.t:.0f} s")
        if before.quarter - now.quarter > 1 or bar > left + 1:
            remarks.append(f"{'back' if now.quarter < before.quarter else 'on'} from {names.bar(left)}")
        if remarks or bar > left:
            tempo = 60 / passage.beat_s(bar) / now.pace
            pace = f"{tempo:3.0f} beats a minute"
            yield f"{now.t:8.2f} s  bar {names.label(bar):<4} {pace}  {', '.join(remarks)}".rstrip()
