"""Saves CPU in each of the tests' hundreds of Ansible runs, by keeping what each would work out anew.

The Makefile puts this folder on PYTHONPATH for the tests and the linters. The benchmark and the demo run without it.
"""

import atexit
import builtins
import dataclasses
import gc
import marshal
import os
import sys
from importlib.util import source_hash
from pathlib import Path
from types import CodeType

_compile = builtins.compile
_DEFAULTS = {"flags": 0, "optimize": -1}
_FOLDER = sys.pycache_prefix and Path(sys.pycache_prefix, "kept")


def kept(key, make):
    """The result of `make()`, which depends on nothing but `key`."""
    # The hash covers Python's release too, so nothing that is kept can be out of date.
    path = _FOLDER / source_hash(key).hex()
    try:
        return marshal.loads(path.read_bytes())
    except FileNotFoundError:
        pass
    made = make()
    _FOLDER.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{os.urandom(8).hex()}")
    partial.write_bytes(marshal.dumps(made))
    partial.replace(path)
    return made


def compile_once(source, filename, mode, *more, **options):
    """Python's own bytecode does not cover a collection, the zip file in which a module runs, or a test's copy."""
    is_import = (mode, more, _DEFAULTS | options) == ("exec", (), _DEFAULTS | {"dont_inherit": True})
    if not (is_import and isinstance(source, bytes) and isinstance(filename, str)):
        return _compile(source, filename, mode, *more, **options)

    code = kept(source, lambda: _compile(source, filename, mode, **options))
    return code if code.co_filename == filename else moved(code, filename)


def moved(code, filename):
    inner = tuple(moved(each, filename) if isinstance(each, CodeType) else each for each in code.co_consts)
    return code.replace(co_filename=filename, co_consts=inner)


def exec_compiled_once(source, *namespaces):
    """Each dataclass has its methods compiled from text."""
    exec(kept(b"\0" + source.encode(), lambda: _compile(source, "<string>", "exec")), *namespaces)


def parse_routing_once():
    """Ansible starts by parsing its long table of moved plugins, with a loader that yields only plain data."""
    import yaml

    load = yaml.load

    def load_once(stream, *more, **options):
        if not (isinstance(stream, bytes) and options == {"Loader": getattr(yaml, "CBaseLoader", None)}):
            return load(stream, *more, **options)
        return kept(yaml.__version__.encode() + b"\0" + stream, lambda: load(stream, **options))

    yaml.load = load_once


# Looking for garbage takes a quarter of a short run, most of it at exit.
gc.set_threshold(100_000)
atexit.register(gc.freeze)

if _FOLDER and not sys.flags.optimize:
    builtins.compile = compile_once
    dataclasses.exec = exec_compiled_once
    if Path(sys.argv[0]).name.startswith("ansible"):
        parse_routing_once()
