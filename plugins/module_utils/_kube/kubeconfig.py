"""Reads and merges kubeconfigs as kubectl does. The Python library differs, down to which cluster it picks."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .._common.documents import check_shape, yaml_documents
from .._common.errors import InvalidValueError, MetalpoolError
from .._common.text import suggestion
from .._model.node import Json

HOW_TO_NAME = "Name the cluster with KUBECONFIG, K8S_AUTH_KUBECONFIG, or K8S_AUTH_HOST and K8S_AUTH_API_KEY."
_INLINE = "given inline"
_PATHS = ("certificate-authority", "client-certificate", "client-key", "tokenFile")


def _texts(names: str) -> dict[str, object]:
    return dict.fromkeys(names.split(), str)


# The fields that we act on. Python would take the text "false" for true, where kubectl refuses it.
_FIELDS: dict[str, dict[str, object]] = {
    "context": _texts("cluster user"),
    "cluster": {
        **_texts("server tls-server-name certificate-authority certificate-authority-data proxy-url"),
        "insecure-skip-tls-verify": bool,
        "extensions": [_texts("name")],
    },
    "user": {
        **_texts("token tokenFile username password as as-uid"),
        **_texts("client-certificate client-certificate-data client-key client-key-data"),
        "as-groups": [str],
        "as-user-extra": {str: [str]},
        "auth-provider": {"name": str, "config": {str: str}},
        "exec": {
            **_texts("apiVersion command installHint interactiveMode"),
            "args": [str],
            "env": [_texts("name value")],
            "provideClusterInfo": bool,
        },
    },
}
_SHAPE = {"current-context": str} | {f"{kind}s": [{"name": str, kind: fields}] for kind, fields in _FIELDS.items()}


@dataclass(frozen=True)
class Kubeconfig:
    """One file. `entries` are keyed by their kind and name, and the paths in them are absolute."""

    name: str
    current_context: str | None
    entries: Mapping[tuple[str, str], Json] = field(repr=False)


@dataclass(frozen=True)
class Context:
    """`cluster` and `user` are spelled as in a kubeconfig, without empty fields."""

    name: str | None = None
    cluster: Json = field(default_factory=dict, repr=False)
    user: Json = field(default_factory=dict, repr=False)
    user_name: str | None = None
    files: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def load_kubeconfigs(given: object, environ: Mapping[str, str]) -> list[Kubeconfig]:
    """`given` is the kubeconfig option, which must lead to something. The default files may be missing."""
    if given and isinstance(given, Mapping):
        return [_parsed(_INLINE, given, Path.cwd())]
    if not given:
        return [_read(path) for path in _existing(default_path(environ))]
    if not isinstance(given, str) or "\n" in given or given.lstrip().startswith("{"):
        raise MetalpoolError(
            "kubeconfig is neither a path nor a mapping. Give the file's path, or parse its text with from_yaml."
        )
    if paths := _existing(given, whole=True):
        return [_read(path) for path in paths]
    raise MetalpoolError(f"Cannot use the kubeconfig {shown_path(given)}: there is no such file.\n{HOW_TO_NAME}")


def default_path(environ: Mapping[str, str]) -> str:
    return environ.get("KUBECONFIG") or f"{environ.get('HOME') or '~'}/.kube/config"


def choose_context(kubeconfigs: Sequence[Kubeconfig], wanted: str | None) -> Context | None:
    """The first file to set a thing decides it. None if nothing names a context."""
    current = {each.name: each.current_context for each in kubeconfigs if each.current_context}
    name = wanted or next(iter(current.values()), None)
    if name is None:
        return None
    warnings = []
    if not wanted and len(set(current.values())) > 1:
        listed = ", ".join(f"{file} says {context}" for file, context in current.items())
        warnings.append(
            f"The kubeconfigs disagree on the current context: {listed}. This run takes the first, as kubectl does; "
            "kubernetes.core's modules take the last. Name one with context in metalpool_cluster, or K8S_AUTH_CONTEXT."
        )

    def entry(kind: str, key: str) -> Json | None:
        found = {each.name: each.entries[kind, key] for each in kubeconfigs if (kind, key) in each.entries}
        first = next(iter(found.values()), None)
        if rivals := [file for file, other in found.items() if other != first]:
            warnings.append(
                f"The kubeconfigs disagree on the {kind} {key}: this run takes it from {next(iter(found))}, as kubectl "
                f"does, and not from {', '.join(rivals)}. Rename one of them, or name a single file."
            )
        return first

    context = entry("context", name)
    if context is None:
        known = [key for each in kubeconfigs for kind, key in each.entries if kind == "context"]
        files = os.pathsep.join(each.name for each in kubeconfigs) or "is missing, so it"
        remedy = suggestion(name, known) if known else "name the right file in KUBECONFIG"
        raise MetalpoolError(f"The kubeconfig {files} has no context {name}; {remedy}")
    cluster, user = (entry(kind, context.get(kind, "")) or {} for kind in ("cluster", "user"))
    paths = tuple(each.name for each in kubeconfigs if each.entries and each.name != _INLINE)
    return Context(name, cluster, user, context.get("user"), paths, tuple(warnings))


def as_kubeconfig(cluster: Json, user: Json) -> Json:
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "metalpool",
        "contexts": [{"name": "metalpool", "context": {"cluster": "metalpool", "user": "metalpool"}}],
        "clusters": [{"name": "metalpool", "cluster": cluster}],
        "users": [{"name": "metalpool", "user": user}],
    }


def shown_path(text: str) -> str:
    """What was meant for a path may be the file's content, secrets and all."""
    return text if len(text) <= 200 and not re.search(r"\n|: |[\w+=]{60}", text) else "(which is no path)"


def _existing(paths: str, whole: bool = False) -> list[Path]:
    """With `whole`, it may be one name that has a colon. kubectl expands no `~`, so that is the last resort."""
    listed = [Path(each) for each in dict.fromkeys(paths.split(os.pathsep)) if each]
    try:
        readings = ([Path(paths)] * whole, listed, map(Path.expanduser, listed))
        return next(filter(None, (list(filter(Path.exists, each)) for each in readings)), [])
    except (OSError, RuntimeError) as error:
        cause = getattr(error, "strerror", error)
        raise MetalpoolError(f"Cannot use the kubeconfig {shown_path(paths)}: {cause}.\n{HOW_TO_NAME}") from None


def _read(path: Path) -> Kubeconfig:
    try:
        return _parsed(str(path), _document(path.read_bytes()), path.absolute().parent)
    except OSError as error:
        raise MetalpoolError(f"Cannot use the kubeconfig {path}: {error.strerror}.\n{HOW_TO_NAME}") from None
    except InvalidValueError as error:
        raise _malformed(str(path), f"it is {error}") from None


def _document(content: bytes) -> object:
    with suppress(ValueError):  # PyYAML refuses JSON that is indented with tabs.
        return json.loads(content)
    return next(yaml_documents(content), None) or {}


def _parsed(name: str, document: Any, folder: Path) -> Kubeconfig:
    try:
        check_shape(document, _SHAPE, "")
    except InvalidValueError as error:
        raise _malformed(name, str(error)) from None
    if (document.get("kind") or "Config", document.get("apiVersion") or "v1") != ("Config", "v1"):
        raise _malformed(name, "it is another kind of file")
    entries = {}
    for kind in _FIELDS:
        for item in document.get(f"{kind}s") or ():
            key = (kind, item.get("name") or "")
            if key in entries:
                raise _malformed(name, f"it has the {kind} {key[1]} twice")
            entries[key] = _anchored(item.get(kind) or {}, folder)
    return Kubeconfig(name, document.get("current-context"), entries)


def _anchored(entry: Json, folder: Path) -> Json:
    fields: dict[str, Any] = {
        key: str(folder / value) if key in _PATHS else value for key, value in entry.items() if value
    }
    if os.sep in (command := fields.get("exec", {}).get("command") or ""):
        fields["exec"] = {**fields["exec"], "command": str(folder / command)}
    return fields


def _malformed(name: str, cause: str) -> MetalpoolError:
    return MetalpoolError(f"The kubeconfig {name} is malformed: {cause}. Check it with `kubectl config view`.")
