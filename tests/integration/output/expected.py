"""Compares a run's whole output with a file in expected/. `make expected` writes the files anew."""

import os
import re
from pathlib import Path

FOLDER = Path(__file__).with_name("expected")
_VARYING = (
    (r"127\.0\.0\.1:\d+", "127.0.0.1:PORT"),
    (r"(?<=:PORT) {2,}|(?<= BMC) +(?=STATE)", "  "),
    (r"\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", "UUID"),
    (r"\b([0-9A-F]{2}:){31}[0-9A-F]{2}\b", "FINGERPRINT"),
    (r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", "TIME"),
    (r" \*{3,}$| +$", ""),
)


def expect(name, run, fleet):
    text = run.output.replace(f"{fleet.directory}/", "")
    for pattern, replacement in _VARYING:
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    text, path = f"{text.strip()}\n\nexit {run.code}\n", FOLDER / f"{name}.txt"
    if os.environ.get("UPDATE_EXPECTED"):
        path.write_text(text)
    assert text == path.read_text(), "If the new wording is meant, run: make expected"
    return run
