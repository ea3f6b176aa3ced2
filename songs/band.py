"""Which of a score's parts are the pianist's, and what is left for the band to play."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable
from dataclasses import replace

from songs.melody import tune_in
from songs.score import DRUMS, BandNote, Note, Part, Score

_PIANOS, _ACOUSTIC_PIANOS, _ORGANS = range(8), range(4), range(16, 21)
_HANDS = {
    "right": re.compile(r"(?<![a-z])(right|r\.? ?h|rechts|rechte|droite|derecha|destra)(?![a-z])|右手"),
    "left": re.compile(r"(?<![a-z])(left|l\.? ?h|links|linke|gauche|izquierda|sinistra)(?![a-z])|左手"),
}
_PIANO_NAME = re.compile(r"piano|pno|klavier|clavier|keyboard|ピアノ|钢琴|鋼琴")
_OTHER_NAME = re.compile(
    r"guitar|gtr|banjo|ukulele|string|violin|viola|cello|flute|oboe|clarinet|sax|trumpet|trombone|brass|horn"
    r"|choir|vocal|drum|percussion|synth|\bpad\b"
)
_BASS_NAME = re.compile(r"bass")
_NO_NAME = re.compile(r"^(part|track|staff|channel|instrument) ?\d*$")
_SAME_ONSET_QUARTERS = 0.2


def hand_named_by(part: Part) -> str | None:
    hands = [hand for hand, pattern in _HANDS.items() if pattern.search(part.name.casefold())]
    return hands[0] if len(hands) == 1 else None


def piano_parts(score: Score) -> set[int]:
    """By their instruments, and then by their names. In a band with no keyboard, the pianist has the tune."""
    parts = {index: score.parts[index] for index in {note.part for note in score.notes}}
    has_drums = any(note.program == DRUMS for note in score.band)
    if not (keyboards := _keyboards_among(parts)):
        one_sound = len({part.program for part in parts.values()}) == 1
        return {*parts} if (one_sound or len(parts) <= 2) and not has_drums else {tune_in(score)[0].part}
    hands = {index for index in keyboards if hand_named_by(parts[index])}
    if len({hand_named_by(parts[index]) for index in hands}) == 2:
        return hands
    if named := hands | _called(_PIANO_NAME, parts) & keyboards:
        # Notation programs name a piano's upper track alone.
        is_a_band = has_drums or len(keyboards) < len(parts)
        return named | _called(_NO_NAME, parts) if len(named) == 1 and not is_a_band else named
    return {index for index in keyboards if (parts[index].program or 0) in _ACOUSTIC_PIANOS} or keyboards


def _keyboards_among(parts: dict[int, Part]) -> set[int]:
    called_piano = _called(_PIANO_NAME, parts)
    if all(part.program is None for part in parts.values()):
        # A written score with no piano in it is shared out whole.
        return {*parts}
    # A file that sets no instruments has a piano on every track, whatever the track is called.
    others = _called(_OTHER_NAME, parts)
    if others and not any(part.program for part in parts.values()):
        others |= _called(_BASS_NAME, parts)
    pianos = {index for index, part in parts.items() if part.program in _PIANOS} - (others - called_piano)
    return pianos or called_piano or {index for index, part in parts.items() if part.program in _ORGANS}


def _called(pattern: re.Pattern[str], parts: dict[int, Part]) -> set[int]:
    return {index for index, part in parts.items() if pattern.search(part.name.casefold())}


def band_without(score: Score, parts: Collection[int]) -> tuple[BandNote, ...]:
    return tuple(replace(note, part=None) for note in score.band if note.part not in parts)


def band_around(score: Score, tune: Iterable[Note], semitones: int) -> tuple[BandNote, ...]:
    """All but those notes, and in the key to which they are moved."""
    onsets: dict[tuple[int | None, int], list[float]] = {}
    for note in tune:
        onsets.setdefault((note.part, note.pitch), []).append(float(note.start_quarters))

    def is_in_the_tune(note: BandNote) -> bool:
        alike = onsets.get((note.part, note.pitch), [])
        index = bisect_left(alike, note.start_quarters - _SAME_ONSET_QUARTERS)
        return index < len(alike) and alike[index] <= note.start_quarters + _SAME_ONSET_QUARTERS

    shift = (semitones + 6) % 12 - 6
    return tuple(
        replace(
            note,
            part=None,
            pitch=note.pitch if note.program == DRUMS else min(127, max(0, note.pitch + shift)),
        )
        for note in score.band
        if not is_in_the_tune(note)
    )
