"""Checks of the sound output, the microphone, MIDI and the serial ports."""

import time
from collections.abc import Iterator
from contextlib import closing

import numpy as np
from serial.tools import list_ports

from fipple.doctor.finding import Finding
from fipple.settings import environment
from fipple.settings.rig import calibration_path
from fipple.settings.soundfont import read_soundfont
from music_machine.audio.clock import SampleClock
from music_machine.audio.devices import find_device
from music_machine.audio.microphone import Microphone
from music_machine.audio.output import SoundOutput
from music_machine.audio.signals import Block
from music_machine.instruments.midi_ports import LOOPBACK, open_scanners
from music_machine.judging.passage import Click
from music_machine.processes.waiting import wait_until
from music_machine.rig.bench import Bench
from music_machine.rig.calibration import read_calibration
from music_machine.rig.serial_link.ports import check_named_port, likely_ports
from music_machine.rig.serial_link.serial_board import SerialBoard
from songs.errors import BadInput

_PATIENCE_S = 3.0
_LISTEN_S = 0.5


def check_sound() -> Iterator[Finding]:
    clock = SampleClock(0.0)
    with closing(SoundOutput(clock)) as output:
        time.sleep(0.2)
        enough = output.mixer.position + _LISTEN_S * output.mixer.rate
        output.mixer.schedule_metronome(clock.now_s() + 0.1 + output.delay_s, [Click(0.0, 1)])
        if not wait_until(lambda: output.mixer.position > enough, _PATIENCE_S):
            raise BadInput("The output opened, but takes no sound. Restart the sound server, or replug it.")
    name = (find_device("output", "") or {}).get("name")
    yield Finding(
        "ok",
        f"{name} played a click, at {output.mixer.rate} Hz with {1000 * output.delay_s:.0f} ms of delay.",
    )


def check_timbre() -> Iterator[Finding]:
    if soundfont := read_soundfont():
        yield Finding(
            "ok", f"The instruments are those of {soundfont}, and Fipple's own for any that it lacks."
        )
    else:
        yield Finding(
            "ok", "The instruments are Fipple's own. FIPPLE_SOUNDFONT can name a SoundFont instead."
        )


def check_microphone() -> Iterator[Finding]:
    name, blocks = environment.variable("FIPPLE_MICROPHONE"), list[Block]()
    with closing(Microphone(SampleClock(0.0), name, blocks.append)):
        wait_until(
            lambda: sum(len(block.samples) / block.rate for block in blocks.copy()) > _LISTEN_S, _PATIENCE_S
        )
    label = (find_device("input", name) or {}).get("name")
    if not (peak := max((float(np.abs(block.samples).max()) for block in blocks), default=0.0)):
        raise BadInput(f"{label} gives pure silence. Unmute it, or name another in FIPPLE_MICROPHONE.")
    yield Finding("ok", f"{label} hears the room, with peaks of {20 * np.log10(peak):.0f} dB.")


def check_midi() -> Iterator[Finding]:
    told: list[str] = []
    scanners = open_scanners("MidiIn", told.append)
    names = [name for s in scanners.values() for name in s.get_ports() if LOOPBACK not in name.casefold()]
    if told:
        yield Finding("problem", told[0])
    elif not scanners:
        yield Finding("absent", "No MIDI system is running. On Linux: sudo modprobe snd-seq, or start JACK.")
    elif not names:
        yield Finding("absent", "No instrument is connected. Plug one in, or play on the computer's keys.")
    else:
        yield Finding("ok", f"Instruments: {', '.join(names)}.")


def check_serial(named: tuple[str, ...]) -> Iterator[Finding]:
    usable, candidates = [], dict.fromkeys(named or likely_ports())
    for path in candidates:
        try:
            check_named_port(path)
            usable.append(path)
        except BadInput as problem:
            yield Finding("problem", str(problem))
    if usable:
        with Bench(usable, read_calibration(calibration_path()), "") as bench:
            yield from map(_describe, bench.wait_for_boards())
            yield from (Finding("problem", problem) for problem in bench.problems)
    elif not candidates:
        others = ", ".join(port.device for port in list_ports.comports() if port.vid)
        advice = (
            f"If it is on {others}, name that with --port." if others else "Plug one in, or try `fipple rig`."
        )
        yield Finding("absent", f"No glove or flute board is connected. {advice}")


def _describe(board: SerialBoard) -> Finding:
    condition = board.condition
    found = f"Found the {condition.label if condition else 'board'} on {board.place}"
    if condition and condition.fault:
        return Finding("problem", f"{found}. {condition.fault}")
    wearers = ", ".join(board.record.wearers)
    calibrated = f"calibrated for {wearers}" if wearers else "not calibrated yet: run `fipple calibrate`"
    text = f"{found}, {calibrated}."
    if condition and condition.flute and not condition.breath_sensor:
        text += (
            " Its firmware cannot tell a missing breath sensor, or read a BME280 or BMP280. Flash it again."
        )
    elif condition and condition.breath_sensor and condition.breath_sensor.name:
        text += f" Its breath sensor is the {condition.breath_sensor.name}."
    return Finding("ok", text)
