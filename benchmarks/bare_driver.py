"""The least a program can do: a MIDI note switches on a constant level. Prints when each note came."""

import sys
import time

import sounddevice

from music_machine.instruments.midi_binding import JACK, load_binding
from tests.support.studio import BLOCK, RATE

level, arrivals_s = 0.0, []


def receive(message):
    global level
    level = 0.2 if message[0] == 0x90 else 0.0
    if level:
        arrivals_s.append(time.perf_counter())


binding = load_binding()
port = binding.client("MidiIn", JACK, "Bare driver", 0)
binding.listen(port, receive)
with sounddevice.OutputStream(
    RATE, BLOCK, channels=2, latency="low", callback=lambda out, *_: out.fill(level)
):
    print("ready", flush=True)
    sys.stdin.readline()
    print(*arrivals_s, flush=True)
