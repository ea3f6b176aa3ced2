"""The speed of the teacher's voice, measured on its sound."""

from concurrent.futures import Future
from unittest.mock import MagicMock

import numpy as np
import pytest
import soxr

from fipple.studio.live.speech import BrowserSpeech
from manager.dialogue.speech_output import TextOnlySpeech
from manager.functions.catalogue import checked
from manager.journal.reading import read_recording
from manager.replay.happenings import happenings
from manager.voice.hearing.turns import Situation
from manager.voice.live import LiveVoice
from manager.voice.speaking.clip import pause_after_s
from manager.voice.speaking.pace import at_speed
from manager.voice.speaking.piper import DEFAULT_VOICE
from manager.voice.speaking.speaker import Synthesise, Synthesised, VoiceSpeed
from manager.voice.speaking.synthesiser import Synthesiser
from manager.voice.wire import VoiceSettings
from music_machine.commands import SetVoiceSpeed, StartSession
from music_machine.events import StateChanged
from music_machine.machine import Machine
from songs.errors import BadInput
from tests.support.acoustics import text_of
from tests.support.command import fipple, read_journal, replays_exactly
from tests.support.lessons import Room
from tests.support.model_server import ModelServer, call, text
from tests.support.takes import state_of

RATE = 16_000
TONE = (0.2 * np.sin(2 * np.pi * 220 * np.arange(2 * RATE) / RATE)).astype(np.float32)


@pytest.mark.parametrize("speed", [0.6, 0.85, 1, 1.4])
def test_the_length_changes_and_the_pitch_stays(speed):
    sound = at_speed(TONE, RATE, speed)
    assert len(sound) == round(len(TONE) / speed)
    assert np.abs(np.fft.rfft(sound)).argmax() * RATE / len(sound) == pytest.approx(220, abs=2)
    assert np.flatnonzero(np.abs(sound) > 0.05)[-1] > len(sound) - 0.06 * RATE
    assert len(at_speed(TONE[:0], RATE, speed)) == 0


@pytest.mark.parametrize("voice", [DEFAULT_VOICE, "system"])
def test_real_voices_are_still_understood(need, transcriber, voice):
    need("espeak-ng")
    said = Synthesise(0, "This is the first lesson of the day.")
    done = Synthesiser(voice, None, print, pytest.fail).synthesise(said)
    for speed in (0.6, 1.4):
        sound = soxr.resample(at_speed(done.samples, done.rate, speed), done.rate, 48_000)
        assert "first" in text_of(transcriber, sound).lower()


@pytest.mark.parametrize("ahead", [False, True])
def test_the_workshops_voice_follows_the_machine(library, tmp_path, ahead):
    machine = Machine(state_of(library.find("twinkle")))
    link = MagicMock(state=machine.state, now_s=lambda: 0.0)
    voice = LiveVoice(VoiceSettings(tmp_path, Situation()), link, MagicMock(), TextOnlySpeech(), print)
    [follow] = link.listen.call_args.args
    for event in machine.perform(SetVoiceSpeed(speed=0.8), 0)[1]:
        follow(event)
    speaker, sound = voice.speaker, Synthesised(0, TONE, RATE, 0)
    speaker.voiced_ahead = {"Hello.": sound} if ahead else {}
    speaker.take(VoiceSpeed((0.01, 0.05)), 0)
    speaker.say("Hello.", 0)
    speaker.advance(0)
    speaker.take(sound, 0)
    [spoken] = link.send.call_args.args
    assert len(spoken.samples) / RATE == pytest.approx(2.5 + pause_after_s("Hello."))


def test_the_studio_waits_for_the_slower_sound():
    (made := Future()).set_result(Synthesised(0, TONE, RATE, 0))
    speech = BrowserSpeech(outbox := MagicMock(), lambda _: made, aloud=True)
    speech.speed = 0.8
    speech.say("Hello.", 0)
    speech.advance(0)
    assert len(outbox.sound.call_args.args[2]) / RATE == 2.5 < speech.deadline_s


def test_a_take_goes_on(library):
    machine = Machine(state_of(library.find("twinkle")))
    machine.perform(StartSession(), 0)
    outcome, _ = machine.perform(SetVoiceSpeed(speed=1.4), 0)
    assert outcome.ok and (machine.state.activity, machine.state.voice_speed) == ("practice", 1.4)


@pytest.mark.parametrize("speed", [0.59, 1.41, True, "slow"])
def test_other_speeds_are_refused(speed):
    with pytest.raises(BadInput, match="SetVoiceSpeed takes speed"):
        checked("SetVoiceSpeed", {"speed": speed})


def test_it_works_without_being_offered(library):
    with ModelServer([text("Slowly.") + call("SetVoiceSpeed", speed=0.7) + call("Wait")]) as server:
        assert Room(library, server).state.voice_speed == 0.7
    assert "SetVoiceSpeed" not in str(server.requests[0])


def test_it_is_journalled_only_while_it_applies_and_replays(tmp_path):
    script, journal = tmp_path / "script.txt", tmp_path / "journal.jsonl"
    calls = "".join(f"teacher: Like this.\ncall: SetVoiceSpeed(speed={speed})\n" for speed in (0.7, 1))
    script.write_text(f"fipple script: 1\nsong: twinkle\n\n{calls}")
    assert (done := fipple("replay", script, "--headless", "--journal", journal)).returncode == 0, done.stderr
    assert [line.get("voice_speed") for line in read_journal(journal, "settings")] == [None, 0.7, None]
    assert replays_exactly(journal)
    shown = (event for _, event in happenings(read_recording(journal)) if isinstance(event, StateChanged))
    assert [event.state.voice_speed for event in shown] == [1, 0.7, 1]
