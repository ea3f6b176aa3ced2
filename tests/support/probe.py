"""A MIDI instrument and a recorder on the JACK server, in a process of their own."""

import multiprocessing
import subprocess
import time
from contextlib import contextmanager

from music_machine.instruments.midi_binding import JACK, load_binding
from tests.support.studio import BLOCK, RATE, jack_ports, sound_ports

_THRESHOLD = 0.002
_QUIET_BLOCKS = 6


class _Probe:
    """Keeps the onset of each sound after a silence: its sample, and the time at which it was recorded."""

    def __init__(self):
        import numpy as np
        import sounddevice

        self.onsets, self.blocks, self.keep_sound = [], [], False
        self._np, self._position, self._quiet, self._port = np, 0, _QUIET_BLOCKS, None
        before = set(jack_ports())
        self._stream = sounddevice.InputStream(RATE, BLOCK, channels=1, latency="low", callback=self._hear)
        self._stream.start()
        (self._input,) = set(jack_ports()) - before

    def _hear(self, block, frames, _times, _status):
        now_s = time.perf_counter()
        loud = self._np.flatnonzero(abs(block[:, 0]) > _THRESHOLD)
        if len(loud) and self._quiet >= _QUIET_BLOCKS:
            self.onsets.append((self._position + int(loud[0]), now_s + int(loud[0]) / RATE))
        if self.keep_sound:
            self.blocks.append(block[:, 0].copy())
        self._quiet = 0 if len(loud) else self._quiet + 1
        self._position += frames

    def listen(self, keep_sound=False):
        ours = self._input.partition(":")[0] + ":"
        output = next(p for p in sound_ports() if p.endswith(":out_0") and not p.startswith(ours))
        subprocess.run(["jack_connect", output, self._input], capture_output=True, check=False)
        self.onsets, self.blocks, self.keep_sound = [], [], keep_sound

    def chatter(self, sound):
        """Plays it round and round into the other program's microphone."""
        import sounddevice

        before = set(jack_ports())
        sounddevice.play(sound, RATE, loop=True, blocksize=BLOCK)
        (output,) = set(jack_ports()) - before
        for port in sound_ports():
            if port != self._input and ":in_" in port:
                subprocess.run(["jack_connect", output, port], capture_output=True, check=True)

    def heard(self):
        return list(self.onsets)

    def recorded_s(self):
        return len(self.blocks) * BLOCK / RATE

    def sound(self):
        return self._np.concatenate(list(self.blocks))

    def plug_in(self):
        self._port = load_binding().client("MidiOut", JACK, "Test wind controller")
        self._port.open_virtual_port("out")

    def unplug(self):
        self._port.delete()

    def send(self, message):
        self._port.send_message(message)

    def play(self, pitches, hold_s, every_s):
        """Returns the time at which each note was sent."""
        sent_s, begin_s = [], time.perf_counter()
        for index, pitch in enumerate(pitches):
            time.sleep(max(0, begin_s + index * every_s - time.perf_counter()))
            sent_s.append(time.perf_counter())
            self.send([0x90, pitch, 100])
            time.sleep(hold_s)
            self.send([0x80, pitch, 0])
        return sent_s


def _serve(connection, make, arguments):
    served = make(*arguments)
    connection.send("ready")
    while True:
        name, arguments = connection.recv()
        connection.send(getattr(served, name)(*arguments))


class _Remote:
    def __init__(self, connection):
        self._connection = connection

    def __getattr__(self, name):
        def forward(*arguments):
            self._connection.send((name, arguments))
            return self._connection.recv()

        return forward


@contextmanager
def in_own_process(make, *arguments):
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs, make, arguments), daemon=True)
    process.start()
    theirs.close()
    try:
        ours.recv()
        yield _Remote(ours)
    finally:
        process.kill()


def probe():
    return in_own_process(_Probe)
