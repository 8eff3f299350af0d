import base64
import json
import os
import queue
import socket
import ssl
import threading
from contextlib import ExitStack
from dataclasses import asdict, replace

import pytest
import trustme

from plugins.module_utils._bmc.verdicts.health import HealthFinding
from plugins.module_utils._common.errors import InvalidValueError, MetalpoolError
from plugins.module_utils._kube.transport import UnreachableError
from plugins.module_utils._model.node import Node
from plugins.module_utils._model.pod import Pod
from plugins.module_utils._nodes.hosts import Host
from plugins.module_utils._nodes.news import News
from plugins.module_utils._watch import webhook as module
from plugins.module_utils._watch.webhook import WEBHOOK, Webhook
from plugins.module_utils._watch.webhook_document import as_body, describe_change
from plugins.module_utils._watch.webhook_receiver import Receiver
from tests.lab.bmc.proxies import Proxy
from tests.lab.processes import wait_for
from tests.lab.receiver import PATH, receiving
from tests.unit.nodes.world import BAD_STORAGE, facts

AT = 1_800_000_000.7
NODE = Node("data2", resource_version="41")
DRIVE = HealthFinding(
    "storage",
    "Critical",
    "drive in box 1 bay 1",
    "storage Critical: drive in box 1 bay 1 (spare part 872737-001)",
    "1I:1:1",
    "EG001200JWJNQ",
    "872479-B21",
    "872737-001",
    "WFK0A1B2",
)
FACTS = facts(BAD_STORAGE | {"vendor": "HPE", "serial": "CZ20250042", "health.findings": [asdict(DRIVE)]})
HOST = Host("data2.example.com", has_bmc=True, facts=FACTS)
FAULT = News("data2", "status", "HardwareDegraded", f"went from health OK to Degraded: {DRIVE.message}", True)
PODS = [
    Pod("shop", "web-7d4b9-x2x4q", controller="ReplicaSet"),
    Pod("shop", "done", phase="Succeeded"),
    Pod("data", "kafka-0", controller="StatefulSet"),
]


class Sender:
    def __init__(self, url, pods_on):
        self.lines, self._told = queue.Queue(), threading.Event()
        # The first POST waits for its pods, and so until all is in the queue.
        self.webhook = Webhook(WEBHOOK.parse(url), lambda node: self._told.wait() and pods_on(node), self.lines.put)

    def tell(self, *texts):
        for text in texts:
            self.webhook.tell(replace(FAULT, text=text), NODE, HOST, AT)
        self._told.set()
        return self

    def settle(self):
        """The counts of what was delivered, lost and failed, and the lines, once nothing waits."""
        wait_for(lambda: not self.webhook.waiting, "the deliveries", pause=0.005)
        return self.close(60)

    def close(self, seconds):
        self.webhook.close(seconds)
        lines = [self.lines.get() for _ in range(self.lines.qsize())]
        return (self.webhook.delivered, self.webhook.lost, self.webhook.failures), lines


@pytest.fixture
def send_to(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(module, "FIRST_PAUSE", 0.001)
    with ExitStack() as stack:

        def start(url, pods_on=lambda node: PODS if node == NODE.name else []):
            sender = Sender(url, pods_on)
            stack.callback(sender.webhook.close, 0)
            return sender

        yield start


@pytest.fixture
def tls(tmp_path):
    """A server's context, and the file with its CA."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1", "hooks.example.com").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    return context, str(tmp_path / "ca.pem")


def messages(posts):
    return [post.body["message"].removeprefix("data2 ") for post in posts]


def hang(handler):
    handler.server.ended.wait()


def drip(handler):
    handler.wfile.write(b"HTTP/1.1 ")
    while not handler.server.ended.wait(0.01):
        handler.wfile.write(b" ")


def test_a_change_is_one_post_in_version_1_of_the_format(send_to):
    with receiving() as receiver:
        assert send_to(receiver.url).tell(FAULT.text).settle() == ((1, 0, 0), [])
        [post] = receiver.rest()
    assert (post.path, post.headers["Content-Type"]) == (PATH, "application/json")
    assert post.body == {
        "version": 1,
        "id": describe_change(FAULT, NODE, HOST, AT)["id"],
        "time": "2027-01-15T08:00:00Z",
        "kind": "status",
        "reason": "HardwareDegraded",
        "severity": "warning",
        "message": f"data2 went from health OK to Degraded: {DRIVE.message}",
        "text": f"data2 (serial CZ20250042) went from health OK to Degraded: {DRIVE.message}",
        "node": "data2",
        "host": "data2.example.com",
        "vendor": "HPE",
        "model": "ProLiant DL380 Gen10",
        "serial": "CZ20250042",
        "health": "Degraded",
        "security": "OK",
        "findings": [
            {
                "component": "storage",
                "status": "Critical",
                "part": "drive in box 1 bay 1",
                "message": "storage Critical: drive in box 1 bay 1 (spare part 872737-001)",
                "location": "1I:1:1",
                "model": "EG001200JWJNQ",
                "part_number": "872479-B21",
                "spare_part_number": "872737-001",
                "serial": "WFK0A1B2",
            }
        ],
        "security_findings": [],
        "pods": [
            {"namespace": "data", "name": "kafka-0", "controller": "StatefulSet"},
            {"namespace": "shop", "name": "web-7d4b9-x2x4q", "controller": "ReplicaSet"},
        ],
    }


@pytest.mark.parametrize("host", [None, Host("vm1"), Host("data2", has_bmc=True, error="down")])
def test_a_change_without_facts_has_the_same_keys(host):
    change = describe_change(FAULT, NODE, host, AT)
    assert change.keys() == describe_change(FAULT, NODE, HOST, AT).keys()
    assert (change["serial"], change["findings"], change["text"]) == (None, [], f"data2 {FAULT.text}")
    assert change["host"] == (host.name if host else "")


def test_the_id_is_the_change_s_whoever_tells_it_and_whenever():
    same = {describe_change(FAULT, NODE, host, at)["id"] for host, at in ((HOST, AT), (None, AT + 5))}
    others = [
        (replace(FAULT, kind="fence"), NODE),
        (replace(FAULT, text="another"), NODE),
        (FAULT, replace(NODE, name="data3")),
        (FAULT, replace(NODE, resource_version="42")),
    ]
    assert (len(same), len(same | {describe_change(*each, HOST, AT)["id"] for each in others})) == (1, 5)


def test_a_bmc_s_words_mention_nobody_and_hide_no_link():
    words = "fan <!channel> @here <@U1> [a](https://example.com)\n\x1b[2J" + "x" * 5000
    change = describe_change(replace(FAULT, text=words), NODE, HOST, AT)
    assert [each for each in ("<", ">", "@", "](", "\n", "\x1b") if each in change["text"]] == []
    assert (len(change["text"]), "!channel" in change["text"], change["message"]) == (1000, True, f"data2 {words}")


def test_a_bmc_s_words_are_no_template_to_a_playbook():
    host = replace(HOST, facts=FACTS | {"model": "#jinja2:x {{{ 1 }} {% if %} {# {a}"})
    assert json.loads(as_body(describe_change(FAULT, NODE, host, AT), []))["model"] == (
        "# jinja2:x { { { 1 }} { % if %} { # {a}"
    )


def test_retries_keep_the_order_and_the_id_and_say_one_line_each_way(send_to):
    with receiving(503, 429, lambda handler: None, 500) as receiver:
        assert send_to(receiver.url).tell("a", "b", "c").settle() == (
            (3, 0, 4),
            ["The webhook fails: it answers 503 Service Unavailable. Changes wait for it.", "The webhook works again."],
        )
        posts = receiver.rest()
    assert messages(posts) == [*"aaaaabc"]
    assert [post.body for post in posts[:5]] == [posts[0].body] * 5


def test_a_receiver_that_limits_its_rate_is_two_lines_in_all(send_to):
    with receiving(*[429, 200] * 3) as receiver:
        counts, lines = send_to(receiver.url).tell(*"abc").settle()
    assert (counts, len(lines)) == ((3, 0, 3), 2)


@pytest.mark.parametrize(("status", "tries"), [(400, 1), (401, 1), (404, 1), (413, 1), (500, 8)])
def test_what_no_retry_cures_does_not_block_the_rest(send_to, status, tries):
    with receiving(*[status] * tries) as receiver:
        counts, lines = send_to(receiver.url).tell("a", "b").settle()
        assert messages(receiver.rest()) == ["a"] * tries + ["b"]
    assert (counts, lines[1:]) == ((1, 1, tries), ["The webhook works again. It never got 1 change."])
    assert f"it answers {status}" in lines[0]
    assert "words of the receiver" not in lines[0]


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_is_not_followed(send_to, status):
    with receiving() as elsewhere, receiving(lambda each: each.answer(status, Location=elsewhere.url)) as receiver:
        counts, lines = send_to(receiver.url).tell("a").settle()
        assert (counts, elsewhere.rest(), "no redirect is followed" in lines[0]) == ((0, 1, 1), [], True)


@pytest.mark.parametrize(("header", "seconds"), [("30", 30), ("Fri, 15 Jan 2027 08:00:00 GMT", 0), ("²", 0)])
def test_a_busy_receiver_may_say_how_long_to_wait(header, seconds):
    with receiving(lambda handler: handler.answer(429, Retry_After=header)) as receiver:
        assert Receiver(receiver.url, {}).post(b"{}", 60).retry_after == seconds


@pytest.mark.parametrize("is_encrypted", [False, True])
@pytest.mark.parametrize("answer", [hang, drip])
def test_a_receiver_that_never_finishes_is_cut_off(monkeypatch, tls, answer, is_encrypted):
    monkeypatch.setenv("SSL_CERT_FILE", tls[1])
    with receiving(answer, tls=tls[0] if is_encrypted else None) as receiver:
        rebuff = Receiver(receiver.url, {}).post(b"{}", 0.2)
    assert (rebuff.cause, rebuff.tries) == ("it does not answer within 0.2 s", None)


def test_telling_waits_for_no_receiver_and_the_queue_keeps_the_newest(send_to, monkeypatch):
    monkeypatch.setattr(module, "QUEUE_LENGTH", 3)
    with receiving(lambda handler: (hang(handler), handler.answer(200))) as receiver:
        sender = send_to(receiver.url).tell("a")
        receiver.next()
        sender.tell(*"bcdefg")
        assert (sender.webhook.waiting, sender.webhook.lost) == (4, 3)
        receiver.ended.set()
        assert sender.settle() == ((4, 3, 0), ["The webhook never got 3 changes."])
        assert messages(receiver.rest()) == [*"efg"]


def test_closing_tries_once_more_without_the_pause(send_to, monkeypatch):
    monkeypatch.setattr(module, "FIRST_PAUSE", 3600)
    monkeypatch.setattr(module, "LONGEST_PAUSE", 3600)
    with receiving(503) as receiver:
        sender = send_to(receiver.url).tell("a", "b")
        sender.lines.get(timeout=60)
        assert sender.close(60) == ((2, 0, 1), ["The webhook works again."])


def test_closing_leaves_a_hung_receiver_behind_and_counts_the_losses(send_to):
    with receiving(hang) as receiver:
        sender = send_to(receiver.url).tell("a", "b")
        receiver.next()
        assert sender.close(0.01) == ((0, 2, 0), ["The webhook never got 2 changes."])


def test_a_dead_receiver_is_one_line_without_its_url(send_to):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        sender = send_to(f"http://me:pa55@127.0.0.1:{unanswered.getsockname()[1]}{PATH}").tell("a", "b")
        wait_for(lambda: sender.webhook.failures > 3, "retries", pause=0.005)
        assert sender.close(60)[1] == [
            "The webhook fails: it cannot be reached (Connection refused). Changes wait for it.",
            "The webhook never got 2 changes.",
        ]


def test_pods_that_cannot_be_listed_are_null(send_to):
    def refuse(node):
        raise UnreachableError("away")

    with receiving() as receiver:
        assert send_to(receiver.url, refuse).tell("a").settle() == ((1, 0, 0), [])
        assert receiver.next().body["pods"] is None


def test_a_listing_that_hangs_holds_up_no_delivery_and_is_the_only_one(send_to, monkeypatch):
    monkeypatch.setattr(module, "PODS_SECONDS", 0.01)
    listings = queue.Queue()
    with receiving() as receiver:
        sender = send_to(receiver.url, lambda node: (listings.put(node), receiver.ended.wait(), [])[-1])
        assert sender.tell(*"abc").settle() == ((3, 0, 0), [])
        assert [post.body["pods"] for post in receiver.rest()] == [None] * 3
        assert (listings.get(timeout=60), listings.qsize()) == ("data2", 0)


def test_deliveries_leave_no_thread_behind(send_to):
    before = set(threading.enumerate())
    with receiving() as receiver:
        assert send_to(receiver.url).tell(*"abcdefgh").settle()[0] == (8, 0, 0)
    wait_for(lambda: set(threading.enumerate()) <= before, "the threads to end", pause=0.005)


@pytest.mark.parametrize(
    ("login", "header"),
    [("me:p%40ss@", "Basic " + base64.b64encode(b"me:p@ss").decode()), (":t0ken@", "Bearer t0ken"), ("", None)],
)
def test_a_login_in_the_url_becomes_a_header(login, header):
    with receiving() as receiver:
        assert Receiver(f"http://{login}{receiver.address}", {}).post(b"{}", 60) is None
        post = receiver.next()
    assert (post.path, post.headers.get("Authorization"), post.headers["Host"]) == ("/", header, receiver.address)


def test_the_certificate_is_verified(monkeypatch, tls):
    with receiving(tls=tls[0]) as receiver:
        assert "SSL_CERT_FILE" in Receiver(receiver.url, {}).post(b"{}", 60).cause
        monkeypatch.setenv("SSL_CERT_FILE", tls[1])
        assert "another name" in Receiver(receiver.url.replace("127.0.0.1", "localhost"), {}).post(b"{}", 60).cause
        assert receiver.rest() == []
        assert Receiver(receiver.url, {}).post(b"{}", 60) is None


def test_https_goes_through_the_environment_s_proxy(monkeypatch, tls):
    monkeypatch.setenv("SSL_CERT_FILE", tls[1])
    with receiving(tls=tls[0]) as receiver, Proxy("http", ("me", "pa55")) as proxy:
        url = receiver.url.replace("127.0.0.1", "hooks.example.com")
        refused = Receiver(url, {"HTTPS_PROXY": proxy.address}).post(b"{}", 60)
        assert refused.cause == "the proxy does not pass it on"
        assert Receiver(url, {"https_proxy": f"http://me:pa55@{proxy.address}"}).post(b"{}", 60) is None
        assert proxy.tunnels == [("hooks.example.com", receiver.server_port)]
        assert "Proxy-Authorization" not in receiver.next().headers


def test_plain_http_is_handed_to_the_proxy_whole():
    with receiving() as proxy:
        assert Receiver(f"http://hooks.example.com{PATH}", {"HTTP_PROXY": proxy.address}).post(b"{}", 60) is None
        assert proxy.next().path == f"http://hooks.example.com{PATH}"


def test_a_proxy_of_another_kind_is_refused_at_the_start():
    environment = {"HTTPS_PROXY": "socks5://127.0.0.1:1"}
    with pytest.raises(MetalpoolError, match="add the webhook's host to NO_PROXY"):
        Receiver("https://hooks.example.com", environment)
    Receiver("https://hooks.example.com", environment | {"NO_PROXY": ".example.com"})


@pytest.mark.parametrize(
    "url",
    [
        "example.com/s3cr3t",
        "ftp://example.com/s3cr3t",
        "https:///s3cr3t",
        "https://example.com:s3cr3t/",
        "https://example.com:0/s3cr3t",
        "https://[s3cr3t/",
        "https://s3cr3t..example.com/",
        "https://example.com/s3cr3t x",
        "https://example.com/s3cr3t\nx",
        "https://example.com/s3cr3té",
        "https://example.com/s3cr3t#x",
        "https://:s3cr3t%0A@example.com/",
        ["https://example.com/s3cr3t"],
        True,
    ],
)
def test_a_wrong_url_is_refused_and_not_repeated(url):
    with pytest.raises(InvalidValueError, match="expected") as refusal:
        WEBHOOK.parse(url)
    assert "s3cr3t" not in str(refusal.value)
