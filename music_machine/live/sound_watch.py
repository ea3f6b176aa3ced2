"""Notices when a sound device that was lost works again."""

import os
import threading
import time
from collections.abc import Callable
from pathlib import Path

from music_machine.live.wire import SoundDevice, SoundHealth
from music_machine.processes.child import spawn

_FIRST_PAUSE_S, _LONGEST_PAUSE_S, _SLOWING = 2.0, 10.0, 1.1
_CHECK_PATIENCE_S = 10.0


def working_now(devices: frozenset[SoundDevice]) -> frozenset[SoundDevice]:
    process, sender, messages = spawn("music_machine.live.sound_check", Path(os.devnull))
    # Opening a device that is half gone can hang.
    giving_up = threading.Timer(_CHECK_PATIENCE_S, process.kill)
    giving_up.daemon = True
    giving_up.start()
    sender.send(devices)
    answers = [answer for answer in messages if isinstance(answer, frozenset)]
    process.wait()
    giving_up.cancel()
    sender.close()
    return answers[0] if answers else frozenset()


class SoundWatch:
    """Tries lost sound devices in the background until they work again.

    It looks only for devices that have worked in this run, and only while the machine is `at_rest`.
    """

    def __init__(self, at_rest: Callable[[], bool], take_up: Callable[[], None]) -> None:
        self._at_rest = at_rest
        self._take_up = take_up
        self._have_worked = self._lost = frozenset[SoundDevice]()
        self._looking = False
        self._lock = threading.Lock()

    def note(self, health: SoundHealth) -> None:
        with self._lock:
            self._have_worked |= health.working
            self._lost = health.failing & self._have_worked
            if self._lost and not self._looking:
                self._looking = True
                threading.Thread(target=self._look, daemon=True, name="sound watch").start()

    def forget(self) -> None:
        self.note(SoundHealth())

    def _look(self) -> None:
        pause_s = _FIRST_PAUSE_S
        while True:
            time.sleep(pause_s)
            with self._lock:
                self._looking = bool(lost := self._lost)
            if not lost:
                return
            if self._at_rest():
                pause_s = min(_LONGEST_PAUSE_S, pause_s * _SLOWING)
                if working_now(lost) & self._lost and self._at_rest():
                    self._take_up()
