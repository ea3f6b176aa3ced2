"""Listens for research boards, on the one address that it is given."""

import socket
import threading
import time
from contextlib import ExitStack, suppress
from functools import partial

from music_machine.rig.board import Host
from music_machine.rig.research import protocol
from music_machine.rig.research.files import ResearchRig
from music_machine.rig.research.research_board import ResearchBoard
from songs.errors import BadInput

_MOST_CONNECTIONS = 8
# A living board asks for the time at least every five seconds.
_SILENT_S = 12.0
_LONGEST_LOG = 120


def listen_on(address: str) -> tuple[socket.socket, socket.socket]:
    with ExitStack() as on_failure:
        try:
            stream = on_failure.enter_context(socket.create_server((address, protocol.TCP_PORT)))
            datagrams = on_failure.enter_context(socket.socket(type=socket.SOCK_DGRAM))
            datagrams.bind((address, protocol.UDP_PORT))
        except OSError as error:
            raise BadInput(
                f"Cannot listen for research boards on {address} ({(error.strerror or '').split(' (')[0]}). "
                "Give this computer's own address on their network, and close any other host program."
            ) from error
        on_failure.pop_all()
    return stream, datagrams


class ResearchServer:
    """Accepts research boards' connections, and joins each board to a host."""

    def __init__(self, address: str, calibration: ResearchRig, rig: Host) -> None:
        self._calibration = calibration
        self._rig = rig
        self._stream, self._datagrams = listen_on(address)
        self._began_s = time.perf_counter()
        self._connections: dict[str, socket.socket] = {}
        self._heard_s: dict[str, float] = {}
        for job in (self._accept, self._answer_pings):
            threading.Thread(target=job, daemon=True, name="research boards").start()

    def _accept(self) -> None:
        while True:
            with suppress(OSError):
                connection, (peer, _) = self._stream.accept()
                if stale := self._connections.get(peer):
                    with suppress(OSError):
                        stale.shutdown(socket.SHUT_RDWR)
                elif len(self._connections) >= _MOST_CONNECTIONS:
                    connection.close()
                    continue
                self._connections[peer], self._heard_s[peer] = connection, time.perf_counter()
                threading.Thread(target=self._serve, args=(connection, peer), daemon=True).start()

    def _answer_pings(self) -> None:
        while True:
            with suppress(OSError):
                datagram, (peer, _) = self._datagrams.recvfrom(64)
                if peer in self._connections:
                    now_s = self._heard_s[peer] = time.perf_counter()
                    if answer := protocol.answer_to_ping(datagram, round((now_s - self._began_s) * 1e6)):
                        self._send_datagram(peer, answer)

    def _serve(self, connection: socket.socket, peer: str) -> None:
        board: ResearchBoard | None = None
        decoder, rig = protocol.StreamDecoder(), self._rig
        with connection, suppress(OSError, protocol.NotABoard):
            connection.settimeout(1.0)
            while time.perf_counter() - self._heard_s[peer] < _SILENT_S:
                try:
                    data = connection.recv(4096)
                except TimeoutError:
                    continue
                if not data:
                    break
                for message in decoder.feed(data):
                    if isinstance(message, protocol.Log):
                        self._pass_on(message, peer)
                    elif board:
                        rig.post(partial(board.receive, message, time.perf_counter()))
                    elif isinstance(message, protocol.Hello):
                        board = self._new_board(connection, peer, message.role)
                        rig.post(partial(rig.add, board))
        if self._connections.get(peer) is connection:
            del self._connections[peer]
        if board:
            rig.post(board.stop)
            rig.post(partial(rig.remove, board))

    def _new_board(self, connection: socket.socket, peer: str, role: str) -> ResearchBoard:
        def send_stream(data: bytes) -> None:
            with suppress(OSError):
                connection.sendall(data)

        send_datagram = partial(self._send_datagram, peer)
        return ResearchBoard(
            peer, role, self._calibration, send_stream, send_datagram, self._rig.play, time.perf_counter()
        )

    def _send_datagram(self, peer: str, datagram: bytes) -> None:
        with suppress(OSError):
            self._datagrams.sendto(datagram, getattr(socket, "MSG_DONTWAIT", 0), (peer, protocol.UDP_PORT))

    def _pass_on(self, log: protocol.Log, peer: str) -> None:
        if log.level == "E":
            text = (
                f"The research board at {peer} reports {log.text[:_LONGEST_LOG]!r}, and may have halted. "
                "If a finger is held, cut its power."
            )
            self._rig.post(partial(self._rig.tell, text))
