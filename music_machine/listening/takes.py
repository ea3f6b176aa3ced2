"""A take that was recorded as sound, heard with the help of its score."""

import math
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from pathlib import Path

from music_machine.instruments.take import Take
from music_machine.judging.heard_note_filter import OVERTONES
from music_machine.judging.passage import Passage
from music_machine.listening.sound_file import Progress, Warn, read_sound
from music_machine.listening.spectra import RATE
from music_machine.listening.transcription import LIKELY, Candidate, candidates_of, hearing_of, messages_in
from music_machine.state import Instrument, arranged_for
from music_machine.whole_take.alignment import align
from music_machine.whole_take.recording import Recording, Struck
from music_machine.whole_take.result import WholeReview
from music_machine.whole_take.reviewing import review_take
from music_machine.whole_take.written_pitch import ANY_PIPE, sounding_shift
from songs.files import naming
from songs.hands import for_piano
from songs.melody import melody_of
from songs.score import Score
from songs.winds import WINDS, Wind

_PLAINLY_THIS_INSTRUMENT = 0.6
_SOUGHT_WITHIN_S = 0.12
_IF_WRITTEN, _IF_WRITTEN_BESIDE_A_STRAY, _IF_UNWRITTEN, _IF_AN_OVERTONE = 0.06, 0.3, 0.7, 0.9
_TOGETHER_S = 0.06


@dataclass(frozen=True)
class HeardTake:
    score: Score
    recording: Recording
    """At the written pitch."""
    piano: bool
    fit: float
    wind: Wind | None = None
    """Where one was named."""

    def review(self) -> WholeReview:
        return review_take(Passage(self.score, self.score.whole, 1.0), self.recording, self.wind)


def take_in_sound(path: Path, piano: bool, warn: Warn) -> Take:
    """For a practice session, which weighs each note against the score itself."""
    with naming(path):
        messages = [message for _, message in messages_in(read_sound(path, RATE, warn=warn), piano)]
    return tuple(sorted((replace(m, at_s=round(m.at_s, 4)) for m in messages), key=lambda m: m.at_s))


def hear_take(
    path: Path, song: Score, instrument: Instrument | None, progress: Progress, until_s: float = math.inf
) -> HeardTake:
    """With no instrument named, it is the piano or a pipe, whichever fits the score better."""
    warnings: dict[str, None] = {}

    def heard_as(score: Score, sounds_above: tuple[int, ...] | None) -> HeardTake:
        found = candidates_of(path, sounds_above is None, progress, until_s, warnings.setdefault)
        heard = against(score, found, sounds_above)
        return replace(heard, recording=replace(heard.recording, warnings=tuple(warnings)))

    if instrument:
        above = WINDS[instrument].sounds_above if instrument in WINDS else None
        return replace(heard_as(arranged_for(instrument, song), above), wind=WINDS.get(instrument))
    score = for_piano(song)
    tune = melody_of(score)
    as_piano = heard_as(score, None)
    if as_piano.fit > _PLAINLY_THIS_INSTRUMENT and len(tune.notes) < 0.9 * len(score.notes):
        return as_piano
    as_pipe = heard_as(tune, ANY_PIPE)
    return as_piano if as_piano.fit > as_pipe.fit else as_pipe


def against(score: Score, candidates: list[Candidate], sounds_above: tuple[int, ...] | None) -> HeardTake:
    """A faint note counts where the score has it, and one that the score lacks must be plain to hear."""
    passage, piano = Passage(score, score.whole, 1.0), sounds_above is None
    hearing = hearing_of(candidates, piano)
    pitches = [candidate.note.pitch for candidate in candidates if candidate.chance >= LIKELY]
    octave, tuning = sounding_shift(pitches, score, sounds_above or (0,), hearing)
    hearing = hearing.lowered(octave, tuning)
    candidates = [c._replace(note=c.note._replace(pitch=c.note.pitch - octave - tuning)) for c in candidates]
    played = [candidate for candidate in candidates if candidate.chance >= LIKELY]
    if len(played) < 2 or not passage.notes:
        return HeardTake(score, Recording(tuple(c.note for c in played), hearing=hearing), piano, 0.0)
    alignment = align(passage, [candidate.note for candidate in played])
    partners = {partner for stretch in alignment.stretches for partner in stretch.partners} - {None}
    matched = [candidate for index, candidate in enumerate(played) if index in partners]
    strays = [
        stray
        for index, stray in enumerate(played)
        if index not in partners and (not piano or _is_plain(stray, matched))
    ]
    kept = {candidate.note for candidate in matched + strays}
    for stretch in alignment.stretches:
        due_s = stretch.when([note.onset_s for note in stretch.notes]).tolist()
        for note, shift, partner, at_s in zip(
            stretch.notes, stretch.shifts, stretch.partners, due_s, strict=True
        ):
            if partner is None:
                kept |= _faint_one(note.pitch + shift + alignment.semitones, at_s, candidates, strays)
    fit = 2 * len(partners) / (len(played) + sum(len(stretch.notes) for stretch in alignment.stretches))
    # Of two hearings that make no mistake, the one that heard more is the better.
    fit *= min(1.0, len(partners) / len(passage.notes)) ** 0.1
    return HeardTake(score, Recording(tuple(sorted(kept)), hearing=hearing), piano, fit)


def _near(candidates: list[Candidate], at_s: float, within_s: float) -> list[Candidate]:
    first = bisect_left(candidates, at_s - within_s, key=lambda candidate: candidate.note.onset_s)
    return candidates[first : bisect_right(candidates, at_s + within_s, key=lambda c: c.note.onset_s)]


def _is_plain(stray: Candidate, matched: list[Candidate]) -> bool:
    beside = _near(matched, stray.note.onset_s, _TOGETHER_S)
    overtone = any(stray.note.pitch - other.note.pitch in OVERTONES for other in beside)
    return stray.chance >= (_IF_AN_OVERTONE if overtone else _IF_UNWRITTEN)


def _faint_one(pitch: int, at_s: float, candidates: list[Candidate], strays: list[Candidate]) -> set[Struck]:
    least = _IF_WRITTEN_BESIDE_A_STRAY if _near(strays, at_s, _TOGETHER_S) else _IF_WRITTEN
    near = [
        c
        for c in _near(candidates, at_s, _SOUGHT_WITHIN_S)
        if c.note.pitch == pitch and least <= c.chance < LIKELY
    ]
    return {max(near, key=lambda candidate: candidate.chance).note} if near else set()
