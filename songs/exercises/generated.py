"""Exercises that need no model: a finger change, a rhythm on one note, long notes and a scale."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, groupby, pairwise

from songs.errors import BadInput
from songs.exercises.setting import Setting, signed
from songs.hands import LEFT, RIGHT
from songs.pitch import pitch_name
from songs.score import Key, Meter, Note, Part, Score, Segment, Tempo, assemble, lay_bars
from songs.winds import Wind

_COMMON_TIME = Meter(4, 4)
_STEADY_QUARTERS_PER_MINUTE = 80
_CHANGE_LENGTHS = (2, 2, 2, 2, 1, 1, 1, 1, 2, 2)
_MOST_LONG_NOTES, _MOST_BARS_OF_RHYTHM = 6, 4
_MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11, 12)
_MIDDLE_C = 60


def hardest_change(pitches: Sequence[int], wind: Wind | None) -> tuple[int, int] | None:
    """The one that moves the most fingers, or on a keyboard leaps furthest. Of equals, the commonest."""

    def size(change: tuple[int, int]) -> tuple[int, int]:
        before, after = (wind.holes.get(pitch, "") if wind else "" for pitch in change)
        moved = sum(old != new for old, new in zip(before, after, strict=False))
        return moved if before else abs(change[0] - change[1]), changes[change]

    changes = Counter(change for change in pairwise(pitches) if change[0] != change[1])
    return max(changes, key=size, default=None)


def finger_change(start: int, end: int, setting: Setting) -> Score:
    """To and fro, slowly and then twice as fast."""
    if start == end:
        raise BadInput("A change needs two different notes. Name them, as in G4 C5.")
    title = f"Finger change, {pitch_name(start, setting.fifths)} to {pitch_name(end, setting.fifths)}"
    return in_common_time(title, [start, end] * (len(_CHANGE_LENGTHS) // 2), _CHANGE_LENGTHS, setting)


def long_notes(pitches: Sequence[int], setting: Setting) -> Score:
    """A bar for each."""
    chosen = [*dict.fromkeys(pitches)][:_MOST_LONG_NOTES]
    title = f"Long notes, {' '.join(pitch_name(pitch, setting.fifths) for pitch in chosen)}"
    chosen = chosen * 2 if len(chosen) < 3 else chosen
    return in_common_time(title, chosen, [4] * len(chosen), setting)


def scale(keynote: int | None, setting: Setting) -> Score:
    """One octave of a major scale, up and down. By default it is the song's, if the instrument has that."""
    if keynote is None:
        lowest = setting.wind.lowest if setting.wind else _MIDDLE_C - 12 * setting.left_hand
        notes = range(lowest, lowest + 12)
        nearest_keys_first = sorted(notes, key=lambda pitch: abs(_fifths_of(pitch) - setting.fifths))
        whole = (n for n in nearest_keys_first if all(setting.has(n + step) for step in _MAJOR_SCALE))
        keynote = next(whole, lowest)
    up, setting = [keynote + step for step in _MAJOR_SCALE], replace(setting, fifths=_fifths_of(keynote))
    title = f"Major scale from {pitch_name(keynote, setting.fifths)}"
    return in_common_time(title, [*up, *reversed(up[:-1])], [1] * 14 + [2], setting)


def rhythm(song: Score, bars: Segment, notes: Sequence[Note], pitch: int | None, setting: Setting) -> Score:
    """That of these notes of the song, in at most four bars."""
    first = song.bar_at(notes[0].start_quarters).number
    bars = Segment(first, min(bars.last_bar, max(first, 1) + _MOST_BARS_OF_RHYTHM - 1))
    start, end = song.span_quarters(bars)
    onsets = [[*chord][-1] for _, chord in groupby(notes, lambda note: note.start_quarters)]
    onsets = [note for note in onsets if note.start_quarters < end]
    pitch = Counter(note.pitch for note in onsets).most_common(1)[0][0] if pitch is None else pitch
    _require([pitch], setting)
    limits = [*(note.start_quarters for note in onsets[1:]), end]
    tapped = tuple(
        Note(
            pitch,
            note.start_quarters - start,
            min(note.end_quarters, limit) - note.start_quarters,
            staff=_staff(setting),
            id=f"n{number}",
        )
        for number, (note, limit) in enumerate(zip(onsets, limits, strict=True), 1)
    )
    title = f"Rhythm on {pitch_name(pitch, setting.fifths)}, {song.bar_names.span(bars)}"
    excerpt = song.excerpt(bars, title)
    counted_afresh = tuple(replace(bar, printed="") for bar in excerpt.bars)
    bare = replace(excerpt, directions=(), chords=(), band=(), other_titles=(), source=None)
    return signed(replace(bare, notes=tapped, bars=counted_afresh), "rules")


def in_common_time(title: str, pitches: Sequence[int], lengths: Sequence[int], setting: Setting) -> Score:
    _require(pitches, setting)
    notes = [
        Note(pitch, Fraction(start), Fraction(length), staff=_staff(setting))
        for pitch, start, length in zip(pitches, accumulate(lengths, initial=0), lengths, strict=False)
    ]
    bars = lay_bars([(_COMMON_TIME.bar_quarters, _COMMON_TIME)] * (sum(lengths) // 4))
    tempo = Tempo(Fraction(0), min(setting.quarters_per_minute, _STEADY_QUARTERS_PER_MINUTE))
    score = assemble(title, notes, bars, [tempo], (Part("Exercise", 1 if setting.wind else 2),))
    return signed(replace(score, keys=(Key(Fraction(0), setting.fifths),)), "rules")


def _require(pitches: Sequence[int], setting: Setting) -> None:
    for pitch in pitches:
        if not setting.has(pitch):
            raise BadInput(
                f"{pitch_name(pitch, setting.fifths)} {setting.why_not(pitch)}. Choose other notes."
            )


def _staff(setting: Setting) -> int:
    return LEFT if setting.left_hand else RIGHT


def _fifths_of(keynote: int) -> int:
    return (7 * keynote + 5) % 12 - 5
