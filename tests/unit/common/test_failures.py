from plugins.module_utils._common.commands import Invocation
from plugins.module_utils._common.errors import InvalidInputError, MetalpoolError, Problem
from plugins.module_utils._common.failures import Failure, NextRun, at_fault, shown, warning_shown

RUN = Invocation(options=("-i", "prod"))
AGAIN = "  ansible-playbook -i prod metalpool.k8s.nodes"


def test_a_failure_that_names_no_next_run_ends_with_the_same_one():
    assert shown([MetalpoolError("It broke.").as_failure()], RUN, False) == [
        "It broke.",
        "Once that is put right:",
        AGAIN,
    ]


def test_failures_share_a_command_only_if_it_is_the_same():
    failures = [Failure("A"), Failure("B"), Failure("C", next_runs=[NextRun("Or", variables={"x": "1"})])]
    assert shown(failures, RUN, False) == [
        "A",
        "",
        "B",
        "Once that is put right:",
        AGAIN,
        "",
        "C",
        "Or:",
        f"{AGAIN} -e x=1",
    ]


def test_a_long_list_is_counted_unless_all_is_asked_for():
    failure = Failure("\n".join(["Held:", "- Guard", *(f"  - n{number}" for number in range(50))]))
    assert shown([failure], RUN, False)[21:23] == ["  - n19", "  - and 30 more, which -v shows"]
    assert len(shown([failure], RUN, True)) == 54


def test_a_warning_keeps_the_lines_of_its_list_and_no_other():
    assert warning_shown("Unread:\n- a: x\x1b\ny\n- b", False) == "Unread:\n- a: x  y\n- b"


def test_a_limit_is_suggested_only_where_it_leaves_nothing_else_undone():
    few, many = NextRun(hosts=["a", "b"]), NextRun(hosts=[f"n{number}" for number in range(21)])
    assert few.lines(RUN)[1] == f"{AGAIN} --limit a,b"
    assert many.lines(RUN)[1] == AGAIN
    assert few.lines(Invocation(("own.yml",)))[1] == "  ansible-playbook own.yml"


def test_a_host_with_two_faults_gets_both():
    assert at_fault([Failure("", {"a": "Held"}), Failure("", {"a": "Down", "b": "Down"})]) == {
        "a": "Held. Down",
        "b": "Down",
    }


def test_a_mistake_that_every_host_inherits_is_no_hosts_fault():
    error = InvalidInputError(
        [*(Problem(host, "node_pool", "bad") for host in "abc"), Problem("b", "node_name", "bad")]
    )
    assert error.as_failure(fleet_size=3).hosts == {"b": "It has a mistake in node_name"}
    assert list(error.as_failure(fleet_size=4).hosts) == ["a", "b", "c"]
