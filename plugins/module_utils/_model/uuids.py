"""System UUIDs, by which a BMC and a Node are known to be one machine."""

from __future__ import annotations

import uuid

# Boards leave the factory with these.
_PLACEHOLDER_UUIDS = ("0" * 32, "f" * 32, "00020003000400050006000700080009", "12345678123456789012123456789012")


def canonical_uuid(text: object) -> str | None:
    """The same value for both byte orders, on which BMCs and kernels disagree. None if it identifies nothing."""
    try:
        parsed = uuid.UUID(str(text))
    except ValueError:
        return None
    spellings = (parsed.bytes.hex(), parsed.bytes_le.hex())
    return None if any(each in _PLACEHOLDER_UUIDS for each in spellings) else min(spellings)
