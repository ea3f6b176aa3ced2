"""The firmware's own limits, on a virtual clock."""

from itertools import pairwise

import pytest

from music_machine.rig.board import Latch
from music_machine.rig.calibration import BoardRecord
from music_machine.rig.serial_link import messages
from music_machine.rig.serial_link.frames import encode_frame
from tests.support.faults import ENDINGS, KINDS, run_fault
from tests.support.fuzzing import build_fuzzer, fuzz
from tests.support.wired_rig import WiredRig

pytestmark = pytest.mark.usefixtures("compiler")
ALL_UP = dict.fromkeys(range(6), 100)


def pushing():
    wired = WiredRig().arm()
    wired.board.push(ALL_UP)
    wired.run(0.1)
    assert wired.offsets_us() == [133] * 3 + [-133] * 3
    return wired


def regardless(wired, command):
    """As a host with no manners would send it."""
    wired.board.link.session.command(command)


def trace(wired, seconds):
    return [wired.step() or wired.offsets_us()[0] for _ in range(round(seconds * 1000))]


def test_uncalibrated_gloves_travel_four_degrees_and_no_level_goes_further():
    wired = WiredRig(record=BoardRecord()).arm()
    regardless(wired, messages.Move(False, 0, 0xFF, (127, -128, 100) * 2))
    wired.run(0.1)
    assert wired.offsets_us() == [44, -44, 44, -44, 44, -44]


def test_a_fit_needs_a_new_arming_and_cannot_pass_the_boards_own_limits():
    wired = pushing()
    regardless(wired, messages.Fit(0, 2400, 900, -900))
    regardless(wired, messages.Move(False, 0, 1, (100,) * 6))
    wired.run(0.2)
    assert wired.released and not wired.armed
    wired.arm().board.push({0: 100})
    wired.run(0.2)
    assert wired.core.servos[0] == (1666, 1666 + 277, 1666 + 277)


def test_pushes_are_limited_in_speed_and_releases_are_slow():
    wired = pushing()
    wired.board.push({0: -100})
    steps = [abs(b - a) for a, b in pairwise(trace(wired, 0.1))]
    assert max(steps) <= 4 and sum(map(bool, steps)) == pytest.approx(233 / 3.33, abs=2)
    wired.board.relax()
    assert sum(map(bool, trace(wired, 0.3))) == pytest.approx(100 / 0.83, abs=6)
    assert wired.released


@pytest.mark.parametrize("levels", [(100, 100), (100, 60), (100, 100, 100, 0), (100,) * 15 + (-1, -100)])
def test_no_stream_of_commands_renews_the_longest_hold(levels):
    wired, offsets = WiredRig().arm(), []
    for number in range(140):
        wired.board.push({0: levels[number % len(levels)]})
        offsets += trace(wired, 0.05 if levels[number % len(levels)] > 0 else 0.022)
    sides = "".join("+" if offset > 0 else " " for offset in offsets)
    assert 3900 < sides.index(" " * 950) < 5600
    assert "+" in sides[sides.index(" " * 950) :]


def test_the_button_releases_at_once_empties_the_queue_and_holds():
    wired = pushing()
    wired.board.push(ALL_UP, wired.now_s + 0.6)
    wired.run(0.01)
    wired.buttons = {"stop": True}
    wired.step()
    assert all(servo.pulse_us == servo.neutral_us for servo in wired.core.servos)
    wired.run(0.1)
    wired.rig.resume()
    wired.run(0.1)
    assert wired.core.latch == Latch.BUTTON and wired.released
    wired.buttons = {}
    wired.arm()
    assert not any(trace(wired, 0.6))


def test_a_resume_that_crosses_a_stop_is_refused():
    wired = pushing()
    wired.press("stop")
    stale = wired.board.link.session.status.holds
    wired.press("stop")
    regardless(wired, messages.Arm(stale))
    wired.run(0.1)
    assert not wired.armed


def test_the_go_button_arms_only_with_a_living_host_and_a_fresh_press():
    wired = WiredRig()
    wired.buttons = {"go": True}
    wired.run(1)
    assert not wired.armed
    wired.buttons, wired.host_runs = {}, False
    wired.run(0.3)
    wired.press("go")
    wired.host_runs = True
    wired.run(1)
    assert not wired.armed
    wired.press("go")
    assert wired.armed


def test_a_line_that_repeats_one_ping_is_no_living_host():
    wired = pushing()
    ping = encode_frame(messages.pack(messages.Ping(9), wired.board.link.session.status.expected))
    wired.down.damage = lambda data: ping
    assert wired.until(lambda: wired.released) < 0.25


@pytest.mark.parametrize(("count", "ahead_s"), [(17, 0.5), (1, 5)])
def test_too_many_moves_or_one_too_far_off_is_a_fault(count, ahead_s):
    wired = pushing()
    for _ in range(count):
        wired.board.push(ALL_UP, wired.now_s + ahead_s)
    wired.run(0.2)
    assert wired.core.latch == Latch.FAULT and wired.released


def test_no_single_damaged_byte_moves_a_servo():
    wired = WiredRig().arm()
    move = messages.Move(False, 0, 63, (100,) * 6)
    frame = encode_frame(messages.pack(move, wired.board.link.session.status.expected))
    for at in range(1, len(frame) - 1):
        for replacement in [b"", frame[at : at + 1] * 2, *(bytes([b]) for b in range(256) if b != frame[at])]:
            wired.core.receive(frame[:at] + replacement + frame[at + 1 :], wired.board_us)
    assert not any(trace(wired, 0.01))
    wired.core.receive(frame, wired.board_us)
    assert any(trace(wired, 0.01))


@pytest.mark.parametrize("kind", KINDS)
def test_seeded_faults_leave_no_servo_out_of_bounds_or_pushing(kind):
    for outcome in map(run_fault, range(KINDS.index(kind), 6 * len(KINDS), len(KINDS))):
        assert not (outcome.outside_limits or outcome.unasked_move or outcome.left_pushing or outcome.rearmed)
        assert outcome.was_pushing and (kind not in ENDINGS or outcome.released_s <= 0.25)


def test_both_decoders_agree_on_a_hostile_stream_and_the_core_survives_it_under_sanitizers(tmp_path):
    size, frames, pushing_for = fuzz(build_fuzzer(tmp_path), seed=1, frames=8000)
    assert frames > 16_000 and pushing_for > size / 20
