"""Takes with chosen mistakes, and the words for them, as in "wrong in bars 2, 5-6; late"."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from music_machine.instruments.messages import NoteOff, NoteOn
from music_machine.instruments.take import Take
from music_machine.judging.passage import Passage, Written
from music_machine.state import MachineState
from songs import flute
from songs.bar_names import COUNTED
from songs.errors import BadInput
from songs.exercises.generated import hardest_change
from songs.hands import LEFT
from songs.score import MAX_BARS
from songs.winds import Wind

MEANINGS = {
    "wrong": "one wrong note",
    "lost": "every note wrong",
    "missed": "with one note left out",
    "silent": "nothing",
    "high": "an octave too high",
    "low": "an octave too low",
    "early": "ahead of the beat",
    "late": "behind the beat",
    "rests": "on through the rests",
    "short": "with the notes cut short",
    "fumbled": "with one finger late in the hardest change",
    "heavy": "with the left hand louder than the right",
}
OF_PITCH = ("wrong", "lost", "high", "low")
"""The slips that can be made while the music waits."""
_ONCE_A_BAR = ("wrong", "missed")
_RIVALS = ((*OF_PITCH, "missed", "silent"), ("early", "late"), ("rests", "short"), ("fumbled",), ("heavy",))
"""A note can have one slip of each group."""
_SLIP = re.compile(
    rf"({'|'.join(MEANINGS)})(?: in bars? (\d{{1,4}}(?:-\d{{1,4}})?(?:, ?\d{{1,4}}(?:-\d{{1,4}})?)*))?"
)
_OFF_THE_BEAT_S = {"early": -0.21, "late": 0.21}
_OCTAVES = {"high": 12, "low": -12}
_WHITE_KEYS = (0, 2, 4, 5, 7, 9, 11)
_HELD_SHARE = 0.93
_WRONG_TRY_S = 0.6
_SHORT_SHARE, _FINGER_LAG_S = 0.2, 0.11
_USUAL_LOUDNESS, _HEAVY_LOUDNESS, _DROWNED_LOUDNESS = 0.7, 0.9, 0.5


@dataclass(frozen=True)
class Slip:
    kind: str
    bars: frozenset[int] = frozenset()
    """With none, every bar."""

    def __str__(self) -> str:
        return self.kind + self.where

    @property
    def where(self) -> str:
        return f" in {COUNTED.several(self.bars)}" if self.bars else ""


Slips = tuple[Slip, ...]


def read_slips(text: str) -> Slips:
    slips = []
    for part in " ".join(text.casefold().replace("–", "-").split()).rstrip(".").split(";"):
        if part.strip() == "clean":
            continue
        if not (found := _SLIP.fullmatch(part.strip())):
            raise BadInput(
                f"{part.strip()[:40]!r} is not a way to play. Write clean, or one of {', '.join(MEANINGS)}, "
                "as in: wrong in bars 2, 5-6; late."
            )
        ranges = [
            [min(int(bar), MAX_BARS) for bar in run.split("-")]
            for run in re.findall(r"[\d-]+", found[2] or "")
        ]
        slips.append(
            Slip(found[1], frozenset(bar for run in ranges for bar in range(min(run), max(run) + 1)))
        )
    return tuple(slips)


def write_slips(slips: Slips) -> str:
    return "; ".join(map(str, slips)) or "clean"


def for_an_actor(slips: Slips) -> str:
    ways = (MEANINGS[s.kind] + (s.where or (" in each bar" if s.kind in _ONCE_A_BAR else "")) for s in slips)
    return f"Play {'; '.join(ways) or 'it well'}."


def take_with(slips: Slips, state: MachineState) -> Take:
    passage = state.passage()
    by_bar: dict[int, list[Written]] = {}
    for note in passage.notes:
        by_bar.setdefault(note.bar, []).append(note)

    def slips_on(note: Written) -> set[str]:
        middle = by_bar[note.bar][len(by_bar[note.bar]) // 2]
        here = (s.kind for s in reversed(slips) if not s.bars or note.bar in s.bars)
        fits = [
            k for k in here if (k not in _ONCE_A_BAR or note is middle) and (k != "fumbled" or note in hard)
        ]
        return {next((kind for kind in fits if kind in rivals), "") for rivals in _RIVALS}

    hard = arrivals_of(hardest_change([note.pitch for note in passage.notes], state.wind), passage)
    return play(state, slips_on, passage)


def arrivals_of(change: tuple[int, int] | None, passage: Passage) -> set[Written]:
    """The notes that are reached by that change."""
    return {note for before, note in pairwise(passage.notes) if (before.pitch, note.pitch) == change}


def play(state: MachineState, slips_on: Callable[[Written], set[str]], passage: Passage) -> Take:
    """Where the music waits, a wrong note is put right before going on, and none is left out."""
    notes, timed = passage.notes, state.haptics.timing == "fixed"
    blown: list[tuple[float, float, int, float]] = []
    delay_s = 0.0
    for index, note in enumerate(notes):
        slips = slips_on(note)
        if "silent" in slips or ("missed" in slips and timed):
            continue
        pitch = note.pitch + sum(_OCTAVES.get(slip, 0) for slip in slips)
        if slips & {"wrong", "lost"}:
            pitch = _stray_from(note, notes[max(0, index - 2) : index + 3])
        if not timed and pitch != note.pitch:
            tried_s = note.onset_s + delay_s
            blown.append((tried_s, tried_s + _HELD_SHARE * _WRONG_TRY_S, pitch, _USUAL_LOUDNESS))
            delay_s, pitch = delay_s + _WRONG_TRY_S, note.pitch
        next_s = notes[index + 1].onset_s if index + 1 < len(notes) else passage.length_s
        length_s = next_s - note.onset_s if "rests" in slips else note.length_s
        onset_s = note.onset_s + delay_s + sum(_OFF_THE_BEAT_S.get(slip, 0.0) for slip in slips if timed)
        end_s, loudness = (
            onset_s + (_SHORT_SHARE if "short" in slips else _HELD_SHARE) * length_s,
            _USUAL_LOUDNESS,
        )
        if "heavy" in slips:
            loudness = _HEAVY_LOUDNESS if note.hand == LEFT else _DROWNED_LOUDNESS
        if "fumbled" in slips and index:
            on_the_way = _on_the_way(notes[index - 1].pitch, pitch, state.wind)
            blown.append((onset_s, onset_s + _FINGER_LAG_S, on_the_way, loudness))
            lag_s = min(_FINGER_LAG_S, length_s / 2)
            onset_s, end_s = onset_s + lag_s, end_s + (lag_s if "short" in slips else 0.0)
        blown.append((onset_s, end_s, pitch, loudness))
    messages: list[NoteOn | NoteOff] = []
    chords = passage.score.parts[0].staves > 1
    next_onsets_s: dict[int, float] = {}
    for onset_s, end_s, pitch, loudness in sorted(blown, reverse=True):
        key = pitch if chords else 0
        next_s = next_onsets_s.get(key, math.inf)
        if next_s > onset_s and 0 <= pitch <= 127:
            messages += [
                NoteOff(round(min(end_s, next_s), 4), pitch),
                NoteOn(round(onset_s, 4), pitch, loudness),
            ]
            next_onsets_s[key] = onset_s
    return tuple(sorted(messages, key=lambda message: (message.at_s, isinstance(message, NoteOn))))


def _on_the_way(start: int, end: int, wind: Wind | None) -> int:
    """What sounds while the last finger has yet to move: the next note back towards the start."""
    step = 1 if start > end else -1
    between = range(end + step, end + 13 * step, step)
    return next((p for p in between if p % 12 in (wind.easy if wind else _WHITE_KEYS) and p != start), start)


def _stray_from(note: Written, neighbours: tuple[Written, ...]) -> int:
    """A near note, but none that could pass for a neighbour played out of time."""
    taken = {other.pitch % 12 for other in neighbours}
    nearest = sorted(range(note.pitch - 11, note.pitch + 12), key=lambda pitch: abs(pitch - note.pitch))
    strays = [pitch for pitch in nearest if pitch % 12 not in taken]
    return next((p for p in strays if flute.playable(p) and p % 12 in _WHITE_KEYS), strays[0])
