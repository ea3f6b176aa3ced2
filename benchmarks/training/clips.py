"""A few seconds of playing in a room, among sounds that are not playing, and what the network should say."""

import subprocess
from io import BytesIO

import numpy as np
import soundfile
import soxr
from scipy import fft

from benchmarks.training import instruments, music
from benchmarks.training.instruments import coloured_noise, retuned
from manager.voice.speaking.piper import PiperVoice
from music_machine.listening.network import DECIBELS, DECIBELS_PER_UNIT, QUICK, SOUNDING, SURE
from music_machine.listening.spectra import PIANO, RATE, Spectra

FRAMES, LEAD_S = 144, 0.8
_SENTENCES = (
    "Oh no, wait. Can we do that one more time, a little more slowly?",
    "Hmm, I see. Well, how long should I hold the low note in bar nine?",
    "Yes! Wow, you were really moving along. Now breathe, and aim for an even tone.",
    "One, two, three, four. Who knew? My room is warm and the moon is yellow.",
)


def talk():
    spoken = []
    for name in ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high"):
        voice = PiperVoice(name, lambda *_: None)
        spoken += [voice.synthesise(sentence) for sentence in _SENTENCES]
    for number, variant in enumerate(("f2", "f4", "m3", "f5")):
        command = ["espeak-ng", "--stdout", "-v", f"en+{variant}", "-p", "70", _SENTENCES[number]]
        spoken.append(soundfile.read(BytesIO(subprocess.check_output(command)), dtype="float32"))
    return [
        soxr.resample(sound / sound.std(), rate * higher, RATE)
        for sound, rate in spoken
        for higher in (0.85, 1, 1.15, 1.35, 1.6)
    ]


class Clips:
    def __init__(self, layout, samples, data, rng):
        self._layout, self._rng, self._spectra = layout, rng, Spectra(layout)
        self._length = round(LEAD_S * RATE) + FRAMES * layout.hop
        self._talk = talk()
        if layout is PIANO:
            self._banks = instruments.pianos(samples, rng)
            files = sorted(data.glob("vienna4x22/**/*.mid")) + sorted(data.glob("pop909/*/*.mid"))[:60]
            self._pieces = [music.performance(path) for path in files]
        else:
            self._banks = instruments.winds(samples)

    def draw(self):
        rng, dry = self._rng, np.zeros(self._length, np.float32)
        notes = []
        if rng.random() < (0.95 if self._layout is PIANO else 0.88):
            notes = self._piano(dry) if self._layout is PIANO else self._wind(dry)
        level = max(float(dry.std()), 0.3) if dry.any() else 1.0
        self._disturb(dry, level, alone=not len(notes))
        gain = 10 ** rng.uniform(-2.8, -0.7) / level
        sound = self._in_a_room(dry)
        sound += (
            level * 10 ** rng.uniform(-3.5, -0.8) * coloured_noise(rng, len(dry), rng.choice([0, 0.9, 0.99]))
        )
        if rng.random() < 0.1:
            sound = np.tanh(sound / (limit := level * rng.uniform(2, 6))) * limit
        self._spectra.forget()
        skipped = max(0, len(sound) - (FRAMES + 16) * self._layout.hop)
        features, peak_db, _ = self._spectra.hear((gain * sound[skipped:]).astype(np.float32))
        return features[-FRAMES:], self._targets(notes, peak_db[-FRAMES:] - 20 * np.log10(gain))

    def _piano(self, dry):
        rng, seconds = self._rng, self._length / RATE
        if rng.random() < 0.55:
            notes = music.excerpt(rng, self._pieces[rng.integers(len(self._pieces))], seconds)
        else:
            notes = music.improvised(rng, seconds)
        notes = music.playable(notes)
        bank, tuning = self._banks[rng.integers(len(self._banks))], np.clip(rng.normal(0, 0.2), -0.42, 0.42)
        stretch, scatter = rng.normal(0, 0.002), rng.choice([0.01, 0.02, 0.06])
        borrow, damping_s, range_db = rng.integers(-3, 4), rng.uniform(0.02, 0.12), rng.uniform(22, 42)
        mistuned, tilt = rng.normal(0, scatter, 128), rng.normal(-0.08, 0.08)
        for note in notes:
            start, end, pitch, velocity = note
            layer = bank[int(np.clip((velocity + rng.normal(0, 10)) / 110 * len(bank), 0, len(bank) - 1))]
            held = round((end - start) * RATE)
            length = min(
                held + round(5 * damping_s * RATE) + RATE * (pitch > 89), round((seconds - start) * RATE)
            )
            true_pitch = pitch + tuning + stretch * (pitch - 66) + mistuned[int(pitch)]
            sound = retuned(layer, true_pitch, max(int(length), 1), borrow + rng.integers(-1, 2))
            if pitch <= 89:
                sound[held:] *= np.exp(-np.arange(len(sound[held:]), dtype=np.float32) / (damping_s * RATE))
            note[3] = (
                range_db * np.log10(np.clip(velocity, 15, 127) / 70)
                + tilt * (pitch - 60)
                + rng.normal(0, 1.5)
            )
            _add(dry, sound * 10 ** (note[3] / 20), start)
        return notes

    def _wind(self, dry):
        rng = self._rng
        notes = music.melody(rng, self._length / RATE)
        layer = self._banks[rng.integers(len(self._banks))][0] if rng.random() < 0.4 else None
        player, tuning, fade_s = rng.integers(1 << 30), rng.uniform(-0.36, 0.36), 2 ** rng.uniform(-8, -4.5)
        for note, next_s in zip(notes, [*notes[1:, 0], 99], strict=False):
            start, end, pitch, velocity = note
            held = min(round((end - start) * RATE), 4 * RATE)
            length, true_pitch = (
                held + round(5 * fade_s * RATE),
                pitch + np.clip(tuning + rng.normal(0, 0.08), -0.46, 0.46),
            )
            if layer:
                sound = retuned(layer, true_pitch, length, rng.integers(-3, 4))
                note[1] = min(end, start + len(sound) / RATE - 0.03)
            else:
                sound = instruments.modelled_wind(rng, player, true_pitch, length, held)
            sound[held:] *= np.exp(
                -np.arange(len(sound[held:])) / (min(fade_s, 0.01 + (next_s - end) / 4) * RATE)
            )
            note[3] = (velocity - 80) / 2.5
            _add(dry, sound * 10 ** (note[3] / 20), start)
            if rng.random() < 0.35:
                # The breath, and a trace of the tone, come before the note speaks.
                lead = min(len(sound), round(rng.uniform(0.02, 0.2) * RATE))
                air = coloured_noise(rng, lead, rng.uniform(0, 0.9)) * 10 ** rng.uniform(-2.3, -1.1)
                trace = sound[:lead][::-1] * np.linspace(0, 1, lead) ** 2 * rng.uniform(0, 0.1)
                _add(dry, (air + trace) * 10 ** (note[3] / 20), start - lead / RATE)
        return notes

    def _disturb(self, dry, level, alone):
        """Talk, clicks, knocks and the hum of the mains."""
        rng, seconds = self._rng, np.arange(len(dry), dtype=np.float32) / RATE
        if rng.random() < (0.85 if alone else 0.1):
            words = self._talk[rng.integers(len(self._talk))]
            loudness = level * (1 if alone else 10 ** rng.uniform(-1.2, -0.1))
            _add(dry, loudness * words, rng.uniform(min(0, seconds[-1] - len(words) / RATE), 1.2))
        for _ in range(rng.choice([0, 0, 2, 6])):
            knock = coloured_noise(rng, 3200, rng.choice([0.2, 0.9, 0.98, 0.995]))
            knock *= np.exp(-seconds[:3200] / rng.uniform(0.003, 0.04)) * level * 10 ** rng.uniform(-1.3, 0.4)
            _add(dry, knock, rng.uniform(0, seconds[-1]))
        if rng.random() < 0.1:
            mains = rng.choice([50, 60]) * rng.integers(1, 5)
            dry += level * 10 ** rng.uniform(-2, -0.8) * np.sin(2 * np.pi * mains * seconds)

    def _in_a_room(self, dry):
        rng = self._rng
        size = fft.next_fast_len(len(dry) + RATE, real=True)
        lines = fft.rfftfreq(size, 1 / RATE).astype(np.float32) + 1
        response = np.zeros(RATE, np.float32)
        if rng.random() < 0.88:
            longest_s, wettest = (2.2, 0.35) if self._layout is PIANO else (1.0, 0.25)
            decay = 10 ** (-3 * np.arange(RATE, dtype=np.float32) / RATE / rng.uniform(0.15, longest_s))
            response = coloured_noise(rng, RATE, rng.uniform(0.3, 0.8)) * decay
            response += rng.uniform(0, 2) * coloured_noise(rng, RATE, 0) * decay**3
            response[: rng.integers(16, 300)] = 0
            response[rng.integers(30, 700, 8)] += rng.normal(0, 0.12, 8) * np.linalg.norm(response)
            response *= 10 ** rng.uniform(-0.9, wettest) / np.linalg.norm(response)
        response[0] = 1
        response /= np.linalg.norm(response)
        colour = 10 ** (
            np.interp(np.log2(lines), np.linspace(5, 13, 12), rng.normal(0, rng.uniform(1, 5), 12)) / 20
        )
        if rng.random() < 0.35:
            colour /= np.sqrt(1 + (rng.uniform(80, 350) / lines) ** 4)
        if rng.random() < 0.25:
            colour /= np.sqrt(1 + (lines / rng.uniform(2500, 7000)) ** 8)
        spectrum = fft.rfft(dry, size) * fft.rfft(response, size) * colour.astype(np.float32)
        return fft.irfft(spectrum, size)[: len(dry)]

    def _targets(self, notes, peak_db):
        layout = self._layout
        targets = np.zeros((FRAMES, len(layout.pitches), 4), np.float32)
        frames = np.arange(FRAMES)
        for start, end, pitch, level_db in notes:
            key = int(pitch) - layout.pitches.start
            first, last = ((moment - LEAD_S) / layout.hop_s - 1 for moment in (start, end))
            for output, wait in ((QUICK, layout.quick_frames), (SURE, layout.sure_frames)):
                bump = np.clip(1.5 - abs(frames - first - wait), 0, 1)
                targets[:, key, output] = np.maximum(targets[:, key, output], bump)
            targets[bump > 0, key, DECIBELS] = (level_db - peak_db[bump > 0]) / DECIBELS_PER_UNIT
            targets[
                (frames - layout.quick_frames >= first - 0.5) & (frames - layout.quick_frames < last),
                key,
                SOUNDING,
            ] = 1
        return targets


def _add(mix, sound, start_s):
    start = round(start_s * RATE)
    sound = sound[max(0, -start) : max(0, len(mix) - start)]
    mix[max(0, start) : max(0, start) + len(sound)] += sound
