"""Real recordings, and a simulated room to play them in."""

import csv
from dataclasses import dataclass

import numpy as np
import soundfile
import soxr
from scipy.signal import fftconvolve

from manager.dialogue.actions import VoiceBegan
from manager.voice.from_file import listener_that_waits_for
from manager.voice.hearing.turns import Situation, Turn
from music_machine.audio.mixer import Mixer
from music_machine.audio.signals import Block, Captured
from music_machine.performing.performance import reference_of
from tests.support.studio import RATE
from tests.support.takes import state_of, tune

SPEECH_RMS = 0.06
LEARNER_VOICE = "en_US-john-medium"


def read(path):
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return soxr.resample(samples.mean(axis=1), rate, RATE)


def rms(samples):
    return float(np.sqrt(np.square(samples).mean()))


def at_level(samples, level=SPEECH_RMS):
    return samples * (level / rms(samples))


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def joined(*parts):
    """Sounds, and numbers for seconds of silence."""
    return np.concatenate([part if isinstance(part, np.ndarray) else silence(part) for part in parts])


def trimmed(samples):
    loud = np.flatnonzero(abs(samples) > 0.05 * abs(samples).max())
    return samples[loud[0] : loud[-1] + 1]


def spoken_by(voice):
    """A function from words to sound. Model-made speech, for sentences that the recordings lack."""

    def speak(words):
        samples, rate = voice.synthesise(words)
        return at_level(trimmed(soxr.resample(samples, rate, RATE)))

    return speak


def text_of(transcriber, sound):
    return transcriber.transcribe(soxr.resample(sound, RATE, 16_000), "", shortcut=False).text


def speech_clips(data):
    with (data / "speech" / "transcripts.csv").open() as index:
        return [(read(data / "speech" / row["file"]), row["text"]) for row in csv.DictReader(index)]


def wind_notes(data):
    return [read(path) for path in sorted((data / "wind-notes").glob("*/*"))]


def wind_melody(notes, seconds):
    """A simulation: single notes, shifted by up to a fourth and cut short at random."""
    rng, parts = np.random.default_rng(0), []
    while sum(map(len, parts)) < seconds * RATE:
        note = at_level(trimmed(notes[rng.integers(len(notes))]))[:RATE]
        shifted = soxr.resample(note, RATE * 2 ** (rng.integers(-5, 6) / 12), RATE)
        parts.append(shifted[: round(rng.uniform(0.2, 0.8) * RATE)])
    return joined(*parts)


def metronome_and_reference(seconds):
    mixer, passage = Mixer(RATE), state_of(tune("C D E/F/ G|A2 G/E/ c|" * 95, tempo=100)).passage()
    mixer.schedule_metronome(0, passage.metronome())
    mixer.schedule_tones(0, reference_of(passage, "flute").tones())
    return np.concatenate([mixer.render(RATE) for _ in range(int(seconds) + 1)])[: round(seconds * RATE)]


@dataclass(frozen=True)
class Acoustics:
    """From the loudspeaker to the microphone. The loudspeaker distorts a little, and has its own clock."""

    gain: float = 1.0
    delay_s: float = 0.03
    reverberation_s: float = 0.3
    drift: float = 0.0
    seed: int = 1

    def response(self):
        seconds = np.arange(round(self.reverberation_s * RATE)) / RATE
        decay = 10 ** (-3 * seconds / self.reverberation_s)
        tail = np.random.default_rng(self.seed).standard_normal(len(seconds)) * decay
        return self.gain * joined(self.delay_s, np.array([0.8]), 0.6 * tail / np.linalg.norm(tail))

    def echo(self, played):
        sounded = (
            soxr.resample(np.tanh(played), RATE, RATE * (1 + self.drift)) if self.drift else np.tanh(played)
        )
        return fftconvolve(joined(sounded, 1), self.response())[: len(played)].astype(np.float32)


@dataclass
class Hearing:
    onsets_s: list
    turns: list


def listen(transcriber, microphone, music=None, speech=None, situation=None, dropouts_s=()):
    """Runs the real way from microphone to turn, over a noise floor of -60 dB."""
    heard, now_s = Hearing([], []), 0.0

    def take(output):
        if isinstance(output, VoiceBegan):
            heard.onsets_s.append(now_s)
        elif isinstance(output, Turn):
            heard.turns.append(output)

    listener = listener_that_waits_for(transcriber, situation or Situation(), take)
    length = len(microphone) + 3 * RATE
    microphone, music, speech = (
        np.pad(sound, (0, length - len(sound))) if sound is not None else np.zeros(length, np.float32)
        for sound in (microphone, music, speech)
    )
    microphone += np.random.default_rng(0).standard_normal(length, np.float32) * 1e-3
    played = np.stack([music + speech, speech], axis=1)
    for start in range(0, length, 512):
        now_s, part = (start + 512) / RATE, slice(start, start + 512)
        lost = any(start / RATE <= at_s < now_s for at_s in dropouts_s)
        captured = Block(start / RATE, RATE, microphone[:0] if lost else microphone[part])
        listener.hear(Captured(captured, (Block(start / RATE, RATE, played[part]),)))
    return heard
