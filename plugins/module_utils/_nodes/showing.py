"""Writes conditions and Events. Both come after the labels and taints, and neither may stand in their way."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus

from .._common.errors import MetalpoolError
from .._common.text import counted, some
from .._kube.client import ApiError, Client, is_outage
from .._kube.events import write_event
from .._kube.nodes import write_condition
from .._model.node import CONDITION, Node
from .news import News
from .settings import Policy

# For all the Events of a plan, however many they are.
EVENTS_DEADLINE = 30.0
_THROTTLED_PAUSE = 1.0


def write_conditions(
    client: Client, nodes: Sequence[Node], policy: Policy, check: Callable[[], None] | None
) -> dict[str, str]:
    """Returns the cause for each Node whose condition was refused."""

    def refusal(node: Node) -> str | None:
        try:
            write_condition(client, node, check)
        except ApiError as error:
            if is_outage(error):  # It has been waited for, and would be again for every Node.
                raise
            return str(error)
        return None

    pool = ThreadPoolExecutor(policy.workers)
    try:
        return {node.name: cause for node, cause in zip(nodes, pool.map(refusal, nodes), strict=True) if cause}
    finally:
        pool.shutdown(cancel_futures=True)


def refusal_warnings(refused: dict[str, str]) -> list[str]:
    names, causes = some(refused, 5), list(refused.values())
    return [f"The condition {CONDITION} of Node {names} was not written. {causes[0]}"] if refused else []


def write_events(client: Client, news: Sequence[tuple[Node, News]], policy: Policy) -> list[str]:
    """Gives up at the first failure, and returns the warning for that."""
    if not (news and policy.conditions and policy.may_write_events):
        return []
    deadline, causes = time.monotonic() + EVENTS_DEADLINE, list[str]()

    def is_sent(node: Node, each: News) -> bool:
        while not causes and time.monotonic() < deadline:
            try:
                write_event(client, node, each.reason, f"Node {node.name} {each.text}", each.is_warning)
                return True
            except MetalpoolError as error:
                if isinstance(error, ApiError) and error.status == HTTPStatus.TOO_MANY_REQUESTS:
                    time.sleep(_THROTTLED_PAUSE)
                else:
                    causes.append(str(error))
        return False

    pool = ThreadPoolExecutor(policy.workers)
    try:
        lost = len(news) - sum(pool.map(lambda each: is_sent(*each), news))
    finally:
        pool.shutdown(cancel_futures=True)
    cause = causes[0] if causes else f"The API server did not take them all within {EVENTS_DEADLINE:g} s."
    return [f"{counted(lost, 'Event')} could not be written. {cause}"] if lost else []
