"""The annotations with which a pod asks not to be evicted, read as their own projects read them."""

from __future__ import annotations

import re
from datetime import datetime

from .._model.pod import DO_NOT_DISRUPT, SAFE_TO_EVICT, Pod

_SECONDS = {"ns": 1e-9, "us": 1e-6, "\u00b5s": 1e-6, "\u03bcs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_GO_DURATION_PART = rf"([0-9]+(?:\.[0-9]*)?|\.[0-9]+)({'|'.join(_SECONDS)})"


def protection(pod: Pod, now: float) -> str | None:
    """The annotation that protects the pod at this time."""
    if pod.terminating:
        return None
    if pod.annotations.get(SAFE_TO_EVICT) == "false":
        return f"{SAFE_TO_EVICT}=false"
    value = pod.annotations.get(DO_NOT_DISRUPT, "")
    return f"{DO_NOT_DISRUPT}={value}" if value == "true" or _is_younger(pod, value, now) else None


def _is_younger(pod: Pod, duration: str, now: float) -> bool:
    if not re.fullmatch(rf"\+?({_GO_DURATION_PART})+", duration):
        return False
    seconds = sum(float(number) * _SECONDS[unit] for number, unit in re.findall(_GO_DURATION_PART, duration))
    return seconds > 0 and (pod.started is None or now < datetime.fromisoformat(pod.started).timestamp() + seconds)
