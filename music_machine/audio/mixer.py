"""Four channels summed into one stream. Scheduled sounds begin on their exact sample.

`render` runs in the audio callback. Every other method may be called from any thread: it only queues
a change, which takes effect at the start of the next block.
"""

from bisect import insort
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

import numpy as np
import soxr

from music_machine.audio import voices
from music_machine.audio.sounding import PianoVoice, SoundingTone, WindVoice
from music_machine.audio.timbres.bank import Bank, bank_of
from music_machine.audio.voices import Samples
from music_machine.instruments.messages import NoteOff, NoteOn, Pedal, Playing
from music_machine.instruments.tones import FLUTE, PIANO, Timbre, Tone
from music_machine.judging.passage import Click
from music_machine.state import CHANNELS, Channel, Level

_FULL_GAIN: dict[Channel, float] = {"flute": 0.4, "reference": 0.35, "metronome": 0.45, "speech": 0.9}
_KNEE = 0.6


@dataclass(frozen=True)
class _Sound:
    start: int
    length: int
    samples: Callable[[int, int], Samples | None]


def _recorded(start: int, samples: Samples) -> _Sound:
    return _Sound(start, len(samples), lambda first, last: samples[first:last])


class Stream(Protocol):
    def render(self, first_sample: int, frames: int) -> Samples | None: ...


class Mixer:
    """Renders all that Fipple sounds, live and scheduled, as one stream of samples.

    With `waits`, a block waits for the samples of its notes to be made. A sound device cannot afford that.
    """

    def __init__(self, rate: int, bank: Bank | None = None, waits: bool = True) -> None:
        self.rate = rate
        self.position = 0
        self.speech_in_last_block: Samples | None = None
        self.backing: Stream | None = None
        """It sounds on the reference's channel."""
        self._bank, self._waits = bank or bank_of(None), waits
        self._timbre = FLUTE
        self._wind, self._piano = (
            WindVoice(self._bank, FLUTE, rate, waits),
            PianoVoice(self._bank, rate, waits),
        )
        self._changes: deque[Callable[[], None]] = deque()
        self._sounds: dict[Channel, deque[_Sound]] = {channel: deque() for channel in CHANNELS}
        self._gains = self._target_gains = _gains(dict.fromkeys(CHANNELS, Level()))
        self._fading: set[Channel] = set()

    def choose_instrument(self, timbre: Timbre) -> None:
        """For the notes that are given to `play`."""
        self._timbre = timbre
        if timbre != PIANO:
            self._wind.timbre = timbre
        if not self._waits:
            self._bank.prepare(timbre)

    def play(self, playing: Playing | Pedal) -> None:
        if isinstance(playing, NoteOn):
            voice = self._piano if self._timbre == PIANO else self._wind
            self._changes.append(partial(voice.note_on, playing.pitch, playing.loudness))
        elif isinstance(playing, NoteOff):
            self._changes += (partial(each.note_off, playing.pitch) for each in (self._wind, self._piano))
        elif isinstance(playing, Pedal):
            self._changes.append(partial(self._piano.pedal, playing.down))
        else:
            self._changes.append(partial(self._wind.blow, playing.level))

    def set_levels(self, levels: dict[Channel, Level]) -> None:
        self._target_gains = _gains(levels)

    def schedule_metronome(self, origin_s: float, clicks: Iterable[Click]) -> None:
        sounds = [
            _recorded(self._sample(origin_s + c.at_s), voices.click(self.rate, c.beat == 1)) for c in clicks
        ]
        self._changes.append(partial(self._replace, "metronome", sounds))

    def schedule_tones(self, origin_s: float, tones: Iterable[Tone], rings_on: bool = False) -> None:
        """Replace the reference's tones. With `rings_on`, those that have begun are not cut off."""
        sounds = [self._sound_of(origin_s, tone) for tone in sorted(tones, key=lambda tone: tone.onset_s)]
        self._changes.append(partial(self._replace, "reference", sounds, rings_on))

    def add_tone(self, tone: Tone) -> None:
        """One more for the reference. Its onset is on the machine's clock."""
        self._changes.append(partial(self._insert, "reference", self._sound_of(0.0, tone)))

    def has_more(self, channel: Channel) -> bool:
        return bool(self._sounds[channel])

    def probe(self, at_s: float, samples: Samples) -> None:
        """A sound to measure the room by, on the metronome's channel."""
        self._changes.append(partial(self._insert, "metronome", _recorded(self._sample(at_s), samples)))

    def speak(self, samples: Samples, rate: int, scheduled: Callable[[int], object]) -> None:
        """Play speech straight after any that is queued. `scheduled` gets its first sample's number."""
        self._changes.append(partial(self._append_speech, soxr.resample(samples, rate, self.rate), scheduled))

    def silence(self, channel: Channel) -> None:
        """Fade the channel out over one block, and drop what it had scheduled."""
        self._changes.append(partial(self._fading.add, channel))

    def render(self, frames: int) -> Samples:
        while self._changes:
            self._changes.popleft()()
        mix = np.zeros(frames, np.float32)
        before, after = self._gains, self._target_gains
        for channel in CHANNELS:
            block = self._instrument(frames) if channel == "flute" else self._block(channel, frames)
            if channel == "reference" and (backing := self.backing):
                block = _sum(block, backing.render(self.position, frames))
            if block is not None:
                end = 0.0 if channel in self._fading else after[channel]
                steady = end == before[channel]
                block *= end if steady else np.linspace(before[channel], end, frames, dtype=np.float32)
                mix += _rounded_off(block) if channel in ("flute", "reference") else block
            if channel == "speech":
                self.speech_in_last_block = block
        while self._fading:
            self._sounds[self._fading.pop()].clear()
        self._gains = after
        self.position += frames
        return np.clip(mix, -1, 1, out=mix)

    def _sound_of(self, origin_s: float, tone: Tone) -> _Sound:
        sounding = SoundingTone(tone, self._bank, self.rate, self._waits)
        return _Sound(self._sample(origin_s + tone.onset_s), sounding.length, sounding.samples)

    def _instrument(self, frames: int) -> Samples | None:
        return _sum(self._wind.render(frames), self._piano.render(frames))

    def _insert(self, channel: Channel, sound: _Sound) -> None:
        """What was due a moment ago is played whole, a little late."""
        if channel in self._fading:
            self._replace(channel, [])
        insort(
            self._sounds[channel],
            replace(sound, start=max(sound.start, self.position)),
            key=lambda s: s.start,
        )

    def _sample(self, seconds: float) -> int:
        return round(seconds * self.rate)

    def _replace(self, channel: Channel, sounds: list[_Sound], rings_on: bool = False) -> None:
        begun = [sound for sound in self._sounds[channel] if sound.start < self.position] if rings_on else []
        # What was due a moment ago is played whole, a little late.
        late = max(0, self.position - sounds[0].start) if rings_on and sounds else 0
        self._sounds[channel] = deque(
            begun + [replace(s, start=s.start + late) for s in sounds] if rings_on else sounds
        )
        self._fading.discard(channel)

    def _append_speech(self, samples: Samples, scheduled: Callable[[int], object]) -> None:
        if "speech" in self._fading:
            self._replace("speech", [])
        queue = self._sounds["speech"]
        free = queue[-1].start + queue[-1].length if queue else 0
        queue.append(_recorded(max(free, self.position), samples))
        scheduled(queue[-1].start)

    def _block(self, channel: Channel, frames: int) -> Samples | None:
        sounds, begin = self._sounds[channel], self.position
        while sounds and sounds[0].start + sounds[0].length <= begin:
            sounds.popleft()
        if not sounds or sounds[0].start >= begin + frames:
            return None
        block = np.zeros(frames, np.float32)
        for sound in sounds:
            if sound.start >= begin + frames:
                break
            first, last = max(sound.start, begin), min(sound.start + sound.length, begin + frames)
            samples = sound.samples(first - sound.start, last - sound.start) if first < last else None
            if samples is not None:
                block[first - begin : last - begin] += samples
        return block


def _sum(one: Samples | None, other: Samples | None) -> Samples | None:
    return one if other is None else other if one is None else one + other


def _rounded_off(block: Samples) -> Samples:
    """The peaks of a very loud chord are bent, which is less harsh than cutting them off."""
    over = np.abs(block) - _KNEE
    if over.max() <= 0:
        return block
    return np.where(over > 0, np.sign(block) * (_KNEE + (1 - _KNEE) * np.tanh(over / (1 - _KNEE))), block)


def gain_at(channel: Channel, level: Level) -> float:
    """Squared, because loudness is heard roughly so."""
    return 0.0 if level.muted else _FULL_GAIN[channel] * level.volume**2


def _gains(levels: dict[Channel, Level]) -> dict[Channel, float]:
    return {channel: gain_at(channel, level) for channel, level in levels.items()}
