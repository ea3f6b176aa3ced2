"""A recorder's, whistle's or flute's notes, one at a time, from what the network says."""

import math
from collections import deque
from dataclasses import replace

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
from music_machine.listening.recent_sound import RecentSound
from music_machine.listening.spectra import WIND, Floats

_QUICKLY_SURE, _SURE, _PLAINLY_SOUNDING, _SILENT = 0.5, 0.4, 0.8, 0.25
_SAME_NOTE_S, _SAME_ATTACK_S = 0.075, 0.035
_SILENT_FRAMES, _UNANNOUNCED_FRAMES = 3, 16
_ANOTHER_PITCH = 0.6
_FAINTEST, _SOUNDING = 0.05, 0.5
_STEADY_FROM_S, _STEADY_UNTIL_S, _SHORTEST_LOOK_S, _LOOKS_AGAIN_AFTER_S = 0.04, 0.18, 0.05, 0.26
_MISMEASURED, _PLAIN_CENTS, _FRAMES_KEPT = 0.3, 25, 48
_SETTLES_WITHIN_S = 0.1
_MOST_BETWEEN_PITCHES, _MOST_IF_MISTUNED, _SAME_TUNING = 0.55, 0.75, 0.12


class WindTranscriber:
    """Turns a wind instrument's sound into notes as it comes in.

    Times count from the first sample. Unless it is `quick`, it waits for the network's second word.
    A quick one may take a note back: that leaves it with no length, and its successor has the same onset.
    """

    def __init__(self, quick: bool = True) -> None:
        self._network = Network(WIND)
        self._quick = quick
        self._recent = np.zeros(
            (WIND.sure_frames - WIND.quick_frames + 2, len(WIND.pitches), len(OUTPUTS)), np.float32
        )
        self._frames = self._silent_frames = 0
        self._unannounced = np.zeros(len(WIND.pitches), int)
        self._sound = RecentSound()
        self._sounded: deque[Floats] = deque(maxlen=_FRAMES_KEPT)
        self._looked_again = False
        self._note: NoteHeard | None = None
        self._began: deque[NoteHeard] = deque(maxlen=4)

    @property
    def exact_pitch(self) -> float | None:
        """Of the note that sounds, in semitones."""
        now_s, note = self._sound.now_s, self._note
        return self._sound.pitch_near(note.pitch, max(note.at_s, now_s - 0.2), now_s) if note else None

    def hear(self, sound: Floats) -> list[NoteHeard | NoteOff]:
        self._sound.add(sound)
        messages: list[NoteHeard | NoteOff] = []
        for frame in self._network.hear(sound):
            self._frames += 1
            self._recent = np.concatenate([self._recent[1:], frame[None]])
            # Waiting for the second word means living in the past, where the notes begin.
            back = 0 if self._quick else len(self._recent) - 1
            sounding, sounding_s = self._recent[-1 - back, :, SOUNDING], self._ago_s(WIND.quick_frames + back)
            self._sounded.append(frame[:, SOUNDING])
            if self._note and self._ago_s(0) - self._note.at_s >= _LOOKS_AGAIN_AFTER_S:
                messages += self._second_look(math.inf)
            if (
                note := self._sure_onset(sounding)
                or self._quick_onset()
                or self._correction(sounding)
                or self._unannounced_note(sounding, sounding_s)
            ):
                messages += self._begin(note)
            elif self._note:
                key = self._note.pitch - WIND.pitches.start
                silent = sounding[max(0, key - 1) : key + 2].sum() < _SILENT
                self._silent_frames = self._silent_frames + 1 if silent else 0
                if self._silent_frames >= _SILENT_FRAMES:
                    messages += self._end(sounding_s - (_SILENT_FRAMES - 1) * WIND.hop_s)
        return messages

    def _begin(self, note: NoteHeard) -> list[NoteHeard | NoteOff]:
        """A faint sign of the tongue does not end the note that sounds. The score must tell what it was."""
        if note.chance < _SURE and self._note and self._note.pitch == note.pitch:
            return [note]
        messages = [*self._end(note.at_s), note]
        self._note, self._silent_frames, self._looked_again = note, 0, False
        self._began.append(note)
        self._unannounced[:] = 0
        return messages

    def _second_look(self, end_s: float) -> list[NoteHeard | NoteOff]:
        """An attack is often flat, and the last note's echo lies over it. The steady part tells the pitch."""
        note = self._note
        if not self._quick or not note or self._looked_again:
            return []
        self._looked_again = True
        from_s, until_s = note.at_s + _STEADY_FROM_S, min(end_s, note.at_s + _STEADY_UNTIL_S)
        frames_s = self._ago_s(WIND.quick_frames) - WIND.hop_s * np.arange(len(self._sounded))[::-1]
        steady = np.array(self._sounded)[(from_s <= frames_s) & (frames_s <= until_s)]
        if len(steady) * WIND.hop_s < _SHORTEST_LOOK_S:
            return []
        key, sounded = _likeliest(steady.mean(axis=0))
        exact = self._sound.pitch_near(WIND.pitches[key], from_s, until_s)
        chance = max(note.chance, _QUICKLY_SURE) if sounded > _PLAINLY_SOUNDING else note.chance
        pitch, off = round(exact), abs(exact - note.pitch - note.cents / 100)
        was_plain = pitch == note.pitch and abs(note.cents) < _PLAIN_CENTS
        if chance == note.chance and off < (_MISMEASURED if was_plain else _MISMEASURED / 3):
            return []
        cents = round(100 * (exact - pitch))
        self._note = replace(note, at_s=note.at_s + 0.001, pitch=pitch, chance=chance, cents=cents)
        self._began[-1] = self._note
        return [NoteOff(self._note.at_s, note.pitch), self._note]

    def _ago_s(self, frames: float) -> float:
        return max(0.0, (self._frames - frames) * WIND.hop_s)

    def _quick_onset(self) -> NoteHeard | None:
        key, chance = _likeliest(self._recent[-1, :, QUICK])
        # A click or a wobble can pass for the tongue, so a repeated note waits for the second word.
        repeats = self._note is not None and self._note.pitch == WIND.pitches[key]
        if not self._quick or repeats or chance < _QUICKLY_SURE:
            return None
        return self._new_note(key, self._ago_s(WIND.quick_frames - 0.5), chance)

    def _sure_onset(self, sounding: Floats) -> NoteHeard | None:
        key, chance = _likeliest(self._recent[-2, :, SURE])
        before, after = (self._recent[frame, max(0, key - 1) : key + 2, SURE].sum() for frame in (-3, -1))
        borne_out = self._quick and sounding[key] > _SOUNDING
        if (
            chance < (_FAINTEST if borne_out else _SURE)
            or after > self._recent[-2, max(0, key - 1) : key + 2, SURE].sum()
        ):
            return None
        lean = float((after - before) / (before + chance + after))
        return self._new_note(key, self._ago_s(WIND.sure_frames + 1 - lean), chance)

    def _unannounced_note(self, sounding: Floats, sounding_s: float) -> NoteHeard | None:
        """One that swelled or slid in, with no attack."""
        self._unannounced = (self._unannounced + 1) * (sounding > _PLAINLY_SOUNDING)
        key = int(self._unannounced.argmax())
        if self._unannounced[key] < _UNANNOUNCED_FRAMES:
            return None
        self._unannounced[:] = 0
        onset_s = max(0.0, sounding_s - _UNANNOUNCED_FRAMES * WIND.hop_s)
        note, before = self._new_note(key, onset_s, _PLAINLY_SOUNDING), self._note
        if note and before:
            apart = note.pitch - before.pitch
            if not apart or abs(apart + (note.cents - before.cents) / 100) < 0.7:
                return None
        return note

    def _correction(self, sounding: Floats) -> NoteHeard | None:
        """A note may begin on one pitch and settle on another."""
        key, note = int(sounding.argmax()), self._note
        if not self._quick or not note or self._ago_s(0) - note.at_s > _SETTLES_WITHIN_S:
            return None
        differs = sounding[key] > _PLAINLY_SOUNDING and WIND.pitches[key] != note.pitch
        return self._new_note(key, note.at_s, float(sounding[key])) if differs else None

    def _new_note(self, key: int, onset_s: float, chance: float) -> NoteHeard | None:
        """None if it is known already. One that takes the latest note's place leaves that with no length."""
        pitch, now_s, latest = WIND.pitches[key], self._ago_s(0), self._note
        exact = self._sound.pitch_near(pitch, min(onset_s + 0.025, now_s - 0.02), min(now_s, onset_s + 0.11))
        exact = exact if self._is_believed(exact, pitch) else pitch
        if latest and onset_s < latest.at_s - _SAME_NOTE_S:
            return None
        for known in self._began:
            alike = known.pitch == pitch or abs(known.pitch + known.cents / 100 - exact) < _ANOTHER_PITCH
            if (
                alike
                and abs(onset_s - known.at_s) < _SAME_NOTE_S
                and (known is latest or known is not self._began[-1])
            ):
                return None
        if latest and onset_s < latest.at_s + _SAME_ATTACK_S:
            onset_s = latest.at_s + 0.001
        loudness = loudness_of(float(self._recent[-2, key, DECIBELS]))
        chance, cents = round(min(1.0, chance), 3), round(100 * (exact - pitch))
        return NoteHeard(onset_s, pitch, loudness, chance, cents, above_noise_in(self._recent[-1]))

    def _is_believed(self, exact: float, pitch: int) -> bool:
        """So short a piece can be misled by the last note's echo, and the network is then the better judge.

        But on a pipe that lies between two pitches, it may name the further one.
        """
        if abs(exact - pitch) <= _MOST_BETWEEN_PITCHES:
            return True
        alike = sum(abs(math.remainder(exact - note.cents / 100, 1)) <= _SAME_TUNING for note in self._began)
        return abs(exact - pitch) <= _MOST_IF_MISTUNED and 2 * alike >= len(self._began)

    def _end(self, at_s: float) -> list[NoteHeard | NoteOff]:
        renamed = self._second_look(at_s)
        note, self._note = self._note, None
        return [*renamed, NoteOff(max(at_s, note.at_s + 0.001), note.pitch)] if note else []


def _likeliest(chances: Floats) -> tuple[int, float]:
    """A note between two pitches has its chance shared between them."""
    key = int(chances.argmax())
    return key, float(chances[max(0, key - 1) : key + 2].sum())
