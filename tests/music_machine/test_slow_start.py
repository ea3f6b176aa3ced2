"""A machine that is still loading is not taken for one that hangs."""

import threading
from concurrent.futures import Future
from unittest.mock import Mock

import pytest

from music_machine.commands import InterruptSession, Outcome
from music_machine.live import client
from music_machine.live.wire import Devices
from tests.support.takes import state_of, tune


@pytest.mark.parametrize("has_loaded", [False, True])
def test_only_a_machine_that_has_loaded_is_killed_for_a_late_answer(tmp_path, monkeypatch, has_loaded):
    process, answer = Mock(), Future()
    monkeypatch.setattr(client, "spawn", lambda *_: (process, Mock(), ()))
    monkeypatch.setattr(client, "_PATIENCE_S", 0)
    machine = client.LiveMachine(state_of(tune("E4")), Devices(), tmp_path / "machine.log")
    machine._reader, machine.submit = Mock(), lambda _: answer
    if has_loaded:
        machine.report = Mock()
    else:
        threading.Timer(0.05, answer.set_result, [Outcome(True, "")]).start()
    assert machine.perform(InterruptSession()).ok != has_loaded
    assert process.kill.called == has_loaded
