"""Data on real BMCs and charts, which is kept beside the checkout. Only a checkout without that folder skips."""

import json
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[3] / "shared"


def has_shared():
    """A broken link counts, since someone meant the data to be there."""
    return SHARED.exists() or SHARED.is_symlink()


def load_shared(name):
    if not has_shared():
        pytest.skip("there is no ../shared beside the checkout")
    try:
        content = json.loads((SHARED / name).read_text())
    except (OSError, ValueError) as error:
        pytest.fail(f"../shared exists, but its {name} cannot be read: {error}")
    if not content:
        pytest.fail(f"../shared exists, but its {name} is empty")
    return content


def shared_keys(name):
    """For parametrizing. Without the file, one placeholder leaves it to the test's `load_shared` to skip or fail."""
    try:
        return list(load_shared(name))
    except (pytest.skip.Exception, pytest.fail.Exception):
        return ["absent"]
