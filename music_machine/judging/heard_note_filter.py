"""Weighs what the microphone heard against the score, and gives it the pitch at which it is written."""

import math
from bisect import insort
from collections import Counter, deque
from collections.abc import Collection, Sequence
from dataclasses import replace
from statistics import median

from music_machine.instruments.messages import NoteGoesOn, NoteHeard, NoteOff, NoteOn
from music_machine.judging.doubt import ECHO_BUILDS_FOR_S, HARMONICS
from music_machine.judging.hearing import Hearing, Trace
from music_machine.judging.off_pitch import OffPitch
from songs.winds import Wind

_IF_DUE_NOW, _IF_AWAITED, _IF_UNEXPECTED, _IF_AN_OVERTONE = 0.08, 0.25, 0.65, 0.85
_IF_AWAITED_AGAIN, _IF_PLAIN = 0.4, 0.5
OVERTONES = (*HARMONICS, -12)
_SAME_STROKE_S, _OWN_NOTE_WITHIN_S = 0.15, 0.35
_PLAIN_SILENCE_S, _SAME_ATTACK_S, _LONGEST_DIP_S = 0.02, 0.075, 0.25
_NEAR_ENOUGH_SEMITONES, _TUNING_FOLLOWS, _MOST_MISTUNED = 0.58, 0.1, 0.45
_MOST_TRACES, _NOTES_TO_LEARN_THE_TUNING = 100_000, 32


class HeardNoteFilter:
    """Decides which of the notes that the microphone heard count as played.

    `wind` is None for the piano. Notes from MIDI pass as they are.
    """

    def __init__(self, wind: Wind | None, semitones: int = 0) -> None:
        self.semitones = semitones
        """By which the pipe is built above A = 440 Hz."""
        self.retunings = 0
        """How often the pipe's tuning has turned out to be such that earlier notes were misnamed."""
        self.latest = 0.0, -1
        """The time and pitch of the last note that was let through."""
        self._was_expected = False
        self._wind = wind
        self._octave_votes = Counter(dict.fromkeys(wind.sounds_above if wind else (0,), 0))
        self._tuning = 0.0
        self._misses: list[float] = []
        """The semitones by which each of the first wrong notes lay above the nearest that was expected."""
        self._written_for: dict[int, int | None] = {}
        self._admitted_s: dict[int, float] = {}
        self._last_end = -math.inf, -1
        """The time and pitch at which a note ended that had lasted."""
        self._own: deque[tuple[float, int]] = deque(maxlen=32)
        self._off_pitch = OffPitch(())
        self._traces: deque[Trace] = deque(maxlen=_MOST_TRACES)
        self._on_the_takes_clock: list[Trace] = []
        self._cents: deque[float] = deque(maxlen=_MOST_TRACES)

    def begin_take(self, written: Sequence[int]) -> None:
        self.latest, self._was_expected, self._off_pitch = (0.0, -1), False, OffPitch(written)
        self._last_end = -math.inf, -1
        for record in (self._traces, self._on_the_takes_clock, self._cents, self._admitted_s, self._misses):
            record.clear()

    def hearing(self, origin_s: float) -> Hearing | None:
        """Of this take, on its clock. None where no microphone heard it."""
        while self._traces:
            trace = self._traces.popleft()
            insort(self._on_the_takes_clock, trace._replace(onset_s=trace.onset_s - origin_s))
        if not self._on_the_takes_clock:
            return None
        cents = round(median(self._cents)) if self._cents else None
        return Hearing(self._wind is None, tuple(self._on_the_takes_clock), cents)

    def was_heard(self, message: NoteOn | NoteOff) -> bool:
        return isinstance(message, NoteHeard) or (
            isinstance(message, NoteOff) and message.pitch in self._written_for
        )

    def we_play(self, at_s: float, pitch: int) -> None:
        self._own.append((at_s, pitch))

    def pass_on(
        self, message: NoteOn | NoteOff, expected: Collection[int] = (), timed: bool = False
    ) -> NoteOn | NoteOff | None:
        if isinstance(message, NoteOff):
            written = self._written_for.pop(message.pitch, message.pitch)
            if written is None:
                return None
            if message.at_s - self._admitted_s.get(written, math.inf) > _SAME_ATTACK_S:
                self._last_end = message.at_s, written
            return replace(message, pitch=written)
        if not isinstance(message, NoteHeard):
            return message
        if self._wind and abs(message.at_s - self.latest[0]) < _SAME_ATTACK_S and self._was_expected:
            expected = {*expected, self.latest[1]}
        sounding, pitch = self._as_written(message, expected) if self._wind else (message.pitch,) * 2
        self._traces.append(Trace(message.at_s, pitch, message.chance, message.above_noise_db))
        same_attack = abs(message.at_s - self._admitted_s.get(pitch, math.inf)) < _SAME_ATTACK_S
        if (self._wind and same_attack) or not self._is_played(message, pitch, expected, timed):
            return self._not_new(message, pitch, same_attack)
        self._written_for[message.pitch], self._admitted_s[pitch] = pitch, message.at_s
        self.latest, self._was_expected = (message.at_s, pitch), pitch in expected
        self._cents.append(message.cents + 100 * (message.pitch - sounding))
        if self._wind:
            self._retune(pitch)
        return replace(message, pitch=pitch)

    def _not_new(self, note: NoteHeard, pitch: int, same_attack: bool) -> NoteGoesOn | None:
        """In a room, a held note beats with its own echo. It seems to stop, and to be tongued again."""
        goes_on = same_attack or self._follows_a_dip(note, pitch)
        if not self._wind or note.pitch in self._written_for or not goes_on:
            self._written_for.setdefault(note.pitch, None)
            return None
        self._written_for[note.pitch], self.latest = pitch, (self._admitted_s[pitch], pitch)
        return NoteGoesOn(note.at_s, pitch, note.loudness, note.chance, note.cents)

    def _follows_a_dip(self, note: NoteHeard, pitch: int) -> bool:
        end_s, ended = self._last_end
        return pitch == ended and note.at_s - end_s < _LONGEST_DIP_S

    def _retune(self, pitch: int) -> None:
        semitones = self._off_pitch.semitones_after(pitch + self.semitones, self.semitones)
        if semitones != self.semitones:
            self.semitones, self._tuning = semitones, 0.0
        elif all(abs(miss - self._tuning) > _NEAR_ENOUGH_SEMITONES for miss in self._misses):
            return
        self._misses.clear()
        self.retunings += 1

    def _is_played(self, note: NoteHeard, pitch: int, expected: Collection[int], timed: bool) -> bool:
        if not self._wind and self._rings_over_a_key(note, expected):
            return False
        if pitch in expected:
            if abs(note.at_s - self._admitted_s.get(pitch, -math.inf)) <= _SAME_STROKE_S:
                return note.chance >= _IF_PLAIN
            repeats = self._wind and pitch == self.latest[1]
            return note.chance >= (_IF_DUE_NOW if timed else _IF_AWAITED_AGAIN if repeats else _IF_AWAITED)
        if any(own == note.pitch and abs(at_s - note.at_s) < _OWN_NOTE_WITHIN_S for at_s, own in self._own):
            return False
        if self._wind:
            return note.chance >= (_IF_AN_OVERTONE if self._may_be_a_wobble(note, pitch) else _IF_PLAIN)
        overtone = any(pitch - interval in expected for interval in OVERTONES)
        return note.chance >= (_IF_AN_OVERTONE if overtone else _IF_UNEXPECTED)

    def _may_be_a_wobble(self, note: NoteHeard, pitch: int) -> bool:
        """A deep vibrato can sound like the tongue, and so can a note's own echo."""
        end_s, ended = self._last_end
        stopped = pitch == ended and note.at_s - end_s > _PLAIN_SILENCE_S
        afresh = stopped and note.at_s - self._admitted_s[pitch] > ECHO_BUILDS_FOR_S
        return (pitch == self.latest[1] or self._follows_a_dip(note, pitch)) and not afresh

    def _rings_over_a_key(self, note: NoteHeard, expected: Collection[int]) -> bool:
        """As a harmonic of one just struck, unless the score has the two together."""
        return any(
            note.chance < sure
            and abs(note.at_s - self._admitted_s.get(note.pitch - interval, math.inf)) < _SAME_ATTACK_S
            and not (note.pitch in expected and note.pitch - interval in expected)
            for interval, sure in HARMONICS.items()
        )

    def _as_written(self, note: NoteHeard, expected: Collection[int]) -> tuple[int, int]:
        """The pitch that was meant, as it would sound in tune and as it is written.

        An instrument that is sharp throughout plays the right notes, and not those between.
        """
        exact = note.pitch + note.cents / 100 - self.semitones
        fitting = [
            (abs(exact - self._tuning - pitch - above), pitch + above, above)
            for above in self._octave_votes
            for pitch in expected
        ]
        away, sounding, _ = min(fitting, default=(1.0, 0, 0))
        if away <= _NEAR_ENOUGH_SEMITONES:
            self._octave_votes.update({above for _, fits, above in fitting if fits == sounding})
            self._tuning += _TUNING_FOLLOWS * (exact - sounding - self._tuning)
            self._tuning = min(_MOST_MISTUNED, max(-_MOST_MISTUNED, self._tuning))
        else:
            if fitting and len(self._cents) < _NOTES_TO_LEARN_THE_TUNING:
                self._misses.append(exact - sounding)
            sounding = round(exact - self._tuning)
        return sounding, sounding - self._octave_votes.most_common(1)[0][0]
