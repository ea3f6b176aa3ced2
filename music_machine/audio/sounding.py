"""Samples played as notes: a scheduled tone, and the piano and the flute under the learner's fingers."""

from dataclasses import dataclass

import numpy as np

from music_machine.audio.timbres.bank import Bank, held_s, release_s
from music_machine.audio.timbres.sample import FULL_SCALE, Sample, gain_of
from music_machine.audio.voices import Samples
from music_machine.instruments.tones import PIANO, Timbre, Tone
from songs.pitch import frequency_hz

_RELEASES_TO_SILENCE = 7
_SLUR_S = 0.02
_MOST_STRINGS, _LONGEST_RING_S = 24, 10.0
_BREATH_LAG_S, _TONGUE_S, _FINGER_S = 0.008, 0.003, 0.01
_USUAL_BREATH = 0.7


class _Playhead:
    """Reads a sample at a note's pitch. What it reads depends on position alone, never on block size."""

    def __init__(self, bank: Bank, timbre: Timbre, pitch: int, rate: int, slurred: bool, waits: bool) -> None:
        self._coming = bank.sample(timbre, pitch)
        self._pitch, self._rate, self._slurred, self._waits = pitch, rate, slurred, waits
        self._late = 0

    def read(self, first: int, last: int) -> tuple[Sample, Samples] | None:
        """The two layers, as columns. A note whose sample is still being made begins a little late."""
        if not (self._waits or self._coming.done()):
            self._late = last
            return None
        if (sample := self._coming.result()) is None:
            return None
        frames = np.arange(first - self._late, last - self._late)
        places = frames * sample.step(frequency_hz(self._pitch), self._rate)
        whole, length = places.astype(np.int64), len(sample.layers)
        if sample.loop_from is None and whole[0] >= length:
            return None
        pairs = np.add.outer((0, 1), whole)
        if sample.loop_from is not None:
            pairs += sample.loop_from if self._slurred else 0
            pairs = np.minimum(
                pairs, sample.loop_from + (pairs - sample.loop_from) % (length - sample.loop_from)
            )
        before, after = sample.layers.take(pairs, axis=0, mode="clip") * np.float32(FULL_SCALE / 32767)
        layers = before + (places - whole).astype(np.float32)[:, None] * (after - before)
        if self._slurred and sample.loop_from is not None:
            layers *= np.minimum(1, frames / (_SLUR_S * self._rate))[:, None]
        return sample, layers


class SoundingTone:
    """With `waits`, reading it waits for its sample to be made, which a sound device cannot afford."""

    def __init__(self, tone: Tone, bank: Bank, rate: int, waits: bool) -> None:
        self._tone = tone
        self._playhead = _Playhead(bank, tone.timbre, tone.pitch, rate, tone.slurred, waits)
        self._release = release_s(tone.timbre, tone.pitch) * rate
        self.held = max(2, round(held_s(tone) * rate))

    @property
    def length(self) -> int:
        return self.held + round(_RELEASES_TO_SILENCE * self._release)

    def samples(self, first: int, last: int) -> Samples | None:
        if (found := self._playhead.read(first, last)) is None:
            return None
        sample, layers = found
        weights = np.array(sample.weights(self._tone.velocity), np.float32)
        if self._tone.final_velocity is not None:
            share = np.minimum(1, np.arange(first, last, dtype=np.float32) / self.held)[:, None]
            weights = weights + share * (
                np.array(sample.weights(self._tone.final_velocity), np.float32) - weights
            )
        layers *= weights
        sound = layers[:, 0] + layers[:, 1]
        if last > self.held:
            sound *= np.exp(np.minimum(0, self.held - np.arange(first, last)) / self._release).astype(
                np.float32
            )
        return sound


@dataclass
class _String:
    pitch: int
    tone: SoundingTone
    age: int = 0
    key_down: bool = True

    @property
    def ringing(self) -> bool:
        return self.age < self.tone.held

    def damp(self) -> None:
        self.tone.held = min(self.tone.held, self.age)


class PianoVoice:
    """The learner's piano, with its sustaining pedal."""

    def __init__(self, bank: Bank, rate: int, waits: bool) -> None:
        self._bank, self._rate, self._waits = bank, rate, waits
        self._strings: list[_String] = []
        self._pedal_down = False

    def note_on(self, pitch: int, loudness: float) -> None:
        ringing = [string for string in self._strings if string.ringing]
        for place, string in enumerate(reversed(ringing), 1):
            if string.pitch == pitch or place >= _MOST_STRINGS:
                string.damp()
        tone = Tone(0.0, _LONGEST_RING_S, pitch, round(127 * loudness), PIANO)
        self._strings.append(_String(pitch, SoundingTone(tone, self._bank, self._rate, self._waits)))
        del self._strings[: -2 * _MOST_STRINGS]

    def note_off(self, pitch: int) -> None:
        for string in self._strings:
            string.key_down = string.key_down and string.pitch != pitch

    def pedal(self, down: bool) -> None:
        self._pedal_down = down
        self._drop_dampers()

    def render(self, frames: int) -> Samples | None:
        self._drop_dampers()
        blocks = []
        for string in self._strings:
            if (block := string.tone.samples(string.age, string.age + frames)) is not None:
                blocks.append(block)
            string.age += frames
        self._strings = [string for string in self._strings if string.age < string.tone.length]
        return np.asarray(np.sum(blocks, axis=0), np.float32) if blocks else None

    def _drop_dampers(self) -> None:
        for string in self._strings:
            if not (string.key_down or self._pedal_down):
                string.damp()


@dataclass
class _Blown:
    pitch: int
    playhead: _Playhead
    breath: float
    age: int = 0
    level: float = 1.0
    fades_in_s: float | None = None


class WindVoice:
    """The learner's wind instrument. One note at a time, the latest. More breath is louder and brighter."""

    def __init__(self, bank: Bank, timbre: Timbre, rate: int, waits: bool) -> None:
        self.timbre = timbre
        self._bank, self._rate, self._waits = bank, rate, waits
        self._held: list[int] = []
        self._breath = 0.0
        self._notes: list[_Blown] = []

    def note_on(self, pitch: int, loudness: float) -> None:
        self._held = [*(held for held in self._held if held != pitch), pitch]
        self._breath = loudness
        self._begin(pitch)

    def note_off(self, pitch: int) -> None:
        was_sounding = self._held[-1:] == [pitch]
        self._held = [held for held in self._held if held != pitch]
        if was_sounding and self._held:
            self._begin(self._held[-1])
        elif was_sounding:
            self._notes[-1].fades_in_s = release_s(self.timbre, pitch)

    def blow(self, level: float) -> None:
        self._breath = level

    def render(self, frames: int) -> Samples | None:
        seconds = (np.arange(1, frames + 1) / self._rate).astype(np.float32)
        blocks = [block for note in self._notes if (block := self._block(note, seconds)) is not None]
        self._notes = [note for note in self._notes if note.level > 1e-3]
        return np.asarray(np.sum(blocks, axis=0), np.float32) if blocks else None

    def _begin(self, pitch: int) -> None:
        """A change of fingering in one breath is a slur. Any other note is tongued."""
        last = self._notes[-1] if self._notes else None
        slurred = last is not None and last.pitch != pitch and last.level > 0.5 and last.age > 0
        for note in self._notes:
            note.fades_in_s = _FINGER_S if slurred else _TONGUE_S
        playhead = _Playhead(self._bank, self.timbre, pitch, self._rate, slurred, self._waits)
        self._notes = [*self._notes[-3:], _Blown(pitch, playhead, self._breath)]

    def _block(self, note: _Blown, seconds: Samples) -> Samples | None:
        found = note.playhead.read(note.age, note.age + len(seconds))
        note.age += len(seconds)
        if note.fades_in_s is None:
            levels = self._breath + (note.breath - self._breath) * np.exp(-seconds / _BREATH_LAG_S)
            note.breath = float(levels[-1])
        else:
            fading = note.level * np.exp(-seconds / note.fades_in_s)
            levels, note.level = note.breath * fading, float(fading[-1])
        if found is None:
            return None
        sample, layers = found
        # A breath sensor's reading is in proportion to the sound's level, which a key's velocity is not.
        gain = gain_of(127 * _USUAL_BREATH) / _USUAL_BREATH
        loud = sample.brightness(127 * note.breath)
        return np.asarray(gain * levels * ((1 - loud) * layers[:, 0] + loud * layers[:, 1]), np.float32)
