"""The patterns in which chords are played. Each fits itself to the meter."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import cycle, pairwise, zip_longest
from typing import Literal

from songs.accompaniment.stretches import Pulse, Stretch, stretches_of
from songs.accompaniment.voicing import in_the_bass
from songs.score import DRUMS, BandNote, Meter, Score, Segment, is_essential
from songs.swing import EVEN

Style = Literal["chords", "oompah", "arpeggio", "strum", "walking"]

_PIANO, _GUITAR, _DOUBLE_BASS = 0, 24, 32
_RIDE, _HI_HAT = 51, 44
_STRONG, _MIDDLING, _WEAK = 64, 52, 45
_QUICKEST_CHORDS_S, _QUICKEST_NOTES_S, _BETWEEN_STRINGS_S = 0.26, 0.2, 0.011
_MOST_SHARE_IN_CHORDS = 0.12
_SLOW_BEAT_S, _SLOW_LONG_BEAT_S, _CHORDS_A_BEAT_IN_A_HYMN = 0.66, 0.9, 0.55


def wants_accompaniment(score: Score) -> bool:
    """It has chord names, and is a tune alone: a left hand that is written out needs no second one."""
    if not score.chords:
        return False
    notes = [note for note in score.notes if is_essential(note.marks)]
    overlaps = sum(later.start_quarters < earlier.end_quarters for earlier, later in pairwise(notes))
    return overlaps <= _MOST_SHARE_IN_CHORDS * len(notes)


def style_for(score: Score) -> Style:
    """The one that suits the tune."""
    bar = score.bars[len(score.bars) // 2]
    beat = bar.meter.beat_quarters
    if any(swing.first_share != EVEN for swing in score.swings):
        return "walking"
    if len(score.chords) >= _CHORDS_A_BEAT_IN_A_HYMN * score.bars[-1].end_quarters / min(beat, Fraction(1)):
        return "chords"
    quarter_s = 60 / score.tempo_at(0)
    if bar.meter.compound:
        return "arpeggio" if beat * quarter_s > _SLOW_LONG_BEAT_S else "oompah"
    slow_s = _SLOW_LONG_BEAT_S if bar.meter == Meter(2, 4) else _SLOW_BEAT_S
    # A tune with no tempo may be a lament, which a march would mock.
    return "arpeggio" if quarter_s > slow_s or score.tempo_marking is None else "oompah"


def accompaniment(score: Score, segment: Segment, style: Style) -> list[BandNote]:
    """In the order of onsets, and as loud as suits a tune that is played mezzo forte."""
    stretches = list(stretches_of(score, segment))
    notes: list[BandNote] = []
    for stretch, following in zip_longest(stretches, stretches[1:]):
        if stretch.is_held:
            notes += _held(stretch, style)
        elif style == "walking":
            notes += _walking(stretch, following or stretch)
        else:
            notes += _PATTERNS[style](stretch)
    return sorted(notes, key=lambda note: note.start_quarters)


def _struck(
    pitches: Iterable[int], start: float, end: float, velocity: int, program: int = _PIANO
) -> list[BandNote]:
    return [BandNote(pitch, start, end, velocity, program) for pitch in pitches]


def _held(stretch: Stretch, style: Style) -> list[BandNote]:
    start, end, voicing = stretch.start, stretch.end, stretch.voicing
    low = _DOUBLE_BASS if style in ("strum", "walking") else _PIANO
    high = _GUITAR if style == "strum" else _PIANO
    return _struck([voicing.bass], start, end, _STRONG, low) + _struck(
        voicing.voices, start, end, _MIDDLING, high
    )


def _groups(stretch: Stretch) -> Iterator[tuple[list[Pulse], float]]:
    """The pulses from each strong one, with where they end."""
    pulses = stretch.pulses
    firsts = [index for index, pulse in enumerate(pulses) if not (index and pulse.place)]
    for first, last in zip(firsts, [*firsts[1:], len(pulses)], strict=True):
        yield pulses[first:last], pulses[last - 1].at + pulses[last - 1].length


def _basses(stretch: Stretch) -> Iterator[int]:
    """The root and the fifth by turns. Where a bar has room for only one, they take turns by the bar."""
    voicing, first = stretch.voicing, stretch.pulses[0]
    whole_bar_again = not stretch.is_new and len(stretch.pulses) == first.group
    if whole_bar_again and round(stretch.start // (stretch.end - stretch.start)) % 2:
        return cycle([voicing.other_bass])
    return cycle([voicing.bass, voicing.other_bass])


def _chords(stretch: Stretch) -> Iterator[BandNote]:
    yield from _struck([stretch.voicing.bass], stretch.start, stretch.end, _STRONG)
    for index, (pulses, end) in enumerate(_groups(stretch)):
        yield from _struck(stretch.voicing.voices, pulses[0].at, end, _WEAK if index else _MIDDLING)


def _oompah(stretch: Stretch) -> Iterator[BandNote]:
    """A march in two, a waltz in three, and a jig where the threes are quick."""
    for bass, ((first, *rest), end) in zip(_basses(stretch), _groups(stretch), strict=False):
        yield BandNote(bass, first.at, min(end, first.at + 1.5 * first.length), _STRONG, _PIANO)
        quick = first.length * stretch.quarter_s < _QUICKEST_CHORDS_S
        for pulse in (rest[-1:] if quick else rest) or [first]:
            velocity = _WEAK if pulse.place == 2 else _MIDDLING
            yield from _struck(stretch.voicing.voices, pulse.at, pulse.at + 0.6 * pulse.length, velocity)


def _arpeggio(stretch: Stretch) -> Iterator[BandNote]:
    """Up from the bass and down again, each note ringing until the chord changes or it is struck again."""
    places: list[float] = []
    for pulse in stretch.pulses:
        halved = pulse.length >= 1 and pulse.length / 2 * stretch.quarter_s >= _QUICKEST_NOTES_S
        places += [pulse.at, pulse.at + pulse.length / 2] if halved else [pulse.at]
    bass, voices = stretch.voicing.bass, stretch.voicing.voices
    if len(places) < 3:
        yield from _held(stretch, "arpeggio")
        return
    if len(places) == 3:
        voices = tuple(voice for voice in voices if voice % 12 != bass % 12)
    figure = [bass, *voices, *voices[-2::-1]] if len(places) % 3 == 0 else [bass, *voices]
    pitches = [figure[index % len(figure)] for index in range(len(places))]
    for index, (at, pitch) in enumerate(zip(places, pitches, strict=True)):
        again = (places[later] for later in range(index + 1, len(places)) if pitches[later] == pitch)
        velocity = _STRONG if index == 0 else _WEAK if index % 2 else _MIDDLING
        yield BandNote(pitch, at, next(again, stretch.end), velocity, _PIANO)


def _strum(stretch: Stretch) -> Iterator[BandNote]:
    """A guitar goes down on each pulse, and up again after the weak ones. A bass has the strong ones."""
    strings = [*stretch.voicing.voices, stretch.voicing.voices[0] + 12]
    for bass, (pulses, end) in zip(_basses(stretch), _groups(stretch), strict=False):
        yield BandNote(bass, pulses[0].at, end, _STRONG + 8, _DOUBLE_BASS)
        for pulse in pulses:
            half = pulse.length / 2
            if pulse.place and half * stretch.quarter_s >= _QUICKEST_NOTES_S:
                yield from _stroke(strings, pulse.at, half, _MIDDLING, stretch)
                yield from _stroke(strings[:0:-1], pulse.at + half, half, _WEAK, stretch)
            else:
                velocity = _WEAK if pulse.place else _MIDDLING + 6
                yield from _stroke(strings, pulse.at, pulse.length, velocity, stretch)


def _stroke(strings: list[int], at: float, length: float, velocity: int, stretch: Stretch) -> list[BandNote]:
    apart = min(_BETWEEN_STRINGS_S / stretch.quarter_s, length / 8)
    return [
        BandNote(pitch, at + index * apart, at + length, velocity, _GUITAR)
        for index, pitch in enumerate(dict.fromkeys(strings))
    ]


def _walking(stretch: Stretch, following: Stretch) -> Iterator[BandNote]:
    """A bass walks up through the chord and leans into the next, under a piano and a cymbal."""
    voicing, goal = stretch.voicing, following.voicing.bass
    quick = stretch.pulses[0].length * stretch.quarter_s < _QUICKEST_CHORDS_S
    beats = [pulses[0] for pulses, _ in _groups(stretch)] if quick else stretch.pulses
    tones = {in_the_bass(pitch) for pitch in (*voicing.voices, voicing.other_bass)} - {voicing.bass}
    line = cycle([voicing.bass, *sorted(tone if tone > voicing.bass else tone + 12 for tone in tones)])
    pitch = voicing.bass
    for index, (beat, end) in enumerate(zip(beats, [*(b.at for b in beats[1:]), stretch.end], strict=True)):
        leads_on = index >= 2 and index == len(beats) - 1 and following.is_new and following is not stretch
        pitch = goal + (1 if pitch > goal + 1 else -1) if leads_on else next(line)
        yield BandNote(pitch, beat.at, end, _STRONG + 8, _DOUBLE_BASS)
        yield BandNote(_RIDE, beat.at, end, _WEAK, DRUMS)
        if beat.place == 1:
            yield BandNote(_HI_HAT, beat.at, end, _WEAK, DRUMS)
            yield BandNote(_RIDE, (beat.at + end) / 2, end, _WEAK - 8, DRUMS)
        if index == 0:
            yield from _struck(voicing.voices, beat.at, beat.at + 0.7 * (end - beat.at), _MIDDLING)
        elif index == 1 and len(beats) > 2:
            yield from _struck(voicing.voices, (beat.at + end) / 2, end + beat.length / 2, _WEAK)


_PATTERNS: dict[Style, Callable[[Stretch], Iterator[BandNote]]] = {
    "chords": _chords,
    "oompah": _oompah,
    "arpeggio": _arpeggio,
    "strum": _strum,
}
