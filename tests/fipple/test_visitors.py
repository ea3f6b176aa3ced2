"""A host's day on the stage, with the boards' firmware behind the real serial driver."""

import time
from pathlib import Path
from unittest.mock import Mock

import pygame
import pytest

from fipple.calibrate.fitting import Fitter
from fipple.calibrate.steps import EndedEarly
from fipple.cli import study
from fipple.cli.workshop import run_workshop
from fipple.home.learners import stored_already
from fipple.home.songs import PartChoice
from fipple.settings import environment
from fipple.settings.rig import Boards, calibration_path
from fipple.study.folder import StudyFolder
from fipple.workshop.local import Options
from fipple.workshop.opening_state import PlayerSetup
from manager.study.record import Deviation
from music_machine.rig.bench import Bench
from music_machine.rig.board import Condition, Latch
from music_machine.rig.calibration import (
    BoardRecord,
    Calibration,
    Mount,
    Travel,
    read_calibration,
    save_boards,
)
from music_machine.rig.state import BoardState
from songs.errors import BadInput
from tests.support.command import fipple, replays_exactly
from tests.support.hosting import Host

CHIP = "esp32"
DELAY = {"sound", "keys"}
US_PER_DEGREE = 100 / 9
HANDS = {"open": {"holes": 0}, "covered": {"holes": 63}, "soft": {"breath": 60}, "hard": {"breath": 240}}
ALL_BUT_THE_INDEX_FINGERS = ("left middle", "left ring", "right middle", "right ring")


@pytest.fixture
def song(tmp_path):
    (path := tmp_path / "song.abc").write_text("X:1\nT:Four\nM:4/4\nL:1/4\nQ:1/4=170\nK:C\nG E A F|\n")
    return str(path)


def reach_of(gloves, since_s):
    """In degrees, for each finger that moved."""
    furthest = {n: max((abs(w - 1500) for w in gloves.widths_us(n, since_s)), default=0) for n in range(6)}
    return {finger: round(2 * us / US_PER_DEGREE) / 2 for finger, us in furthest.items() if us > 5}


def rows(host):
    return {row.name: row.finding for row in host.room.stage.device_rows}


def play_with_the_gloves(host, enough=None):
    """By default, until the question about comfort. It plays again if a busy computer held the gloves."""
    room = host.room

    def is_over():
        if room.machine.rig.gloves == "held":
            host.key(pygame.K_F2)
        if room.machine.state.activity == "idle" and not room.workshop.consent.holds_the_lesson:
            host.button("Start") and host.button("Start").click()
        return enough() if enough else room.workshop.consent.question

    yield from host.until(lambda: "begin gently" in host.said)
    host.picture("agreed")
    yield from host.until(is_over)


def test_a_host_takes_three_visitors_through_fitting_and_a_lesson(workbench, song, monkeypatch):
    host = Host(monkeypatch)

    def hand_over(name):
        before = host.room
        host.key(pygame.K_ESCAPE)
        yield from host.click("Learner")
        host.type(name)
        yield from host.until(lambda: host.room is not before and "Hello" in host.said)

    def begin_fitting(button):
        began_s = time.perf_counter()
        yield from host.click("Devices", button, "They are on")
        yield from host.until(lambda: "small motors" in host.said)
        yield from host.click("Yes, try them")
        assert not reach_of(gloves, began_s)

    def ask_for_force():
        yield from host.until(lambda: not host.room.stage.calibration)
        host.picture("fitted")
        host.key(pygame.K_F2)
        began_s = time.perf_counter()
        host.type("force mode and start")
        yield from host.until(lambda: "May the gloves move your fingers?" in host.said)
        assert not reach_of(gloves, began_s)
        return began_s

    def play_as_pictured():
        """A step comes again if a busy computer has missed its readings."""
        if (
            (calibration := host.room.stage.calibration)
            and (step := calibration.step)
            and step.picture in HANDS
        ):
            flute.set(**HANDS[step.picture])
            calibration.answer(step, "go")

    def ann():
        """The gloves are new, so her fingers are calibrated in full, and so is the flute."""
        yield from host.until(lambda: "Never calibrated" in str(rows(host)) and "Hello" in host.said)
        yield from begin_fitting("Calibrate")
        yield from host.click(*ALL_BUT_THE_INDEX_FINGERS, "Try them")
        for _ in range(2):
            yield from host.click("That is right", "It lifted", *["A little more", "That is right"] * 2)
        yield from host.click("I agree", "Measure")
        yield from host.until(lambda: play_as_pictured() or host.button("Skip this"))
        flute.set(holes=0, breath=0)
        yield from host.click("Skip this")
        began_s = yield from ask_for_force()
        yield from host.click("Yes")
        yield from play_with_the_gloves(host)
        yield from host.click("Yes")
        yield from host.until(lambda: "stronger gloves" in host.said)
        yield from play_with_the_gloves(host, lambda: reach_of(gloves, began_s) == {0: 2.5, 3: 2.5})

    def bob():
        """The stop button ends his first fitting. In the second he leaves a finger out."""
        yield from hand_over("Bob")
        yield from host.until(lambda: "Not fitted to Bob" in str(rows(host)))
        yield from begin_fitting("Fit")
        yield from host.click("Try them")
        yield from host.until(lambda: host.room.stage.calibration.step.level)
        yield
        host.picture("a push")
        gloves.press("stop")
        yield from host.until(lambda: not host.room.stage.calibration and gloves.unpowered())
        assert rows(host)["Gloves"].status == "problem"
        yield from host.click("Devices")
        yield from begin_fitting("Fit")
        yield from host.click("Try them", "That is right", "Leave it out", "I agree")
        began_s = yield from ask_for_force()
        yield from host.until(lambda: host.room.workshop.asks_about_gloves)
        yield from host.say("yes please")
        yield from play_with_the_gloves(host)
        assert all(finger == 0 and degrees <= 1.5 for finger, degrees in reach_of(gloves, began_s).items())
        yield from host.say("no")
        yield from host.until(lambda: host.room.machine.state.paused and gloves.unpowered())

    def guest():
        """Fitted, and armed, but says no."""
        yield from hand_over("Guest")
        yield from begin_fitting("Fit")
        yield from host.click("left index", "Try them", "That is right", "I agree")
        began_s = yield from ask_for_force()
        assert "Fitted to Guest" in rows(host)["Gloves"].text
        yield from host.click("No")
        yield from host.until(lambda: host.key(pygame.K_F2) or host.room.stage.performance.pushes)
        host.picture("declined")
        yield from host.until(lambda: host.key(pygame.K_F2) or host.room.machine.state.activity == "idle")
        assert not reach_of(gloves, began_s)
        refused = fipple("calibrate", "--refit", "--learner", "Cy", "--port", gloves.path)
        assert refused.returncode == 2 and "press Devices" in refused.stderr

    def day():
        for visitor in (ann, bob, guest):
            yield from visitor()

    with workbench.board(CHIP, "both") as gloves, workbench.board(CHIP, "flute", "bme280") as flute:
        host.run(day(), "Ann", song, (gloves.path, flute.path))
    with_gloves, with_flute = sorted(
        read_calibration(calibration_path()).boards.values(), key=lambda b: not b.mounts
    )
    assert with_gloves.wearers.keys() == {"ann", "bob"}
    assert with_flute.wearer("Ann").flute.high_above_pa == pytest.approx(120, abs=8)
    assert [stored_already(name).comfort().accustomed for name in ("Ann", "Bob")] == [True, False]
    journals = [*(environment.home() / "journals").iterdir()]
    assert len(journals) == 3 and all(map(replays_exactly, journals))


def files_at_home():
    """With their contents. It is all that a crash at this moment would leave."""
    files = (path for path in environment.home().rglob("*") if path.is_file() and path.suffix != ".log")
    return {path: path.read_bytes() for path in files}


def test_a_kiosk_fits_each_guest_and_keeps_nothing(workbench, song, monkeypatch, capfd):
    host = Host(monkeypatch)

    def next_welcome(last):
        yield from host.until(lambda: host.room is not last and host.button("Begin"))
        yield from host.until(lambda: host.room.machine.rig.attached)

    def day():
        yield from host.until(lambda: host.room.machine.rig.attached)
        mount = Mount(up_sign=1, reach=Travel(up_degrees=9, down_degrees=9))
        save_boards(
            calibration_path(), {host.room.machine.rig.attached[0].identity: BoardRecord(mounts={0: mount})}
        )
        before = files_at_home()
        host.room.workshop.inbox.say("A passer-by called Zebedee")
        yield from host.click("Begin")
        yield from host.until(lambda: "Hello" in host.said)
        assert "Zebedee" not in host.said
        assert "without --kiosk" in rows(host)["Left glove"].text
        assert "calibrated first" in host.said and "To fit it" not in host.said
        first = host.room
        yield from host.click("Finish")
        yield from next_welcome(first)
        yield from host.click("Begin", "They are on", "Yes, try them", "Try them", "That is right", "I agree")
        yield from host.until(lambda: "Hello" in host.said)
        for words in ("My name is Zebedee", "make me a practice plan", "force mode and start"):
            host.type(words)
            yield from host.until(
                lambda words=words: words in host.said and not host.room.workshop.teacher_busy
            )
        yield from host.click("Yes")
        yield from play_with_the_gloves(host)
        yield from host.say("ouch, my right hand")
        yield from host.until(lambda: host.room.machine.state.spared)
        assert files_at_home() == before
        assert not any("calibrate" in row.remedies for row in host.room.stage.device_rows)
        with monkeypatch.context() as walked_away:
            walked_away.setattr("fipple.stage.kiosk_scene.LEFT_AFTER_S", 0)
            yield from next_welcome(host.room)
        state = host.room.machine.state
        assert (state.spared, state.strength_allowed, state.mode) == ((), 1, "off")
        assert "Zebedee" not in host.said and host.room.workshop.consent.standing == "unasked"
        assert "Not fitted" in rows(host)["Left glove"].text and files_at_home() == before

    with workbench.board(CHIP, "left") as gloves:
        host.run(day(), None, song, (gloves.path,), kiosk=True)
    logs = "".join(log.read_text() for log in environment.home().glob("*.log"))
    assert "Zebedee" not in logs + "".join(capfd.readouterr())


def test_a_participant_is_fitted_on_the_studys_stage_until_they_withdraw(workbench, monkeypatch):
    host, folder = Host(monkeypatch), StudyFolder("tiny")
    monkeypatch.setattr("fipple.study.cards.choose", lambda heading, text, labels: labels[0])
    protocol = Path(__file__).parents[1] / "promises" / "version_1" / "study" / "protocol.yaml"

    def wearers():
        return [
            name for board in read_calibration(calibration_path()).boards.values() for name in board.wearers
        ]

    def visit():
        yield from host.until(lambda: host.button("Fit the gloves"))
        assert not (host.button("Start") or host.button("Continue"))
        yield from host.click("Not now", "Devices")
        assert {remedy for row in host.room.stage.device_rows for remedy in row.remedies} - DELAY == {"fit"}
        yield from host.click("Fit", "They are on", "Yes, try them", "Try them", "That is right", "I agree")
        yield from host.until(lambda: "Fitted to P01" in str(rows(host)) and not host.room.stage.calibration)
        yield from host.click("Devices", "Continue")
        yield from host.until(lambda: host.button("Start"))
        assert wearers() == [folder.wearer("P01").casefold()]
        assert [each.kind for each in folder.record_of("P01").all(Deviation)] == ["fitting"]
        yield from host.click("Leave", "Withdraw")
        yield from host.until(lambda: host.button("Delete my data"))
        host.button("Delete my data").click()

    with workbench.board(CHIP, "left") as gloves:
        with Bench((gloves.path,), Calibration(), "") as bench:
            (board,) = bench.wait_for_boards()
        mount = Mount(up_sign=1, reach=Travel(up_degrees=9, down_degrees=9))
        save_boards(calibration_path(), {board.identity: BoardRecord(mounts={0: mount})})
        options = Options(boards=Boards((gloves.path,)))
        host.attend(visit(), lambda: study.run(protocol, "P01", "off", False, options))
    assert not wearers()


def test_nothing_is_pushed_for_somebody_who_asked_to_end_while_the_gloves_were_arming():
    asker, boards = Mock(), Mock()
    asker.choose_fingers.return_value = [0]
    boards.arm.side_effect = lambda *_: setattr(asker.show, "side_effect", EndedEarly) or True
    record = BoardRecord(mounts={0: Mount(up_sign=1, reach=Travel(up_degrees=9, down_degrees=9))})
    glove = BoardState("port", Condition((0,), False, Latch.HOST, False), "id", record)
    with pytest.raises(EndedEarly):
        Fitter(asker, boards, [glove], "Ann", ()).refit(one_by_one=True)
    assert boards.arm.called and not boards.push.called


@pytest.mark.parametrize(
    ("option", "learner", "audio", "journal"),
    [
        ("--learner", "Ann", None, None),
        ("--keep-audio", None, Path("a"), None),
        ("--journal", None, None, Path("j")),
    ],
)
def test_a_kiosk_refuses_what_would_keep_something(option, learner, audio, journal):
    options = Options(journal=journal, kiosk=True)
    with pytest.raises(BadInput, match=option):
        run_workshop(learner, None, PartChoice(), PlayerSetup(), "coach", "off", audio, options)


def test_a_kiosk_needs_its_window():
    done = fipple("--kiosk", "--headless")
    assert done.returncode == 2 and "--headless" in done.stderr and len(done.stderr.splitlines()) == 1
