"""The notes in a whole recording."""

import cmath
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

from music_machine.instruments.messages import NO_NOISE_DB, NoteHeard, NoteOff
from music_machine.judging.hearing import Hearing, Trace
from music_machine.listening.piano import PianoTranscriber
from music_machine.listening.piano_tuning import PianoTuning
from music_machine.listening.sound_file import PIECE_S, Progress, Warn, read_sound
from music_machine.listening.spectra import RATE, Floats
from music_machine.listening.wind import WindTranscriber
from music_machine.whole_take.recording import Recording, Struck
from songs.files import naming

LIKELY = 0.45
_TAIL_S, _LONGEST_OPENING_S = 0.6, 60
_USUAL_VELOCITY, _VELOCITY_PER_LOUDNESS = 68, 190
_SHORTEST_WIND_NOTE_S, _PLAIN_WIND_NOTE_S, _PLAIN_SILENCE_S = 0.04, 0.16, 0.02


class Candidate(NamedTuple):
    note: Struck
    chance: float
    cents: float = 0.0
    """By which it sounded above its pitch."""
    above_noise_db: int = NO_NOISE_DB


def transcriber_for(piano: bool, quick: bool = True) -> PianoTranscriber | WindTranscriber:
    return PianoTranscriber(quick) if piano else WindTranscriber(quick)


def messages_in(
    sound: Iterable[Floats], piano: bool, quick: bool = False
) -> Iterator[tuple[float, NoteHeard | NoteOff]]:
    """Each with the end of the piece of sound that made it known."""
    transcriber, heard = transcriber_for(piano, quick), 0
    if piano and not quick:
        tuning, sound = _tuned_ahead(iter(sound))
        transcriber = PianoTranscriber(quick, tuning)
    for piece in chain(sound, np.zeros((30, round(_TAIL_S * RATE / 30)), np.float32)):
        heard += len(piece)
        yield from ((heard / RATE, message) for message in transcriber.hear(piece))


def _tuned_ahead(sound: Iterator[Floats]) -> tuple[PianoTuning, Iterator[Floats]]:
    """Listens to the opening first, so that no note goes to finding the tuning. Returns the whole sound."""
    scout, opening, samples = PianoTranscriber(quick=False), [], 0
    for piece in sound:
        opening.append(piece)
        scout.hear(piece)
        if scout.tuning.sure or (samples := samples + len(piece)) > _LONGEST_OPENING_S * RATE:
            break
    return scout.tuning, chain(opening, sound)


def candidates_in(sound: Iterable[Floats], piano: bool) -> list[Candidate]:
    """Faint ones too, in the order of their onsets. The middle loudness is that of a usual touch."""
    heard: list[NoteHeard] = []
    ends_s: dict[int, float] = {}
    open_notes: dict[int, list[int]] = {}
    for _, message in messages_in(sound, piano):
        if isinstance(message, NoteOff) or message.chance >= LIKELY:
            ends_s |= dict.fromkeys(open_notes.pop(message.pitch, ()), message.at_s)
        if isinstance(message, NoteHeard):
            open_notes.setdefault(message.pitch, []).append(len(heard))
            heard.append(message)
    usual = median([note.loudness for note in heard if note.chance >= LIKELY] or [0.5])
    tuning = tuning_of(heard)
    found = []
    for index, note in enumerate(heard):
        end_s = max(ends_s.get(index, note.at_s + _TAIL_S), note.at_s + 0.01)
        velocity = min(127, max(1, round(_USUAL_VELOCITY + _VELOCITY_PER_LOUDNESS * (note.loudness - usual))))
        step = 0 if piano else round((note.cents - tuning) / 100)
        # However softly it was tongued, what a pipe sounds after a silence is a new note.
        silence_s = note.at_s - ends_s.get(index - 1, -math.inf)
        is_plain = not piano and silence_s >= _PLAIN_SILENCE_S and end_s - note.at_s >= _PLAIN_WIND_NOTE_S
        chance = max(note.chance, LIKELY) if is_plain else note.chance
        if piano or end_s - note.at_s >= _SHORTEST_WIND_NOTE_S:
            struck = Struck(note.at_s, end_s, note.pitch + step, velocity)
            found.append(Candidate(struck, chance, note.cents - 100 * step, note.above_noise_db))
    return sorted(found)


def tuning_of(notes: Iterable[NoteHeard]) -> float:
    """The cents that they share, from -50 to 50."""
    return cmath.phase(sum(cmath.exp(2j * math.pi * note.cents / 100) for note in notes)) * 50 / math.pi


def candidates_of(
    path: Path,
    piano: bool,
    progress: Progress = lambda _: None,
    until_s: float = math.inf,
    warn: Warn = lambda _: None,
) -> list[Candidate]:
    with naming(path):
        pieces = read_sound(path, RATE, progress, warn=warn)
        return candidates_in(islice(pieces, None if until_s == math.inf else round(until_s / PIECE_S)), piano)


def transcribe(path: Path, piano: bool, progress: Progress = lambda _: None) -> Recording:
    warnings: list[str] = []
    candidates = candidates_of(path, piano, progress, warn=warnings.append)
    return replace(likely(candidates), warnings=tuple(warnings), hearing=hearing_of(candidates, piano))


def likely(candidates: Iterable[Candidate]) -> Recording:
    return Recording(tuple(candidate.note for candidate in candidates if candidate.chance >= LIKELY))


def hearing_of(candidates: list[Candidate], piano: bool) -> Hearing:
    cents = [candidate.cents for candidate in candidates if candidate.chance >= LIKELY]
    traces = tuple(
        Trace(note.onset_s, note.pitch, chance, above_db) for note, chance, _, above_db in candidates
    )
    return Hearing(piano, traces, round(median(cents)) if cents else None)
