"""Fails a task in one line."""

from __future__ import annotations

from ansible.errors import AnsibleActionFail


class BriefFailure(AnsibleActionFail):
    """Ansible would also print the message in an [ERROR] block, and quote the task as its origin.

    If Ansible stops asking for this property, that block is back, and nothing else changes.
    """

    def __init__(self, message: str) -> None:
        AnsibleActionFail.__init__(self, message)

    @property
    def omit_exception_key(self) -> bool:
        return True
