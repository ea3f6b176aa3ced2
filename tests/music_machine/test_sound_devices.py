"""Choosing and opening devices, with a stand-in for PortAudio that has fussy ones."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

from music_machine.audio import devices
from music_machine.audio.clock import SampleClock
from music_machine.audio.output import SoundOutput
from music_machine.audio.signals import Captured, SoundDevices, Speak
from music_machine.audio.timbres.bank import bank_of
from music_machine.instruments.messages import NoteOn
from music_machine.instruments.tones import timbre_of
from music_machine.live.sound import Sound
from music_machine.live.wire import Devices
from tests.support.takes import state_of, tune

STATE = state_of(tune("C"))
DEVICES = [
    {
        "index": index,
        "name": name,
        "max_input_channels": ins,
        "max_output_channels": outs,
        "default_samplerate": rate,
    }
    for index, (name, ins, outs, rate) in enumerate(
        [("Speakers", 0, 2, 48_000), ("Robot USB", 0, 1, 22_050), ("Array", 4, 0, 44_100)]
    )
]


@pytest.fixture
def streams(monkeypatch):
    opened = {}

    def stream(device, samplerate, channels, callback, blocksize, **_):
        offered = DEVICES[device]
        if samplerate != offered["default_samplerate"] or channels < offered["max_input_channels"]:
            raise OSError
        opened[offered["name"]] = lambda level=0: (
            callback(block := np.full((blocksize, channels), level, "f"), blocksize, None, None) or block
        )
        return SimpleNamespace(latency=0.01, start=lambda: None)

    def query_devices(kind=None):
        return {"input": DEVICES[2], "output": DEVICES[0], None: DEVICES}[kind]

    portaudio = SimpleNamespace(
        InputStream=stream, OutputStream=stream, query_devices=query_devices, PortAudioError=OSError
    )
    monkeypatch.setitem(sys.modules, "sounddevice", portaudio)
    return opened


def test_speech_has_its_own_output_and_both_outputs_go_with_the_microphone(streams):
    sent = []
    sound = Sound(
        Devices(microphone="", speech_output="robot"), STATE, SampleClock(0), sent.append, pytest.fail
    )
    sound.speak(Speak(0, np.full(9000, 0.5, "f"), 22_050), lambda _: None)
    assert not streams["Speakers"]().any() and streams["Robot USB"]().all()
    bank_of(None).sample(timbre_of(STATE.instrument), 69).result()
    sound.follow(NoteOn(0, 69))
    assert streams["Speakers"]().any()
    streams["Array"](0.25)
    assert sent[0] == SoundDevices(output=True, microphone=True) and isinstance(sent[1], Captured)
    assert (sent[1].microphone.rate, set(sent[1].microphone.samples)) == (44_100, {0.25})
    assert [(block.rate, *block.samples.any(axis=0)) for block in sent[1].outputs] == [
        (48_000, True, False),
        (22_050, True, True),
    ]


def test_a_device_that_is_not_there_takes_away_that_part_alone(streams):
    sent, told = [], []
    Sound(Devices(microphone="Headset", speech_output="Teo"), STATE, SampleClock(0), sent.append, told.append)
    assert sent == [SoundDevices(output=True, microphone=False)]
    assert "Speakers, Robot USB" in told[0] and "Array" in told[1]


@pytest.mark.parametrize("name", ["", "speakers"])
@pytest.mark.parametrize(("wasapi_opens", "rate"), [(True, 48_000), (False, 44_100)])
def test_on_windows_wasapi_is_tried_before_mme(monkeypatch, name, wasapi_opens, rate):
    listed = [DEVICES[0] | {"default_samplerate": 44_100}, DEVICES[0] | {"index": 1}]

    def stream(device, **_):
        if device and not wasapi_opens:
            raise OSError
        return SimpleNamespace(latency=0.01, start=lambda: None)

    portaudio = SimpleNamespace(
        OutputStream=stream,
        query_devices=lambda kind=None: listed[0] if kind else listed,
        query_hostapis=lambda: [
            {"name": name, "devices": [index], "default_output_device": index}
            for index, name in enumerate(["MME", "Windows WASAPI"])
        ],
        PortAudioError=OSError,
    )
    monkeypatch.setitem(sys.modules, "sounddevice", portaudio)
    monkeypatch.setattr(devices, "sys", SimpleNamespace(platform="win32"))
    assert SoundOutput(SampleClock(0), name).mixer.rate == rate
