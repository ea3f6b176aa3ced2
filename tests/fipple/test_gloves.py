"""Whole runs through serial ports and Wi-Fi, from the command line."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager
from functools import partial

import psutil
import pytest

from fipple.home.learners import enrolled
from music_machine import commands
from music_machine.events import Notice, PracticeEnded
from music_machine.haptics.comfort import Comfort
from music_machine.live.wire import Devices, ResumeGloves
from music_machine.rig.rig import RigSettings
from songs.flute import fingering_of
from tests.support.command import FIPPLE, fipple, read_journal, replays_exactly
from tests.support.model_server import ModelServer, call
from tests.support.research_boards import research_boards
from tests.support.simulated_rig import simulated_rig
from tests.support.studio import PATIENCE_S, live, running, virtual_screen, wait_for
from tests.support.takes import state_of, tune

MODES = ("force", "hint", "fixed_adaptive", "free_adaptive")
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
pytestmark = pytest.mark.usefixtures("compiler")


@pytest.fixture
def song(tmp_path):
    (path := tmp_path / "song.abc").write_text("X:1\nT:Four\nM:4/4\nL:1/4\nQ:1/4=100\nK:C\nG E A F|\n")
    return path


def forced(*options):
    return [*FIPPLE, "practice", "twinkle", "--mode", "force", *map(str, options)]


@contextmanager
def held(journal, pitch):
    """What is done inside begins a note. It lasts for 0.6 s after Fipple has heard it."""
    before = len(read_journal(journal, "input"))
    yield
    wait_for(lambda: any(line.get("pitch") == pitch for line in read_journal(journal, "input")[before:]))
    time.sleep(0.6)


def blow(flute, pitches, journal, then_stop=True):
    for pitch in pitches:
        with held(journal, pitch):
            flute.set(holes=sum(hole << n for n, hole in enumerate(fingering_of(pitch))), breath=70)
    if then_stop:
        flute.set(breath=0)


def pushed_down(gloves, since_s, offset_us):
    """E covers the right index hole, and that hand's servos are mirrored."""
    return any(abs(width - 1500 - offset_us) < 2 for width in gloves.widths_us(3, since_s))


def test_a_workshop_on_emulated_unos_in_all_four_modes_and_then_a_kill(workbench, song, tmp_path):
    journal = tmp_path / "journal.jsonl"
    script = [call("SetHapticMode", mode=m) + call("StartSession") + call("Wait") for m in (*MODES, "force")]
    with (
        workbench.board("uno", "both") as gloves,
        workbench.board("uno", "flute", sensor="bmp280") as flute,
        ModelServer(script) as server,
    ):
        ports = ["--port", flute.path, "--port", gloves.path]
        enrolled("Ann").keep_comfort(Comfort(accustomed=True))
        command = [*FIPPLE, "--headless", "--learner", "Ann", "--song", song, "--journal", journal, *ports]
        environment = os.environ | {"OPENAI_BASE_URL": server.url}
        with running(command, env=environment, stdin=subprocess.PIPE, **QUIET) as workshop:
            workshop.stdin.write(b"yes\n")
            workshop.stdin.flush()
            for number, mode in enumerate(MODES):
                # Also what a person would do if a busy computer had made the gloves let go.
                wait_for(lambda: gloves.press("go") or read_journal(journal, "practice_started")[number:])  # noqa: B023
                gloves.press("go")
                pushed = partial(pushed_down, gloves, time.perf_counter(), 44 if mode == "force" else 26)
                if mode == "free_adaptive":
                    blow(flute, [67, 69], journal, then_stop=False)
                    # On a busy computer the emulator falls behind the clock.
                    wait_for(lambda: pushed() or gloves.press("go"))  # noqa: B023
                    blow(flute, [64, 69, 65], journal)
                wait_for(lambda: read_journal(journal, "practice_ended")[number:])  # noqa: B023
                assert pushed(), mode
            assert [n["pitch"] for n in read_journal(journal, "note")[-4:]] == [
                "correct",
                "unrelated",
                *["correct"] * 2,
            ]
            wait_for(
                lambda: (
                    gloves.press("go")
                    or all(gloves.widths_us(n, time.perf_counter() - 0.05) for n in range(6))
                )
            )
            gloves.run_for(frames=15)
            for process in [*psutil.Process(workshop.pid).children(), workshop]:
                process.kill()
            assert all(abs(gloves.widths_us(n)[-1] - 1500) > 10 for n in (0, 5))
            wait_for(gloves.unpowered)
    assert [gloves.widths_us(n)[-3] for n in range(6)] == pytest.approx([1500] * 6, abs=10)
    assert replays_exactly(journal)


@pytest.mark.parametrize("victim", ["front", "machine"])
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP])
def test_a_killed_or_frozen_process_frees_every_finger_for_good(tmp_path, victim, how):
    with simulated_rig(tmp_path) as rig, running(forced("--headless", "--port", rig.path), **QUIET) as host:
        wait_for(lambda: len(rig.pushing) == 6)
        process = psutil.Process(host.pid) if victim == "front" else psutil.Process(host.pid).children()[0]
        process.send_signal(how)
        # Well short of the longest hold, which would also free them.
        wait_for(lambda: not rig.pushing, 2)
        seen = len(rig.changes)
        if how == signal.SIGSTOP:
            process.resume()
        time.sleep(1.5)
        assert len(rig.changes) == seen


def test_escape_holds_the_gloves_until_f2(need, tmp_path):
    need("Xvfb", "xdotool")
    journal = tmp_path / "journal.jsonl"
    with virtual_screen() as screen, simulated_rig(tmp_path) as rig:
        environment = os.environ | screen

        def key(name):
            subprocess.run(["xdotool", "mousemove", "800", "400", "key", name], env=environment, check=True)

        def last_notice():
            return read_journal(journal, "notice")[-1]["text"]

        with running(forced("--port", rig.path, "--journal", journal), env=environment, **QUIET):
            wait_for(lambda: key("F2") or rig.pushing)
            key("Escape")
            wait_for(lambda: not rig.pushing and "let go" in last_notice())
            key("F2")
            wait_for(lambda: "Armed" in last_notice())


def test_ouch_releases_weakens_and_no_call_arms_again(song, tmp_path):
    journal, start = tmp_path / "journal.jsonl", call("StartSession") + call("Wait")
    strongest = call("DefineHapticPreset", name="max", guide=["every_note"], strength=1) + call(
        "SetHapticMode", mode="max"
    )
    script = [call("Wait"), call("Wait"), call("ResumeGloves"), strongest + start, call("Wait")]
    with simulated_rig(tmp_path) as rig, ModelServer(script) as server:
        options = ["--headless", "--song", song, "--port", rig.path, "--journal", journal]
        done = fipple(*options, say=["Ouch!", "Yes."], OPENAI_BASE_URL=server.url)
        assert "The gloves have let go" in done.stdout and "let go" not in done.stderr and not rig.changes
    assert {line["strength"] for line in read_journal(journal, "guide")} == {0.7, 0.0}


@contextmanager
def machine_on(tmp_path, *ports):
    state = state_of(tune("G4|" * 40), mode="force")
    with live(
        tmp_path, state, Devices(False, None, rig=RigSettings(tuple(map(str, ports))))
    ) as running_machine:
        yield running_machine


def test_boards_come_and_go_in_mid_session_and_one_button_frees_both_hands(tmp_path):
    plug = tmp_path / "right-hand"
    with simulated_rig(tmp_path, "left") as left, machine_on(tmp_path, left.path, plug) as (machine, of):
        machine.perform(commands.StartSession())
        wait_for(lambda: machine.send(ResumeGloves()) or left.pushing == {0, 1, 2})
        for _ in range(2):
            with simulated_rig(tmp_path, "right") as right:
                plug.unlink(missing_ok=True)
                plug.symlink_to(right.path)
                wait_for(lambda: machine.rig.boards == 2)
                wait_for(lambda: machine.send(ResumeGloves()) or (right.pushing and left.pushing))
                time.sleep(0.6)
                right.type("stop")
                wait_for(lambda: "stop button" in of(Notice)[-1].text and not left.pushing | right.pushing)
            wait_for(lambda: machine.rig.boards == 1)
        assert any("left glove let go, because the stop button" in notice.text for notice in of(Notice))
        assert not of(PracticeEnded)


def test_a_port_that_is_no_board_is_never_written_to():
    near, far = os.openpty()
    os.set_blocking(near, False)
    done = fipple(
        "practice", "twinkle", "--bars", "1", "--tempo", "2", "--headless", "--port", os.ttyname(far)
    )
    assert done.returncode == 0 and "No Fipple board answers" in done.stderr
    with pytest.raises(BlockingIOError):
        os.read(near, 1)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--port", "/nowhere"], "not a serial port"),
        (["--port", os.devnull], "not a serial port"),
        (["--port", __file__], "not a serial port"),
        (["--research-boards", "127.0.61.1"], "no watchdog"),
        (["--research-boards", "gloves", "--accept-no-watchdog"], "IPv4"),
        (["--research-boards", "127.0.61.1", "--research-calibration", "/nowhere"], "no such file"),
        (["--accept-no-watchdog"], "--research-boards"),
    ],
)
def test_wrong_board_options_get_one_line(options, complaint):
    done = fipple("practice", "twinkle", "--headless", *options)
    assert done.returncode == 2 and complaint in done.stderr and len(done.stderr.splitlines()) == 1


def research_note(pitch):
    return bytes((ord("N"), pitch // 95 + 32, pitch % 95 + 32))


def test_research_boards_guide_and_are_heard_on_the_given_address_alone(song, tmp_path):
    journal = tmp_path / "journal.jsonl"
    options = ["--mode", "free_adaptive", "--headless", "--journal", journal, "--accept-no-watchdog"]
    command = [*FIPPLE, "practice", song, *options, "--research-boards", "127.0.62.1"]
    with research_boards("127.0.62", "flute", "left", "right") as boards, running(command, **QUIET) as host:
        flute, _, right = boards
        wait_for(lambda: read_journal(journal, "practice_started"))
        machine = psutil.Process(host.pid).children()[0]
        assert {connection.laddr.ip for connection in machine.net_connections()} == {"127.0.62.1"}
        time.sleep(0.5)
        for pitch in (67, 69, 64, 69, 65):
            with held(journal, pitch):
                flute.send(research_note(pitch))
        flute.send(research_note(129))
        assert host.wait(PATIENCE_S) == 0
    assert [note["pitch"] for note in read_journal(journal, "note")] == [
        "correct",
        "unrelated",
        "correct",
        "correct",
    ]
    index = [angle for _, _, servo, angle in right.history if servo == 0]
    assert 92 in index and index[-3:] == [90] * 3
    assert all(board.answers and not board.halted for board in boards)


def test_a_research_glove_that_reconnects_stays_held(tmp_path):
    state, settings = (
        state_of(tune("G|B|" * 40, "1/4"), mode="force"),
        RigSettings(research_address="127.0.63.1"),
    )
    with (
        research_boards("127.0.63", "left") as (left,),
        live(tmp_path, state, Devices(False, None, rig=settings)) as (machine, _),
    ):
        wait_for(lambda: machine.rig.gloves == "armed")
        machine.perform(commands.StartSession())
        wait_for(lambda: 94 in left.angles)
        left.reboot()
        wait_for(lambda: left.connections == 2 and left.started and machine.rig.gloves == "held")
        seen = len(left.history)
        time.sleep(1.2)
        wait_for(lambda: left.history[seen:])
        assert {angle for *_, angle in left.history[seen:]} == {90}


def test_a_host_takes_learners_in_turn_without_restarting(need, tmp_path):
    need("Xvfb", "xdotool")
    with virtual_screen("1392x910") as screen, simulated_rig(tmp_path) as rig:
        environment = os.environ | screen | {"FIPPLE_VOICE": "off", "FIPPLE_LISTEN": "off"}

        def do(*steps):
            subprocess.run(["xdotool", *steps], env=environment, check=True)

        def said_to(name):
            journals = map(read_journal, (tmp_path / "home/journals").glob("*"))
            return [
                line
                for lines in journals
                if lines and lines[0]["learner"] == name
                for line in lines
                if line["event"] == "speech"
            ]

        with running([*FIPPLE, "--learner", "Ann", "--port", rig.path], env=environment, **QUIET) as fipple:
            for name, following in (("Ann", "Bob"), ("Bob", None)):
                assert f"Hello, {name}!" in wait_for(lambda name=name: said_to(name))[0]["text"]
                do("mousemove", "500", "400", "type", "start")
                do("key", "Return")
                wait_for(lambda name=name: said_to(name)[-1]["text"].startswith("May the gloves"))
                assert not rig.pushing
                do("type", "yes")
                do("key", "Return")
                wait_for(lambda: rig.pushing)
                do("key", "Escape")
                wait_for(lambda: not rig.pushing)
                if following:
                    time.sleep(0.5)
                    do("mousemove", "546", "86", "click", "1", "sleep", "0.3", "type", following)
                    do("key", "Return")
            assert fipple.poll() is None


@pytest.mark.parametrize("ending", ["its end", "a stop", "a kill"])
def test_a_demonstration_moves_a_boards_servos_and_lets_go(tmp_path, ending):
    with simulated_rig(tmp_path) as rig:
        devices = Devices(False, None, (), rig=RigSettings((str(rig.path),)))
        with live(tmp_path, state_of(tune("C4|G4|", tempo=100), spared=(0,)), devices) as (machine, _):
            wait_for(lambda: machine.rig.gloves == "armed")
            felt = commands.PlayDemonstration(machine.state.segment, (0, 0), (), 0.0, True, False, True)
            assert machine.perform(felt).ok
            wait_for(lambda: len(rig.pushing) == 5)
            if ending == "a stop":
                machine.perform(commands.InterruptSession())
            elif ending == "a kill":
                machine.process.kill()
            wait_for(lambda: not rig.pushing and machine.state.activity == "idle")
            assert 0 not in {change["finger"] for change in rig.changes if change["pushing"]}
