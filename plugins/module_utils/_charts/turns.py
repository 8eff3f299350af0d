"""How chart runs take turns with each other and with `nodes`: they hold the Lease only while they write."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from http import HTTPStatus

from .._common.waiting import Progress
from .._kube.client import ApiError, Client
from .._kube.lease import held_lease
from .._kube.settings import Access
from .helm.storage import list_releases
from .installed import Installed
from .release import Release


class OvertakenError(Exception):
    """Another run has written since this one read the cluster, so it must plan again. No release has been changed."""


class Turns:
    def __init__(self, client: Client, access: Access, progress: Progress, warnings: list[str]) -> None:
        self._client, self._access, self._progress, self._warnings = client, access, progress, warnings
        self._seen: list[tuple[Release, Installed | None]] = []
        self._has_written = False

    def note(self, releases: Sequence[tuple[Release, Installed | None]]) -> None:
        """Takes the releases as a plan has found them. A locked one may be another run's, which is then awaited."""
        self._seen += releases
        if any(installed and installed.is_locked for _release, installed in releases):
            with self._lease():
                pass

    def settle(self) -> None:
        """The plans are carried out, so the releases are no longer expected to be as they were."""
        self._seen.clear()

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._lease():
            self._has_written = True
            yield

    @contextmanager
    def _lease(self) -> Iterator[None]:
        waits: list[str] = []

        def announce(message: str) -> None:
            waits.append(message)
            self._progress(message)

        with ExitStack() as held:
            try:
                access = self._access
                held.enter_context(held_lease(self._client, access.lease_namespace, access.lease_wait, announce))
            except ApiError as error:
                if error.status != HTTPStatus.FORBIDDEN:
                    raise
                self._warnings.append(f"This run did not wait for others, since it may not take the Lease. {error}")
            if (waits and not self._has_written) or any(self._has_changed(*each) for each in self._seen):
                raise OvertakenError
            yield

    def _has_changed(self, release: Release, installed: Installed | None) -> bool:
        return list_releases(self._client, release.namespace, release.name) != ([installed] if installed else [])
