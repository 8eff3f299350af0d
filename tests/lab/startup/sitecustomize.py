"""Saves CPU in each of the tests' hundreds of Ansible runs.

`make integration`, `molecule` and `lint` put this folder on PYTHONPATH. The benchmark and the demo run without it.
"""

import atexit
import builtins
import gc
import marshal
import os
import sys

_compile = builtins.compile


def compile_once(source, filename, mode, *more, **options):
    """Keeps the bytecode of collections, which Ansible would compile anew in each run."""
    is_ansibles_import = (mode, more, options) == ("exec", (), {"flags": 0, "dont_inherit": True})
    if not (is_ansibles_import and isinstance(source, bytes) and "/ansible_collections/" in filename):
        return _compile(source, filename, mode, *more, **options)

    from importlib.util import source_hash
    from pathlib import Path

    # The hash covers Python's release too, so nothing that is kept can be out of date.
    kept = Path(sys.pycache_prefix, "collections", source_hash(os.fsencode(filename) + source).hex())
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        partial = kept.with_suffix(f".{os.urandom(8).hex()}")
        partial.write_bytes(marshal.dumps(_compile(source, filename, mode, **options)))
        partial.replace(kept)
    return marshal.loads(kept.read_bytes())


if sys.pycache_prefix:
    builtins.compile = compile_once

# Looking for garbage takes a quarter of a short run, most of it at exit.
gc.set_threshold(100_000)
atexit.register(gc.freeze)
