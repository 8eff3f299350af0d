"""The XML interface of iLO 4, as far as reading health goes."""

import re
from xml.etree import ElementTree


def parse_request(body):
    """(username, password, mode, command) of a RIBCL script."""
    # iLO takes what stands between the quotes as the password, and does not unescape it (python-hpilo's source).
    password = re.search(rb"""PASSWORD=(["'])(.*?)\1""", body, re.DOTALL)
    login = ElementTree.fromstring(body.replace(password[0], b"")).find("LOGIN")
    return login.get("USER_LOGIN"), password[2].decode(), login[0].get("MODE"), login[0][0].tag


def render_reply(data, status="0x0000", message="No error"):
    """Like a real iLO, answers with several XML documents in a row."""
    empty = ElementTree.Element("RIBCL", VERSION="2.23")
    ElementTree.SubElement(empty, "RESPONSE", STATUS=status, MESSAGE=message)
    full = ElementTree.Element("RIBCL", VERSION="2.23")
    ElementTree.SubElement(full, "RESPONSE", STATUS=status, MESSAGE=message)
    _fill(full, data)
    reply = b"".join(b'<?xml version="1.0"?>\n' + ElementTree.tostring(root) + b"\n" for root in (empty, full, empty))
    return (
        reply.replace(b"&quot;", b'"').replace(b"&lt;", b"<").replace(b"&amp;", b"&")
    )  # Nor does it escape what it sends.


def _fill(element, data):
    for name, value in data.items():
        if isinstance(value, str):
            element.set(name, value)
            continue
        for child in value if isinstance(value, list) else [value]:
            _fill(ElementTree.SubElement(element, name), child)
