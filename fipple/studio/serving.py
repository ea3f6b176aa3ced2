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

import uvicorn

from fipple import terminal
from fipple.home import easy_versions
from fipple.home.learners import open_school
from fipple.network import own_addresses
from fipple.settings import environment
from fipple.studio import passwords
from fipple.studio.app import build_app
from fipple.studio.certificate import AUTHORITY, Certified, certificate_for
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
    named, found = [*map(_checked_name, other_names)], []
    if ip_address(address).is_unspecified:
        found = _own_names()
    else:
        named += [address] if local else [host.casefold(), address]
    own = [*named, *found] or ["localhost"]
    studio = Studio(LOOPBACK | {*own}, "" if local and not other_names else secrets.token_hex(6))
    # Before anybody can share one on purpose.
    easy_versions.return_to_their_owners(studio.library)
    certified = None
    if not (local or certificate):
        # A name with no dot may also be a top-level domain, for all of which the authority could then vouch.
        dotted = frozenset(name for name in found if "." in name)
        certified = certificate_for(LOOPBACK | {*named}, dotted, environment.writable_home() / "certificate")
        certificate, studio.authority = certified.file, certified.file.with_name(AUTHORITY)
        own.sort(key=lambda name: name not in certified.names)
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
    url = _url("https" if certificate else "http", own[-1] if local else own[0], port)
    terminal.say(f"The studio is at {url}")
    if studio.setup_code and not studio.accounts.has_owner():
        terminal.say(f"To set it up, you will need this code: {studio.setup_code}")
    if certified:
        _tell_of_certificate(certified, own, port)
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


def _url(scheme: str, name: str, port: int) -> str:
    return f"{scheme}://{f'[{name}]' if ':' in name else name}:{port}/"


def _tell_of_certificate(certified: Certified, own: list[str], port: int) -> None:
    url = _url("https", own[0], port)
    if certified.replaces_authority:
        terminal.say(f"The certificate is new. On each tablet, install and trust {url}certificate.crt again.")
    else:
        terminal.say(f"On each tablet, install and trust {url}certificate.crt once.")
    if others := [_url("https", name, port) for name in dict.fromkeys(own) if name in certified.names][1:]:
        terminal.say(f"It is also at {', '.join(others)}")
    for name in own:
        if "." in name and name not in certified.names:
            terminal.say(
                f"The certificate does not cover {name}. If tablets need that address, "
                f"add --name {name} and install the certificate again."
            )


def _own_names() -> list[str]:
    names = own_addresses()
    with suppress(BadInput):
        short = _checked_name(socket.gethostname().partition(".")[0])
        names += [short, f"{short}.local"]
    return names


def _checked_name(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9.-]{1,253}", name.casefold()) or ".." in f".{name}":
        raise BadInput(f"--name {name[:40]!r} is not a host's name. Write it like music.example.org.")
    return name.casefold()
