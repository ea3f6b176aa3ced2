"""A certificate for this computer's own names, so that a tablet's browser will allow the microphone."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address, ip_network
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from songs.errors import BadInput
from songs.files import write_whole

AUTHORITY, SERVER = "authority.crt", "server.pem"
_AUTHORITY_WITH_KEY = "authority.pem"
_AUTHORITY_LASTS = timedelta(days=20 * 365)
_SERVER_LASTS = timedelta(days=800)  # Apple's devices refuse more than 825.
_RENEWED_WITHIN = timedelta(days=200)
_AT_HOME = (
    *("localhost", "local", "home.arpa", "internal", "127.0.0.0/8", "::1", "fc00::/7", "fe80::/10"),
    *("10.0.0.0/8", "100.64.0.0/10", "169.254.0.0/16", "172.16.0.0/12", "192.168.0.0/16"),
)
"""No site on the internet has these. An authority vouches for them, and for the names that it began with."""
_PEM = serialization.Encoding.PEM
_UNREADABLE = (OSError, ValueError, TypeError, x509.ExtensionNotFound, InvalidSignature)


@dataclass(frozen=True)
class Certified:
    file: Path
    """The server's certificate, and its key."""
    names: frozenset[str]
    replaces_authority: bool = False
    """Tablets must install the new one."""


@dataclass(frozen=True)
class _Signed:
    certificate: x509.Certificate
    key: ec.EllipticCurvePrivateKey


def certificate_for(named: frozenset[str], found: frozenset[str], folder: Path) -> Certified:
    """The authority is kept for as long as it can vouch for all that the user `named`.
    Of what was merely `found` on this computer, the rest is left out."""
    try:
        return _certify(named, found, folder)
    except OSError as error:
        raise BadInput(f"Cannot write in {folder} ({error.strerror}). Check it and the disk.") from error


def _certify(named: frozenset[str], found: frozenset[str], folder: Path) -> Certified:
    authority, replaces = _read(folder / _AUTHORITY_WITH_KEY), False
    if not authority and _serves(folder, named | found):
        # An authority whose key is gone, as Fipple 0.1 left it, stays until a name changes.
        return Certified(folder / SERVER, named | found)
    if not (authority and _lasts(authority.certificate) and all(_may_vouch(authority, n) for n in named)):
        replaces, authority = (folder / AUTHORITY).exists(), _new_authority(named | found)
        _write(folder / _AUTHORITY_WITH_KEY, authority)
    write_whole(folder / AUTHORITY, authority.certificate.public_bytes(_PEM))
    names = frozenset(name for name in named | found if _may_vouch(authority, name))
    if not _serves(folder, names):
        _write(folder / SERVER, _new_server(names, authority))
    return Certified(folder / SERVER, names, replaces)


def _read(path: Path) -> _Signed | None:
    with suppress(*_UNREADABLE):
        text = path.read_bytes()
        if isinstance(key := serialization.load_pem_private_key(text, None), ec.EllipticCurvePrivateKey):
            return _Signed(x509.load_pem_x509_certificate(text), key)
    return None


def _write(path: Path, signed: _Signed) -> None:
    secret = signed.key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    write_whole(path, signed.certificate.public_bytes(_PEM) + secret)


def _lasts(certificate: x509.Certificate) -> bool:
    now = datetime.now(UTC)
    return certificate.not_valid_before_utc < now < certificate.not_valid_after_utc - _RENEWED_WITHIN


def _serves(folder: Path, names: frozenset[str]) -> bool:
    with suppress(*_UNREADABLE):
        if server := _read(folder / SERVER):
            present = server.certificate
            present.verify_directly_issued_by(
                x509.load_pem_x509_certificate((folder / AUTHORITY).read_bytes())
            )
            covered = present.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
            return _lasts(present) and all(_general_name(name) in covered for name in names)
    return False


def _may_vouch(authority: _Signed, name: str) -> bool:
    limits = authority.certificate.extensions.get_extension_for_class(x509.NameConstraints).value
    return any(_is_within(name, str(subtree.value)) for subtree in limits.permitted_subtrees or ())


def _is_within(name: str, subtree: str) -> bool:
    try:
        address = ip_address(name)
    except ValueError:
        return name == subtree or name.endswith(f".{subtree}")
    with suppress(ValueError):
        return address in ip_network(subtree)
    return False


def _new_authority(names: Iterable[str]) -> _Signed:
    others = sorted(name for name in names if not any(_is_within(name, subtree) for subtree in _AT_HOME))
    key, title = _new_key(), _titled(f"Fipple studio {datetime.now(UTC):%Y-%m-%d %H:%M:%S}")
    limits = x509.NameConstraints([_subtree(name) for name in (*_AT_HOME, *others)], None)
    draft = _draft(title, key, title, key, _AUTHORITY_LASTS).add_extension(limits, True)
    return _Signed(draft.sign(key, hashes.SHA256()), key)


def _new_server(names: Iterable[str], authority: _Signed) -> _Signed:
    key, listed = _new_key(), x509.SubjectAlternativeName(map(_general_name, sorted(names)))
    draft = _draft(_titled("Fipple server"), key, authority.certificate.subject, authority.key, _SERVER_LASTS)
    return _Signed(draft.add_extension(listed, False).sign(authority.key, hashes.SHA256()), key)


def _draft(
    subject: x509.Name,
    key: ec.EllipticCurvePrivateKey,
    issuer: x509.Name,
    signer: ec.EllipticCurvePrivateKey,
    lasts: timedelta,
) -> x509.CertificateBuilder:
    now, signs = datetime.now(UTC), key is signer
    return (
        x509.CertificateBuilder(issuer, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + lasts)
        .add_extension(x509.BasicConstraints(signs, 0 if signs else None), True)
        .add_extension(x509.KeyUsage(not signs, False, False, False, False, signs, signs, False, False), True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), False)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), False)
    )


def _new_key() -> ec.EllipticCurvePrivateKey:
    return ec.generate_private_key(ec.SECP256R1())


def _titled(title: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, title)])


def _general_name(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ip_address(name))
    except ValueError:
        return x509.DNSName(name)


def _subtree(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ip_network(name))
    except ValueError:
        return x509.DNSName(name)
