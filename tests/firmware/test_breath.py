"""The breath sensors' drivers, against their data sheets and against simulated chips."""

import ctypes
import struct
from itertools import product

import pytest

from music_machine.instruments.messages import NoteOff, NoteOn
from music_machine.rig.serial_link.frames import FrameDecoder, encode_frame
from music_machine.rig.serial_link.messages import FLUTE, Playing, Sensor, unpack
from tests.support.emulators import CORE, compile_c
from tests.support.wired_rig import WiredRig

pytestmark = pytest.mark.usefixtures("compiler")
BMP280_EXAMPLE = (27504, 26435, -1000, 36477, -10685, 3024, 2855, 140, -7, 15500, -14600, 6000)
WORKING = {"bmp180": "BMP180", "bmp280": "BMP280", "bme280": "BME280", "analogue": "MPXV7002"}


@pytest.fixture(scope="module")
def arithmetic(compiler, tmp_path_factory):
    folder = tmp_path_factory.mktemp("barometers")
    (folder / "example.c").write_text(
        '#include <string.h>\n#include "bmp180.h"\n'
        "int bmp180_example(const char *rom) { Bmp180 s; memcpy(s.coefficients, rom, 22);"
        " s.b5 = bmp180_b5(&s, 27898); return bmp180_pascals(&s, 23843, 0); }"
    )
    drivers = [source for source in CORE if source.name.startswith("bmp")]
    return ctypes.CDLL(compile_c(folder / "example.so", "-shared", "-fPIC", folder / "example.c", *drivers))


def bmp280_pascals(arithmetic, words, raw_temperature, raw_pressure):
    return arithmetic.bmp280_pascals(struct.pack("<H2hH8hI", *words, 0), raw_temperature, raw_pressure)


def in_64_bit_integers(words, raw_temperature, raw_pressure):
    """The data sheet's most exact form, which shares no step with the firmware's."""
    t1, t2, t3, p1, p2, p3, p4, p5, p6, p7, p8, p9 = words
    fine = (((raw_temperature >> 3) - 2 * t1) * t2 >> 11) + (((raw_temperature >> 4) - t1) ** 2 * t3 >> 26)
    warmth = fine - 128_000
    offset = warmth**2 * p6 + (warmth * p5 << 17) + (p4 << 35)
    gain = (2**47 + (warmth**2 * p3 >> 8) + (warmth * p2 << 12)) * p1 >> 33
    rough = ((2**20 - raw_pressure << 31) - offset) * 3125 // gain
    return ((rough + (p9 * (rough >> 13) ** 2 >> 25) + (p8 * rough >> 19) >> 8) + 16 * p7) / 256


def test_each_barometers_arithmetic_gives_its_data_sheets_example(arithmetic):
    rom = struct.pack(">3h3H5h", 408, -72, -14383, 32741, 32757, 23153, 6190, 4, -32768, -8711, 2868)
    assert arithmetic.bmp180_example(rom) == 69_964
    assert bmp280_pascals(arithmetic, BMP280_EXAMPLE, 519_888, 415_148) == 100_653


@pytest.mark.parametrize(
    "words", [BMP280_EXAMPLE, (28485, 26735, 50, 37738, -10635, 3024, 6980, -4, -7, 9900, -10230, 4285)]
)
def test_a_bmp280_is_right_to_a_pascal_from_frost_to_a_hot_day_and_up_a_mountain(arithmetic, words):
    for raw in product(range(430_000, 590_000, 16_000), range(300_000, 600_000, 9973)):
        assert bmp280_pascals(arithmetic, words, *raw) == pytest.approx(
            in_64_bit_integers(words, *raw), abs=1
        )


class Flute(WiredRig):
    def __init__(self, sensor):
        super().__init__(FLUTE)
        self.sensor, self.breath_pa, self.readings = sensor, 0, []
        self.board.watch_sensors = lambda news, _: isinstance(news, Playing) and self.readings.append(news)
        self.each_step = self._feel
        self.run(1.5)

    def _feel(self):
        self.core.blow(self.sensor, self.breath_pa, self.board_us)
        if round(self.now_s * 1000) % 4 == 0:
            self.core.scan([30] * 6, self.board_us)

    def blow(self, pascals, seconds=0.2):
        self.breath_pa = pascals
        self.run(seconds)

    def sounds(self):
        notes = [note for note in self.reported if isinstance(note, NoteOn | NoteOff)]
        return bool(notes) and isinstance(notes[-1], NoteOn)


@pytest.mark.parametrize("sensor", WORKING)
def test_each_sensor_is_named_and_sounds_a_note_within_two_of_its_readings(sensor):
    flute = Flute(sensor)
    assert flute.board.condition.breath_sensor.name == WORKING[sensor]
    assert flute.told == ["Found the flute on the bench."] and not flute.sounds()
    flute.breath_pa = 80
    assert flute.until(flute.sounds) < (0.045 if sensor == "bmp180" else 0.03)
    for pascals in (80, 300, 1500, 0):
        flute.blow(pascals)
        assert flute.readings[-1].breath_pa == pytest.approx(pascals, abs=4, rel=0.01)
    assert not flute.sounds()


@pytest.mark.parametrize(
    ("sensor", "words"),
    [("none", "finds no breath sensor"), ("unknown", "chip id 0x61"), ("faulty", "no believable pressure")],
)
def test_a_sensor_that_cannot_be_read_is_told_once_and_another_is_taken_up_with_no_reset(sensor, words):
    flute = Flute(sensor)
    flute.blow(200, seconds=2)
    assert not flute.sounds() and {reading.breath_pa for reading in flute.readings} == {0}
    assert len(flute.told) == 2 and words in flute.told[1] == flute.board.condition.fault
    flute.sensor = "bme280"
    flute.blow(0, seconds=1)
    flute.blow(80)
    assert flute.sounds() and flute.told[2:] == ["The flute's breath sensor works."]


@pytest.mark.parametrize("sensor", WORKING)
def test_a_sensor_that_comes_loose_ends_its_note_and_says_so(sensor):
    flute = Flute(sensor)
    flute.blow(80)
    flute.sensor = "none"
    assert flute.sounds() and flute.until(lambda: not flute.sounds()) < 0.35
    flute.blow(0, seconds=1)
    flute.sensor = sensor
    flute.blow(0, seconds=1)
    flute.blow(80)
    assert flute.sounds() and len(flute.told) == 3 and "finds no breath sensor" in flute.told[1]


@pytest.mark.parametrize("sensor", ["bmp180", "bmp280"])
def test_a_moments_dip_in_a_barometers_power_does_not_break_the_note(sensor):
    flute = Flute(sensor)
    flute.blow(80)
    for away_s in (0.001, 0.02):
        flute.sensor = "none"
        flute.run(away_s)
        flute.sensor = sensor
        flute.run(0.5)
    assert sum(isinstance(note, NoteOn) for note in flute.reported) == 1
    assert flute.sounds() and len(flute.told) == 1


def test_a_board_whose_firmware_names_no_sensor_plays_all_the_same():
    decoder, flute = FrameDecoder(), Flute("bmp180")
    flute.up.damage = lambda data: b"".join(
        encode_frame(frame) for frame in decoder.feed(data) if not isinstance(unpack(frame), Sensor)
    )
    flute.core.reset(flute.board_us)
    flute.blow(0, seconds=2)
    flute.blow(80)
    assert flute.sounds() and flute.board.condition.breath_sensor is None and not flute.board.condition.fault
