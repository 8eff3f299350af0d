"""What a release keeps of the values that were set by hand. Dropping one would undo it on every Node."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from ..._charts.installed import Installed, Record
from ..._charts.values import without
from ..._model.node import Json
from .chart import NO_PROXY, PROXY, SETTINGS, Setting, Wanted, environment_of

_PLACEMENT = (("nodeSelector",), ("affinity", "nodeAffinity"), ("tolerations",))


@dataclass(frozen=True)
class ByHand:
    """`settings` are in effect, and go on in whichever spelling the next chart reads. `others` stay as they are.

    `ignored` names those of the latter that spell a setting as the installed chart does not read it.
    """

    settings: Wanted = field(default_factory=dict, repr=False)
    others: Json = field(default_factory=dict, repr=False)
    ignored: dict[str, Setting] = field(default_factory=dict)

    def left_out_of(self, record: Record) -> Record:
        """The settings stay their author's, or the next run would take them for ones that the inventory has dropped."""
        kept = {(name,) for setting in self.settings for name in setting.spellings}
        return replace(record, paths=tuple(path for path in record.paths if path not in kept))


def set_by_hand(installed: Installed | None, stated: frozenset[Setting]) -> ByHand:
    """`stated` are the settings that the inventory has, which win."""
    if installed is None or not installed.exists:
        return ByHand()
    values, environment = installed.foreign_values, environment_of(installed.objects)
    settings: dict[Setting, str | bool] = {}
    ignored: dict[str, Setting] = {}
    for setting in (each for each in SETTINGS if each not in stated):
        arrived = environment.get(setting.environment, "").strip()
        given = {name: values[name] for name in setting.spellings if values.get(name) not in (None, "")}
        is_idle = setting is NO_PROXY and not environment.get(PROXY.environment)  # It comes only with a proxy.
        if effective := [value for value in given.values() if is_idle or bool(value) == bool(arrived)]:
            settings[setting] = next((each for each in effective if str(each).strip() == arrived), effective[0])
        else:
            ignored |= dict.fromkeys(given, setting)
    spelled = [(name,) for each in SETTINGS for name in each.spellings if name not in ignored]
    return ByHand(settings, without(values, [*_PLACEMENT, *spelled]), ignored)
