"""Follows a BMC's links in as few requests as its firmware allows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from ..._common.documents import dig
from ..errors import HollowError, ResourceError
from ..resources import Resource, count, link_path, mapping, path_key, related, sequence, text

MAX_PAGES = 100
_LISTING_KEYS = ("Members", "Members@odata.count", "Items", "Total", "links")


@dataclass(frozen=True)
class Listing:
    """The members that could be read. With a `problem`, there may be more."""

    members: tuple[Resource, ...] = ()
    problem: str | None = None
    is_not_offered: bool = False  # All that could not be read is what this firmware lacks.

    def if_offered(self) -> Listing:
        """For lists that many BMCs link to without having them."""
        return Listing(self.members) if self.is_not_offered else self

    @staticmethod
    def join(listings: Iterable[Listing]) -> Listing:
        parts = list(listings)
        problem = next((part.problem for part in parts if part.problem), None)
        is_not_offered = problem is not None and all(part.is_not_offered for part in parts if part.problem)
        return Listing(tuple(member for part in parts for member in part.members), problem, is_not_offered)


class Browser:
    """Asks for each resource once. A link that the BMC has already expanded costs nothing."""

    def __init__(self, fetch: Callable[[str], Resource], *, can_expand: bool) -> None:
        self._fetch = fetch
        self._can_expand = can_expand
        self._seen: dict[str, Resource | ResourceError] = {}

    def get(self, link: object, *, expand: bool = False) -> Resource:
        resource = link if isinstance(link, Mapping) and _has_content(link) else self._follow(link, expand)
        path = link_path(link) or "a resource"
        if "error" in resource or not resource:  # Some firmware sends these with a 200.
            is_missing = "ResourceMissingAtURI" in str(resource)
            raise ResourceError(path, "is empty, or holds an error", status=404 if is_missing else None)
        kind = text(resource, "@odata.type") or ""
        if not _has_content(resource) or (kind.endswith("Collection") and resource.keys().isdisjoint(_LISTING_KEYS)):
            raise (HollowError if kind else ResourceError)(path, "is empty")
        return resource

    def each(self, links: object) -> Listing:
        """The resources behind an array of links. None stands for an array that the BMC doesn't offer."""
        if links is None:
            return Listing()
        return self._resolve(links) if isinstance(links, list) else Listing(problem="a list of links is malformed")

    def one(self, link: object, *, expand: bool = False) -> Listing:
        """The resource behind a link, unless there is no link, or the firmware has only a hollow one there."""
        try:
            return Listing(() if link is None else (self.get(link, expand=expand),))
        except HollowError:
            return Listing()
        except ResourceError as error:
            return Listing((), str(error), error.is_not_offered)

    def members(self, link: object, wanted: Callable[[object], bool] = lambda entry: True) -> Listing:
        """The members of a collection. None stands for a collection that the BMC doesn't offer."""
        return Listing() if link is None else self._resolve(filter(wanted, self.entries(link)))

    def expanded(self, resource: Resource, key: str) -> Resource:
        """The resource with the links in its array `key` resolved by one request, where that saves any."""
        if len(sequence(resource, key)) < 2:
            return resource
        try:
            return self.get(link_path(resource), expand=True)
        except ResourceError:
            return resource

    def entries(self, link: object) -> Iterator[object]:
        """A collection's members from every page, each as a link or already expanded."""
        path = link_path(link) or "a collection"
        page = self.get(link, expand=True)
        if self._can_expand and page is link and len(_entries_of(page, path)) > 1 and link_path(link):
            page = self.get(path, expand=True)  # It came inside its parent, so its own members are only links.
        promised = count(page, "Members@odata.count") or count(page, "Total") or 0
        pages = {path_key(path)}
        listed: dict[str | None, list[object]] = {}
        while True:
            for entry in _entries_of(page, path):
                # Pages may overlap. An address alone doesn't tell, because different members can share one.
                twins = listed.setdefault(link_path(entry), [])
                if link_path(entry) is None or entry not in twins:
                    twins.append(entry)
                    yield entry
            following = _next_page(page, path)
            if following is None:
                break
            if path_key(following) in pages or len(pages) >= MAX_PAGES:
                raise ResourceError(path, f"pages in a circle, or has more than {MAX_PAGES} pages")
            pages.add(path_key(following))
            page = self.get(following, expand=True)
        if (found := sum(map(len, listed.values()))) < promised:
            raise ResourceError(path, f"lists {found} of its {promised} members")

    def _follow(self, link: object, expand: bool) -> Resource:
        path = link_path(link)
        if path is None:
            raise ResourceError("a link", "is missing or malformed")
        key = path_key(path)
        if key not in self._seen:
            try:
                self._seen[key] = self._fetch_expanded(path) if expand else self._fetch(path)
            except ResourceError as error:
                self._seen[key] = error
        found = self._seen[key]
        if isinstance(found, ResourceError):
            raise found
        return found

    def _resolve(self, links: Iterable[object]) -> Listing:
        members, errors = [], []
        try:
            for link in links:
                try:
                    members.append(self.get(link))
                except ResourceError as error:
                    errors.append(error)
        except ResourceError as error:
            errors.insert(0, error)
        if not errors:
            return Listing(tuple(members))
        return Listing(tuple(members), str(errors[0]), all(error.is_not_offered for error in errors))

    def _fetch_expanded(self, path: str) -> Resource:
        if not self._can_expand or "expand=" in path:
            return self._fetch(path)
        try:
            return self._fetch(f"{path}{'&' if '?' in path else '?'}$expand=.")
        except ResourceError as error:
            if error.busy or error.status == 404:
                raise
        resource = self._fetch(path)
        self._can_expand = False  # The resource is fine, so it was the query that this firmware disliked.
        return resource


def _has_content(link: Resource) -> bool:
    return any(not key.startswith("@") and key != "href" for key in link)


def _entries_of(page: Resource, path: str) -> list[object]:
    # iLO 4 has the members themselves in Items, and links to them in links.Member.
    for entries in (page.get("Items"), page.get("Members"), dig(page, "links", "Member")):
        if isinstance(entries, list):
            return entries
    if 0 in (count(page, "Members@odata.count"), count(page, "Total")):
        return []
    raise ResourceError(path, "is not a collection")


def _next_page(page: Resource, path: str) -> str | None:
    marker = page.get("Members@odata.nextLink") or page.get("@odata.nextLink") or related(page, "NextPage")
    if not marker:
        return None
    number = count(mapping(marker), "page")
    following = link_path(marker) if number is None else f"{path}?page={number}"
    if following is None:
        raise ResourceError(path, "has a malformed link to its next page")
    return following
