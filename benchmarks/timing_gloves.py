"""Gloves that note the time of each command. They are made inside the machine's process."""

import json
import time

from music_machine.instruments.midi_decoder import MidiDecoder


class TimingGloves:
    def __init__(self, path):
        self._path = path
        self._arrivals_s, self._pushes_s = [], []
        decode = MidiDecoder.decode

        def stamped(decoder, message, at_s):
            if message[0] == 0x90:
                self._arrivals_s.append(time.perf_counter())
            return decode(decoder, message, at_s)

        MidiDecoder.decode = stamped

    def move(self, guide):
        if guide.direction != "release":
            self._pushes_s.append(time.perf_counter())

    def release(self, now_s):
        self._path.write_text(json.dumps({"arrivals_s": self._arrivals_s, "pushes_s": self._pushes_s}))
