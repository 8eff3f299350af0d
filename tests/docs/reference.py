"""`make docs`: writes docs/reference/ from the plugins' documentation and the roles' argument specs."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from antsibull_docs_parser import dom
from antsibull_docs_parser.parser import Context, parse

from tests.docs import declared
from tests.lab.binaries import CACHE, ROOT

COLLECTION = "metalpool.k8s"
EXPLAIN = f"{COLLECTION}.explain"  # Its playbook has no role.
FOLDER = ROOT / "docs" / "reference"
KINDS = {"role": "Roles", "module": "Modules", "inventory": "Inventory plugins"}


def ansible_doc(kind, *arguments):
    command = [Path(sys.executable).with_name("ansible-doc"), "--json", "--type", kind, *arguments]
    environment = os.environ | {"ANSIBLE_COLLECTIONS_PATH": str(CACHE / "collections")}
    return json.loads(subprocess.run(command, env=environment, input=b"", capture_output=True, check=True).stdout)


def markdown(description):
    """Ansible's markup, as one line of Markdown."""
    paragraphs = parse(description if isinstance(description, list) else [description], Context(), errors="exception")
    return " ".join("".join(map(_part, paragraph)) for paragraph in paragraphs).replace("\n", " ").strip()


def _part(part):
    match part:
        case dom.TextPart() | dom.ItalicPart() | dom.BoldPart():
            return part.text
        case dom.CodePart():
            return f"`{part.text}`"
        case dom.OptionValuePart():
            return f"`{part.value}`"
        case dom.ModulePart():
            return f"`{part.fqcn}`"
        case dom.PluginPart():
            return f"`{part.plugin.fqcn}`"
        case dom.URLPart() | dom.LinkPart():
            return f"<{part.url}>"
        case dom.EnvVariablePart():
            return f"`{part.name}`"
        case dom.OptionNamePart() | dom.ReturnValuePart():
            name = f"`{part.name}`" if part.value is None else f"`{part.name}={part.value}`"
            return f"{name} of `{part.plugin.fqcn}`" if part.plugin else name
    raise ValueError(f"no Markdown for {part}")


def rows(fields, prefix=""):
    for name, field in fields.items():
        default = (
            "required" if field.get("required") else f"`{json.dumps(field['default'])}`" if "default" in field else ""
        )
        listed = ", ".join(f"`{each}`" for each in field.get("choices", ()))
        choices = listed and f" {'Some' if field.get('type') == 'list' else 'One'} of {listed}."
        meaning = (markdown(field["description"]) + choices).replace("|", "\\|")
        yield f"| `{prefix}{name}` | {field.get('type', 'str')} | {default} | {meaning} |"
        yield from rows(
            field.get("suboptions") or field.get("options") or field.get("contains") or {}, f"{prefix}{name}."
        )


def page(name, kind, doc, examples, returned):
    lines = [f"# {name} ({kind})", "", "<!-- Written by `make docs`. Edit the source instead. -->", ""]
    lines += [markdown(doc["short_description"]) + ".", ""]
    for entry in (doc.get("description"), doc.get("notes")):
        lines += [f"- {markdown(each)}" for each in ([entry] if isinstance(entry, str) else entry or ())]
    is_role = kind == "role" or "variables" in doc
    inputs = ("Variables" if is_role else "Options", doc.get("variables") or doc.get("options"))
    for title, fields in (inputs, ("Returns", returned)):
        if fields:
            lines += [
                "",
                f"## {title}",
                "",
                "| Name | Type | Default | Meaning |",
                "| --- | --- | --- | --- |",
                *rows(fields),
            ]
    if examples:
        lines += ["", "## Examples", "", "```yaml", examples.strip(), "```"]
    return "\n".join(lines) + "\n"


def pages():
    """Each file's name and text."""
    written = {}
    index = ["# Reference", "", "Written by `make docs`. `ansible-doc` shows the same."]
    for kind, title in KINDS.items():
        index += ["", f"## {title}", ""]
        for name, found in sorted(ansible_doc(kind, *ansible_doc(kind, "--list", COLLECTION)).items()):
            doc = found["entry_points"]["main"] if kind == "role" else found["doc"]
            if variables := declared.variables_of(name.rpartition(".")[2]) if kind == "role" or name == EXPLAIN else ():
                doc["description"] = [line for line in doc["description"] if not re.match(r"C\(\w+\) - ", line)]
                doc |= {"variables": {each.name: declared.described(each) for each in variables}}
            file = f"{name.removeprefix(COLLECTION + '.')}-{kind}.md"
            written[file] = page(name, kind, doc, found.get("examples"), found.get("return"))
            index.append(f"- [{name}]({file}): {markdown(doc['short_description'])}")
    return written | {"README.md": "\n".join(index) + "\n"}


if __name__ == "__main__":
    for path, text in declared.files().items():
        path.write_text(text)
    fresh = pages()
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    for file, text in fresh.items():
        (FOLDER / file).write_text(text)
