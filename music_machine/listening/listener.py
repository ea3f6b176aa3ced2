"""From the microphone's blocks to notes on the machine's clock, and readings for a meter."""

import math
from dataclasses import replace

from music_machine.audio.echo_path import BLOCK, RATE, power
from music_machine.audio.intake import Intake
from music_machine.audio.signals import Captured
from music_machine.instruments.messages import NoteHeard, NoteOff
from music_machine.listening.meter import READ_EVERY_S, MeterReading
from music_machine.listening.own_sound import OwnSound
from music_machine.listening.transcription import transcriber_for

_BLOCKS_PER_READING = round(READ_EVERY_S * RATE / BLOCK)
_CLIPS_AT = 0.98


class NoteListener:
    """Finds the learner's notes in live sound, leaving out Fipple's own."""

    def __init__(self, piano: bool) -> None:
        self._intake, self._own, self._transcriber = Intake(), OwnSound(), transcriber_for(piano)
        self._blocks = 0
        self._loudest = self._peak = 0.0
        self._sounding: set[int] = set()

    def hear(self, captured: Captured) -> list[NoteHeard | NoteOff | MeterReading]:
        found: list[NoteHeard | NoteOff | MeterReading] = []
        for at_s, heard, outputs in self._intake.add(captured):
            left, origin_s = self._own.subtract(heard, outputs), at_s - self._blocks * BLOCK / RATE
            self._blocks += 1
            for message in self._transcriber.hear(left):
                if kept := self._unless_ours(message):
                    found.append(replace(kept, at_s=round(origin_s + kept.at_s, 4)))
            self._loudest, self._peak = (
                max(self._loudest, power(left)),
                max(self._peak, float(abs(heard).max())),
            )
            if self._blocks % _BLOCKS_PER_READING == 0:
                pitch = self._transcriber.exact_pitch if self._sounding else None
                found.append(
                    MeterReading(10 * math.log10(self._loudest + 1e-10), self._peak > _CLIPS_AT, pitch, at_s)
                )
                self._loudest = self._peak = 0.0
        return found

    def _unless_ours(self, message: NoteHeard | NoteOff) -> NoteHeard | NoteOff | None:
        if isinstance(message, NoteOff):
            began = message.pitch in self._sounding
            self._sounding.discard(message.pitch)
            return message if began else None
        if note := self._own.weighed(message):
            self._sounding.add(note.pitch)
        return note
