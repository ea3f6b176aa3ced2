"""The machine's own process, with real PortAudio and RtMidi on a dummy JACK server."""

import pickle
import subprocess
import sys
import threading
import time

import numpy as np
import psutil
import pytest

from music_machine import commands as c
from music_machine.events import Notice, PracticeEnded
from music_machine.haptics.gloves import Guide
from music_machine.instruments.messages import NoteOff, NoteOn
from music_machine.live import client
from music_machine.live.wire import Devices
from music_machine.processes.child import spawn
from music_machine.processes.restarts import Restarts
from tests.support.command import FIPPLE, read_journal
from tests.support.probe import probe
from tests.support.studio import PATIENCE_S, RATE, live, running, sound_ports, wait_for
from tests.support.takes import state_of, tune

NO_DEVICES = Devices(sound=False, midi_name=None)


def strongest_hz(samples):
    return np.abs(np.fft.rfft(samples)).argmax() * RATE / len(samples)


def test_a_midi_instrument_sounds_is_judged_and_can_be_plugged_in_again(tmp_path, jack):
    state = state_of(tune("A B"), mode="free_adaptive")
    with probe() as instrument, live(tmp_path, state, Devices(midi_name="Test wind")) as (machine, seen):

        def notices(word):
            return sum(word in notice.text for notice in seen(Notice))

        assert machine.perform(c.StartSession()).ok
        instrument.plug_in()
        wait_for(lambda: notices("is connected") == 1)
        instrument.listen(True)
        instrument.send([0x90, 69, 100])
        wait_for(lambda: instrument.heard() and np.count_nonzero(instrument.sound()) > RATE)
        assert strongest_hz(instrument.sound()) == pytest.approx(440, abs=8)
        instrument.unplug()
        wait_for(lambda: notices("unplugged") and seen(NoteOff))
        instrument.plug_in()
        wait_for(lambda: notices("is connected") == 2)
        instrument.send([0x90, 67, 100])
        assert [(g.finger, g.direction) for g in wait_for(lambda: seen(Guide)[1:] and seen(Guide))] == [
            (0, "up"),
            (1, "up"),
        ]
        instrument.send([0x90, 71, 100])
        (ended,) = wait_for(lambda: seen(PracticeEnded))
        assert [(note.pitch, note.played) for note in ended.review.notes] == [
            ("correct", 69),
            ("unrelated", 67),
        ]


def test_sound_devices_that_vanish_are_used_again_after_the_take(tmp_path, jack):
    state, captured = state_of(tune("A B"), mode="free_adaptive", acoustic=True), []
    with live(tmp_path, state, Devices(midi_name=None, microphone="")) as (machine, seen):

        def told(words):
            return [notice for notice in seen(Notice) if words in notice.text]

        machine.listen_to_devices(captured.append)
        wait_for(lambda: len(captured) > 100)
        assert {port.partition(":")[0] for port in sound_ports()} == {"Fipple sound"}
        first = machine.process
        assert machine.perform(c.StartSession()).ok
        with jack():
            wait_for(lambda: told("sound device has stopped") and told("microphone has stopped"))
            wait_for(lambda: seen(PracticeEnded))
            assert machine.perform(c.StartSession()).ok and told("playing is not heard")
        time.sleep(3)
        assert machine.process is first and machine.perform(c.InterruptSession()).ok
        wait_for(lambda: told("is back"))
        captured.clear()
        wait_for(lambda: len(captured) > 100)
        assert machine.perform(c.PlayReference()).ok
        wait_for(lambda: captured[-1].outputs[0].samples.any())
        assert len(told("is back")) == 1


def test_opening_the_microphone_straight_after_the_speakers_does_not_hang_a_busy_server(jack):
    late_client = (
        "import sounddevice, time\n"
        "with sounddevice.InputStream(channels=1, callback=lambda *_: time.sleep(0.007)): time.sleep(600)"
    )
    in_turn = (
        "from music_machine.audio import clock, microphone, output\n"
        "for _ in range(6):\n"
        "    output.SoundOutput(clock.SampleClock(0)).close()\n"
        "    microphone.Microphone(clock.SampleClock(0), '', id).close()"
    )
    with running([sys.executable, "-c", late_client]):
        wait_for(sound_ports)
        assert (
            subprocess.run([sys.executable, "-c", in_turn], timeout=PATIENCE_S, check=False).returncode == 0
        )


def test_a_killed_machine_frees_the_fingers_and_comes_back_as_it_was(tmp_path):
    with live(tmp_path, state_of(tune("C16", "16/4", 20), mode="force"), NO_DEVICES) as (machine, seen):
        machine.perform(c.ModifyTempo(tempo_multiplier=2))
        machine.perform(c.DefineHapticPreset(name="now", timing="free", guide=("every_note",)))
        machine.perform(c.SetHapticMode(mode="now"))
        machine.perform(c.StartSession())
        wait_for(lambda: len(seen(Guide)) >= 6)
        machine.process.kill()
        wait_for(lambda: seen(Notice))
        assert [guide.direction for guide in seen(Guide)] == ["down"] * 6 + ["release"] * 6
        assert "tempo 200%" in machine.perform(c.StartSession()).text
        machine.send(NoteOn(machine.now_s(), 60))
        assert wait_for(lambda: seen(NoteOn))


def test_a_call_in_the_middle_of_a_restart_reaches_the_new_machine(tmp_path, monkeypatch):
    restarting = threading.Event()

    def spawn_slowly(*arguments):
        restarting.set()
        time.sleep(0.3)
        return spawn(*arguments)

    with live(tmp_path, state_of(tune("A B")), NO_DEVICES) as (machine, seen):
        monkeypatch.setattr(client, "spawn", spawn_slowly)
        machine.process.kill()
        assert restarting.wait(PATIENCE_S)
        assert machine.perform(c.ModifyTempo(tempo_multiplier=2)).ok
        assert len(seen(Notice)) == 1


def test_a_call_to_a_machine_that_was_given_up_on_is_refused_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(client, "_MOST_RESTARTS", 0)
    with live(tmp_path, state_of(tune("A B")), NO_DEVICES) as (machine, seen):
        machine.process.kill()
        wait_for(lambda: seen(Notice))
        assert "is not running" in machine.submit(c.StartSession()).result(0).text


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("how", ["kill", "terminate"])
def test_the_machine_ends_with_its_parent(tmp_path, how):
    journal = tmp_path / "journal.jsonl"
    command = [
        *FIPPLE,
        "practice",
        "twinkle",
        "--mode",
        "force",
        "--headless",
        "--real-time",
        "--journal",
        journal,
    ]
    with running(command, stderr=subprocess.DEVNULL) as parent:
        wait_for(lambda: read_journal(journal, "guide"))
        (child,) = psutil.Process(parent.pid).children()
        getattr(parent, how)()
        parent.wait()
        wait_for(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)
    if how == "terminate":
        assert {
            line["finger"]: line["direction"] for line in read_journal(journal, "guide")
        } == dict.fromkeys(range(6), "release")


def test_a_process_is_given_up_on_only_if_it_keeps_dying():
    now_s = [0.0]
    restarts, answers = Restarts(2, lambda: now_s[0]), []
    for lasted_s in (1, 1, 600, 600, 600, 1, 1):
        now_s[0] += lasted_s
        answers.append(restarts.one_more())
    assert answers == [True] * 6 + [False]


def test_a_child_keeps_its_wire_apart_from_standard_input():
    program = (
        "import os; from music_machine.processes.child import join_parent; sender, messages = join_parent();"
        "sender.send((os.read(0, 99), next(messages))); sender.close()"
    )
    done = subprocess.run([sys.executable, "-c", program], input=pickle.dumps("hello"), capture_output=True)
    assert pickle.loads(done.stdout) == (b"", "hello")
