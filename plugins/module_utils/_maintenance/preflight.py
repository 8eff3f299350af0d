"""Asks the BMCs, before anything is changed, whether they would do as they are told."""

from __future__ import annotations

import contextvars
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from .._bmc.control.bios_plan import BiosPlan
from .._bmc.errors import ControlError
from .._common.text import for_inventory
from .._model.maintenance import DRAINED, DRAINING, HARDEN, read_maintenance
from .outing import Outing

_AT_ONCE = 32


@dataclass(frozen=True)
class Answer:
    obstacles: tuple[str, ...] = ()
    bios: BiosPlan = field(default_factory=BiosPlan)
    refuses_login: bool = False


def ask_bmcs(outings: Sequence[Outing]) -> list[Answer]:
    """The first goes alone, since many tries of a wrong password lock a directory's account."""
    answers = [_ask(each) for each in outings[:1]]
    if any(each.refuses_login for each in answers):
        return answers + [Answer()] * (len(outings) - 1)
    pool = ThreadPoolExecutor(_AT_ONCE)
    try:  # A jump host's call needs the context, in which Ansible keeps its task.
        futures = [pool.submit(contextvars.copy_context().run, _ask, each) for each in outings[1:]]
        return answers + [future.result() for future in futures]
    finally:
        pool.shutdown(cancel_futures=True)


def _ask(outing: Outing) -> Answer:
    record, bmc = read_maintenance(outing.node), outing.bmc
    sets_bios = outing.job.operation == HARDEN and (record is None or record.step in (DRAINING, DRAINED))
    if bmc is None:
        return Answer()
    try:
        missing, bios = bmc.missing_privileges(), bmc.plan_bios() if sets_bios else BiosPlan()
    except ControlError as error:
        return Answer((for_inventory(str(error)),), refuses_login=error.kind == "auth")
    lacking = [missing[work] for work in ("power", *["bios"] * sets_bios) if work in missing]
    remedy = "Grant that, or name another account in bmc_admin_username."
    account = [f"the BMC's account {bmc.server.username} lacks {' and '.join(dict.fromkeys(lacking))}. {remedy}"]
    return Answer((*(account if lacking else ()), *bios.refusals), bios)
