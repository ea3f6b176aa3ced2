"""A piano's notes, from what the network says."""

from collections.abc import Iterable, Iterator

import numpy as np

from music_machine.instruments.messages import NoteHeard, NoteOff
from music_machine.listening.network import (
    DECIBELS,
    OUTPUTS,
    QUICK,
    SOUNDING,
    SURE,
    Network,
    above_noise_in,
    loudness_of,
)
from music_machine.listening.piano_tuning import PianoTuning
from music_machine.listening.spectra import PIANO, Floats

_QUICKLY_SURE, _FAINTEST = 0.85, 0.04
_USUAL_RISE = 1.45
_SAME_STROKE_S = 0.065
_SILENT, _SHORTEST_S = 0.3, 0.06
_IN_TUNE_CENTS, _RETUNED_FROM_CENTS = 12, 5
_TELLS_THE_TUNING, _RINGS_FOR_S = 0.5, 1.0


class PianoTranscriber:
    """Turns a piano's sound into notes as it comes in.

    Times count from the first sample. Unless it is `quick`, it waits for the network's second word.
    """

    def __init__(self, quick: bool = True, tuning: PianoTuning | None = None) -> None:
        self.tuning = tuning or PianoTuning()
        self._rings_until_s = -1.0
        self._network = Network(PIANO)
        self._quick = quick
        self._recent = np.zeros((3, len(PIANO.pitches), len(OUTPUTS)), np.float32)
        self._frames = 0
        self._struck_s: dict[int, list[float]] = {}
        self._ringing: set[int] = set()
        self._last_sounded_s = np.zeros(len(PIANO.pitches))
        self.exact_pitch: float | None = None
        """Never known: a piano is not tuned by its player."""

    def hear(self, sound: Floats) -> list[NoteHeard | NoteOff]:
        messages: list[NoteHeard | NoteOff] = []
        self._retune()
        began_s = self._frames * PIANO.hop_s
        for frame in self._network.hear(sound):
            self._frames += 1
            self._recent = np.concatenate([self._recent[1:], frame[None]])
            messages += self._new_notes(self._sure_onsets())
            messages += self._new_notes(self._quick_onsets() if self._quick else ())
            messages += self._ends(frame[:, SOUNDING])
        if began_s < self._rings_until_s:
            self.tuning.hear(sound)
        return messages

    def _retune(self) -> None:
        cents, spectra = self.tuning.cents or 0.0, self._network.spectra
        wanted = cents if abs(cents) > _IN_TUNE_CENTS else 0.0
        if (
            abs(wanted - spectra.cents) > _RETUNED_FROM_CENTS
            and abs(cents - spectra.cents) > _RETUNED_FROM_CENTS
        ):
            spectra.tune(wanted)

    def _sure_onsets(self) -> Iterator[tuple[int, float, float]]:
        """Key, frames ago, and chance."""
        before, chance, after = self._recent[..., SURE]
        for key in np.flatnonzero((chance >= _FAINTEST) & (chance > before) & (chance >= after)).tolist():
            lean = (after[key] - before[key]) / (before[key] + chance[key] + after[key])
            yield key, PIANO.sure_frames + 1 - float(lean), float(chance[key])

    def _quick_onsets(self) -> Iterator[tuple[int, float, float]]:
        """As soon as the chance is high. Waiting for its peak would cost another frame."""
        _, before, chance = self._recent[..., QUICK]
        for key in np.flatnonzero((chance >= _QUICKLY_SURE) & (before < _QUICKLY_SURE)).tolist():
            yield key, PIANO.quick_frames + float(before[key] + chance[key]) - _USUAL_RISE, float(chance[key])

    def _new_notes(self, onsets: Iterable[tuple[int, float, float]]) -> list[NoteHeard]:
        notes = []
        for key, frames_ago, chance in onsets:
            onset_s = max(0.0, (self._frames - frames_ago) * PIANO.hop_s)
            known_s = self._struck_s.get(key, [])
            if any(abs(onset_s - at_s) < _SAME_STROKE_S for at_s in known_s):
                continue
            if chance > 0.3:
                self._struck_s[key] = [*known_s[-3:], onset_s]
            if chance > _TELLS_THE_TUNING:
                self._rings_until_s = onset_s + _RINGS_FOR_S
            self._ringing.add(key)
            self._last_sounded_s[key] = max(self._last_sounded_s[key], onset_s + _SHORTEST_S)
            loudness = loudness_of(
                float(self._recent[1 if frames_ago > PIANO.sure_frames else 2, key, DECIBELS])
            )
            cents, above_noise_db = round(self.tuning.cents or 0), above_noise_in(self._recent[-1])
            notes.append(
                NoteHeard(onset_s, PIANO.pitches[key], loudness, round(chance, 3), cents, above_noise_db)
            )
        return notes

    def _ends(self, sounding: Floats) -> list[NoteOff]:
        now_s = (self._frames - PIANO.quick_frames) * PIANO.hop_s
        self._last_sounded_s[sounding > _SILENT] = now_s
        ended = [key for key in sorted(self._ringing) if self._last_sounded_s[key] < now_s - PIANO.hop_s]
        self._ringing.difference_update(ended)
        return [NoteOff(float(self._last_sounded_s[key]), PIANO.pitches[key]) for key in ended]
