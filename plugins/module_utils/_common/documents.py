"""Reads YAML as Kubernetes does, and checks a document's shape before anything relies on it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from .errors import InvalidValueError
from .text import suggestion

_KINDS: dict[type, tuple[Any, str]] = {
    dict: (Mapping, "a mapping"),
    list: (list, "a list"),
    bool: (bool, "true or false, without quotes"),
}


def yaml_documents(text: str | bytes) -> Iterator[Any]:
    """The error leaves out the parser's own message, which quotes the text and so perhaps a secret."""
    import yaml

    base: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    loader: Any = type("KubernetesLoader", (base,), {})
    for tag in ("value", "timestamp"):  # To Kubernetes, a bare `=` and a date are text.
        loader.add_constructor(f"tag:yaml.org,2002:{tag}", base.construct_scalar)
    try:
        yield from yaml.load_all(text, loader)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        raise InvalidValueError(f"not valid YAML{where}") from None


def check_shape(value: Any, shape: Any, where: str) -> None:
    """A type stands for any value of it, a tuple for a choice, and [x] for a list of x.

    In a mapping, the key `str` stands for any key, and the key `all` lists the keys that must be there.
    """
    kind, noun = _KINDS.get(shape if isinstance(shape, type) else type(shape), (str, "text; put it in quotes"))
    if not isinstance(value, kind):
        raise InvalidValueError(f"{where or 'it'} must be {noun}")
    if isinstance(shape, tuple) and value not in shape:
        raise InvalidValueError(f"{where} cannot be {value!r}; {suggestion(value, filter(None, shape))}")
    if isinstance(shape, list):
        for index, item in enumerate(value):
            check_shape(item, shape[0], f"{where}[{index}]")
    if isinstance(shape, dict):
        if not all(map(value.get, needed := shape.get(all, ()))):
            spelled = (f"{'an' if name[0] in 'aeiou' else 'a'} {name}" for name in needed)
            raise InvalidValueError(f"{where} needs {' and '.join(spelled)}")
        for name, item in value.items():
            if item is not None and (inner := shape.get(name, shape.get(str))):
                check_shape(item, inner, f"{where}.{name}".lstrip("."))


def dig(tree: object, *keys: str) -> Any:
    """None where any step of the way is missing, or no mapping."""
    for key in keys:
        if tree is None or not isinstance(tree, (dict, Mapping)):  # Asking for a Mapping is slow, so it comes last.
            return None
        tree = tree.get(key)
    return tree
