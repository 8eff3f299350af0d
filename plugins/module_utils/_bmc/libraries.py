"""Imports third-party libraries when they are first needed."""

from __future__ import annotations

import importlib
import sys
import threading
from types import ModuleType

from .errors import BmcError

# Threads that import one package at once can see it half initialised.
_IMPORTING = threading.Lock()


def require(module: str, package: str, purpose: str) -> ModuleType:
    try:
        with _IMPORTING:
            return importlib.import_module(module)
    except ImportError as error:
        raise BmcError(
            "dependency",
            f"{purpose} needs the Python library {package} ({error}). "
            f"Install it with: {sys.executable} -m pip install {package}",
        ) from error
