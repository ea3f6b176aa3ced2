"""fipple rig"""

import json
import re
import signal
import sys
import threading
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from fipple import terminal
from fipple.settings import outputs
from music_machine.rig.serial_link.messages import FLUTE, LEFT, RIGHT
from music_machine.rig.simulated.core import SENSORS, Servo
from songs.errors import BadInput
from songs.flute import fingering_of, needs_hard_breath
from songs.outputs import open_output, unwritable
from songs.pitch import pitch_name

if TYPE_CHECKING:
    from music_machine.rig.simulated.pty_rig import PtyRig

PARTS = {"gloves": LEFT | RIGHT, "left": LEFT, "right": RIGHT, "flute": FLUTE, "all": LEFT | RIGHT | FLUTE}
_SOFT_PA, _HARD_PA = 60, 220
_PITCHES = {pitch_name(pitch).casefold(): pitch for pitch in range(60, 85) if fingering_of(pitch)}
_BOARD_HELP = "Type stop or go for its buttons, reset, unplug or plug. Ctrl-C ends it."
_FLUTE_HELP = (
    "For its flute, type a note such as G4, rest, holes 111000, breath 60 (in pascals), or sensor none."
)


def run_rig(parts: str, log: Path | None) -> None:
    if sys.platform == "win32":
        raise BadInput("The simulated rig needs a pseudo-terminal, which Windows lacks. Run it in WSL.")
    from music_machine.rig.simulated.pty_rig import PtyRig

    with ExitStack() as leaving:
        file = leaving.enter_context(closing(_Log(log))) if log else None
        picture = ["·"] * 6

        def servo_changed(finger: int, servo: Servo) -> None:
            offset_us = servo.target_us - servo.neutral_us
            if file:
                line = {"t": time.time(), "finger": finger, "pushing": servo.pushing, "offset_us": offset_us}
                file.add(line)
            # A pipe that nobody reads would fill, and stop the board.
            if sys.stdout.isatty():
                picture[finger] = f"{offset_us * 0.09:+.0f}°" if offset_us else "·"
                print("\r" + "".join(f"{cell:^6}" for cell in picture), end="", flush=True)

        rig = PtyRig(PARTS[parts], servo_changed)
        leaving.callback(rig.close)
        terminal.say(rig.path)
        terminal.say(f"In another terminal, run: fipple --port {rig.path}", aside=True)
        help_text = f"{_BOARD_HELP} {_FLUTE_HELP}" if PARTS[parts] & FLUTE else _BOARD_HELP
        terminal.say(help_text, aside=True)
        # In the background, reading the terminal would otherwise suspend the board.
        signal.signal(signal.SIGTTIN, signal.SIG_IGN)
        threading.Thread(target=_follow_typing, args=(rig, help_text), daemon=True).start()
        with suppress(KeyboardInterrupt):
            while True:
                rig.step()


class _Log:
    """The log file of `fipple rig`.

    An earlier run's log is added to. If it cannot be written, the board goes on without it.
    """

    def __init__(self, path: Path) -> None:
        outputs.check_file(path)
        self._path = path
        self._file = open_output(path, terminal.remark, go_on=_is_a_log(path))

    def add(self, line: dict[str, float]) -> None:
        if self._file.closed:
            return
        try:
            self._file.write(json.dumps(line) + "\n")
        except OSError as error:
            self.close()
            if not isinstance(error, BrokenPipeError):
                terminal.fail_at_the_end(str(unwritable(self._path, error)))

    def close(self) -> None:
        with suppress(OSError):
            self._file.close()


def _is_a_log(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return b'"offset_us": ' in file.readline(200)
    return False


def _follow_typing(rig: "PtyRig", help_text: str) -> None:
    # Unbuffered, because Python cannot exit while a thread is inside a buffered read.
    with suppress(OSError), open(0, "rb", buffering=0, closefd=False) as typed:
        for line in typed:
            if not _obey(rig, line.decode(errors="replace").casefold().split()):
                terminal.say(help_text, aside=True)


def _obey(rig: "PtyRig", words: list[str]) -> bool:
    match words:
        case ["stop" | "go" as button]:
            rig.press(button)
        case ["reset"]:
            rig.reset()
        case ["unplug" | "plug" as action]:
            rig.plugged_in = action == "plug"
        case ["holes", holes] if re.fullmatch("[01]{6}", holes):
            rig.covered = tuple(hole == "1" for hole in holes)
        case ["breath", pascals] if re.fullmatch("[0-9]{1,4}", pascals):
            rig.breath_pa = int(pascals)
        case ["sensor", sensor] if sensor in SENSORS:
            rig.sensor = sensor
        case ["rest"]:
            rig.breath_pa = 0
        case [name] if name in _PITCHES:
            pitch = _PITCHES[name]
            rig.covered = fingering_of(pitch) or rig.covered
            rig.breath_pa = _HARD_PA if needs_hard_breath(pitch) else _SOFT_PA
        case _:
            return not words
    return True
