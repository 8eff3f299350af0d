"""Drives and volumes. iLO 5 lists a disk under SmartStorage, under Storage or under both."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from ..errors import ResourceError
from ..facts import Storage
from ..resources import Resource, count, is_present, label, link_path, mapping, path_key, related, sequence, text
from ..verdicts.health import Component
from .browser import Browser, Listing
from .drives import (
    NO_RAID,
    Drive,
    count_drives,
    drive_name,
    forecast,
    is_removable,
    merge_drives,
    parse_drive,
    raid_level,
)
from .machine import Machine
from .parts import name_of
from .pci import count_nvme_devices
from .status import combine, health_of, observe, with_other_view


@dataclass
class StorageSurvey:
    """Gathers what the controllers say, and what could not be read."""

    controllers: int = 0
    drives: list[Drive] = field(default_factory=list)
    levels: set[str | None] = field(default_factory=set)
    drives_complete: bool = True
    evidence: list[Component] = field(default_factory=list)
    failing: list[Component] = field(default_factory=list)

    def add_controllers(self, controllers: Listing) -> list[Resource]:
        present = [controller for controller in controllers.members if is_present(controller)]
        self.evidence += map(_observe_controller, present)
        if controllers.problem:
            self.add_drives(Listing(problem=controllers.problem))
            self.levels.add(None)
        return present

    def add_drives(self, listing: Listing, protocols: tuple[str, ...] = ()) -> list[Drive]:
        """Notes their health, and returns them for the caller to merge."""
        for resource in listing.members:
            name, is_media = drive_name(resource), is_removable(resource)
            evidence = observe(
                resource, name, may_be_offline=is_media, symptom=None if is_media else forecast(resource)
            )
            self.evidence.append(evidence)
            self.failing += [evidence] if evidence.faulty_parts else []
        self.evidence.append(Component(problem=listing.problem))
        self.drives_complete &= listing.problem is None
        return [drive for resource in listing.members if (drive := parse_drive(resource, protocols))]

    def add_volumes(self, listing: Listing) -> None:
        volumes = [volume for volume in listing.members if is_present(volume)]
        self.evidence += [observe(volume, _volume_name(volume)) for volume in volumes]
        self.evidence.append(Component(problem=listing.problem))
        self.levels |= {raid_level(volume) for volume in volumes} | ({None} if listing.problem else set())


def read_storage(machine: Machine) -> Storage:
    if machine.why_storage_incomplete:
        return Storage()
    survey = machine.once(_survey)
    if not survey.controllers:
        return Storage()  # The BMC is blind to some disks, so seeing no controller is not seeing no disks.
    hdd, ssd, nvme = (
        count_drives(survey.drives, kind) if survey.drives_complete else None for kind in ("hdd", "ssd", "nvme")
    )
    if nvme is not None and related(machine.system, "Storage") is None:
        direct = count_nvme_devices(machine)  # SmartStorage knows only what is behind a Smart Array.
        nvme = None if direct is None else nvme + direct
    levels = sorted(level for level in survey.levels if level and level != NO_RAID)
    return Storage(hdd, ssd, nvme, None if None in survey.levels else tuple(levels))


def storage_health(machine: Machine) -> Component:
    evidence = list(machine.once(_survey).evidence)
    for storage in _subsystems(machine).members:
        controllers = machine.browser.members(related(storage, "Controllers")).if_offered()
        evidence += [*map(_observe_controller, controllers.members), Component(problem=controllers.problem)]
    component = combine(evidence)
    # A drive is what gets replaced, so it is named before the volume and controller that suffer from it.
    drives = tuple(part for part in component.faulty_parts if part.name.startswith("drive"))
    rest = tuple(part for part in component.faulty_parts if part not in drives)
    return with_other_view(Component(faulty_parts=drives), replace(component, faulty_parts=rest))


def failing_drives(machine: Machine) -> Component:
    """The drives that have failed or are about to, of which iLO's summary may say nothing."""
    return combine(machine.once(_survey).failing)


def _survey(machine: Machine) -> StorageSurvey:
    survey = StorageSurvey()
    _survey_smart_storage(machine, survey)
    _survey_standard_storage(machine, survey)
    if not survey.drives:
        _survey_simple_storage(machine, survey)
    return survey


def _observe_controller(controller: Resource, storage: Resource | None = None) -> Component:
    name = label(controller, "Model") or name_of(storage or controller)
    evidence = observe(controller, f"controller {name}")
    # Dell gives the controllers on its system boards a null health for good.
    return replace(evidence, is_silent=evidence.is_silent or evidence.is_withheld, is_withheld=False)


def _volume_name(volume: Resource) -> str:
    number = count(volume, "LogicalDriveNumber")
    return f"volume {name_of(volume) if number is None else number}"


def _survey_smart_storage(machine: Machine, survey: StorageSurvey) -> None:
    link = related(machine.hpe, "SmartStorage")
    if link is None:
        return
    browser = machine.browser
    for array in survey.add_controllers(_smart_controllers(browser, link, "ArrayControllers")):
        _survey_smart_drives(machine, array, survey)
        survey.add_volumes(browser.members(related(array, "LogicalDrives") or {}))
    for adapter in survey.add_controllers(_smart_controllers(browser, link, "HostBusAdapters")):
        _survey_smart_drives(machine, adapter, survey)


def _survey_smart_drives(machine: Machine, controller: Resource, survey: StorageSurvey) -> None:
    survey.controllers += 1
    physical = machine.browser.members(related(controller, "PhysicalDrives") or related(controller, "Drives") or {})
    spare = related(controller, "UnconfiguredDrives")
    unconfigured = machine.browser.members(None if spare is None or _are_all_drives(machine, physical) else spare)
    survey.drives += merge_drives(survey.add_drives(physical), survey.add_drives(unconfigured))


def _are_all_drives(machine: Machine, drives: Listing) -> bool:
    """Whether a standard Storage, which lists a controller's drives in use or not, has just these."""
    if health_of(mapping(machine.hpe, "AggregateHealthStatus", "Storage")) != "OK":
        return False  # A controller may have lost sight of the very drive that is at fault.
    browser, serials = machine.browser, _serials(drives)
    views = (browser.expanded(storage, "Drives") for storage in _subsystems(machine).members if is_present(storage))
    return bool(serials) and any(_serials(_new_drives(browser, view, set())) == serials for view in views)


def _serials(drives: Listing) -> set[str | None]:
    """Empty unless every drive is present, and can be told by its own."""
    serials = {label(drive, "SerialNumber") for drive in filter(is_present, drives.members)}
    return set() if drives.problem or None in serials or len(serials) < len(drives.members) else serials


def _smart_controllers(browser: Browser, smart_storage: object, name: str) -> Listing:
    """Every iLO has these at the same place, so the resource that links to them is read only if they are not."""
    if base := link_path(smart_storage):
        listing = browser.members(f"{base}{name}/" if base.endswith("/") else f"{base}/{name}")
        if listing.members or listing.problem is None:
            return listing
    try:
        link = related(browser.get(smart_storage), name)
    except ResourceError as error:
        return Listing(problem=str(error))
    return browser.members({} if link is None and name == "ArrayControllers" else link)


def _survey_standard_storage(machine: Machine, survey: StorageSurvey) -> None:
    browser = machine.browser
    found: list[Drive] = []
    paths: set[str] = set()
    for summary in survey.add_controllers(_subsystems(machine)):
        storage = browser.expanded(summary, "Drives")
        controllers = [mapping(controller) for controller in sequence(storage, "StorageControllers")]
        survey.evidence += [_observe_controller(controller, storage) for controller in controllers]
        # OpenBMC has a Storage whether or not it can see any.
        survey.controllers += bool(
            controllers or storage.get("Drives") or browser.members(related(storage, "Controllers")).members
        )
        protocols = tuple(str(name) for item in controllers for name in sequence(item, "SupportedDeviceProtocols"))
        drives = survey.add_drives(_new_drives(browser, storage, paths), protocols)
        found += drives
        is_smart_array = drives and all(any(map(drive.is_same, survey.drives)) for drive in drives)
        if not is_smart_array:  # Otherwise its volumes are known already.
            survey.add_volumes(browser.members(related(storage, "Volumes")))
        if "Drives" not in storage and not _says_no_drives(storage):
            survey.drives_complete = False
            survey.levels |= {None} if related(storage, "Volumes") is None else set()
    survey.drives = merge_drives(survey.drives, found)


def _subsystems(machine: Machine) -> Listing:
    """A hollow collection is how some firmware says that it has only SimpleStorage."""
    link = related(machine.system, "Storage")
    return Listing() if machine.browser.one(link, expand=True) == Listing() else machine.browser.members(link)


def _says_no_drives(storage: Resource) -> bool:
    return count(storage, "Drives@odata.count") == 0


def _new_drives(browser: Browser, storage: Resource, paths: set[str]) -> Listing:
    """The drives of a controller, without those in `paths`, which another controller shares with it."""
    links = storage.get("Drives", [])
    if not isinstance(links, list) or len(links) < (count(storage, "Drives@odata.count") or 0):
        return Listing(problem=f"{text(storage, '@odata.id') or 'a controller'} does not list all its drives")
    fresh = [link for link in links if path_key(link_path(link) or "") not in paths]
    paths.update(path_key(path) for path in map(link_path, links) if path)
    return browser.each(fresh)


def _survey_simple_storage(machine: Machine, survey: StorageSurvey) -> None:
    """It has health, but doesn't say what kind a device is."""
    controllers = machine.collection("SimpleStorage")
    devices = [mapping(device) for item in controllers.members for device in sequence(item, "Devices")]
    if any(map(is_present, devices)):
        survey.drives_complete = False
    survey.evidence += [*map(observe, (*controllers.members, *devices)), Component(problem=controllers.problem)]
