"""fipple calibrate"""

import sys
from contextlib import closing
from typing import TYPE_CHECKING

from fipple import terminal
from fipple.calibrate.fitting import Fitter
from fipple.calibrate.flute import FluteMeter
from fipple.home.learner_files import saving_for
from fipple.home.learner_name import checked_name
from fipple.home.learners import known_names, open_school, stored_already
from fipple.settings import environment
from fipple.settings.rig import calibration_path, checked_ports
from fipple.settings.sound_delay import save_keys_delay, save_round_trip
from music_machine.haptics.comfort import FINGER_NAMES
from music_machine.rig.bench import Bench
from music_machine.rig.calibration import BoardRecord, read_calibration, save_boards
from music_machine.rig.serial_link.serial_board import SerialBoard
from songs.errors import BadInput

if TYPE_CHECKING:
    from learner.store.learner import Learner


def run_calibrate(
    learner: str | None, ports: tuple[str, ...], refit: bool, sound: bool, tap: bool, keys: bool
) -> None:
    name = checked_name(learner)
    environment.writable_home()
    if sound or tap or keys:
        if ports or refit:
            raise BadInput(
                "--sound, --tap and --keys measure the sound alone. Fit the gloves in a run of their own."
            )
        if sound or tap:
            _measure_sound(tap)
        if keys:
            _measure_keys()
    elif not _fit_boards(name, ports, refit):
        terminal.say("No glove or flute board was found, so the sound delay is measured.")
        _measure_sound(tap=False)


def _measure_sound(tap: bool) -> None:
    from fipple.calibrate.sound import CLICKS, CLICKS_TO_GET_READY, SWEEPS, RoundTrip

    try:
        trip = RoundTrip(environment.variable("FIPPLE_MICROPHONE"))
    except BadInput as problem:
        raise BadInput(
            "The sound delay cannot be measured without a sound output and a microphone. "
            "Connect both; fipple doctor checks them. For MIDI or the keys, --keys needs no microphone."
        ) from problem
    with closing(trip):
        seconds = None
        if not tap:
            terminal.say(f"Keep quiet for {SWEEPS} chirps.")
            if (seconds := trip.by_sound()) is None:
                terminal.say("The microphone did not hear them, as with headphones.")
        if tap := seconds is None:
            terminal.say(
                f"Listen to {CLICKS_TO_GET_READY} clicks. Then tap the table by the microphone, or clap, "
                f"exactly with the next {CLICKS - CLICKS_TO_GET_READY}."
            )
            seconds = trip.by_tapping()
    if seconds is None:
        raise BadInput(
            "No steady tapping was heard. Turn the speakers or the microphone up, and run it again."
        )
    save_round_trip(seconds, "tapping" if tap else "sound")
    terminal.say(f"Saved: the round trip takes {1000 * seconds:.0f} ms. Measure again if you change devices.")


def _measure_keys() -> None:
    from fipple.calibrate.keys import delay_of_keys

    if (seconds := delay_of_keys(terminal.say)) is None:
        raise BadInput("No steady playing came in. Play one note with each click, and run it again.")
    save_keys_delay(seconds)
    terminal.say(
        f"Saved: you hear the sound {1000 * seconds:.0f} ms late. Measure again if you change devices."
    )


def _fit_boards(name: str | None, ports: tuple[str, ...], refit: bool) -> bool:
    """False if none was found, and none was asked for."""
    with Bench(checked_ports(ports), read_calibration(calibration_path()), name or "") as bench:
        boards = bench.wait_for_boards()
        conditions = {board: condition for board in boards if (condition := board.condition)}
        if not (conditions or ports or refit or name or bench.problems):
            return False
        if not conditions:
            raise BadInput(
                " ".join(bench.problems)
                or "No board was found. Plug one in, or start `fipple rig` and name its path with --port."
            )
        for problem in bench.problems:
            terminal.say(problem, aside=True)
        if not name:
            raise BadInput("A calibration belongs to a wearer. Add --learner NAME.")
        learner = open_school().find(name) if known_names() else None
        gloves = [board for board, condition in conditions.items() if condition.fingers]
        flutes = [board for board, condition in conditions.items() if condition.flute and not refit]
        real = any(not conditions[board].needs_no_resume for board in gloves)
        if real and not (sys.stdin and sys.stdin.isatty()):
            raise BadInput(
                "Only a person may arm real gloves. Run this in a terminal, with no redirected input."
            )
        if refit and not any(board.record.mounts for board in gloves):
            raise BadInput("A refit needs gloves that have been calibrated. Run this once without --refit.")
        for board, condition in conditions.items():
            terminal.say(f"Found the {condition.label} on {board.place}.")
        records = {board: board.record for board in boards}
        if gloves:
            stored = stored_already(name)
            fitter = Fitter(bench, gloves, name, stored.comfort().spared if stored else ())
            records |= fitter.refit() if refit else fitter.fit_each_finger()
            bench.do(bench.stop)
            _save({board: records[board] for board in gloves}, name, learner)
            _sum_up([records[board] for board in gloves], name)
        for board in flutes:
            if board.condition and board.condition.fault:
                raise BadInput(board.condition.fault)
            flute = FluteMeter(bench, board).measure()
            wearer = records[board].wearer(name).model_copy(update={"flute": flute})
            record = records[board].with_wearer(name, wearer).model_copy(update={"flute": flute})
            _save({board: record}, name, learner)
            terminal.say(
                f"Saved the flute: it sounds from {flute.sounds_above_pa:.0f} Pa, and an octave up from "
                f"{flute.high_above_pa:.0f} Pa. Its delay is {1000 * flute.input_delay_s:.0f} ms."
            )
    terminal.say(f"Start a workshop with --learner and the name {name} to use it.")
    return True


def _save(records: dict[SerialBoard, BoardRecord], name: str, learner: "Learner | None") -> None:
    """The other wearers are read afresh, as one may have been deleted during the fitting."""
    with saving_for(learner):
        present, fitted = read_calibration(calibration_path()), {}
        for board, record in records.items():
            with_others = record.model_copy(update={"wearers": present.board(board.identity).wearers})
            fitted[board.identity] = with_others.with_wearer(name, record.wearer(name))
        save_boards(calibration_path(), fitted)


def _sum_up(records: list[BoardRecord], name: str) -> None:
    terminal.say(f"Saved the gloves for {name}:")
    for record in records:
        for finger, travel in sorted(record.wearer(name).travels.items()):
            up, down = travel.up_degrees, travel.down_degrees
            terminal.say(
                f"  {FINGER_NAMES[finger]}: {f'{up:g}° up, {down:g}° down' if up or down else 'left out'}"
            )
