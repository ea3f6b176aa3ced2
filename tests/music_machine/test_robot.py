import signal

import numpy as np
import pytest

from music_machine import commands
from music_machine.audio.signals import Speak
from music_machine.instruments.midi_binding import JACK, load_binding
from music_machine.live.wire import Devices, Pose
from music_machine.robot.performer import Performer, RobotSettings
from tests.support.probe import in_own_process
from tests.support.studio import live, wait_for
from tests.support.takes import state_of, tune


def perform(performer, until_s):
    sent, now_s = [], 0.0
    while now_s <= until_s:
        sent += [(round(now_s, 3), message) for message in performer.advance(now_s) if len(message) == 3]
        now_s = performer.deadline_s
    return sent


def test_keys_rise_early_enough_for_a_mechanical_finger():
    performer = Performer(RobotSettings("robot"))
    performer.play(1, state_of(tune("C C D z", tempo=60)).passage().notes)
    assert perform(performer, 9) == [
        (1, (0x90, 60, 69)),
        (1.89, (0x80, 60, 0)),
        (2, (0x90, 60, 69)),
        (2.98, (0x80, 60, 0)),
        (3, (0x90, 62, 69)),
        (4, (0x80, 62, 0)),
    ]


def test_the_mouth_follows_the_loudness_and_shuts():
    performer = Performer(RobotSettings("robot", channel=3, mouth_controller=20, mood_controller=21))
    performer.mood = "thinking"
    performer.lips.follow(0.5, np.repeat(np.float32([0.05, 0.3]), 500), 1000, now_s=0)
    sent = perform(performer, 3)
    assert [message for _, message in sent if message[1] == 21] == [(0xB2, 21, 2)]
    times_s, openings = zip(*((at_s, message[2]) for at_s, message in sent if message[1] == 20), strict=True)
    assert times_s == pytest.approx((0, 0.5, 1, 1.5), abs=0.021)
    assert openings[0] == openings[3] == 0 < openings[1] < openings[2] == 127


class Piano:
    def __init__(self):
        binding, self._messages = load_binding(), []
        self._port = binding.client("MidiIn", JACK, "Test robot")
        binding.listen(self._port, lambda message: self._messages.append(tuple(message)))
        self._port.open_virtual_port("in")

    def messages(self):
        return list(self._messages)

    def held(self):
        keys = {key: status for status, key, _ in self.messages() if status in (0x80, 0x90)}
        return [key for key, status in keys.items() if status == 0x90]


@pytest.fixture
def piano(jack):
    with in_own_process(Piano) as robot:
        yield robot


@pytest.mark.parametrize("way_out", ["stop", "mute", "close", "kill", "kill while closing"])
def test_no_note_is_left_hanging(piano, tmp_path, way_out):
    """The note is eight minutes long, so it cannot end by itself while the test waits."""
    devices = Devices(robot=RobotSettings("test ROBOT", mouth_controller=20, mood_controller=21))
    with live(tmp_path, state_of(tune("E16-|" * 9 + "E16", "16/4", 20)), devices) as (machine, _):
        machine.perform(commands.PlayReference())
        machine.send(Pose("speaking"))
        machine.send(Speak(0, np.full(80_000, 0.5, "f"), 16_000))
        wait_for(lambda: piano.held() == [64] and {(0xB0, 20, 127), (0xB0, 21, 3)} <= set(piano.messages()))
        if way_out in ("stop", "mute"):
            mute = commands.SetVolume(channel="reference", muted=True)
            machine.perform(commands.InterruptSession() if way_out == "stop" else mute)
        elif way_out == "kill while closing":
            machine.process.send_signal(signal.SIGSTOP)
        elif way_out == "kill":
            machine.process.kill()
        if way_out in ("close", "kill while closing"):
            machine.close()
        wait_for(lambda: not piano.held())
