"""Whichever binding this Python has. `.ci/try-newest-python` runs these with the other one."""

import sys

import pytest

from music_machine.instruments.midi_binding import ALSA, JACK, PortError, load_binding
from music_machine.instruments.midi_ports import open_scanners
from tests.support.probe import in_own_process
from tests.support.studio import wait_for


class Ends:
    """Two ends of one cable."""

    def __init__(self):
        self._binding, self._heard = load_binding(), []
        self._out = self._binding.client("MidiOut", JACK, "Test cable")
        self._out.open_virtual_port("out")

    def connect(self, port):
        try:
            self._in = self._binding.client("MidiIn", JACK, "Test listener", port)
        except PortError:
            return False
        self._binding.listen(self._in, self._heard.append)
        return True

    def send(self, *messages):
        for message in messages:
            self._out.send_message(message)
        return list(self._heard)


def test_messages_arrive_whole_and_the_clock_is_left_out(jack):
    with in_own_process(Ends) as ends:
        assert ends.connect(0)
        wait_for(lambda: ends.send((0xFE,), (0xF8,), (0xC0, 5)))
        ends.send((0x90, 60, 100), (0xB0, 64, 127))
        wait_for(lambda: ends.send()[-2:] == [[0x90, 60, 100], [0xB0, 64, 127]])
        assert {message[0] for message in ends.send()} == {0xC0, 0x90, 0xB0}


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
def test_a_midi_system_that_is_not_running_gets_no_scanner():
    told = []
    scanners = open_scanners("MidiIn", told.append)
    if told:
        pytest.skip(told[0])
    assert scanners.keys() <= {ALSA}


def test_without_a_binding_midi_is_off_and_the_fix_is_named(monkeypatch):
    for name in ("rtmidi", "supriya_midi"):
        monkeypatch.setitem(sys.modules, name, None)
    told = []
    assert open_scanners("MidiIn", told.append) == {}
    assert len(told) == 1 and "libasound2" in told[0]
