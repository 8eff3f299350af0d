"""Ansible's own templar is the judge: it is given each host's whole value."""

from unittest.mock import patch

import pytest
from ansible.errors import AnsibleError
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import init_plugin_loader
from ansible.template import Templar

from plugins.plugin_utils._evaluation import Evaluator, plain
from plugins.plugin_utils._yaml_spelling import SpellingCheck

HOSTS = """
- {inventory_hostname: a, site: north}
- {inventory_hostname: b, site: north}
- {inventory_hostname: c, site: south, extra: [3], flag: true}
- {inventory_hostname: d, site: "{{ inventory_hostname }}", flag: 1}
- {inventory_hostname: e, site: !unsafe "{{ inventory_hostname }}", flag: 1.0}
- {inventory_hostname: f, site: "{{ inventory_hostname }}", where: {zone: own}}
- {inventory_hostname: g, site: north, flag: null}
"""
COMMON = """
where: {zone: "{{ site }}-1"}
base: [1, "{{ where.zone }}"]
pointer: site
"""
RULES = [f"{{name: rule{number}, labels: {{row: r{number}}}}}" for number in range(100)]


@pytest.fixture(scope="module", autouse=True)
def filters_and_lookups():
    init_plugin_loader()


@pytest.fixture
def inventory(tmp_path):
    """The variables of each host, which shares `node_labels` and the COMMON ones with the others."""

    def inventory(value, hosts=HOSTS):
        (path := tmp_path / "vars.yml").write_text(f"hosts:{hosts}\n{COMMON}\nnode_labels: {value}")
        common = dict(DataLoader().load_from_file(str(path), trusted_as_template=True))
        return [common | host for host in common.pop("hosts")]

    return inventory


def evaluated(hosts):
    evaluator = Evaluator(Templar(DataLoader()), SpellingCheck(DataLoader().get_text_file_contents))
    return [outcome(evaluator.evaluate, "node_labels", host) for host in hosts]


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except AnsibleError as error:
        return type(error), [error.message]


def templated(hosts):
    """What Ansible was asked to template."""
    with patch.object(Templar, "template", autospec=True, side_effect=Templar.template) as template:
        evaluated(hosts)
    return [plain(call.args[1]) for call in template.call_args_list]


@pytest.mark.parametrize(
    "template",
    [
        "{{ site }}",
        "{{ where.zone }}",
        "{{ base + extra | default([]) }}",
        "{{ extra }}",
        "{{ extra | default(omit) }}",
        "{{ [flag | default(0)] }}",
        "{% if extra is defined %}{{ site }}{% endif %}",
        "{% set own = site %}{{ own }}",
        "{{ where | combine({'of': inventory_hostname}) }}",
        "{{ lookup('vars', pointer) }}",
        "{{ site.upper() }}",
        "{{ site",
        "#jinja2:variable_start_string:'<',variable_end_string:'>'\\n< site >",
    ],
)
@pytest.mark.parametrize("around", ['"%s"', '{a: 1, b: "%s", c: [x]}', '[[x], "%s", {deep: ["{{ site }}"]}]'])
def test_each_host_gets_what_ansible_would_give_it(inventory, around, template):
    hosts = inventory(around % template) * 2

    def by_ansible(host):
        return plain(Templar(DataLoader(), host).template(host["node_labels"])), []

    # As text, since 1, 1.0 and True are equal, and so are mappings in another order.
    assert [repr(tuple(each)) for each in evaluated(hosts)] == [repr(outcome(by_ansible, host)) for host in hosts]


@pytest.mark.parametrize(
    "template", ["999999 | random", "range(99) | list | shuffle", "[999999] | map('random') | list"]
)
def test_chance_is_left_to_each_host(inventory, template):
    assert len({repr(each.value) for each in evaluated(inventory(f'{{a: "{{{{ {template} }}}}", b: x}}'))}) > 2


def test_a_variable_that_reads_itself_is_ansibles_to_refuse(inventory):
    [(_kind, [message])] = evaluated(inventory('"{{ site }}"', '\n- {site: "{{ node_labels }}"}'))
    assert "Recursive loop" in message


def test_a_misspelt_number_is_found_on_each_host_that_has_it(inventory):
    hosts = inventory('{a: x, rack: "{{ rack }}"}', "\n- {rack: 8}" + "\n- {rack: 010}" * 2 + "\n- {rack: 8}")
    assert [len(each.mistakes) for each in evaluated(hosts * 2)] == [0, 1, 1, 0] * 2


def test_a_key_that_yaml_has_changed_is_found_on_every_host(inventory):
    assert all(each.mistakes for each in evaluated(inventory('{on: x, site: "{{ site }}"}')))


@pytest.mark.parametrize("value", ['[%s, {site: "{{ site }}"}]', '"{{ rules + [site] }}"\nrules: [%s]', "[%s]"])
def test_hosts_with_the_same_inputs_cost_one_templating(inventory, value):
    assert len(templated(inventory(value % ", ".join(RULES), "\n- {site: north}" * 50))) == 1


def test_a_lookup_runs_for_each_host_but_the_items_around_it_do_not(inventory):
    lookup = "{{ lookup('vars', 'site') }}"
    asked = templated(inventory(f'[{", ".join(RULES)}, "{lookup}"]', "\n- {site: north}" * 50))
    assert [len(each) for each in asked] == [101] + [1] * (100 + 49)
    assert asked[-49:] == [[lookup]] * 49
