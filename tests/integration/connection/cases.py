"""Kubeconfigs, options and environments, and whom each must lead to.

A case names the outcome: `server user`, or what our refusal says. `{prod}`, `{prod_ca}`, `{here}` and `{proxy}` are
filled in when it runs. kubectl gets the same environment, and the options as its own flags.
"""

import json
import sys
from dataclasses import dataclass, field

from tests.integration.connection.servers import (
    AGED,
    AGED_CA,
    CHAINED,
    INTERMEDIATE,
    TOKENS,
    certificate_and_key,
    data,
)

INSECURE = {"certificate-authority": None, "insecure-skip-tls-verify": True}
ADMIN, ANN, BOB = ({"token": TOKENS[name]} for name in ("admin", "ann", "bob"))
CERTIFICATE, KEY = certificate_and_key("CN=kubernetes-admin,O=system:masters")
KUBEADM = {"client-certificate-data": data(CERTIFICATE), "client-key-data": data(KEY)}
CARL = dict(zip(("carl.crt", "carl.key"), (each.decode() for each in certificate_and_key("CN=carl")), strict=True))
V1, BETA = "client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"
PROXY_LOGIN = ("me", "p@ss/s3cret")
LOGIN = "me:p%40ss%2Fs3cret"


@dataclass(frozen=True)
class Case:
    """`kubectl` replaces its flags, where no flag means the same as an option. `tunnel` is true for a proxy's use."""

    reaches: str | None = None
    files: dict = field(default_factory=dict)
    refusal: str | None = None
    options: dict = field(default_factory=dict)
    environ: dict = field(default_factory=dict)
    kubectl: list | None = None
    warning: str | None = None
    tunnel: bool = False


def config(server="staging", user=ANN, name=None, current=True, **cluster):
    """A keyword sets a field of the cluster, and None removes one."""
    name = name or server
    fields = {"server": f"{{{server}}}", "certificate-authority": f"{{{server}_ca}}"}
    fields |= {key.replace("_", "-"): value for key, value in cluster.items()}
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": name if current else "",
        "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
        "clusters": [{"name": name, "cluster": {key: value for key, value in fields.items() if value is not None}}],
        "users": [{"name": name, "user": user}],
    }


def one(kubeconfig, reaches=None, files=None, **more):
    return Case(reaches, {"a": kubeconfig, **(files or {})}, **more)


def two(first, second, reaches=None, **more):
    return one(first, reaches, {"b": second}, environ={"KUBECONFIG": "{here}/a:{here}/b"}, **more)


def plugin(code, version=BETA, **more):
    return {"exec": {"apiVersion": version, "command": sys.executable, "args": ["-c", code], **more}}


def printing(status, version=BETA):
    return f"print({json.dumps({'apiVersion': version, 'kind': 'ExecCredential', 'status': status})!r})"


def script(status):
    return f"#!/bin/sh\necho '{json.dumps({'apiVersion': BETA, 'kind': 'ExecCredential', 'status': status})}'\n"


def behind_proxy(**cluster):
    """Go sends nothing for loopback through HTTPS_PROXY. The lab's proxy takes every name for 127.0.0.1."""
    named = config(**{"tls-server-name": "127.0.0.1"}, **cluster)
    named["clusters"][0]["cluster"]["server"] = "https://k8s.example.com:{staging_port}"
    return named


STAGING, PROD = config("staging"), config("prod", BOB)
NO_CA = {"certificate-authority": None}
TELLS_CLUSTER = (
    "import json, os; cluster = json.loads(os.environ['KUBERNETES_EXEC_INFO'])['spec']['cluster']; "
    f"assert cluster['certificate-authority-data']; print(json.dumps(dict(apiVersion={V1!r}, kind='ExecCredential', "
    "status=dict(token=cluster['config']['who'] + os.environ['ENDING']))))"
)
OIDC = {"client-id": "k8s", "idp-issuer-url": "https://127.0.0.1:1", "id-token": TOKENS["oidc"]}

WHICH_FILE = {
    "one file": one(STAGING, "staging ann"),
    "the first current context": two(STAGING, PROD, "staging ann", warning="disagree on the current context"),
    "the first that has one": two(config(current=False), PROD, "prod bob"),
    "a context from the second file": two(STAGING, PROD, "prod bob", options={"context": "prod"}),
    "kubeadm's names in both files": two(
        config("staging", name="k"), config("prod", BOB, name="k"), "staging ann", warning="disagree on the cluster k"
    ),
    "a user from another file": two(STAGING | {"users": None}, {"users": config(user=BOB)["users"]}, "staging bob"),
    "an empty file first": two("", PROD, "prod bob"),
    "a broken file second": two(STAGING, "users: [{token: ann-s3cret", refusal="not valid YAML"),
    "a missing file first": one(PROD, "prod bob", environ={"KUBECONFIG": "{here}/gone::{here}/a"}),
    "an unexpanded tilde": one(
        PROD, "prod bob", {"b": STAGING}, environ={"KUBECONFIG": "~/b:{here}/a", "HOME": "{here}"}
    ),
    "the home folder": Case("prod bob", {".kube/config": PROD}, environ={"KUBECONFIG": "", "HOME": "{here}"}),
    "the option over KUBECONFIG": one(STAGING, "prod bob", {"b": PROD}, options={"kubeconfig": "{here}/b"}),
    "a colon in the name": one(STAGING, "prod bob", {"a:b": PROD}, options={"kubeconfig": "{here}/a:b"}),
    "K8S_AUTH_KUBECONFIG": one(
        STAGING, "prod bob", {"b": PROD}, environ={"K8S_AUTH_KUBECONFIG": "{here}/b"}, kubectl=["--kubeconfig={here}/b"]
    ),
    "inline": one(STAGING, "prod bob", {"b": PROD}, options={"kubeconfig": PROD}, kubectl=["--kubeconfig={here}/b"]),
    "JSON with tabs": one(json.dumps(STAGING, indent="\t"), "staging ann"),
    "a date for a name": one("# YAML\n" + json.dumps(config(name="X")).replace('"X"', "2026-01-15"), "staging ann"),
    "paths beside their own file": Case(
        "prod carl",
        {
            "a": {"current-context": "prod"},
            "sub/b": config("prod", {"client-certificate": "carl.crt", "client-key": "./carl.key"}),
            **{f"sub/{name}": content for name, content in CARL.items()},
        },
        environ={"KUBECONFIG": "{here}/a:{here}/sub/b"},
    ),
    "a missing file by name": one(STAGING, refusal="no such file", options={"kubeconfig": "{here}/gone"}),
    "an unknown context": one(STAGING, refusal="did you mean staging", options={"context": "stagin"}),
    "a current context that is gone": one(STAGING | {"current-context": "prod"}, refusal="has no context prod"),
    "one name twice": one(STAGING | {"users": STAGING["users"] * 2}, refusal="has the user staging twice"),
    "another kind of file": one(STAGING | {"kind": "Secret"}, refusal="another kind of file"),
}

WHICH_SERVER = {
    "host and CA": one(STAGING, "prod ann", options={"host": "{prod}", "ca_cert": "{prod_ca}"}),
    "host alone": one(STAGING, refusal="CERTIFICATE_VERIFY_FAILED", options={"host": "{prod}"}),
    "host, unverified": one(STAGING, "prod ann", options={"host": "{prod}/", "validate_certs": False}),
    "host drops the server name": one(
        config(tls_server_name=AGED), "prod ann", options={"host": "{prod}", "ca_cert": "{prod_ca}"}
    ),
    "a wrong CA, unverified": one(
        config(certificate_authority="{prod_ca}"), "staging ann", options={"validate_certs": False}
    ),
    "a CA over insecure": one(config(**INSECURE), refusal="VERIFY_FAILED", options={"ca_cert": "{prod_ca}"}),
    "validate_certs over insecure": one(
        config(**INSECURE),
        files={"b": config(**NO_CA)},
        refusal="VERIFY_FAILED",
        options={"validate_certs": True},
        kubectl=["--kubeconfig={here}/b"],
    ),
    "AWX's credential": one(
        config(user=KUBEADM),
        "prod bob",
        environ={"K8S_AUTH_HOST": "{prod}", "K8S_AUTH_API_KEY": BOB["token"], "K8S_AUTH_SSL_CA_CERT": "{prod_ca}"},
        kubectl=[
            "--kubeconfig=/dev/null",
            "--server={prod}",
            "--token=bob-s3cret",
            "--certificate-authority={prod_ca}",
        ],
    ),
    "host and token beside a context": one(
        STAGING,
        "prod bob",
        options={"context": "staging", "host": "{prod}", "api_key": BOB["token"], "ca_cert": "{prod_ca}"},
        warning="context given for the cluster had no effect",
    ),
    "only an intermediate CA": one(
        config(**NO_CA, certificate_authority_data=data(INTERMEDIATE.cert_pem.bytes()), tls_server_name=CHAINED),
        "staging ann",
    ),
    "no key identifiers": one(
        config(**NO_CA, certificate_authority_data=data(AGED_CA), tls_server_name=AGED), "staging ann"
    ),
    "another name": one(config(tls_server_name="other.example.com"), refusal="mismatch"),
    "a CA and insecure": one(config(insecure_skip_tls_verify=True), refusal="both certificate-authority and insecure"),
    "a CA twice": one(config(certificate_authority_data=data(AGED_CA)), refusal="both certificate-authority and"),
    "false in quotes": one(config(**NO_CA, insecure_skip_tls_verify="false"), refusal="must be true or false"),
    "a missing CA": one(config(certificate_authority="gone.pem"), refusal="gone.pem cannot be read"),
    "no CA in the data": one(config(**NO_CA, certificate_authority_data=data(b"x")), refusal="cluster's CA"),
}

WHICH_USER = {
    "as": one(config(user=ADMIN | {"as": "dana"}), "staging admin as dana"),
    "as, with all details": one(
        config(user=ADMIN | {"as": "zoë", "as-uid": "7", "as-groups": ["a", "b"], "as-user-extra": {"x/y": ["1"]}}),
        "staging admin as zoë 7 a b x/y=1",
    ),
    "another user, the same groups": one(
        config(user=ADMIN | {"as": "dana", "as-groups": ["a"]}),
        "staging admin as eve a",
        options={"impersonate_user": "eve"},
    ),
    "groups without a user": one(STAGING, refusal="but no user", options={"impersonate_groups": ["a"]}),
    "a certificate": one(config(user=KUBEADM), "staging kubernetes-admin"),
    "a stored certificate and token": one(config(user=KUBEADM | ANN), "staging kubernetes-admin"),
    "a token over a token": one(STAGING, "staging bob", options={"api_key": BOB["token"]}),
    "a token keeps as": one(
        config(user=ANN | {"as": "dana"}), "staging admin as dana", options={"api_key": ADMIN["token"]}
    ),
    # kubectl --token sends the certificate too. What the user means is a kubeconfig with the token in its place.
    "a token over kubeadm's certificate": one(
        config(user=KUBEADM),
        "staging bob",
        {"b": config(user=BOB)},
        environ={"K8S_AUTH_API_KEY": BOB["token"]},
        kubectl=["--kubeconfig={here}/b"],
    ),
    "a wrong token over kubeadm's certificate": one(
        config(user=KUBEADM),
        files={"b": config(user={"token": "wrong"})},
        refusal="401",
        environ={"K8S_AUTH_API_KEY": "wrong"},
        kubectl=["--kubeconfig={here}/b"],
    ),
    "a token over the environment's certificate": one(
        STAGING,
        "staging bob",
        CARL,
        options={"api_key": BOB["token"]},
        environ={"K8S_AUTH_CERT_FILE": "{here}/carl.crt", "K8S_AUTH_KEY_FILE": "{here}/carl.key"},
    ),
    "a password beside a certificate": one(
        config(user=KUBEADM),
        "staging kubernetes-admin",
        options={"username": "bob", "password": "s3cret"},
        warning="goes by the client certificate",
    ),
    "a certificate over a certificate": one(
        config(user={"client-certificate": "admin.crt", "client-key": "admin.key"}),
        "staging carl",
        CARL | {"admin.crt": CERTIFICATE.decode(), "admin.key": KEY.decode()},
        options={"client_cert": "{here}/carl.crt", "client_key": "carl.key"},
    ),
    "a token file": one(config(user={"tokenFile": "token"}), "staging bob", {"token": BOB["token"] + "\n"}),
    "a token file over a token": one(config(user=ANN | {"tokenFile": "token"}), "staging bob", {"token": BOB["token"]}),
    "a missing token file": one(config(user={"tokenFile": "gone"}), refusal="Cannot read the cluster's token"),
    "OpenID Connect": one(config(user={"auth-provider": {"name": "oidc", "config": OIDC}}), "staging oidc"),
    "a dropped provider": one(config(user={"auth-provider": {"name": "azure"}}), refusal="kubectl has dropped"),
    "no user": one(STAGING | {"users": []}, refusal="has no credentials"),
    "a token and a password": one(config(user=ANN | {"username": "a", "password": "b"}), refusal="both token and"),
    "no key": one(config(user={"client-certificate-data": data(CERTIFICATE)}), refusal="without its key"),
}

EXEC_PLUGINS = {
    "a plugin's token": one(config(user=plugin(printing(BOB))), "staging bob"),
    "a plugin's certificate": one(
        config(user=plugin(printing({"clientCertificateData": CARL["carl.crt"], "clientKeyData": CARL["carl.key"]}))),
        "staging carl",
    ),
    "a plugin and as": one(config(user=plugin(printing(ADMIN)) | {"as": "dana"}), "staging admin as dana"),
    "a plugin beside its kubeconfig": Case(
        "staging bob",
        {"sub/a": config(user={"exec": {"apiVersion": BETA, "command": "./login"}}), "sub/login": script(BOB)},
        environ={"KUBECONFIG": "{here}/sub/a"},
    ),
    "a plugin that is told the cluster": one(
        config(
            user=plugin(
                TELLS_CLUSTER,
                V1,
                interactiveMode="Never",
                provideClusterInfo=True,
                env=[{"name": "ENDING", "value": "-s3cret"}],
            ),
            extensions=[{"name": "client.authentication.k8s.io/exec", "extension": {"who": "bob"}}],
        ),
        "staging bob",
    ),
    "a token over a plugin": one(config(user=plugin("exit(1)")), "staging bob", options={"api_key": BOB["token"]}),
    "a certificate over a plugin": one(config(user=plugin("exit(1)") | KUBEADM), "staging kubernetes-admin"),
    "a missing plugin": one(
        config(
            user={"exec": {"apiVersion": BETA, "command": "no-such-login", "installHint": "Ask the platform team."}}
        ),
        refusal="no-such-login cannot be started: No such file or directory. Ask the platform team.",
    ),
    "a failing plugin": one(
        config(
            user=plugin(
                "import os; exit('the session has ended for ' + os.environ['SECRET'])",
                env=[{"name": "SECRET", "value": "s3cret"}],
            )
        ),
        refusal="failed with exit code 1:\n  the session has ended for (hidden)",
    ),
    "a plugin that quotes its arguments": one(
        config(user={"exec": plugin("")["exec"] | {"args": ["-c", "import sys; exit(sys.argv[1])", "-p=pw-s3cret"]}}),
        refusal="-p=(hidden)",
    ),
    "a plugin with no token": one(config(user=plugin(printing({}))), refusal="printed no ExecCredential"),
    "a plugin that prints a bare token": one(config(user=plugin("print('s3cret')")), refusal="printed no Exec"),
    "a plugin of another version": one(config(user=plugin(printing(BOB, V1))), refusal="printed no ExecCredential"),
    "a plugin that needs a terminal": one(
        config(user=plugin(printing(BOB), interactiveMode="Always")), refusal="gets no terminal"
    ),
}

PROXIES = {
    "proxy-url": one(config(proxy_url=f"http://{LOGIN}@{{proxy}}"), "staging ann", tunnel=True),
    "proxy-url, whatever NO_PROXY says": one(
        config(proxy_url=f"http://{LOGIN}@{{proxy}}"), "staging ann", environ={"NO_PROXY": "*"}, tunnel=True
    ),
    "proxy-url with a wrong login": one(config(proxy_url="http://me:s3cret@{proxy}"), refusal="407"),
    "SOCKS": one(behind_proxy(proxy_url=f"socks5://{LOGIN}@{{socks}}"), "staging ann", tunnel=True),
    "HTTPS_PROXY": one(
        behind_proxy(), "staging ann", environ={"HTTPS_PROXY": f"http://{LOGIN}@{{proxy}}"}, tunnel=True
    ),
    "https_proxy without a scheme": one(
        behind_proxy(), "staging ann", environ={"https_proxy": f"{LOGIN}@{{proxy}}"}, tunnel=True
    ),
    "HTTPS_PROXY and loopback": one(STAGING, "staging ann", environ={"HTTPS_PROXY": f"http://{LOGIN}@{{proxy}}"}),
    "the option over proxy-url": one(
        config(proxy_url="http://127.0.0.1:1"),
        "staging ann",
        {"b": config(proxy_url=f"http://{LOGIN}@{{proxy}}")},
        options={"proxy": "http://{proxy}", "proxy_headers": {"proxy_basic_auth": ":".join(PROXY_LOGIN)}},
        kubectl=["--kubeconfig={here}/b"],
        tunnel=True,
    ),
    "no_proxy over proxy-url": one(
        config(proxy_url="http://127.0.0.1:1"),
        "staging ann",
        {"b": STAGING},
        options={"no_proxy": "127.0.0.0/8"},
        kubectl=["--kubeconfig={here}/b"],
    ),
    "a proxy of an unknown kind": one(config(proxy_url="ftp://me:s3cret@{proxy}"), refusal="proxy-url is not valid"),
}

CASES = WHICH_FILE | WHICH_SERVER | WHICH_USER | EXEC_PLUGINS | PROXIES
