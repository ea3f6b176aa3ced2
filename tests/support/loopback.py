"""A room on the JACK server, in a process of its own: it records the speaker, and feeds the microphone."""

import subprocess
import time
from contextlib import contextmanager

import numpy as np

from tests.support.probe import in_own_process
from tests.support.studio import BLOCK, RATE, jack_ports, sound_ports


class _Loopback:
    """The microphone gets the learner, faint noise, and the speaker's echo. Times count samples."""

    def __init__(self, response):
        import sounddevice

        self.set_response(response)
        self._played = np.zeros_like(self._response)
        self._blocks, self._stamps_s = [np.zeros(BLOCK, np.float32)], [time.perf_counter()]
        self._learner = (0, np.zeros(0, np.float32))
        self._noise = np.random.default_rng(0).standard_normal((997, BLOCK), np.float32) * 1e-3
        before = set(jack_ports())
        self._stream = sounddevice.Stream(RATE, BLOCK, channels=1, latency="low", callback=self._pass_on)
        self._stream.start()
        self._input, self._output = sorted(set(jack_ports()) - before)

    def set_response(self, response):
        parts = np.pad(response, (0, -len(response) % BLOCK)).reshape(-1, BLOCK)
        self._response = np.fft.rfft(parts, 2 * BLOCK).astype(np.complex64)

    def _pass_on(self, speaker, microphone, _frames, _times, _status):
        position = self.position()
        self._stamps_s.append(time.perf_counter())
        self._blocks.append(speaker[:, 0].copy())
        self._played[1:] = self._played[:-1]
        self._played[0] = np.fft.rfft(np.tanh(np.concatenate(self._blocks[-2:])))
        heard = np.fft.irfft((self._played * self._response).sum(axis=0))[BLOCK:]
        start, speech = self._learner
        if position >= start:
            part = speech[position - start : position - start + BLOCK]
            heard[: len(part)] += part
        microphone[:, 0] = heard + self._noise[len(self._blocks) % len(self._noise)]

    def connect(self):
        """To the other PortAudio program. False until it has both a speaker and a microphone."""
        theirs = [port for port in sound_ports() if port not in (self._input, self._output)]
        speakers, microphones = ([port for port in theirs if way in port] for way in (":out_", ":in_"))
        links = [*((port, self._input) for port in speakers[:1]), *((self._output, p) for p in microphones)]
        for link in links if speakers and microphones else ():
            subprocess.run(["jack_connect", *link], capture_output=True, check=False)
        return bool(speakers and microphones)

    def position(self):
        return len(self._blocks) * BLOCK

    def say(self, speech):
        """Returns the sample at which it begins."""
        self._learner = (self.position() + 2 * BLOCK, speech)
        return self._learner[0]

    def recorded(self, since):
        return np.concatenate([np.zeros(0, np.float32), *self._blocks[since // BLOCK :]])[since % BLOCK :]

    def system_time_s(self, sample):
        return self._stamps_s[sample // BLOCK] + sample % BLOCK / RATE


@contextmanager
def loopback(acoustics):
    with in_own_process(_Loopback, acoustics.response()) as room:
        yield room
