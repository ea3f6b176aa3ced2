"""Keyboards and wind controllers as they really send, live and in a file."""

import math
import sys
import threading
from types import SimpleNamespace

import mido
import pytest

from music_machine.instruments.messages import NoteOff, NoteOn
from music_machine.instruments.midi_decoder import MidiDecoder
from music_machine.instruments.midi_ports import MidiPorts
from music_machine.whole_take.recording import read_recording


def key(pitch, start_s, end_s, channel=0):
    return [(start_s, [0x90 | channel, pitch, 80]), (end_s, [0x80 | channel, pitch, 0])]


def control(at_s, controller, value):
    return [(at_s, [0xB0, controller, value])]


def bend(at_s, semitones, reach=2):
    value = min(16383, round(8192 + 8192 * semitones / reach))
    return [(at_s, [0xE0, value & 127, value >> 7])]


def curve(start_s, end_s, semitones_at, reach=2):
    steps = round((end_s - start_s) / 0.005)
    return [bend(start_s + n * 0.005, semitones_at(n * 0.005), reach)[0] for n in range(steps + 1)]


def glide(start_s, length_s, first, last, reach=2):
    return curve(start_s, start_s + length_s, lambda s: first + (last - first) * s / length_s, reach)


def saved(path, messages):
    track, last = mido.MidiTrack(), 0
    for at_s, data in sorted(messages, key=lambda message: message[0]):
        track.append(mido.Message.from_bytes(data, time=round(at_s * 1000) - last))
        last = round(at_s * 1000)
    mido.MidiFile(ticks_per_beat=500, tracks=[track]).save(path)
    return path


@pytest.fixture(params=["live", "file"])
def notes(request, tmp_path):
    """Pitch, onset and end, to a tenth of a second."""

    def live(messages, wind):
        decoder, begun = MidiDecoder(wind), {}
        for at_s, data in sorted(messages, key=lambda message: message[0]):
            for playing in decoder.decode(data, at_s):
                if isinstance(playing, NoteOn):
                    begun[playing.pitch] = playing.at_s
                elif isinstance(playing, NoteOff):
                    yield begun.pop(playing.pitch), playing.at_s, playing.pitch, 80
        assert not begun

    def read(messages, wind=True):
        if request.param == "live":
            found = sorted(live(messages, wind))
        else:
            found = read_recording(saved(tmp_path / "take.mid", messages), wind).notes
        return [(pitch, round(onset_s, 1), round(end_s, 1)) for onset_s, end_s, pitch, _ in found]

    return read


BREATH = control(0, 2, 70)


@pytest.mark.parametrize("apart_s", [0, 0.002, 0.02])
def test_a_layered_key_is_one_note_until_its_last_release(notes, apart_s):
    layers = [
        m for at_s in (0, 1) for m in key(60, at_s, at_s + 0.5) + key(60, at_s + apart_s, at_s + 0.8, 3)
    ]
    assert notes(layers, wind=False) == [(60, 0, 0.8), (60, 1, 1.8)]


def test_a_key_struck_again_on_another_channel_is_a_new_note(notes):
    assert notes(key(60, 0, 0.7) + key(60, 0.5, 1, 1), wind=False) == [(60, 0, 0.5), (60, 0.5, 1)]


def test_the_drum_channel_counts_only_where_it_is_the_only_one(notes):
    assert notes(key(64, 0, 1, 9) + key(65, 1, 2, 9)) == [(64, 0, 1), (65, 1, 2)]
    assert notes(key(64, 0, 1) + key(42, 0.5, 0.6, 9)) == [(64, 0, 1)]


def test_a_take_on_the_drum_channel_says_so(tmp_path):
    assert "drum channel" in read_recording(saved(tmp_path / "take.mid", key(64, 0, 1, 9))).warnings[0]


def test_a_slur_by_bend_has_the_range_that_was_set(notes):
    reach = control(0, 101, 0) + control(0, 100, 0) + control(0, 6, 12)
    slurs = glide(0.5, 0.03, 0, 5, 12) + glide(1, 0.03, 5, -3, 12) + glide(1.5, 0.03, -3, 0, 12)
    assert notes(reach + key(67, 0, 2) + slurs) == [(67, 0, 0.5), (72, 0.5, 1), (64, 1, 1.5), (67, 1.5, 2)]


def test_the_bend_of_the_last_slur_does_not_reach_the_next_note(notes):
    playing = key(60, 0, 0.98) + bend(0.5, 2) + bend(0.99, 0) + key(64, 1, 2)
    assert notes(playing) == [(60, 0, 0.5), (62, 0.5, 1), (64, 1, 2)]


@pytest.mark.parametrize(("depth", "hertz"), [(0.3, 4), (0.6, 4), (1, 5), (1, 7)])
def test_vibrato_makes_no_notes(notes, depth, hertz):
    vibrato = curve(0.2, 1.9, lambda s: depth * math.sin(2 * math.pi * hertz * s))
    assert notes(BREATH + key(69, 0, 2) + vibrato) == [(69, 0, 2)]


def test_a_slur_with_vibrato_is_one_note(notes):
    slur = curve(0.5, 1.9, lambda s: 1 + 0.3 * math.sin(2 * math.pi * 5 * s))
    assert notes(BREATH + key(69, 0, 2) + slur) == [(69, 0, 0.5), (70, 0.5, 2)]


def test_a_slide_makes_no_note_of_what_it_passes(notes):
    assert [note[0] for note in notes(BREATH + key(69, 0, 2) + glide(0.5, 0.4, 0, -2))] == [69, 67]


def test_a_keyboards_wheel_makes_no_notes(notes):
    assert notes(key(60, 0, 2) + glide(0.5, 0.15, 0, 2) + glide(1.5, 0.02, 2, 0)) == [(60, 0, 2)]
    flick = bend(0.5, 2) + bend(1.5, 0)
    assert notes(key(60, 0, 2) + flick, wind=False) == [(60, 0, 2)]
    assert notes(key(60, 0, 2) + key(64, 0, 2) + flick) == [(60, 0, 2), (64, 0, 2)]


@pytest.mark.parametrize("controller", [2, 11])
def test_breath_decides_whether_a_fingering_sounds(notes, controller):
    levels = {0: 60, 0.4: 0, 0.5: 70, 0.9: 1, 2.2: 50, 2.8: 0}
    breath = [m for at_s, level in levels.items() for m in control(at_s, controller, level)]
    playing = breath + key(60, 0, 1) + key(61, 1, 2) + key(62, 2, 3)
    assert notes(playing) == [(60, 0, 0.4), (60, 0.5, 0.9), (62, 2.2, 2.8)]
    assert notes(playing, wind=False) == [(60, 0, 1), (61, 1, 2), (62, 2, 3)]


def test_a_breath_controller_that_is_only_reset_silences_nothing(notes):
    assert notes(control(0, 2, 0) + control(0, 11, 127) + key(60, 0.5, 1)) == [(60, 0.5, 1)]
    assert notes(control(0, 2, 0) + key(60, 0.5, 1)) == [(60, 0.5, 1)]


def test_a_live_slur_is_reported_though_no_message_follows(monkeypatch):
    callbacks, played, slurred, clock = [], [], threading.Event(), [0.0]
    port = SimpleNamespace(
        get_ports=lambda: ["Pipe"], open_port=lambda *_: None, set_callback=callbacks.append
    )
    rtmidi = SimpleNamespace(get_compiled_api=lambda: [2], MidiIn=lambda *_: port, RtMidiError=OSError)
    monkeypatch.setitem(sys.modules, "rtmidi", rtmidi)

    def play(playing):
        played.append(playing)
        if len(played) == 3:
            slurred.set()

    ports = MidiPorts("", lambda: clock[0], play, print)
    for clock[0], data in [(0, [0x90, 60, 127]), *bend(1, 2)]:
        callbacks[0]((data, 0), None)
    clock[0] = 1.2
    assert slurred.wait(10)
    assert played == [NoteOn(0, 60, 1), NoteOff(1, 60), NoteOn(1, 62, 1)]
    assert ports.known_after_s >= 0.09
