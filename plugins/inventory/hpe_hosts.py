# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: hpe_hosts
short_description: The hosts.json of HPE's node-labelling script as an inventory
version_added: 0.1.0
description:
  - Reads the script's C(hosts.json), vaulted or plain, and the C(config.json) beside it, without any change to them.
  - Each entry becomes a host of the group C(hpe_hosts), named by its C(host_fqdn), which may be an IP address.
  - C(ilo_ip), C(username) and C(password) become C(bmc_address), C(bmc_username) and C(bmc_password). C(custom_labels)
    become C(node_labels) where C(custom_label_required) is V(yes). The entry's key is in C(hpe_server).
  - C(kubeconfig_path) in C(config.json) becomes the C(kubeconfig) of C(metalpool_cluster).
author: The metalpool.k8s maintainers
notes:
  - It must come before C(yaml) in C(enable_plugins), as it does in the collection's C(inventories/ansible.cfg).
    Otherwise C(yaml) takes the file, and finds no hosts in it.
  - It takes any C(.json) file with the script's fields, up to 16 MiB, but not Ansible's own JSON inventories.
  - A file with a mistake ends the run, with the server and the field. Nothing in the file is ever templated.
"""

EXAMPLES = r"""
# ansible-playbook -i hosts.json --ask-vault-pass metalpool.k8s.nodes
{
  "server1": {
    "host_fqdn": "worker1.example.com",
    "ilo_ip": "ilo1.example.com",
    "username": "monitor",
    "password": "change-me",
    "custom_label_required": "yes",
    "custom_labels": {"label1": {"label_name": "RESOURCES", "label_val": "MAX"}}
  }
}
"""

from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NoReturn

from ansible.errors import AnsibleError, AnsibleParserError
from ansible.inventory.data import InventoryData
from ansible.parsing.dataloader import DataLoader
from ansible.parsing.vault import is_encrypted
from ansible.plugins.inventory import BaseFileInventoryPlugin
from ansible.utils.display import Display

from ..module_utils._common.errors import InvalidInputError, InvalidValueError, Problems
from ..module_utils._common.text import printable
from ..plugin_utils._hpe.document import MAX_FILE_MIB, JsonObject, decode, is_ansible_inventory, parse_json
from ..plugin_utils._hpe.servers import read_hpe_hosts, read_kubeconfig_path
from ..plugin_utils._source import add_host, name_cluster

_GROUP = "hpe_hosts"
_HOSTS = "hosts.json"
_CONFIG = "config.json"
_PARSER_ERROR_EXIT = 4


class InventoryModule(BaseFileInventoryPlugin):
    NAME = "metalpool.k8s.hpe_hosts"

    def verify_file(self, path: str) -> bool:
        return path.lower().endswith(".json") and Path(path).is_file()

    def parse(self, inventory: InventoryData, loader: DataLoader, path: str, cache: bool = True) -> None:
        super().parse(inventory, loader, path, cache)
        source = Path(path)
        if source.name == _CONFIG and _script_document(source.with_name(_HOSTS), loader):
            return  # Their directory is the inventory, and this file is read together with the other.
        document = _script_document(source, loader)
        if document is None:
            raise AnsibleParserError("This is not a file of HPE's labelling script.")

        problems = Problems()
        hosts = read_hpe_hosts(document, problems)
        kubeconfig = _kubeconfig(source.with_name(_CONFIG), loader, problems)
        with problems.at(None, _CONFIG):
            name_cluster(inventory, {"kubeconfig": kubeconfig} if kubeconfig else {})
        if problems.found:
            _stop(f"Fix the following in {source}, then run again:", *InvalidInputError(problems.found).lines)

        for warning in hosts.warnings:
            Display().warning(printable(f"{source}: {warning}"))
        for name, variables in hosts.variables.items():
            add_host(inventory, name, variables, [_GROUP])


def _script_document(source: Path, loader: DataLoader) -> JsonObject | None:
    """None for a file that is another plugin's to read, or to refuse."""
    ours = source.name.lower() == _HOSTS and source.exists()
    try:
        text = _text_of(source, loader)
        ours = ours or '"host_fqdn"' in text
        document = parse_json(text)
    except InvalidValueError as error:
        if ours:
            _stop(f"{source} {error}.")
        return None
    return document if ours and not is_ansible_inventory(document) else None


def _kubeconfig(config: Path, loader: DataLoader, problems: Problems) -> str | None:
    if config.exists():
        with problems.at(None, _CONFIG):
            if path := read_kubeconfig_path(parse_json(_text_of(config, loader)), problems):
                return str(config.parent / path)
    return None


def _text_of(path: Path, loader: DataLoader) -> str:
    limit = MAX_FILE_MIB << 20
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InvalidValueError(f"cannot be read: {error.strerror}; check its permissions") from None
    if len(data) > limit:
        raise InvalidValueError(f"is larger than {MAX_FILE_MIB} MiB; check that it is the right file, or split it")
    text = decode(data)
    if not is_encrypted(text.lstrip()):
        return text
    try:
        # The loader decrypts only files, and none that an editor has padded. Latin-1 gives the bytes back as they are.
        with NamedTemporaryFile(buffering=0) as ciphertext:
            ciphertext.write(text.strip().encode())
            return decode(loader.get_text_file_contents(ciphertext.name, encoding="latin-1").encode("latin-1"))
    except AnsibleError:
        remedy = "give its password with --ask-vault-pass or --vault-password-file"
        raise InvalidValueError(f"is vaulted, and was not opened: the password is missing or wrong; {remedy}") from None


def _stop(*lines: str) -> NoReturn:
    """After an exception, Ansible would hand the file to its yaml plugin, which reports success and no hosts."""
    Display().error("\n".join(map(printable, lines)))
    raise SystemExit(_PARSER_ERROR_EXIT)
