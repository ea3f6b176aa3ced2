"""Real gloves while a long take is being concluded."""

import threading
import time

import pytest

from music_machine.commands import InterruptSession, StartSession
from music_machine.events import Notice, PracticeEnded
from music_machine.live.runner import Runner
from music_machine.live.wire import Devices, Request, ResumeGloves, Setup, StillHere
from music_machine.practice.conclusion import TakeSoFar
from music_machine.rig.rig import RigSettings
from music_machine.rig.state import RigState
from tests.support.simulated_rig import simulated_rig
from tests.support.studio import wait_for
from tests.support.takes import state_of, tune


@pytest.mark.usefixtures("compiler")
def test_the_gloves_let_go_first_and_stay_armed(tmp_path, monkeypatch):
    sent, may_end, conclude = [], threading.Event(), TakeSoFar.conclude
    monkeypatch.setattr(TakeSoFar, "conclude", lambda *given: may_end.wait(20) and conclude(*given))

    def of(kind):
        return [each for each in sent if isinstance(each, kind)]

    with simulated_rig(tmp_path, "left") as left:
        devices = Devices(False, None, rig=RigSettings((str(left.path),)))
        runner = Runner(Setup(state_of(tune("G4|" * 40), mode="force"), devices, 0.0), sent.append)
        monkeypatch.setattr("music_machine.rig.rig.HOST_SILENT_S", 60)
        monkeypatch.setattr("music_machine.rig.rig._HOST_GONE_S", 60)
        (loop := threading.Thread(target=runner.run)).start()
        try:
            runner.receive(StillHere())
            runner.receive(Request(1, StartSession()))
            wait_for(lambda: runner.receive(ResumeGloves()) or left.pushing)
            notices = len(of(Notice))
            runner.receive(Request(2, InterruptSession()))
            wait_for(lambda: not left.pushing)
            time.sleep(0.8)
            assert not of(PracticeEnded)
            may_end.set()
            wait_for(lambda: of(PracticeEnded))
            time.sleep(0.2)
            assert (of(RigState)[-1].gloves, of(Notice)[notices:]) == ("armed", [])
        finally:
            may_end.set()
            runner.stop()
            loop.join()
