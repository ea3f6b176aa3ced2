"""Serial ports: finding them, opening them, and following them as they are unplugged and plugged in again."""

import errno
import os
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Protocol

import serial
from serial.tools import list_ports

from music_machine.rig.serial_link.messages import PROTOCOL_VERSION
from music_machine.rig.serial_link.serial_board import SerialBoard
from songs.errors import BadInput

BAUD = 115_200
# An Uno spends up to two seconds in its bootloader when its port is opened.
ANSWERS_WITHIN_S = 4.0
_LOOK_EVERY_S = 0.5
# Arduino's own Unos, then the USB adapters on Nanos and ESP32 boards: FT232R, CH340, CH9102 and CP210x.
_USB_IDS = {
    *((vendor, product) for vendor in (0x2341, 0x2A03) for product in (0x0001, 0x0043, 0x0243)),
    (0x0403, 0x6001),
    (0x1A86, 0x7523),
    (0x1A86, 0x55D4),
    (0x10C4, 0xEA60),
}


class Socket(Protocol):
    """What boards are plugged into. Only `post` may be called from other threads than its own."""

    def post(self, job: Callable[[], object]) -> None: ...
    def serial_board(self, place: str, write: Callable[[bytes], None]) -> SerialBoard: ...
    def add(self, board: SerialBoard) -> None: ...
    def remove(self, board: SerialBoard) -> None: ...
    def tell(self, text: str) -> None: ...


def likely_ports() -> list[str]:
    with suppress(OSError, TypeError, ValueError):  # A device may vanish while it is being described.
        return sorted(port.device for port in list_ports.comports() if (port.vid, port.pid) in _USB_IDS)
    return []


def check_named_port(path: str) -> None:
    """Without opening it, which would reset its board."""
    if sys.platform == "win32":
        return
    is_device = False
    with suppress(OSError):
        number = Path(path).stat().st_rdev
        # Linux names the kind of every device but a pty.
        kind = Path(f"/sys/dev/char/{os.major(number)}:{os.minor(number)}/subsystem")
        is_device = Path(path).is_char_device() and (not kind.exists() or kind.resolve().name == "tty")
    if not is_device:
        raise BadInput(
            f"--port {path} is not a serial port. `fipple doctor` lists those that are plugged in."
        )
    if not os.access(path, os.R_OK | os.W_OK):
        raise BadInput(_advice(path, errno.EACCES))


def open_port(path: str) -> serial.Serial:
    port = serial.Serial(baudrate=BAUD, timeout=_LOOK_EVERY_S, write_timeout=0, exclusive=True)
    # With either line asserted, some ESP32 boards stay in reset or in their bootloader.
    port.port, port.dtr, port.rts = path, False, False
    try:
        port.open()
    except (OSError, ValueError) as error:
        # On Windows, pyserial names the cause only in words, and a port that is in use denies access.
        in_use = sys.platform == "win32" and "PermissionError" in str(error)
        raise BadInput(_advice(path, errno.EBUSY if in_use else getattr(error, "errno", None))) from error
    return port


def write_or_drop(port: serial.Serial, data: bytes) -> None:
    """What cannot go at once is lost, as on a bad line."""
    with suppress(OSError):
        if sys.platform == "win32":
            port.write(data)
        else:
            # Even with no timeout, pyserial tries again without end while the port's buffer is full.
            os.write(port.fileno(), data)


def _advice(path: str, number: int | None) -> str:
    if number == errno.EACCES:
        remedy = "Run `sudo usermod -aG dialout $USER`, and log in again"
        return f"{path} may not be opened by you. {remedy if sys.platform == 'linux' else 'Check its owner'}."
    if number in (errno.EBUSY, errno.EAGAIN):
        return (
            f"{path} is in use. If Fipple's stage is open, press Devices there to check or fit the boards. "
            "Otherwise close the program that has it, such as a serial monitor."
        )
    return f"{path} is not there, or is not a serial port. Plug the board in, and it will be picked up."


class SerialPorts:
    """Keeps serial ports open, and plugs their boards into a `Socket`.

    The named ports, or with none named, any whose adapter is one that our boards have.
    """

    def __init__(self, named: Sequence[str], socket: Socket) -> None:
        self._named = named
        self._socket = socket
        self._readers: dict[str, threading.Thread] = {}
        self._wanted: set[str] = set()
        self._strangers: set[str] = set()
        self._complaints: dict[str, str] = {}
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True, name="serial ports").start()

    def complaints(self) -> dict[str, str]:
        """For each port that is wanted, what is wrong with it if no board answers there."""
        return {path: text for path, text in self._complaints.copy().items() if path in self._wanted}

    def close(self) -> None:
        self._closed.set()
        for reader in list(self._readers.values()):
            reader.join(timeout=2 * _LOOK_EVERY_S)

    def _watch(self) -> None:
        while not self._closed.is_set():
            self._wanted = present = set(self._named or likely_ports())
            self._strangers &= present
            for path in present - self._strangers:
                if path not in self._readers or not self._readers[path].is_alive():
                    reader = threading.Thread(target=self._serve, args=(path,), daemon=True, name="serial")
                    reader.start()
                    self._readers[path] = reader
            self._closed.wait(_LOOK_EVERY_S)

    def _serve(self, path: str) -> None:
        try:
            port = open_port(path)
        except BadInput as problem:
            self._complain(path, str(problem))
            return
        in_use = threading.Lock()

        def write(data: bytes) -> None:
            if in_use.acquire(blocking=False):
                write_or_drop(port, data)
                in_use.release()

        board = self._socket.serial_board(path, write)
        self._socket.post(partial(self._socket.add, board))
        with suppress(OSError):
            self._read(path, port, board)
        self._socket.post(partial(self._socket.remove, board))
        in_use.acquire()
        with suppress(OSError):
            port.close()

    def _read(self, path: str, port: serial.Serial, board: SerialBoard) -> None:
        answer_by_s = time.perf_counter() + ANSWERS_WITHIN_S
        while not self._closed.is_set():
            if data := port.read(1):
                data += port.read(port.in_waiting)
                self._socket.post(partial(board.receive, data, time.perf_counter()))
            if (version := board.link.version_heard) == PROTOCOL_VERSION:
                # The socket tells of an unplugged board itself.
                self._complaints[path] = _advice(path, errno.ENOENT)
            elif version is not None:
                self._complain(
                    path,
                    f"The board on {path} speaks protocol {version}, and this Fipple {PROTOCOL_VERSION}. "
                    "Flash it with the firmware that came with this Fipple.",
                )
            elif time.perf_counter() > answer_by_s and self._named:
                self._complain(path, f"No Fipple board answers on {path}. Check its power and its firmware.")
            elif time.perf_counter() > answer_by_s:
                self._strangers.add(path)
                return

    def _complain(self, path: str, text: str) -> None:
        if self._complaints.get(path) != text:
            self._complaints[path] = text
            self._socket.post(partial(self._socket.tell, text))
