"""The state of each device while a workshop has it open, with the fix for what is wrong."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from fipple.doctor.finding import Finding
from manager.voice.live import LiveVoice
from music_machine.haptics.comfort import FINGER_NAMES
from music_machine.live.wire import DeviceReport, Devices
from music_machine.rig.board import Latch
from music_machine.rig.calibration import GENTLE_TRAVEL_DEGREES
from music_machine.rig.state import BoardState, RigState

Remedy = Literal["fit", "calibrate", "flute", "sound", "keys"]

_WHY_HELD = {
    Latch.BUTTON: "Held by the stop button.",
    Latch.SILENCE: "Held, after the computer or the cable fell silent.",
    Latch.FAULT: "Held, after a command that the board could not carry out.",
}
_STOPPED = "It has stopped. Reconnect it, and it is used again between takes."


@dataclass(frozen=True)
class DeviceRow:
    name: str
    finding: Finding
    remedies: tuple[Remedy, ...] = ()
    """What the stage itself can do about it."""


def device_rows(
    devices: Devices, report: DeviceReport | None, rig: RigState, voice: LiveVoice | None
) -> list[DeviceRow]:
    if report is None:
        return [DeviceRow("Music machine", Finding("absent", "It is starting."))]
    boards = sorted(rig.attached, key=lambda board: board.condition.fingers)
    rows = [_gloves(board, devices.rig.wearer, rig) for board in boards if board.condition.fingers]
    rows = rows or [DeviceRow("Gloves", _no_board(devices, "They are drawn on screen."))]
    flutes = [_flute(board) for board in boards if board.condition.flute]
    rows += flutes or [DeviceRow("Sensor flute", _no_board(devices, "The computer's keys stand in."))]
    rows += [DeviceRow("Serial port", Finding("problem", problem)) for problem in report.port_problems]
    rows += _sound(devices, report)
    if report.midi_inputs:
        rows.append(DeviceRow("MIDI", Finding("ok", ", ".join(report.midi_inputs))))
    else:
        rows.append(DeviceRow("MIDI", Finding("absent", "No instrument. Plug one in, and it is picked up.")))
    if voice:
        rows.append(DeviceRow("Hearing speech", _hearing(voice, report)))
    if devices.robot:
        lost = f"No MIDI output is called {devices.robot.port_name!r}. Plug it in, or correct FIPPLE_ROBOT."
        finding = Finding("ok", "Connected.") if report.robot_connected else Finding("problem", lost)
        rows.append(DeviceRow("Robot", finding))
    return rows


def _no_board(devices: Devices, meanwhile: str) -> Finding:
    rig = devices.rig
    if rig.find_ports:
        return Finding("absent", f"Not connected. {meanwhile} Plug the board in, and it is picked up.")
    return Finding("absent", f"Not connected. {meanwhile} To add a board, start Fipple with its --port.")


def _gloves(board: BoardState, wearer: str, rig: RigState) -> DeviceRow:
    condition = board.condition
    name: dict[tuple[int, ...], str] = {(0, 1, 2): "Left glove", (3, 4, 5): "Right glove"}
    label = name.get(condition.fingers, "Gloves")
    state = f"On {board.place}. Armed."
    if condition.latch != Latch.ARMED:
        state = f"On {board.place}. {_WHY_HELD.get(condition.latch, 'Held.')} {rig.how_to_arm}"
    small = f"so the travel is {GENTLE_TRAVEL_DEGREES}° at most."
    if not board.identity:
        advice = "" if condition.fitted else f" Start with --research-calibration, which is missing, {small}"
        return DeviceRow(label, Finding("ok" if condition.fitted else "problem", state + advice))
    if not board.record.mounts:
        return DeviceRow(label, Finding("problem", f"Never calibrated, {small} {state}"), ("calibrate",))
    if not condition.fitted:
        text = f"Not fitted to {wearer}, {small} {state}"
        return DeviceRow(label, Finding("problem", text), ("fit", "calibrate"))
    travels = board.record.wearer(wearer).travels
    left_out = ", ".join(FINGER_NAMES[f] for f, travel in sorted(travels.items()) if travel.is_left_out)
    fitted = f"Fitted to {wearer}. Left out: {left_out}." if left_out else f"Fitted to {wearer}."
    return DeviceRow(label, Finding("ok", f"{fitted} {state}"), ("fit", "calibrate"))


def _flute(board: BoardState) -> DeviceRow:
    condition = board.condition
    if condition.fault:
        return DeviceRow("Sensor flute", Finding("problem", condition.fault))
    text = f"On {board.place}."
    if condition.breath_sensor and condition.breath_sensor.name:
        text += f" Its breath sensor is the {condition.breath_sensor.name}."
    if board.identity and not any(board.record.flute.covered_above):
        text += " Not measured yet, so it guesses at the holes and the breath."
    return DeviceRow("Sensor flute", Finding("ok", text), ("flute",) if board.identity else ())


def _sound(devices: Devices, report: DeviceReport) -> Iterator[DeviceRow]:
    problems, wanted = dict(report.sound_problems), sorted(report.sound.working | report.sound.failing)
    for device in reversed(wanted):
        name = "Microphone" if device.kind == "input" else "Speech output" if device.name else "Sound"
        if device in report.sound.failing:
            yield DeviceRow(name, Finding("problem", problems.get(device, _STOPPED)))
        else:
            yield DeviceRow(name, Finding("ok", f"Working: {device.name}." if device.name else "Working."))
    if not any(device.kind == "input" for device in wanted):
        yield DeviceRow("Microphone", Finding("absent", "Not opened, since nothing is listening."))
    delays = [f"Round trip {1000 * devices.round_trip_s:.0f} ms."] if devices.round_trip_s is not None else []
    if devices.keys_delay_s:
        delays.append(f"Keys {1000 * devices.keys_delay_s:.0f} ms.")
    unmeasured = Finding("absent", "Not measured. Measure it if every note counts as late.")
    finding = Finding("ok", " ".join(delays)) if delays else unmeasured
    yield DeviceRow("Sound delay", finding, ("sound", "keys") if report.output_rate else ())


def _hearing(voice: LiveVoice, report: DeviceReport) -> Finding:
    if voice.situation.addressing == "off":
        return Finding("absent", "It is switched off, so a spoken stop is not heard. Typing works.")
    if voice.hears is None:
        return Finding("absent", "It is getting ready.")
    if not any(device.kind == "input" for device in report.sound.working):
        return Finding("absent", "It needs a microphone, so a spoken stop is not heard. Typing works.")
    if not voice.hears:
        return Finding(
            "problem", "A spoken stop is not heard. To see why, run fipple doctor, and start again."
        )
    return Finding("ok", "Listening.")
