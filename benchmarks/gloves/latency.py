"""From a finger's change on the wire to a servo's command on the wire, while the voice is at work."""

import threading
import time

import numpy as np

from benchmarks.busy_workshop import (
    NOTE_EVERY_S,
    WRONG_PITCHES,
    busy_studio,
    delays_ms,
    keep_voice_busy,
    run_workshop,
    spread,
)
from fipple.settings.rig import Boards
from fipple.workshop.local import Options
from music_machine import commands
from music_machine.events import Notice
from music_machine.judging.settling import SETTLING_S
from music_machine.live.wire import ResumeGloves
from music_machine.processes.priority import ask_for_prompt_turns
from music_machine.rig.serial_link.frames import FrameDecoder
from music_machine.rig.serial_link.messages import FLUTE, LEFT, RIGHT, Move, Playing, unpack
from music_machine.rig.simulated.pty_rig import PtyRig
from songs.flute import fingering_of
from tests.support.probe import in_own_process, probe

NOTES = 400
NOTES_IN_A_BREATH = 20


class TappedRig:
    """A simulated board that notes when finger changes leave it, and when pushes reach it."""

    def __init__(self):
        ask_for_prompt_turns()
        self._rig = PtyRig(LEFT | RIGHT | FLUTE, lambda *_: None)
        self._changes_s, self._pushes_s, self._holes = [], [], 0
        self._sent, self._received = FrameDecoder(), FrameDecoder()
        core = self._rig._core
        receive, take_output = core.receive, core.take_output
        core.receive = lambda data, now_us: receive(self._note(data, self._received), now_us)
        core.take_output = lambda: self._note(take_output(), self._sent)
        threading.Thread(target=self._run, daemon=True).start()

    def _run(self):
        while True:
            self._rig.step()

    def _note(self, data, decoder):
        now_s = time.perf_counter()
        for message in map(unpack, decoder.feed(data)):
            if isinstance(message, Move) and any(message.levels):
                self._pushes_s.append(now_s)
            elif isinstance(message, Playing) and message.holes != self._holes:
                self._holes = message.holes
                self._changes_s.append(now_s)
        return data

    def path(self):
        return self._rig.path

    def play(self, count):
        self._changes_s, self._pushes_s = [], []
        for number in range(count):
            self._rig.covered, self._rig.breath_pa = fingering_of(WRONG_PITCHES[(number + 1) % 2]), 60
            time.sleep(NOTE_EVERY_S)
            if number % NOTES_IN_A_BREATH == 0:
                self._rig.breath_pa = 0
                time.sleep(NOTE_EVERY_S)
        self._rig.breath_pa = 0
        return self._changes_s, self._pushes_s


def measure():
    def drive(room):
        machine, holds = room.machine, []
        machine.listen(
            lambda event: isinstance(event, Notice) and "let go" in event.text and holds.append(event)
        )
        keep_voice_busy(room, instrument)
        machine.perform(commands.DefineHapticPreset(name="wrong_only", guide=("wrong_notes",)))
        for mode in ("wrong_only", "free_adaptive"):
            machine.perform(commands.SetHapticMode(mode=mode))
            machine.perform(commands.StartSession())
            machine.send(ResumeGloves())
            time.sleep(4)
            changes_s, pushes_s = rig.play(NOTES)
            beyond_ms = delays_ms(np.array(changes_s), pushes_s) - 1000 * SETTLING_S
            print(f"Wire to wire, {machine.state.haptics.timing}, ms beyond settling: {spread(beyond_ms)}")
            machine.perform(commands.InterruptSession())
        print(f"The gloves let go unasked {len(holds)} times.", *(hold.text for hold in holds))

    with busy_studio(aloud=True), probe() as instrument, in_own_process(TappedRig) as rig:
        run_workshop(Options(boards=Boards((rig.path(),))), True, drive)
