"""What one template among many rules costs."""

from tests.bench.labels import NODES, add_vms
from tests.bench.measuring import Row, empty_fleet, expect_label, medians, ours, target

RULES = 100
SITE = "example.com/site"
TEMPLATES = ("{{ site }}", "{{ lookup('vars', 'site') }}")


def with_site(fleet, site):
    rules = [
        {"name": f"zone{number}", "match": {"node.labels.zone": f"z{number}"}, "labels": {"row": f"r{number}"}}
        for number in range(1, RULES)
    ]
    rules.insert(RULES // 2, {"name": "site", "match": {}, "labels": {SITE: site}})
    fleet.vars |= {"site": "north", "metalpool_rules": rules}
    cost = ours(fleet, f"nodes, with the site as {site}")
    expect_label(fleet, SITE, "north", NODES)
    return cost.cpu


def measure():
    with empty_fleet() as fleet:
        add_vms(fleet, NODES)
        with_site(fleet, "north")
        plain, *templated = medians(lambda: [with_site(fleet, site) for site in ("north", *TEMPLATES)])
    for template, cpu in zip(TEMPLATES, templated, strict=True):
        yield Row(
            f"{NODES} hosts and {RULES} rules, one with {template}",
            f"{cpu:.1f} s of CPU",
            f"without it {plain:.1f} s",
            f"{cpu / plain:.2f}x the CPU",
            target("1.2x", cpu <= 1.2 * plain) if template == TEMPLATES[0] else "",
        )
