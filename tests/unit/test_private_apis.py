"""Other projects' private names stay in the few files that can do without them."""

import ast
from pathlib import Path

import pytest

PLUGINS = Path(__file__).resolve().parents[2] / "plugins"
INTERNALS = PLUGINS / "plugin_utils/_internals"
ADAPTERS = {
    "module_utils/_bmc/transport/redfish.py": {"_session"},
    "module_utils/_bmc/transport/ribcl.py": {"_request_ilo"},
    "module_utils/_bmc/transport/ris.py": {"_rest_op"},
}
# Despite the underscore, Ansible and Python offer these to those who build on them.
DOCUMENTED = {
    *("_task", "_templar", "_diff", "_execute_module", "_read_config_data"),
    *("_set_composite_vars", "_add_host_to_composed_groups", "_add_host_to_keyed_groups"),
    *("_exit", "_asdict", "_fields", "_replace"),
}


def private_names(source):
    """Ours are those that the file defines, and those that it imports from the collection."""
    nodes = list(ast.walk(ast.parse(source)))
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    own |= {node.attr for node in nodes if on_self(node) and isinstance(node.ctx, ast.Store)}
    for body in (node.body for node in nodes if isinstance(node, ast.ClassDef)):
        own |= {each.target.id for each in body if isinstance(each, ast.AnnAssign)}
    used = {name for node in nodes for name in names_in(node, own)}
    return {name for name in used if name.startswith("_") and not name.endswith("__")} - DOCUMENTED


def on_self(node):
    return isinstance(node, ast.Attribute) and ast.unparse(node.value) in ("self", "cls")


def names_in(node, own):
    match node:
        case ast.Attribute(attr=name) if not (on_self(node) and name in own):
            return [name]
        case ast.keyword(arg=str(name)):
            return [name]
        case ast.Import(names=aliases):
            return [part for alias in aliases for part in alias.name.split(".")]
        case ast.ImportFrom(level=0, module=module, names=aliases) if not module.startswith(
            "ansible_collections.metalpool."
        ):
            return [*module.split("."), *(alias.name for alias in aliases)]
        case ast.Call(func=ast.Name("getattr" | "hasattr" | "setattr" | "delattr"), args=[_, ast.Constant(name), *_]):
            return [name]
        case ast.Call(
            func=ast.Name("require" | "import_module") | ast.Attribute(attr="import_module"),
            args=[ast.Constant(str(module)), *_],
        ):
            return module.split(".")
    return []


def test_private_names_are_used_only_in_their_places():
    found = {
        str(path.relative_to(PLUGINS)): names
        for path in PLUGINS.rglob("*.py")
        if INTERNALS not in path.parents and (names := private_names(path.read_text()))
    }
    assert found == ADAPTERS


@pytest.mark.parametrize(
    "source",
    [
        "import ansible._secret.tags",
        "from ansible._secret import tags",
        "from ansible import _secret",
        "loader._secret.decrypt()",
        "self._secret()",
        "self.client._secret = 1",
        "def _secret(self): self.client._secret()",
        "manager.get_vars(_secret=[])",
        "getattr(loader, '_secret', None)",
        "importlib.import_module('ansible._secret')",
        "require('sushy._secret', 'sushy', 'Reading')",
    ],
)
def test_each_way_to_reach_a_private_name_is_seen(source):
    assert private_names(source) == {"_secret"}
