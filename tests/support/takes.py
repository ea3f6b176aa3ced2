"""Takes made from a passage, clean or with planted mistakes."""

import random
from dataclasses import dataclass, replace

import mido

from music_machine.commands import StartSession
from music_machine.events import PracticeEnded, PracticeStarted
from music_machine.instruments.messages import NoteOff, NoteOn
from music_machine.judging.review import HeldRest
from music_machine.link import VirtualMachine
from music_machine.state import MachineState
from songs.formats.abc import read_tune, split_book

KINDS = ("unrelated", "octave_wrong", "missed", "extra", "early", "late")
PITCH_KINDS = ("unrelated", "octave_wrong", "missed")


@dataclass(frozen=True)
class Blown:
    pitch: int
    onset_s: float
    end_s: float


def tune(music, meter="4/4", tempo=120):
    return read_tune(split_book(f"X:1\nT:Test\nM:{meter}\nL:1/4\nQ:1/4={tempo}\nK:C\n{music}")[0])


def state_of(song, **settings):
    return MachineState(song, settings.pop("segment", song.whole), **settings)


def clean(passage, legato=0.95):
    return [Blown(n.pitch, n.onset_s, n.onset_s + legato * n.length_s) for n in passage.notes]


def plant(passage, seed, kinds=KINDS, every=10):
    """A take with one slip in about every `every` notes, and those slips as (kind, bar, note id)."""
    chance = random.Random(seed)
    notes, take = passage.notes, dict(enumerate(clean(passage)))
    extras, planted = [], []
    for first in range(2, len(notes) - 2, every):
        index = min(first + chance.randrange(every - 4), len(notes) - 2)
        note, blown, before = notes[index], take[index], take[index - 1]
        nearby = {other.pitch % 12 for other in notes[max(0, index - 3) : index + 4]}
        foreign = next(p for p in range(note.pitch + 1, note.pitch + 12) if p % 12 not in nearby)
        possible = [
            kind
            for kind in kinds
            if (kind not in ("extra", "late") or note.length_s >= 0.45)
            and (kind != "early" or note.onset_s - before.onset_s >= 0.45)
        ]
        kind = chance.choice(possible)
        bar, note_id = note.bar, note.id
        if kind == "unrelated":
            take[index] = replace(blown, pitch=foreign)
        elif kind == "octave_wrong":
            take[index] = replace(blown, pitch=note.pitch + (12 if note.pitch < 72 else -12))
        elif kind == "missed":
            del take[index]
        elif kind == "late":
            take[index] = replace(blown, onset_s=blown.onset_s + 0.22)
        elif kind == "early":
            take[index] = replace(blown, onset_s=blown.onset_s - 0.22)
            take[index - 1] = replace(before, end_s=min(before.end_s, blown.onset_s - 0.23))
        else:
            middle_s = note.onset_s + note.length_s / 2
            take[index] = replace(blown, end_s=middle_s)
            extras.append(Blown(foreign, middle_s, middle_s + 0.15))
            bar, note_id = passage.bar_at(middle_s), None
        planted.append((kind, bar, note_id))
    return sorted([*take.values(), *extras], key=lambda blown: blown.onset_s), planted


def messages_of(take):
    ons = [NoteOn(blown.onset_s, blown.pitch) for blown in take]
    offs = [NoteOff(blown.end_s, blown.pitch) for blown in take]
    return tuple(sorted(offs + ons, key=lambda message: message.at_s))


def write_midi(path, take):
    """960 ticks to the second."""
    track, last = mido.MidiTrack(), 0
    for message in messages_of(take):
        tick = round(message.at_s * 960)
        velocity = 80 if isinstance(message, NoteOn) else 0
        track.append(mido.Message("note_on", note=message.pitch, velocity=velocity, time=tick - last))
        last = tick
    mido.MidiFile(ticks_per_beat=480, tracks=[track]).save(path)
    return path


class Run:
    """A whole practice session on the virtual clock."""

    def __init__(self, state, take):
        machine = VirtualMachine(state, messages_of(take))
        self.events = []
        machine.listen(self.events.append)
        assert machine.perform(StartSession()).ok
        while machine.step():
            pass
        self.origin_s = self.of(PracticeStarted)[0].origin_s
        self.review = self.of(PracticeEnded)[0].review

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    @property
    def mistakes(self):
        return [
            ("rest", m.bar, None) if isinstance(m, HeldRest) else mistake_of(m.to_json())
            for m in self.review.mistakes
        ]


def mistake_of(note):
    kind = note["timing"] if note["pitch"] == "correct" else note["pitch"]
    return None if kind in (None, "on_time") else (kind, note["bar"], note["score_id"])
