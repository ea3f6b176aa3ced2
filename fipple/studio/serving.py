"""fipple studio"""

import gc
import getpass
import re
import secrets
import socket
import ssl
import sys
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

import psutil
import uvicorn

from fipple import terminal
from fipple.home import easy_versions
from fipple.home.learners import open_school
from fipple.settings import environment
from fipple.studio import passwords
from fipple.studio.app import build_app
from fipple.studio.certificate import AUTHORITY, certificate_for
from fipple.studio.services import Studio
from learner.store.accounts import Accounts
from manager.language import encoder
from manager.language.reading import read
from songs.errors import BadInput

LOOPBACK = frozenset({"localhost", "127.0.0.1", "::1"})
_THREAD_SWITCH_S = 0.001
_LARGEST_MESSAGE = 2**16


def serve(host: str, port: int, other_names: list[str], certificate: Path | None, key: Path | None) -> None:
    if key and not certificate:
        raise BadInput("--key belongs to a certificate. Add --certificate FILE.")
    listener = _listen(host, port)
    address, port = listener.getsockname()[:2]
    local = ip_address(address).is_loopback
    own = [*map(_checked_name, other_names), *([address] if local else _own_names(host, address))]
    studio = Studio(LOOPBACK | {*own}, "" if local and not other_names else secrets.token_hex(6))
    # Before anybody can share one on purpose.
    easy_versions.return_to_their_owners(studio.library)
    if not (local or certificate):
        certificate = certificate_for(studio.host_names, environment.writable_home() / "certificate")
        studio.authority = certificate.with_name(AUTHORITY)
    config = uvicorn.Config(
        build_app(studio),
        ssl_certfile=certificate,
        ssl_keyfile=key,
        ws_max_size=_LARGEST_MESSAGE,
        ws_per_message_deflate=False,
        server_header=False,
        log_level="error",
        timeout_graceful_shutdown=3,
    )
    try:
        config.load()
    except (OSError, ssl.SSLError) as error:
        raise BadInput(
            "The certificate or its key cannot be used. Give both as PEM files, with no password."
        ) from error
    encoder.shared.load_in_background()
    read("hello")
    # A collection that walked all of the libraries' objects would hold up everybody's marks.
    gc.freeze()
    sys.setswitchinterval(_THREAD_SWITCH_S)
    name = own[-1] if local else own[0]
    url = f"{'https' if certificate else 'http'}://{f'[{name}]' if ':' in name else name}:{port}/"
    terminal.say(f"The studio is at {url}")
    if studio.setup_code and not studio.accounts.has_owner():
        terminal.say(f"To set it up, you will need this code: {studio.setup_code}")
    if studio.authority:
        terminal.say(f"On each tablet, install and trust {url}certificate.crt once.")
    uvicorn.Server(config).run([listener])


def reset_password(name: str) -> None:
    accounts = Accounts(open_school())
    if not (account := accounts.called(name)):
        raise BadInput(f"There is no account called {name}. Check the name.")
    typed = getpass.getpass("New password: ") if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")
    accounts.set_password(account, passwords.hashed(typed))
    terminal.say(f"{account.name} has a new password, and is signed out everywhere.")


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError, ValueError, TypeError) as error:
        reason = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise BadInput(
            f"Cannot listen on {host}, port {port} ({reason}). Choose another --port or --host."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _own_names(host: str, address: str) -> list[str]:
    if not ip_address(address).is_unspecified:
        return [host.casefold(), address]
    cards = (entry for entries in psutil.net_if_addrs().values() for entry in entries)
    names = [
        card.address
        for card in cards
        if card.family == socket.AF_INET and not ip_address(card.address).is_loopback
    ]
    with suppress(BadInput):
        short = _checked_name(socket.gethostname().partition(".")[0])
        names += [short, f"{short}.local"]
    return names or ["localhost"]


def _checked_name(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9.-]{1,253}", name.casefold()):
        raise BadInput(f"--name {name[:40]!r} is not a host's name. Write it like music.example.org.")
    return name.casefold()
