"""The least a program can do: a MIDI note switches on a constant level. Prints when each note came."""

import sys
import time

import rtmidi
import sounddevice

from tests.support.studio import BLOCK, RATE

level, arrivals_s = 0.0, []


def receive(packet, _data):
    global level
    level = 0.2 if packet[0][0] == 0x90 else 0.0
    if level:
        arrivals_s.append(time.perf_counter())


port = rtmidi.MidiIn(rtmidi.API_UNIX_JACK)
port.open_port(0)
port.set_callback(receive)
with sounddevice.OutputStream(
    RATE, BLOCK, channels=2, latency="low", callback=lambda out, *_: out.fill(level)
):
    print("ready", flush=True)
    sys.stdin.readline()
    print(*arrivals_s, flush=True)
