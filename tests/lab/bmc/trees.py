"""A tree maps a lower-case path, without its trailing slash, to the resource served there."""

from tests.lab.shared import load_shared, shared_keys


def key_of(path):
    return path.lower().rstrip("/")


def capture_names():
    """Those that expected.json names, so that one whose file is lost fails instead of dropping out."""
    return shared_keys("redfish/expected.json")


def load_capture(name):
    return load_shared(f"redfish/{name}.json")


def look_up(tree, target, *, expand=True, page_size=None):
    """The reply to a GET of `target`, or None for a 404."""
    path, _, query = target.partition("?")
    options = [option for option in query.split("&") if option]
    paging = "&".join(option for option in options if not option.startswith("$expand"))
    # Captures keep their later pages under keys that include the query.
    resource = tree.get(f"{key_of(path)}?{paging}", tree.get(key_of(path)))
    if not isinstance(resource, dict):
        return resource
    if page_size:
        resource = _page(resource, path, paging, page_size)
    if expand and any(option.startswith("$expand") for option in options):
        resource = {name: value if name == "Links" else _expand(tree, value) for name, value in resource.items()}
    return resource


def _expand(tree, value):
    if isinstance(value, list):
        return [_expand(tree, item) for item in value]
    if isinstance(value, dict) and list(value) == ["@odata.id"] and isinstance(value["@odata.id"], str):
        return tree.get(key_of(value["@odata.id"]), value)
    return value


def _page(resource, path, paging, size):
    number = int(paging.removeprefix("page=")) if paging.startswith("page=") else 1
    start, end = (number - 1) * size, number * size
    if "Members" in resource:
        more = {"Members@odata.nextLink": f"{path}?page={number + 1}"} if resource["Members"][end:] else {}
        return {**resource, "Members": resource["Members"][start:end], **more}
    if "Items" in resource:
        members = resource["links"]["Member"]
        more = {"NextPage": {"page": number + 1, "count": len(members[end:][:size])}} if members[end:] else {}
        return {**resource, "Items": resource["Items"][start:end], "links": {"Member": members[start:end], **more}}
    return resource


def system_of(tree):
    """The first System of a tree."""
    systems = tree.get("/redfish/v1/systems") or tree["/rest/v1/systems"]
    return tree[key_of(systems["Members"][0]["@odata.id"])] if "Members" in systems else tree["/rest/v1/systems/1"]


def of_kind(tree, kind):
    """The resources of one Redfish type."""
    return [resource for resource in tree.values() if resource.get("@odata.type", "").startswith(f"#{kind}.")]
