"""Real notes and a real performance, a simulated room to hear them in, and how listening is scored."""

import csv
import random
import time
from bisect import bisect_left, bisect_right
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import soundfile
import soxr
from scipy.signal import butter, fftconvolve, sosfilt

from music_machine.audio import voices
from music_machine.audio.cueing import Cueing
from music_machine.audio.mixer import Mixer
from music_machine.audio.signals import Block, Captured
from music_machine.commands import InterruptSession, StartSession
from music_machine.events import PracticeEnded, PracticeStarted
from music_machine.instruments.messages import NoteHeard
from music_machine.judging.passage import Passage
from music_machine.listening.listener import NoteListener
from music_machine.listening.meter import MeterReading
from music_machine.listening.sound_file import read_sound
from music_machine.listening.spectra import RATE
from music_machine.listening.transcription import messages_in
from music_machine.machine import Machine
from music_machine.state import arranged_for
from music_machine.whole_take.recording import Struck, read_recording
from tests.support.tunes import first_tunes

BACH = "piano-recordings/bach_fugue_bwv858"


@cache
def sound_of(path):
    return np.concatenate([*read_sound(path, RATE)])


def bach(data, seconds=1000):
    notes = read_recording(data / f"{BACH}.mid").notes
    return sound_of(data / f"{BACH}.mp3")[: seconds * RATE], [n for n in notes if n.onset_s < seconds]


def pieces(sound, samples=2 * RATE):
    return (sound[start : start + samples] for start in range(0, len(sound), samples))


def delayed(sound, seconds):
    return np.pad(sound, (round(seconds * RATE), 0))


def faster(sound, notes, semitones):
    """As a tape would be: higher too."""
    factor = 2 ** (semitones / 12)
    moved = [
        Struck(n.onset_s / factor, n.end_s / factor, n.pitch + round(semitones), n.velocity) for n in notes
    ]
    return soxr.resample(sound, RATE * factor, RATE), moved


def mistuned(sound, notes, cents):
    """The same keys, on an instrument that lies so far above its pitch."""
    sound, moved = faster(sound, notes, cents / 100)
    return sound, [new._replace(pitch=old.pitch) for new, old in zip(moved, notes, strict=True)]


def in_a_room(sound, notes, cents=30, seed=0, reverberation_s=0.5):
    """Reverberation as strong as the direct sound, a laptop's band, noise at -25 dB, and mistuning."""
    rng, (sound, notes) = np.random.default_rng(seed), faster(sound, notes, cents / 100)
    length = round(reverberation_s * RATE)
    tail = rng.standard_normal(length) * 10 ** (-3 * np.arange(length) / length)
    tail[:80] = 0
    tail /= np.linalg.norm(tail)
    tail[0] = 1
    wet = sosfilt(butter(2, (180, 7000), "bandpass", fs=RATE, output="sos"), fftconvolve(sound, tail / 1.4))
    return (wet + rng.standard_normal(len(wet)) * wet.std() * 10 ** (-25 / 20)).astype(np.float32), notes


def with_noise(sound, below_db, seed=0):
    hiss = np.random.default_rng(seed).standard_normal(len(sound)) * sound.std() * 10 ** (-below_db / 20)
    return (sound + hiss).astype(np.float32)


def wind_notes(data):
    """Sound, pitch and onset: the first moment at a tenth of the level of the note's first second."""
    with (data / "wind-notes/notes.csv").open() as index:
        for row in csv.DictReader(index):
            sound = sound_of(data / "wind-notes" / row["file"])
            level = np.sqrt(np.convolve(np.square(sound), np.ones(80) / 80, "same"))
            first = np.argmax(level > 0.1 * level.max())
            yield (
                row["file"],
                sound,
                int(row["midi"]),
                np.argmax(level > 0.1 * level[: first + RATE].max()) / RATE,
            )


def spliced_melody(data, notes, seed=0):
    """A melody cut from single real notes, each moved by up to a fifth. No player played it."""
    chance, sources = random.Random(seed), list(wind_notes(data))
    sound = np.zeros(round((max(note.end_s for note in notes) + 0.5) * RATE), np.float32)
    for onset_s, end_s, pitch, _ in notes:
        fitting = [s for s in sources if abs(s[2] - pitch) <= 7 and len(s[1]) > 2 * RATE]
        _, source, own_pitch, own_onset_s = chance.choice(fitting or [s for s in sources if s[2] == 84])
        source = source[round(own_onset_s * RATE) :][: 3 * RATE]
        note = soxr.resample(source, RATE * 2 ** ((pitch - own_pitch) / 12), RATE)
        note = note[: round((end_s - onset_s) * RATE)] * (
            0.05 * chance.uniform(0.7, 1.4) / note[: RATE // 2].std()
        )
        note[:32] *= np.linspace(0, 1, 32)
        note[-160:] *= np.linspace(1, 0, 160)
        sound[round(onset_s * RATE) :][: len(note)] += note
    return sound


def speech(data):
    clips = map(sound_of, sorted((data / "speech").glob("*/*.wav")))
    return np.concatenate([clip * (0.06 / clip.std()) for clip in clips])


def as_played(passage, semitones=0, late_s=0.0):
    return [
        Struck(n.onset_s + late_s, n.end_s + late_s - min(0.04, n.length_s / 4), n.pitch + semitones, 70)
        for n in passage.notes
    ]


def saved(path, sound):
    soundfile.write(path, sound, RATE)
    return path


def onset_f1(found, truth, within_s=0.05):
    """Notes of one pitch are paired in order, which on a line pairs as many as can be."""
    free, hits = sorted((n[2], n[0]) for n in found), 0
    for pitch, onset_s in sorted((n[2], n[0]) for n in truth):
        first = bisect_left(free, (pitch, onset_s - within_s))
        if first < bisect_right(free, (pitch, onset_s + within_s)):
            hits += 1
            del free[first]
    return 2 * hits / (len(found) + len(truth))


def differences(review, other):
    """The share of the written notes on whose pitch or timing two reviews disagree, strays counted in."""
    ours, theirs = (
        Counter((n.score_id, n.bar, n.pitch, n.timing, n.played) for n in r.notes) for r in (review, other)
    )
    apart = (ours - theirs) + (theirs - ours)
    written = {(name, bar) for name, bar, *_ in apart if name}
    return (len(written) + sum(count for key, count in apart.items() if not key[0])) / len(
        other.written_notes
    )


def with_changed_notes(score, count, seed=0):
    """Returns the score, and the changed notes. They move by a semitone up to an octave."""
    chance, notes = random.Random(seed), list(score.notes)
    places = chance.sample(
        [i for i, note in enumerate(notes) if note.length_quarters and not note.marks], count
    )
    for place in places:
        notes[place] = replace(
            notes[place], pitch=notes[place].pitch + chance.choice([-12, -3, -2, -1, 1, 2, 4, 12])
        )
    return replace(score, notes=tuple(notes)), [notes[place] for place in places]


def share_reported(review, score, changed, doubted_too=True):
    faults = (note for note in review.notes if note.pitch != "correct")
    faulted = {(note.score_id, note.bar) for note in faults if doubted_too or not note.doubtful}
    return np.mean([(note.id, score.bar_at(note.start_quarters).number) in faulted for note in changed])


def first_heard(sound):
    """By the quick transcriber, fed 10 ms at a time: when each note was known, and its pitch."""
    heard = messages_in(pieces(sound, 160), piano=False, quick=True)
    return [(known_s, note.pitch) for known_s, note in heard if isinstance(note, NoteHeard)]


def tunes(count):
    """Built-in tunes at the pitch of an alto recorder."""
    for entry in first_tunes()[:count]:
        score = arranged_for("alto_recorder", entry.load())
        yield Passage(score, score.segment(score.whole.first_bar, min(8, score.whole.last_bar)), 1.0)


class HeardRoom:
    """A machine, its mixer and the listener, joined by a simulated loudspeaker and microphone."""

    def __init__(self, state, acoustics, delay_s=0.0):
        self.machine, self.events, self.listener_s = Machine(state), [], 0.0
        self._listener, self._mixer = NoteListener(state.wind is None), Mixer(48_000)
        self._cueing = Cueing(self._mixer)
        self._response, self._delay_s, self._now_s = acoustics.response(), delay_s, 0.0
        self._echo, self._rng = np.zeros(len(self._response) + 960), np.random.default_rng(0)
        self._mixer.probe(0.1, voices.hush(48_000))
        self.run(np.zeros(2 * RATE, np.float32), listening=False)

    @property
    def load(self):
        return self.listener_s / self._now_s

    @property
    def notes_heard(self):
        return [event for event in self.events if isinstance(event, NoteHeard)]

    def practise(self, learner, speech=None):
        """The learner's sound begins with the first beat, or with the session where it has no count-in."""
        self._take(self.machine.perform(StartSession(), self._now_s)[1])
        started = next(event for event in reversed(self.events) if isinstance(event, PracticeStarted))
        if speech is not None:
            self._mixer.speak(speech, RATE, lambda _: None)
        self.run(np.pad(delayed(learner, started.origin_s - self._now_s), (0, 2 * RATE)))
        self._take(self.machine.perform(InterruptSession(), self._now_s)[1])
        return next(event.review for event in reversed(self.events) if isinstance(event, PracticeEnded))

    def run(self, learner, listening=True):
        for block in pieces(soxr.resample(learner, RATE, 48_000)[: len(learner) // 320 * 960], 960):
            mix = self._mixer.render(960)
            self._echo = np.append(self._echo[960:], np.zeros(960))
            if mix.any():
                self._echo[:-1] += fftconvolve(np.tanh(mix), self._response)
            microphone = (block + self._echo[:960] + self._rng.normal(0, 3e-4, 960)).astype(np.float32)
            output = Block(self._now_s, 48_000, np.stack([mix, 0 * mix], axis=1))
            began_s = time.process_time()
            found = self._listener.hear(Captured(Block(self._now_s, 48_000, microphone), (output,)))
            self.listener_s += time.process_time() - began_s
            self._now_s += 0.02
            for message in (each for each in found if listening and not isinstance(each, MeterReading)):
                self._take(self.machine.hear(replace(message, at_s=message.at_s - self._delay_s)))
            lags = self.machine.state.partner == "off"
            self._take(self.machine.advance(self._now_s - lags * (0.1 + self._delay_s)))

    def _take(self, events):
        self.events += events
        for event in events:
            self._cueing.follow(event)
