"""The chart roles accept the examples' variables."""

from pathlib import Path

import pytest
import yaml

from plugins.module_utils._apps.flink import settings as flink
from plugins.module_utils._apps.node_sitter import settings as node_sitter
from plugins.module_utils._apps.stackable import settings as stackable
from plugins.module_utils._charts.settings import read_settings
from plugins.module_utils._common.errors import Problems
from plugins.module_utils._common.variables import Variables, names_of

EXAMPLES = Path(__file__).parents[3] / "inventories"
READERS = {"stackable": stackable.read_platform, "node_sitter": node_sitter.read_node_sitter, "flink": flink.read_flink}
KNOWN = set(names_of(*stackable.VARIABLES, *node_sitter.VARIABLES, *flink.VARIABLES))


@pytest.mark.parametrize(
    ("example", "role"), [("kind", "stackable"), ("karpenter", "stackable"), ("preemptible", "node_sitter")]
)
def test_an_example_turns_on_its_role_with_variables_that_it_accepts(example, role):
    given = yaml.safe_load((EXAMPLES / example / "group_vars/all.yml").read_text())
    variables = Variables(given, Problems())
    settings = read_settings(variables)
    turned_on = [name for name, read in READERS.items() if read(variables, settings)]
    variables.problems.raise_if_any()
    assert turned_on == [role]
    assert {name for name in given if name.startswith(tuple(READERS))} <= KNOWN
