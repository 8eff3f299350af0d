"""The fenced blocks of the manual, for the tests that run its examples."""

import re
import textwrap
from dataclasses import dataclass

from tests.lab.binaries import ROOT

PAGES = sorted(
    str(path.relative_to(ROOT))
    for pattern in ("README.md", "docs/**/*.md", "roles/*/README.md")
    for path in ROOT.glob(pattern)
)
_HEADING_OR_BLOCK = re.compile(r"^#+ ([^\n]*)|^( *)```(\w*)\n(.*?)^\2```", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Block:
    page: str
    line: int
    heading: str
    language: str
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"

    @property
    def file(self):
        """The path in its first line, such as `# group_vars/all.yml`."""
        return re.match(r"# (\S+)\n", self.text)[1]


def blocks(page):
    text, heading = (ROOT / page).read_text(), ""
    for found in _HEADING_OR_BLOCK.finditer(text):
        if found[1] is None:
            yield Block(page, text.count("\n", 0, found.start()) + 1, heading, found[3], textwrap.dedent(found[4]))
        else:
            heading = found[1]


def examples(page, heading=None):
    """The text of each YAML block of the page, or of those right under one heading."""
    return [each.text for each in blocks(page) if each.language == "yaml" and heading in (None, each.heading)]
