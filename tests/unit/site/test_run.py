"""The order of a run, with parts that only note when they are called."""

from dataclasses import dataclass, field

import pytest

from plugins.module_utils._common.errors import InvalidInputError, Problems, RerunError
from plugins.module_utils._common.failures import Failure
from plugins.module_utils._common.variables import Variables
from plugins.module_utils._model.planned import PlannedChange
from plugins.module_utils._pools.settings import FILL_THE_POOL
from plugins.module_utils._site.document import document_of, joined
from plugins.module_utils._site.parts import IdlePart, PartOutcome, Pass
from plugins.module_utils._site.plan import PartPlan
from plugins.module_utils._site.run import SiteRun
from plugins.module_utils._site.settings import parts_for_tags, read_plan_settings


@dataclass
class Noting:
    title: str
    calls: list = field(default_factory=list)
    essence: str = "one"
    leaves: bool = False
    fails_when: str | None = None
    fault: str = "is wrong"
    unlet: tuple = ()

    def run(self, turn, approved):
        self.calls.append(
            f"{(step := 'plan' if turn.check else 'write')} {self.title}" + " as approved" * bool(approved)
        )
        plan = PartPlan(self.title, self.title, self.essence, [PlannedChange("Node", "a", "add", "+b=c", "why")])
        stop = Failure(f"Nothing was changed. {self.title} {self.fault}") if step == self.fails_when else None
        return PartOutcome(plan, {"changed": not stop}, stop, unlet=self.unlet)


class Nobody:
    part_begins = part_ends = about_to_write = staticmethod(lambda _: None)


def run(parts, check=False, **given):
    variables = Variables({f"metalpool_{name}": value for name, value in given.items()}, Problems())
    site = SiteRun(read_plan_settings(variables, check), Pass(check, print))
    variables.problems.raise_if_any()
    site.run(parts, Nobody())
    return site


def test_all_is_planned_first_and_what_leaves_goes_first_in_reverse():
    calls = []
    run([Noting("a", calls), Noting("b", calls, leaves=True), Noting("c", calls), Noting("d", calls, leaves=True)])
    assert calls == [f"{step} {name}" for step in ("plan", "write") for name in "dbac"]


def test_one_run_shows_every_part_that_cannot_be_planned_and_writes_none():
    calls = []
    site = run([Noting("a", calls), Noting("b", calls, fails_when="plan"), Noting("c", calls, fails_when="plan")])
    assert (calls, len(site.stops), site.digest) == (["plan a", "plan b", "plan c"], 2, None)


@pytest.mark.parametrize(
    ("nodes", "advice"), [(Noting("nodes"), "Give a host"), (IdlePart("nodes", ""), "run the nodes")]
)
def test_an_empty_pool_is_not_sent_to_the_nodes_playbook_by_a_run_that_includes_it(nodes, advice):
    [stop] = run([nodes, Noting("chart", fails_when="plan", fault=FILL_THE_POOL)]).stops
    assert [each for each in ("Give a host", "run the nodes") if each in stop.text] == [advice]


@pytest.mark.parametrize(
    ("tags", "skip", "own", "expected"),
    [
        ("all", "", "always", "ab"),
        ("a", "", "always", "a"),
        ("always", "", "always", ""),
        ("all", "a", "always", "b"),
        ("all", "all", "always", ""),
        ("mine", "", "always mine", "ab"),
        ("a", "always", "a b", "a"),
        ("all", "", "always never mine", ""),
        ("mine", "", "always never mine", "ab"),
    ],
)
def test_the_tags_select_parts_as_they_would_select_plays(tags, skip, own, expected):
    assert parts_for_tags(["a", "b"], tags.split(), skip.split(), own.split()) == list(expected)


@pytest.mark.parametrize("leaves", [False, True])
def test_no_approval_is_offered_for_the_pods_of_a_part_that_cannot_leave(leaves):
    held = Failure("Guards held these changes.")
    site = run([Noting("nodes", unlet=(held,)), Noting("chart", leaves=leaves, fails_when="plan")])
    assert site.failures == ([] if leaves else [held])


def test_a_part_that_fails_midway_ends_the_run_and_the_file_says_how_far_it_got():
    document = document_of(run([Noting("a"), IdlePart("i", "i"), Noting("b", fails_when="write"), Noting("c")]))
    assert [each["status"] for each in document["parts"]] == ["applied", "skipped", "failed", "planned"]
    assert document["failures"] == ["Nothing more was changed. b is wrong"]


def test_a_single_part_is_not_rehearsed_for_nothing_and_has_the_same_digest():
    part = Noting("a")
    assert (run([part]).digest, part.calls) == (run([Noting("a")], check=True).digest, ["write a"])


@pytest.mark.parametrize("other", [Noting("b", essence="two"), IdlePart("b", "b")])
def test_a_digest_refuses_a_part_that_has_changed_or_is_now_left_out(other):
    digest, first = run([Noting("a"), Noting("b")], check=True).digest, Noting("a")
    with pytest.raises(RerunError, match=r"since it was approved, in: b\."):
        run([first, other], apply_digest=digest)
    assert first.calls == ["plan a"]


def test_each_role_of_a_play_finds_itself_in_the_digest_of_their_file():
    digest = joined([document_of(run([Noting(name)], check=True)) for name in "ab"])["digest"]
    second = Noting("b")
    run([second], apply_digest=digest)
    assert second.calls == ["plan b", "write b as approved"]


def test_only_a_check_run_fails_on_changes():
    failing = [bool(run([Noting("a")], check, fail_on_changes=True).failures) for check in (True, False)]
    assert failing == [True, False]
    assert not run([IdlePart("a", "a", {"changed": False})], True, fail_on_changes=True).failures


@pytest.mark.parametrize(
    ("given", "remedy"),
    [
        ({"apply_digest": "v1-" + "0" * 32}, "give it as nodes_apply_digest"),
        ({"apply_digest": "p1-0123456789abcdef.0123"}, "plan again"),
        ({"apply_digest": "p2-0123456789abcdef"}, "no digest of this release"),
        ({"apply_digest": "null"}, "plan again"),
        ({"plan_for_approval": True}, "add --check"),
        ({"plan_json": "plan", "plan_markdown": "./plan"}, "its own file"),
        ({"plan_json": "no/such/folder/plan.json"}, "create it first"),
    ],
)
def test_bad_input_names_its_remedy(given, remedy):
    with pytest.raises(InvalidInputError, match=remedy):
        run([], **given)


def test_a_digest_of_this_format_stays_the_same():
    assert run([Noting("a"), IdlePart("b", "b")], check=True).digest == "p1-47d2fbca343a0148.8741bd0efe6ae956"
