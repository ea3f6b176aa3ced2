"""Serves the page for as long as a show lasts."""

import os
import re
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import ip_address

import uvicorn

from fipple import terminal
from fipple.network import own_addresses
from fipple.prompter.app import build_app
from fipple.prompter.code import Code
from manager.script.remote import Remote
from songs.errors import BadInput

_EVERY_NETWORK = "0.0.0.0"
_USUAL_PORT = 8421
_LAST_PORT = 65535
_ADDRESS = re.compile(r"(?P<host>[0-9.]*)(?::(?P<port>[0-9]{1,5}))?")
_CLOSES_WITHIN_S = 1


@contextmanager
def serving_page(address: str) -> Iterator[Remote]:
    """The address is HOST, HOST:PORT or :PORT, and may be empty."""
    remote, code = Remote(), Code()
    with _listen(address) as listener:
        config = uvicorn.Config(
            build_app(remote, code),
            ws="none",
            lifespan="off",
            proxy_headers=False,
            server_header=False,
            log_level="error",
            timeout_graceful_shutdown=_CLOSES_WITHIN_S,
        )
        # Here, because two threads that import the same library can deadlock.
        config.load()
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True, name="teleprompter")
        host, port = listener.getsockname()
        urls = " or ".join(f"http://{name}:{port}/" for name in _names_of(host))
        terminal.say(f"The teleprompter is at {urls}", aside=True)
        terminal.say(f"Its code is {code}", aside=True)
        thread.start()
        try:
            yield remote
        finally:
            server.should_exit = True
            thread.join(2 * _CLOSES_WITHIN_S)


def _listen(address: str) -> socket.socket:
    host, port = _read(address)
    try:
        return socket.create_server((host, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise BadInput(
            f"The teleprompter cannot listen on {host}, port {port} ({reason}). "
            "Choose another with --teleprompter-address."
        ) from error


def _read(address: str) -> tuple[str, int]:
    problem = BadInput(
        f"--teleprompter-address {address[:40]!r} is no address. Write it like 192.168.1.20:8421, or :8421."
    )
    if not (found := _ADDRESS.fullmatch(address)) or int(found["port"] or 0) > _LAST_PORT:
        raise problem
    try:
        return str(ip_address(found["host"] or _EVERY_NETWORK)), int(found["port"] or _USUAL_PORT)
    except ValueError as error:
        raise problem from error


def _names_of(host: str) -> list[str]:
    if host != _EVERY_NETWORK:
        return [host]
    return own_addresses() or ["127.0.0.1"]
