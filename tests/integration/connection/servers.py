"""Two API servers, whose audit logs say who reached which of them."""

import base64
import datetime
import json
from contextlib import ExitStack, contextmanager

import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.lab.control_plane import control_plane

PEM = serialization.Encoding.PEM
# Both servers take every one of these, so that a wrong server or user shows as that, and not as a refusal.
TOKENS = {name: f"{name}-s3cret" for name in ("admin", "ann", "bob")}
# To a client this is an ID token that expires in 2100, and to the servers a token like the others.
TOKENS["oidc"] = "e30.eyJleHAiOjQxMDI0NDQ4MDB9.c2ln"
INTERMEDIATE = trustme.CA().create_child_ca()
# With these as its tls-server-name, a client is shown another certificate. Nothing ever resolves them.
CHAINED, AGED = "chained.example.com", "aged.example.com"
_CA_KEY = ec.generate_private_key(ec.SECP256R1())
_FOR_CLIENTS = x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.CLIENT_AUTH])


def data(content):
    return base64.b64encode(content).decode()


def _issue(subject, key, extension):
    """As older installers did, with no key identifiers."""
    issuer, subject = (x509.Name.from_rfc4514_string(each) for each in ("CN=kubernetes", subject))
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(
        issuer, subject, key.public_key(), x509.random_serial_number(), now - day, now + day
    )
    return builder.add_extension(extension, critical=key is _CA_KEY).sign(_CA_KEY, hashes.SHA256()).public_bytes(PEM)


def certificate_and_key(subject, extension=_FOR_CLIENTS):
    key = ec.generate_private_key(ec.SECP256R1())
    private = key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return _issue(subject, key, extension), private


AGED_CA = _issue("CN=kubernetes", _CA_KEY, x509.BasicConstraints(ca=True, path_length=None))


@contextmanager
def two_servers(directory):
    files = {
        "clients.pem": AGED_CA,
        "chained.pem": INTERMEDIATE.issue_cert(CHAINED).private_key_and_cert_chain_pem.bytes(),
        "aged.pem": b"".join(
            certificate_and_key("CN=kube-apiserver", x509.SubjectAlternativeName([x509.DNSName(AGED)]))
        ),
        "policy.json": b'{"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [{"level": "Metadata"}]}',
    }
    for name, content in files.items():
        (directory / name).write_bytes(content)
    flags = [
        f"--client-ca-file={directory / 'clients.pem'}",
        f"--audit-policy-file={directory / 'policy.json'}",
        *(f"--tls-sni-cert-key={directory / name},{directory / name}" for name in ("chained.pem", "aged.pem")),
    ]
    with ExitStack() as stack:
        planes = {}
        for name in ("staging", "prod"):
            own = [*flags, f"--audit-log-path={directory / name / 'audit.log'}"]
            planes[name] = stack.enter_context(
                control_plane(directory / name, flags=own, controllers=False, tokens=TOKENS)
            )
        yield planes


def arrivals(servers, namespace):
    """Each server that was asked about the namespace, and who it took the asker for."""
    seen = set()
    for name, plane in servers.items():
        lines = (plane.directory / "audit.log").read_text().rpartition("\n")[0].splitlines()
        for event in (json.loads(line) for line in lines if f"/namespaces/{namespace}/" in line):
            if event["stage"] == "ResponseComplete" and event["responseStatus"]["code"] != 401:
                seen.add(f"{name} {_who(event)}")
    return seen


def _who(event):
    acting = event.get("impersonatedUser")
    if not acting:
        return event["user"]["username"]
    groups = [group for group in acting["groups"] if group != "system:authenticated"]
    extra = [f"{key}={value}" for key, values in acting.get("extra", {}).items() for value in values]
    return " ".join(
        [event["user"]["username"], "as", acting["username"], *acting.get("uid", "").split(), *groups, *extra]
    )
