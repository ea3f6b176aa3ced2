"""A certificate for this computer's own names, so that a tablet's browser will allow the microphone."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from songs.files import write_whole

AUTHORITY, SERVER = "authority.crt", "server.pem"
_LASTS = timedelta(days=800)  # Apple's devices refuse more than 825.


def certificate_for(names: frozenset[str], folder: Path) -> Path:
    """The authority signs this one certificate, and its key is then thrown away.
    So trusting it trusts nothing else."""
    now = datetime.now(UTC)
    with suppress(OSError, ValueError, x509.ExtensionNotFound):
        present = x509.load_pem_x509_certificate((folder / SERVER).read_bytes())
        covered = present.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        if all(
            _general_name(name) in covered for name in names
        ) and present.not_valid_after_utc > now + timedelta(days=7):
            return folder / SERVER
    signer, key = ec.generate_private_key(ec.SECP256R1()), ec.generate_private_key(ec.SECP256R1())
    issuer, subject = (
        x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)])
        for name in (f"Fipple studio {now:%Y-%m-%d %H:%M}", "Fipple")
    )

    def begun(name: x509.Name, own: ec.EllipticCurvePrivateKey) -> x509.CertificateBuilder:
        signs = own is signer
        return (
            x509.CertificateBuilder(issuer, name, own.public_key(), x509.random_serial_number())
            .not_valid_before(now - timedelta(days=1))
            .not_valid_after(now + _LASTS)
            .add_extension(x509.BasicConstraints(signs, 0 if signs else None), True)
            .add_extension(
                x509.KeyUsage(not signs, False, False, False, False, signs, signs, False, False), True
            )
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(own.public_key()), False)
            .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), False)
        )

    server = begun(subject, key).add_extension(
        x509.SubjectAlternativeName(map(_general_name, sorted(names))), False
    )
    server = server.add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), False)
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    write_whole(folder / AUTHORITY, begun(issuer, signer).sign(signer, hashes.SHA256()).public_bytes(pem))
    write_whole(folder / SERVER, server.sign(signer, hashes.SHA256()).public_bytes(pem) + secret)
    return folder / SERVER


def _general_name(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ip_address(name))
    except ValueError:
        return x509.DNSName(name)
