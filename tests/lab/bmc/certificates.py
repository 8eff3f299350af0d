"""The certificates that simulated BMCs show."""

import datetime
import ssl
from typing import NamedTuple

import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


class Identity(NamedTuple):
    context: ssl.SSLContext
    fingerprint: str


def signed_identity(directory, ca_path):
    """A certificate for loopback from a new CA, whose own certificate goes to `ca_path`."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(ca_path)
    return _load(directory, authority.issue_cert("127.0.0.1", "localhost").private_key_and_cert_chain_pem.bytes())


def self_signed_identity(directory):
    """A certificate as iLO makes for itself in the factory."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=ilo.example.com")
    now = datetime.datetime.now(datetime.UTC)
    day = datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(
        name, name, key.public_key(), x509.random_serial_number(), now - day, now + 30 * day
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return _load(directory, private + builder.sign(key, hashes.SHA256()).public_bytes(pem))


def _load(directory, pem):
    fingerprint = x509.load_pem_x509_certificate(pem).fingerprint(hashes.SHA256())
    path = directory / f"bmc-{fingerprint.hex()[:16]}.pem"
    path.write_bytes(pem)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    path.unlink()
    return Identity(context, fingerprint.hex(":").upper())
