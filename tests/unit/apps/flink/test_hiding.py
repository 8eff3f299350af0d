import pytest

from plugins.module_utils._common.hiding import HIDDEN, Secrets

OPTIONS = [
    "fs.azure.account.key.lake.blob.core.windows.net",
    "fs.azure.account.key.myfiles",
    "fs.azure.account.oauth2.client.secret.lake.dfs.core.windows.net",
    "fs.azure.sas.jobs.lake.blob.core.windows.net",
    "kubernetes.operator.user.artifacts.http.header",
    "kubernetes.operator.user.artifacts.http.header.X-Name",
]


def test_the_argument_after_a_secret_flag_is_hidden_also_where_it_is_quoted():
    args = ["--password", "swordfish", "--token", 1234, "--password=x", "--topic", "orders"]
    hidden = ["--password", HIDDEN, "--token", HIDDEN, f"--password={HIDDEN}", "--topic", "orders"]
    assert Secrets([]).hide({"args": args}) == {"args": hidden}
    assert Secrets([args]).scrub("cannot use swordfish") == f"cannot use {HIDDEN}"


def test_a_reference_or_the_next_flag_is_shown():
    args = ["first", "--password-file", "/etc/login", "--use-auth", "--verbose", "token", "ring", "--token"]
    assert Secrets([args]).hide(args) == args


@pytest.mark.parametrize("option", OPTIONS)
def test_an_option_with_a_credential_is_hidden_as_a_key_and_as_a_line(option):
    assert Secrets([]).hide({option: "swordfish"}) == {option: HIDDEN}
    assert Secrets([]).hide(f"{option}: swordfish\nrest.port: 8081") == f"{option}: {HIDDEN}\nrest.port: 8081"
