import sys
import threading
from types import SimpleNamespace

import pytest

from music_machine.instruments import midi_binding, midi_ports
from music_machine.instruments.keyboard_flute import KeyboardFlute, number_key_for
from music_machine.instruments.messages import Breath, NoteOff, NoteOn, Pedal
from music_machine.instruments.midi_decoder import MidiDecoder
from music_machine.instruments.take import take_of
from music_machine.processes.waiting import wait_until
from music_machine.whole_take.recording import read_recording
from songs.flute import playable
from tests.support.studio import PATIENCE_S
from tests.support.takes import Blown, write_midi


def sounded(*keys):
    """A key goes down, or with a leading ~ up. An ending is a negative pitch."""
    flute = KeyboardFlute()
    changes = [
        m for key in keys for m in (flute.release(key[1:], 0) if key[0] == "~" else flute.press(key, 0))
    ]
    return [message.pitch if isinstance(message, NoteOn) else -message.pitch for message in changes]


def test_holes_and_breath():
    assert sounded("s", "d") == []
    assert sounded("s", "d", "space", "space", "k", "~d", "shift", "~shift", "~space") == [
        67,
        -67,
        69,
        -69,
        81,
        -81,
        69,
        -69,
    ]
    assert sounded("s", "shift") == [81]


def test_number_keys_play_every_note_of_the_flute():
    for pitch in filter(playable, range(128)):
        label = number_key_for(pitch)
        assert sounded(*["shift"] * (len(label) - 1), label[-1]) == [pitch]


def test_rolling_from_one_number_key_to_the_next():
    assert sounded("1", "2", "~1", "~2", "shift") == [60, -60, 62, -62]


def test_both_kinds_of_release_and_the_breath_controller():
    decoder = MidiDecoder()
    messages = [
        [0x93, 60, 127],
        [0xB3, 2, 127],
        [0xB3, 11, 0],
        [0x93, 60, 0],
        [0x90, 62, 127],
        [0x80, 62, 9],
        [0xF8],
    ]
    assert [playing for message in messages for playing in decoder.decode(message, 1)] == [
        NoteOn(1, 60, 1),
        Breath(1, 1),
        NoteOff(1, 60),
        NoteOn(1, 62, 1),
        NoteOff(1, 62),
    ]


def test_overlapping_repeats_in_a_take_stay_two_notes(tmp_path):
    take = take_of(
        read_recording(write_midi(tmp_path / "take.mid", [Blown(60, 0, 0.6), Blown(60, 0.5, 1)])).notes, ()
    )
    assert [(type(m), m.at_s) for m in take] == [(NoteOn, 0), (NoteOff, 0.5), (NoteOn, 0.5), (NoteOff, 1)]


def test_a_pedal_is_reported_once_each_way_and_lifted_when_unplugged():
    decoder = MidiDecoder()
    sent = [pedal for value in (70, 127, 10, 0, 127) for pedal in decoder.decode([0xB0, 64, value], 0)]
    assert sent + decoder.release_all(1) == [Pedal(64, True), Pedal(64, False)] * 2


def test_resetting_the_controllers_lifts_the_pedal_and_leaves_the_notes():
    decoder = MidiDecoder()
    decoder.decode([0x90, 60, 64], 0)
    decoder.decode([0xB0, 64, 127], 0)
    assert decoder.decode([0xB0, 121, 0], 1) == [Pedal(64, False)]


@pytest.mark.parametrize("controller", [120, 123, 124, 125, 126, 127])
def test_every_mode_message_but_two_ends_the_notes(controller):
    decoder = MidiDecoder()
    decoder.decode([0x90, 60, 64], 0)
    assert decoder.decode([0xB0, controller, 0], 1) == [NoteOff(1, 60)]


def watch_ports(monkeypatch, api, names):
    """With a stand-in for RtMidi. The notices, and the threads that used it."""
    told, threads = [], set()

    def midi_in(*_):
        threads.add(threading.current_thread())
        return SimpleNamespace(
            get_ports=lambda: threads.add(threading.current_thread()) or [*names],
            **dict.fromkeys(("open_port", "set_callback", "delete"), lambda *_: None),
        )

    rtmidi = SimpleNamespace(get_compiled_api=lambda: [api], MidiIn=midi_in, RtMidiError=OSError)
    monkeypatch.setitem(sys.modules, "rtmidi", rtmidi)
    midi_ports.MidiPorts("", lambda: 0, print, told.append)
    return told, threads


def test_on_windows_a_port_that_moves_up_the_list_stays_open(monkeypatch):
    told, _ = watch_ports(monkeypatch, midi_binding.WINDOWS_MM, names := ["Pad 0", "Piano 1"])
    names[:] = ["Piano 0"]
    assert wait_until(lambda: told[2:], PATIENCE_S)
    assert [text.partition(".")[0] for text in told[2:]] == ["MIDI input Pad was unplugged"]


def test_on_macos_twins_are_both_heard_and_one_thread_does_all_the_looking(monkeypatch):
    told, threads = watch_ports(monkeypatch, midi_binding.CORE_MIDI, names := ["Piano"] * 2)
    assert len(told) == 2
    names.append("Wind")
    assert wait_until(lambda: told[2:], PATIENCE_S) and len(threads) == 1
