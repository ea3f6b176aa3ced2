"""What makes a bar hard."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median

from learner.planning.phrases import Material
from songs.pitch import alterations_in_key, pitch_name, spelled
from songs.score import Note
from songs.winds import Wind

_QUICK_S, _OCTAVE = 0.26, 12


@dataclass(frozen=True)
class Hurdle:
    weight: float
    reason: str
    advice: str
    on_the_way_in: bool = False


def hurdles_by_bar(material: Material, wind: Wind | None) -> dict[int, list[Hurdle]]:
    """The worst first, and one of each kind."""
    score, before = material.score, dict[int, list[Note]]()
    starts_s = sorted({score.seconds_at(note.start_quarters) for note in score.notes})
    usual_s = median([later - earlier for earlier, later in pairwise(starts_s)] or [1.0])
    found = {}
    for number, notes in material.notes.items():
        hurdles = [*_of_reading(material, number, wind), *_of_rhythm(material, number, usual_s)]
        for staff in (0, 1):
            chords = [
                [*c] for _, c in groupby((n for n in notes if n.staff == staff), lambda n: n.start_quarters)
            ]
            line = [*filter(None, [before.get(staff)]), *chords]
            hand = ("right", "left")[staff]
            way_in = line[:2] if len(line) > len(chords) else []
            for part, entering in ((way_in, True), (chords, False)):
                met = _of_fingering(part, wind) if wind else _of_reach(part, [] if entering else chords, hand)
                hurdles += (replace(hurdle, on_the_way_in=entering) for hurdle in met)
            before[staff] = chords[-1] if chords else []
        worst = {hurdle.advice: hurdle for hurdle in sorted(hurdles, key=lambda hurdle: hurdle.weight)}
        found[number] = sorted(worst.values(), key=lambda hurdle: -hurdle.weight)
    return found


def _of_reading(material: Material, number: int, wind: Wind | None) -> Iterator[Hurdle]:
    fifths = material.score.fifths_at(material.score.bar(number).start_quarters)

    def is_foreign(pitch: int) -> bool:
        letter, alteration, _ = spelled(pitch, fifths)
        return pitch % 12 not in wind.easy if wind else alteration != alterations_in_key(fifths)[letter]

    if foreign := sorted({note.pitch for note in material.notes[number] if is_foreign(note.pitch)})[:4]:
        names = ", ".join(pitch_name(pitch, fifths) for pitch in foreign)
        kind = "an awkward fingering" if wind else "notes outside the key"
        yield Hurdle(
            0.6 + 0.3 * len(foreign),
            f"it has {kind} ({names})",
            "Name each note aloud, and find it before you play.",
        )


def _of_rhythm(material: Material, number: int, usual_s: float) -> Iterator[Hurdle]:
    score, notes, bar = material.score, material.notes[number], material.score.bar(number)
    starts = sorted({note.start_quarters for note in notes})
    gaps_s = [score.seconds_at(later) - score.seconds_at(earlier) for earlier, later in pairwise(starts)]
    if len(quick := [gap for gap in gaps_s if gap < min(_QUICK_S, 0.8 * usual_s)]) >= 2:
        reason = f"its notes come at up to {1 / min(quick):.0f} a second"
        yield Hurdle(
            min(2.0, 0.6 + 0.2 * len(quick)),
            reason,
            "Play the quick notes in bursts of three or four, then link them.",
        )
    if any((start - bar.start_quarters).denominator % 3 == 0 for start in starts):
        yield Hurdle(1.0, "it has triplets", "Clap it first, saying 'tri-pl-et' evenly.")
    beat = bar.meter.beat_quarters
    if any(
        (into := (n.start_quarters - bar.downbeat_quarters) % beat) > 0 and into + n.length_quarters > beat
        for n in notes
    ):
        yield Hurdle(
            1.0,
            "a note comes off the beat and is held across the next",
            "Clap it first, counting 'one and two and' aloud.",
        )


def _of_reach(line: list[list[Note]], chords: list[list[Note]], hand: str) -> Iterator[Hurdle]:
    for earlier, later in pairwise(line):
        first, second = (chord[0 if hand == "left" else -1].pitch for chord in (earlier, later))
        if abs(second - first) > 9:
            reason = f"the {hand} hand leaps from {pitch_name(first)} to {pitch_name(second)}"
            yield Hurdle(
                min(2.0, abs(second - first) / _OCTAVE),
                reason,
                "Look at the key first, and land on it silently five times.",
            )
    for chord in chords:
        span = chord[-1].pitch - chord[0].pitch
        if span >= _OCTAVE or len(chord) >= 4:
            reason = (
                f"the {hand} hand holds {len(chord)} notes from "
                f"{pitch_name(chord[0].pitch)} to {pitch_name(chord[-1].pitch)}"
            )
            yield Hurdle(0.4 + 0.2 * len(chord), reason, "Shape the chord in the air, with a loose wrist.")


def _of_fingering(line: list[list[Note]], wind: Wind) -> Iterator[Hurdle]:
    for first, second in pairwise(chord[0].pitch for chord in line):
        change = f"from {pitch_name(first)} to {pitch_name(second)}"
        moving = sum(a != b for a, b in zip(wind.holes[first], wind.holes[second], strict=False))
        if moving >= 3:
            yield Hurdle(
                0.3 * moving,
                f"{moving} fingers move at once {change}",
                "Finger that change without blowing, until the fingers land together.",
            )
        if (first >= wind.upper_register) != (second >= wind.upper_register):
            yield Hurdle(
                0.8,
                f"the register changes {change}",
                "Hold each of the two notes, and feel how the breath differs.",
            )
