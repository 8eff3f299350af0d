"""The pull request's comment, judged by a CommonMark parser."""

from dataclasses import asdict

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from plugins.module_utils._common.text import printable
from plugins.module_utils._model.planned import PlannedChange
from plugins.module_utils._site.markdown import as_markdown
from plugins.module_utils._site.plan import HeldChange, Kept

GITHUB_TAKES = 65_536


def document(changes=(), holds=(), stays=(), warnings=(), failures=(), parts=1):
    part = {"name": "nodes", "title": "Nodes", "status": "planned", "warnings": list(warnings)}
    part |= {key: list(map(asdict, each)) for key, each in {"changes": changes, "holds": holds, "stays": stays}.items()}
    return {"check": True, "digest": "p1-0", "approve": [], "parts": [part] * parts, "failures": list(failures)}


def label(node, key, value, reason="in node_labels", **more):
    return PlannedChange("Node", node, "add", f"+{key}={value}", reason, key=f"label {key}", after=value, **more)


def tokens(text):
    for block in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text):
        yield from block.children or [block]


def test_equal_changes_share_a_row():
    text = as_markdown(document([label(f"n{number}", "rack", "r1") for number in range(1000)]))
    [row] = [line for line in text.splitlines() if line.startswith("- ")]
    assert row.startswith("- 1000 Nodes `n0`, `n1`,")
    assert row.endswith(" and 970 more: `+rack=r1` (`in node_labels`)")


def test_a_label_that_differs_on_every_node_is_one_row_and_a_fence_comes_first():
    serials = [label(f"n{number}", "serial", f"S{number}", source="hardware") for number in range(50)]
    fence = PlannedChange("Node", "n7", "add", "+taint bad:NoSchedule", "a rule", key="taint bad", disruptive=True)
    rows = [
        line for line in as_markdown(document([*serials, label("n1", "a", "b"), fence])).splitlines() if line[:1] == "-"
    ]
    assert ("+taint bad" in rows[0], "+a=b" in rows[1], "in 50 ways" in rows[2], len(rows)) == (True, True, True, 3)


def test_a_part_that_could_not_be_planned_does_not_pass_for_unchanged():
    failed = document(failures=["It is refused."]) | {"digest": None}
    failed["parts"][0]["status"] = "failed"
    headings = [line for line in as_markdown(failed).splitlines() if line.startswith("#")]
    assert headings == ["### metalpool.k8s plan (failed): not complete", "#### Nodes: 0 changes, failed"]


@pytest.mark.parametrize("parts", [1, 3, 300])
def test_it_fits_a_comment_on_any_fleet_and_counts_what_it_leaves_out(parts):
    names = [f"rack{number}-{'ü' * 200}.example.com" for number in range(2000 // parts)]
    changes = [label(name, f"key-{name}", "x" * 63, name * 9, disruptive=True) for name in names]
    holds = [HeldChange(name, name, "budget", name * 20) for name in names]
    text = as_markdown(
        document(changes, holds, [Kept("Secret", "a", each, "why") for each in names], names, names, parts)
    )
    assert len(text.encode()) < GITHUB_TAKES
    assert f"{len(names) * parts} changes, {len(names) * parts} held" in text
    assert "JSON file" in text


@given(st.text("`*_[]()<>@#|\\!&~/:\n\r\x1b -a1", min_size=1, max_size=30))
@example("[click](https://example.com) @team <img src=x> #12 ```\n/merge")
def test_what_others_have_worded_stays_text(words):
    mark = f"Q{words}Q"
    text = as_markdown(
        document(
            [PlannedChange(f"{mark}!", mark, "add", mark, mark, words, mark), label(words, "a", "b", words)],
            [HeldChange(mark, words, "budget", mark)],
            [Kept(mark, mark, mark, "why")],
            [mark, words],
            [mark, words],
        )
    )
    found = list(tokens(text))
    assert not [each for each in found if each.type not in ("code_inline", "fence") and "Q" in each.content]
    assert not [each for each in found if each.type in ("link_open", "image", "em_open", "html_inline", "s_open")]
    assert printable(mark) in [each.content for each in found if each.type == "code_inline"]
    assert not [line for line in text.splitlines() if line.startswith("/")]
