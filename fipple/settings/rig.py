"""What the command line asks of the gloves and the sensor flute."""

import sys
from dataclasses import dataclass
from ipaddress import IPv4Address
from pathlib import Path

from fipple import terminal
from fipple.settings import environment
from music_machine.rig.calibration import Calibration, read_calibration
from music_machine.rig.research.files import ResearchRig, read_research_rig
from music_machine.rig.research.server import listen_on
from music_machine.rig.rig import RigSettings
from music_machine.rig.serial_link.ports import check_named_port
from songs.errors import BadInput

_NO_WATCHDOG = (
    "The research boards have no watchdog and no stop button. If this computer freezes or the Wi-Fi drops, "
    "they keep pushing, and Fipple cannot release them. Keep their power switch within reach."
)


@dataclass(frozen=True)
class Boards:
    ports: tuple[str, ...] = ()
    research_address: str | None = None
    research_calibration: Path | None = None
    accept_no_watchdog: bool = False
    may_look: bool = True

    @property
    def named(self) -> bool:
        return bool(self.ports) or self.research_address is not None


def calibration_path() -> Path:
    return environment.home() / "calibration.json"


def checked_ports(ports: tuple[str, ...]) -> tuple[str, ...]:
    """Each once, under the name that it was given: a link such as /dev/serial/by-id/… outlasts a replug."""
    for port in ports:
        check_named_port(port)
    return tuple({Path(port).resolve(): port for port in ports}.values())


def read_rig_settings(boards: Boards, wearer: str, headless: bool) -> RigSettings:
    ports = checked_ports(boards.ports)
    find = environment.choice("FIPPLE_FIND_BOARDS", ("yes", "no")) == "yes"
    find = find and boards.may_look and not (headless or ports)
    calibration = read_calibration(calibration_path()) if ports or find else Calibration()
    if boards.research_address is None:
        if boards.research_calibration or boards.accept_no_watchdog:
            raise BadInput("That option is for the research system's boards. Add --research-boards ADDRESS.")
        return RigSettings(ports, find, calibration, wearer, windowed=not headless)
    address = _own_address(boards.research_address)
    rig = read_research_rig(boards.research_calibration) if boards.research_calibration else ResearchRig()
    _confirm_no_watchdog(boards.accept_no_watchdog)
    for listener in listen_on(address):
        listener.close()
    return RigSettings(ports, find, calibration, wearer, address, rig, windowed=not headless)


def _own_address(text: str) -> str:
    try:
        if not (address := IPv4Address(text.strip())).is_unspecified:
            return str(address)
    except ValueError:
        pass
    raise BadInput(
        f"--research-boards {text!r} is not one IPv4 address. "
        "Give the one that the boards call, such as 192.168.137.1."
    )


def _confirm_no_watchdog(accepted: bool) -> None:
    if not accepted and not (sys.stdin and sys.stdin.isatty()):
        raise BadInput(f"{_NO_WATCHDOG} To go on, add --accept-no-watchdog.")
    terminal.say(_NO_WATCHDOG, aside=True)
    if not accepted and terminal.ask("Type yes to go on:") != "yes":
        raise BadInput("The research boards were not confirmed. Run it again, and type yes.")
