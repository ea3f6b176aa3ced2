"""The host's side, against the real core on a virtual clock."""

from itertools import pairwise

import pytest

from music_machine.commands import FreeFingers, StartSession
from music_machine.events import PracticeStarted
from music_machine.haptics.foresight import Foresight
from music_machine.haptics.gloves import Guide
from music_machine.instruments.messages import NoteOff, NoteOn
from music_machine.machine import Machine
from music_machine.rig.board import SERVO_LAG_S
from music_machine.rig.calibration import BoardRecord, FluteSettings, Travel, Wearer
from music_machine.rig.serial_link.frames import Frame, encode_frame
from music_machine.rig.serial_link.link import Link
from music_machine.rig.serial_link.messages import FLUTE, LEFT, RIGHT, SIMULATED
from tests.support.takes import state_of, tune
from tests.support.wired_rig import FITTED, WiredRig, schedule_errors_s

pytestmark = pytest.mark.usefixtures("compiler")


def test_nothing_is_written_to_a_stranger_or_to_another_version():
    written = []
    link = Link(written.append, lambda bits: 5)
    for data in (
        b"ok T:21.5 /0.0\r\n" * 50,
        bytes(range(256)),
        encode_frame(Frame(0x81, 0, b"\x02longer hello")),
    ):
        assert not list(link.receive(data, 0.0))
        link.advance(0.0)
    assert not written and link.version_heard == 2


def test_real_gloves_wait_for_a_person_and_simulated_ones_only_after_a_stop():
    real, simulated = WiredRig(), WiredRig(LEFT | RIGHT | SIMULATED)
    for wired in (real, simulated):
        wired.run(1)
    assert not real.armed and "go button" in real.told[0] and simulated.armed
    simulated.core.reset(simulated.board_us)
    simulated.run(2)
    assert not simulated.armed and simulated.rig.state.gloves == "held"


def test_only_held_gloves_bring_a_reminder():
    wired = WiredRig()
    wired.run(1)
    wired.rig.remind_if_held()
    assert wired.told[-1].startswith("The held gloves will not move") and "go button" in wired.told[-1]
    wired.press("go")
    wired.rig.remind_if_held()
    assert wired.told[-1].startswith("Armed")


def test_the_button_of_a_glove_that_is_already_held_still_frees_the_other():
    left, right = WiredRig(LEFT), WiredRig(RIGHT)
    right.rig = left.rig
    left.rig.add(right.board)
    left.each_step = right.step
    left.run(1)
    for _ in range(2):
        right.buttons = {"go": True}
        left.run(0.1)
        right.buttons = {}
        assert right.armed and left.rig.state.half_armed
        left.press("stop")
        assert not right.armed


def test_a_lost_release_is_sent_again():
    wired = WiredRig().arm()
    wired.rig.move(Guide(0, 2, "down", 1.0))
    wired.run(0.1)
    wired.down.damage = lambda data: b""
    wired.rig.move(Guide(0, 2, "release"))
    wired.run(0.03)
    assert wired.core.servos[2].pushing
    wired.down.damage = lambda data: data
    assert wired.until(lambda: not wired.core.servos[2].pushing) < 0.05 and wired.armed


def test_a_busy_window_is_borne_only_while_no_finger_is_guided():
    wired = WiredRig().arm()
    wired.window_answers = False
    wired.run(1.5)
    assert wired.armed
    wired.rig.move(Guide(wired.now_s, 0, "up", 1.0))
    wired.until(lambda: not wired.armed, 0.01)
    assert wired.released and "stopped answering" in wired.told[-1]


def test_another_wearer_gets_the_rigs_neutrals_and_a_small_travel():
    wired = WiredRig(wearer="Bob").arm()
    wired.rig.move(Guide(0, 1, "up", 1.0))
    wired.run(0.1)
    assert wired.core.servos[1] == (1588, 1632, 1632) and "small" in wired.told[0]


@pytest.mark.parametrize("drift", [-0.005, 0.0, 0.005])
def test_scheduled_moves_are_punctual_through_jitter_and_drift(drift):
    assert max(map(abs, schedule_errors_s(30, drift, seed=1))) <= 0.002


def practise(mode, music, at_s=None, command=None, record=FITTED):
    """The first finger's offset in each millisecond from the first beat, less half a second."""
    wired, machine, offsets = (
        WiredRig(record=record, jitter_s=0.005).arm(),
        Machine(state_of(tune(music), mode=mode)),
        [],
    )
    wired.run(1)
    started = next(
        e for e in machine.perform(StartSession(), wired.now_s)[1] if isinstance(e, PracticeStarted)
    )
    wired.rig.driver.foresight = Foresight(started.origin_s, started.passage, machine.state.haptics)
    while machine.state.activity == "practice":
        events = machine.advance(wired.now_s)
        if command and wired.now_s >= started.origin_s + at_s:
            events, command = events + machine.perform(command, wired.now_s)[1], None
        for guide in (event for event in events if isinstance(event, Guide)):
            wired.rig.move(guide)
        wired.guiding = machine.guiding
        wired.step()
        offsets += wired.offsets_us()[:1] * (wired.now_s >= started.origin_s - 0.5)
    assert wired.armed
    return offsets


def test_the_finger_lands_on_the_beat_from_rest_and_from_the_other_side():
    offsets = practise("force", "A B A z|")
    lag_ms = round(1000 * SERVO_LAG_S)
    assert offsets.index(-100) + lag_ms == pytest.approx(500, abs=7)
    assert offsets.index(133) + lag_ms == pytest.approx(1000, abs=7)
    assert offsets.index(-100, 1100) + lag_ms == pytest.approx(1500, abs=7)
    assert set(offsets[480:890]) == {-100}


def test_quick_music_on_fingers_that_all_travel_differently_fits_the_queue():
    travels = {f: Travel(up_degrees=25 - 4 * f, down_degrees=23 - 4 * f) for f in range(6)}
    record = FITTED.with_wearer("Ann", Wearer(travels=travels))
    offsets = practise("force", "C/8C/8B/8B/8" * 8 + "|", record=record)
    assert sum(a < 0 <= b for a, b in pairwise(offsets)) >= 8


def test_a_move_that_was_sent_ahead_is_dropped_when_the_learner_speaks():
    offsets = practise("hint", "A B A B|", 0.4, FreeFingers(True))
    assert min(offsets) == -60 and not any(offsets[900:])


def played(record, script):
    """Each step is seconds, touch readings and pascals."""
    wired, began_s = WiredRig(FLUTE, record), 1.0
    for seconds, touch, pascals in [(began_s, [30] * 6, 0), *script]:
        wired.each_step = lambda touch=touch, pascals=pascals: (
            round(wired.now_s * 1000) % 4 or wired.core.sense(touch, 98_000 + pascals, wired.board_us)
        )
        wired.run(seconds)
    notes = [note for note in wired.reported if isinstance(note, NoteOn | NoteOff)]
    return [(note.pitch * isinstance(note, NoteOn), round(note.at_s - began_s, 2)) for note in notes]


def test_six_holes_change_in_one_note_and_a_wavering_reading_changes_none():
    wavering = [(0.02, [level] * 6, 60) for level in (48, 41, 47, 40)]
    script = [(0.2, [30] * 6, 60), (0.1, [140] * 6, 60), *wavering, (0.1, [140] * 6, 0)]
    assert played(FITTED, script) == [(71, 0.0), (0, 0.2), (60, 0.2), (0, 0.38)]


def test_calibrated_thresholds_and_delay_are_used():
    flute = FluteSettings(covered_above=(200,) * 6, open_below=(150,) * 6, input_delay_s=0.05)
    script = [(0.2, [210, 210, 140, 140, 140, 140], 60)]
    assert played(BoardRecord(flute=flute), script) == [(67, -0.05)]


def test_a_change_in_the_weather_is_no_endless_note():
    assert [pitch for pitch, _ in played(FITTED, [(41, [30] * 6, 50), (0.2, [30] * 6, 110)])] == [71, 0, 71]
