"""The performances that Fipple gives: the reference, and what plays along with a take."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from music_machine.instruments.tones import PIANO, Tone, timbre_of
from music_machine.judging.passage import Passage
from music_machine.performing.loudness import UNMARKED, Dynamics, as_velocity, set_loudness
from music_machine.performing.ornaments import roll_chords, spelled_out, with_graces
from music_machine.performing.pedal import Spans, pedal_of, sustained
from music_machine.performing.played import Played, as_written
from music_machine.performing.touch import add_breaths, set_touch
from songs.accompaniment.styles import Style, accompaniment
from songs.score import BandNote, Note, is_essential, with_its_graces
from songs.winds import WINDS

_EARLY_QUARTERS = 0.1
_SHORTEST_S = 0.03
_BENEATH_THE_TUNE = 56


@dataclass(frozen=True)
class Performance:
    """Times are from the passage's first beat."""

    keys: Sequence[Tone]
    """The learner's part, with each note as long as its key is down or its breath lasts."""
    pedal: Spans = ()
    band: Sequence[Tone] = ()

    def tones(self) -> list[Tone]:
        return in_order([*sustained(self.keys, self.pedal), *self.band])


def reference_of(passage: Passage, instrument: str, band: Sequence[Tone] = ()) -> Performance:
    """Of both hands, at the pitch at which the instrument sounds."""
    score, wind = passage.score, WINDS.get(instrument)
    written = [
        each for note in score.notes_in(passage.segment, passage.trim) for each in with_its_graces(note)
    ]
    if not (notes := _shaped(written, passage, blown=wind is not None)):
        return Performance((), (), band)
    if wind:
        add_breaths(notes, score)
    roll_chords(notes)
    graces = [as_written(n, passage) for n in written if "grace" in n.marks and "optional" not in n.marks]
    adorned = [each for played in with_graces(notes, graces) for each in spelled_out(played, score)]
    if not wind:
        return Performance(in_order(map(_struck, adorned)), pedal_of(passage), band)
    return Performance(in_order(_blown(played, instrument) for played in adorned), (), band)


def other_hand_of(passage: Passage) -> list[Tone]:
    """The notes of the score that a take leaves to Fipple. They keep strictly to the beat that is judged."""
    if not (theirs := {(note.quarters, note.pitch) for note in passage.accompaniment}):
        return []
    notes = _shaped(passage.score.notes_in(passage.segment, passage.trim), passage, blown=False)
    return [_struck(played) for played in notes if (played.quarters, played.note.pitch) in theirs]


def chords_of(passage: Passage, style: Style) -> list[Tone]:
    """The tune's chord names, played as softly or as loudly as the tune is marked."""
    dynamics = Dynamics(passage.score)
    notes = _within(accompaniment(passage.score, passage.segment, style), passage)
    return [_of_the_band(note, passage, dynamics.at(note.start_quarters) / UNMARKED) for note in notes]


def band_of(passage: Passage) -> list[Tone]:
    return [_of_the_band(note, passage) for note in _within(passage.score.band, passage)]


def partner_of(passage: Passage, other_part: Sequence[Note]) -> list[Tone]:
    """A duet partner's notes, as the reference has them."""
    notes = [
        BandNote(n.pitch, float(n.start_quarters), float(n.end_quarters), _BENEATH_THE_TUNE, PIANO)
        for n in other_part
    ]
    dynamics = Dynamics(passage.score)
    return [
        _of_the_band(n, passage, dynamics.at(n.start_quarters) / UNMARKED) for n in _within(notes, passage)
    ]


def sounding_pitch(written: int, instrument: str) -> int:
    return min(127, written + WINDS[instrument].sounds_above[0]) if instrument in WINDS else written


def in_order(tones: Iterable[Tone]) -> list[Tone]:
    return sorted(tones, key=lambda tone: tone.onset_s)


def _shaped(written: Sequence[Note], passage: Passage, blown: bool) -> list[Played]:
    """Two voices may share a key. It is struck once, for the longer of them."""
    once: dict[tuple[float, int], Played] = {}
    for played in (as_written(note, passage) for note in written if is_essential(note.marks)):
        if played.end_s > once.setdefault(place := (played.quarters, played.note.pitch), played).end_s:
            once[place] = played
    if notes := list(once.values()):
        set_touch(notes, blown)
        set_loudness(notes, passage.score, Dynamics(passage.score))
    return notes


def _struck(played: Played) -> Tone:
    return Tone(played.onset_s, played.length_s, played.note.pitch, as_velocity(played.velocity))


def _blown(played: Played, instrument: str) -> Tone:
    velocity, final = as_velocity(played.velocity), played.final_velocity
    final_velocity = None if final is None else as_velocity(final)
    pitch, timbre = sounding_pitch(played.note.pitch, instrument), timbre_of(instrument)
    return Tone(played.onset_s, played.length_s, pitch, velocity, timbre, played.slurred, final_velocity)


def _within(notes: Sequence[BandNote], passage: Passage) -> Sequence[BandNote]:
    """A player who is a little ahead of the bar line belongs to the bar that follows."""
    first, last = (
        bisect_left(notes, float(edge) - _EARLY_QUARTERS, key=lambda note: note.start_quarters)
        for edge in passage.span_quarters
    )
    return notes[first:last]


def _of_the_band(note: BandNote, passage: Passage, share: float = 1.0) -> Tone:
    onset_s = max(0.0, passage.seconds_at(note.start_quarters))
    length_s = max(_SHORTEST_S, min(passage.length_s, passage.seconds_at(note.end_quarters)) - onset_s)
    return Tone(onset_s, length_s, note.pitch, as_velocity(share * note.velocity), note.program)
