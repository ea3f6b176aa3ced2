"""A research board on a loopback address of its own. It halts on the inputs that halt the real one."""

import select
import socket
import struct
import threading
import time
from contextlib import contextmanager, suppress

from tests.support.marks import needs

HELLOS = {"flute": b"HF.", "left": b"HGL", "right": b"HGR"}
_STREAM_LENGTHS = {
    "flute": {b"B": 1, b"C": 2, b"P": 3, b"M": 2, b"A": 2, b"O": 3, b"N": 12, b"L": 2},
    "glove": {b"B": 1, b"W": 1},
}
_DATAGRAM_LENGTHS = {"flute": {b"T": 13}, "glove": {b"T": 13, b"S": 5, b"D": 6}}


class Firmware:
    def __init__(self, role):
        self.halted = None
        self.started = False
        self.angles, self.history, self.answers = [90, 90, 90], [], []
        self.threshold = 450
        self._kind = "flute" if role == "flute" else "glove"
        self._unread, self._synthesising, self._queues = b"", False, {b"M": [], b"A": []}

    def stream(self, data):
        self._unread += data
        while self._unread and not self.halted:
            length = _STREAM_LENGTHS[self._kind].get(self._unread[:1])
            if length is None:
                self.halted = "type"
            elif len(self._unread) < length:
                return
            else:
                message, self._unread = self._unread[:length], self._unread[length:]
                self.halted = self._obey(message)

    def datagram(self, data):
        if self.halted:
            return
        if _DATAGRAM_LENGTHS[self._kind].get(data[:1]) != len(data):
            self.halted = "type or length"
        elif data[:1] == b"T":
            self.answers.append(struct.unpack("<Iq", data[1:]))
        elif data[2] not in b"234" or (angle := (data[3] - 1) * 127 + data[4] - 1) > 180:
            self.halted = "servo or angle"
        else:
            self.angles[data[2] - ord("2")] = angle
            self.history.append((time.perf_counter(), data[:1], data[2] - ord("2"), angle))

    def _obey(self, message):
        kind, field = message[:1], message[1:2]
        self.started |= kind == b"B"
        if kind == b"C":
            self.threshold = 50 * message[1]
        elif kind == b"M":
            self._synthesising = field == b"t"
        elif (kind == b"A" and not 1 <= message[1] <= 4) or (kind == b"O" and field == b"t"):
            return "assist"
        elif kind in b"NL" and field not in self._queues:
            return "queue"
        elif kind == b"L":
            self._queues[field].clear()
        elif kind == b"N":
            return self._enqueue(field, *struct.unpack("<qcB", message[2:]))
        return None

    def _enqueue(self, name, due_us, rest, pitch):
        """Entries never leave the queue here, so this halts a little sooner than a board would."""
        queue = self._queues[name]
        black_key = rest == b"f" and pitch % 12 in (1, 3, 6, 8)
        if not self.answers or len(queue) == 31 or (queue and due_us < queue[-1]):
            return "note queue"
        queue.append(due_us)
        return "synthesiser" if name == b"M" and (black_key or not self._synthesising) else None


class SimulatedBoard(Firmware):
    def __init__(self, role, own_address, host_address):
        super().__init__(role)
        self.loses = lambda datagram: False
        self.connections = 0
        self._role, self._own, self._host = role, own_address, host_address
        self._udp = socket.socket(type=socket.SOCK_DGRAM)
        self._udp.bind((own_address, 2352))
        self._tcp, self._on = None, True
        self._thread = threading.Thread(target=self._live, daemon=True)
        self._thread.start()

    def send(self, data):
        self._tcp.sendall(data)

    def reboot(self):
        self._tcp.shutdown(socket.SHUT_RDWR)

    def switch_off(self):
        self._on = False
        self._thread.join()
        self._udp.close()

    def _live(self):
        while self._on:
            with (
                suppress(OSError),
                socket.create_connection((self._host, 2353), 1, (self._own, 0)) as self._tcp,
            ):
                self.connections += 1
                self.send(HELLOS[self._role])
                self._serve()
            self.started, self.angles = False, [90, 90, 90]
            time.sleep(0.1)

    def _serve(self):
        pings, ping_s = 0, 0
        while self._on:
            for ready in select.select([self._udp, self._tcp], [], [], 0.02)[0][:1]:
                data = ready.recv(256)
                if ready is self._udp:
                    if not self.loses(data):
                        self.datagram(data)
                elif data:
                    self.stream(data)
                else:
                    return
            if self.started and time.perf_counter() > ping_s:
                pings, ping_s = pings + 1, time.perf_counter() + 0.1
                self._udp.sendto(b"T" + struct.pack("<Ii", pings, 0), (self._host, 2352))


@needs("real_time")
@contextmanager
def research_boards(network, *roles):
    """The host is to listen on `network`.1."""
    boards = [SimulatedBoard(role, f"{network}.{n}", f"{network}.1") for n, role in enumerate(roles, 2)]
    try:
        yield boards
    finally:
        for board in boards:
            board.switch_off()
