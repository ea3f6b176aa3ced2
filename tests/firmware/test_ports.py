"""The Uno's real images in simavr, and the ESP32's source over a stand-in, against the real serial driver."""

import subprocess
import time
from contextlib import contextmanager
from itertools import pairwise
from statistics import median

import pytest

from music_machine.rig.bench import Bench
from music_machine.rig.board import Latch
from music_machine.rig.breath_sensor import MISSING, UNKNOWN, BreathSensor
from music_machine.rig.serial_link.messages import Playing
from music_machine.rig.simulated.core import SENSORS
from tests.support.emulators import CORE
from tests.support.studio import wait_for
from tests.support.wired_rig import FITTED, AnyBoard

CHIPS = ["uno", "esp32"]
NEUTRALS_US = (1511, 1588, 1533, 1522, 1456, 1489)


@contextmanager
def connected(workbench, chip, role, **options):
    with (
        workbench.board(chip, role, **options) as emulated,
        Bench([emulated.path], AnyBoard(record=FITTED), "Ann") as bench,
    ):
        (board,) = bench.wait_for_boards()
        yield emulated, bench, board


def latch(board):
    return board.condition and board.condition.latch


def sensor_of(board):
    return (condition := board.condition) and condition.breath_sensor


def arm(emulated, board):
    wait_for(lambda: emulated.press("go") or latch(board) == Latch.ARMED)
    wait_for(emulated.unpowered)


def reaches(emulated, output, width_us):
    wait_for(lambda: [w for w in emulated.widths_us(output)[-1:] if abs(w - width_us) < 2])


@pytest.mark.parametrize("role", ["left", "right", "both", "flute"])
def test_every_uno_image_fits_with_room_for_its_stack_and_has_no_heap(workbench, role):
    image = workbench.image(role)
    text, data, bss = map(int, subprocess.check_output(["avr-size", image]).split()[6:9])
    assert text + data < 30_720 and data + bss < 2048 - 600
    assert b"malloc" not in subprocess.check_output(["avr-nm", image])


def test_the_core_compiles_strictly_for_xtensa(need, tmp_path):
    need("xtensa-lx106-elf-gcc")
    flags = [
        "-I/usr/lib/xtensa-lx106-elf/include",
        "-std=c11",
        "-O2",
        "-Wall",
        "-Wextra",
        "-Wpedantic",
        "-Werror",
        "-c",
    ]
    subprocess.run(["xtensa-lx106-elf-gcc", *flags, *CORE], cwd=tmp_path, check=True)
    assert len(list(tmp_path.glob("*.o"))) == len(CORE)


@pytest.mark.parametrize("chip", CHIPS)
def test_pulses_at_the_pins_follow_the_calibration_and_end_at_neutral(workbench, chip):
    with connected(workbench, chip, "both") as (emulated, bench, board):
        assert board.condition.label == "gloves" and latch(board) == Latch.RESET
        arm(emulated, board)
        began_s = time.perf_counter()
        bench.do(lambda: board.push({0: 100, 1: -100, 2: 50, 3: 100, 4: -100}))
        for output, offset_us in enumerate((133, -100, 66, -133, 100)):
            reaches(emulated, output, NEUTRALS_US[output] + offset_us)
        bench.do(board.relax)
        wait_for(emulated.unpowered)
    assert [emulated.widths_us(output)[-1] for output in range(6)] == pytest.approx(NEUTRALS_US, abs=10)
    assert not emulated.widths_us(5, began_s)
    assert median(b[0] - a[0] for a, b in pairwise(emulated.pulses[0])) == pytest.approx(0.02, abs=1e-4)
    on_the_way_back = [w for w in emulated.widths_us(0, began_s)[4:] if 1525 < w < 1630]
    assert len(on_the_way_back) >= 4


@pytest.mark.parametrize(("chip", "button"), [("uno", "stop"), ("esp32", "stop"), ("esp32", "boot")])
def test_a_right_hand_uses_the_first_three_pins_and_its_button_stops_it(workbench, chip, button):
    with connected(workbench, chip, "right") as (emulated, bench, board):
        assert board.condition.fingers == (3, 4, 5)
        arm(emulated, board)
        bench.do(lambda: board.push({3: -100}))
        reaches(emulated, 0, NEUTRALS_US[3] + 100)
        emulated.press(button)
        wait_for(lambda: latch(board) == Latch.BUTTON and emulated.unpowered())
    assert emulated.widths_us(0)[-4:] == pytest.approx([NEUTRALS_US[3]] * 4, abs=10)
    assert not any(emulated.pulses[3:])


@pytest.mark.parametrize("mishap", ["reset", "hang"])
def test_an_uno_that_resets_or_hangs_while_pushing_returns_to_the_wearers_neutral(workbench, mishap):
    with connected(workbench, "uno", "left") as (emulated, bench, board):
        arm(emulated, board)
        identity = board.identity
        bench.do(lambda: board.push({1: 100}))
        reaches(emulated, 1, NEUTRALS_US[1] + 133)
        emulated.set(**{mishap: 1})
        wait_for(lambda: latch(board) == Latch.RESET and emulated.unpowered())
        assert board.identity == identity
    assert emulated.widths_us(1)[-4:] == pytest.approx([NEUTRALS_US[1]] * 4, abs=10)


@pytest.mark.parametrize("sensor", ["bmp180", "bmp280", "analogue"])
@pytest.mark.parametrize("chip", CHIPS)
def test_a_flute_reports_all_holes_together_and_breath_above_the_room(workbench, chip, sensor):
    with connected(workbench, chip, "flute", sensor=sensor) as (emulated, _, board):
        heard = []
        board.watch_sensors = lambda news, at_s: isinstance(news, Playing) and heard.append(news)
        wait_for(lambda: (named := sensor_of(board)) and named.name)
        emulated.run_for(frames=30)
        wait_for(lambda: len(heard) > 15)
        assert (heard[-1].holes, heard[-1].breath_pa) == (0, 0)
        emulated.set(holes=0b100111, breath=200)
        wait_for(lambda: heard[-1].holes == 0b100111 and abs(heard[-1].breath_pa - 200) < 8)
        assert {news.holes for news in heard} == {0, 0b100111}
        emulated.set(sensor=SENSORS.index("none"))
        wait_for(lambda: heard[-1].breath_pa == 0 and (named := sensor_of(board)) and named.kind == MISSING)
    if chip == "uno":
        assert median(b - a for a, b in pairwise(emulated.scans_s)) == pytest.approx(0.004, abs=2e-4)


@pytest.mark.parametrize("chip", CHIPS)
def test_an_empty_analogue_pin_is_never_taken_for_breath_and_a_strange_chip_is_named(workbench, chip):
    with connected(workbench, chip, "flute", sensor="none") as (emulated, _, board):
        heard = []
        board.watch_sensors = lambda news, at_s: isinstance(news, Playing) and heard.append(news.breath_pa)
        wait_for(lambda: len(heard) > 15 and sensor_of(board) == BreathSensor(MISSING, 0))
        emulated.set(sensor=SENSORS.index("unknown"))
        wait_for(lambda: sensor_of(board) == BreathSensor(UNKNOWN, 0x61))
    assert set(heard) == {0}
