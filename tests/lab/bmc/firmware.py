"""SimpleUpdate of the system ROM, which takes effect at the next boot. The image is named, and never fetched."""

import re

from .replies import RefusalError, json_reply
from .trees import key_of

UPDATE_SERVICE = "/redfish/v1/UpdateService"
SIMPLE_UPDATE = f"{UPDATE_SERVICE}/Actions/UpdateService.SimpleUpdate"
SYSTEM_ROM = f"{UPDATE_SERVICE}/FirmwareInventory/1"


class Firmware:
    """The new version is the one in the image's name, as in `bios-2.90.bin`. Without one, the task fails."""

    def __init__(self, service):
        self._service = service
        self._tasks = []
        self._flashed = None

    def update(self, body):
        if not re.match(r"https?://", str(body.get("ImageURI"))):
            raise RefusalError(400, "ActionParameterValueFormatError")
        if any(task["TaskState"] == "Running" for task in self._tasks):
            raise RefusalError(400, "FirmwareFlashAlreadyInProgress", "iLO.2.15")
        path = f"/redfish/v1/TaskService/Tasks/{len(self._tasks) + 1}"
        task = {"@odata.id": path, "@odata.type": "#Task.v1_4_3.Task", "TaskState": "Running", "Messages": []}
        self._service.layout(to_change=True).tree[key_of(path)] = task
        self._tasks.append(task)
        version = re.search(r"\d+(\.\d+)+", body["ImageURI"].rpartition("/")[2])

        def finish():
            self._flashed = version[0] if version else self._flashed
            task["TaskState"] = "Completed" if version else "Exception"

        self._service.later(self._service.host.times.flash, finish)
        return json_reply(task, 202, {"Location": path})

    def activate(self):
        if self._flashed:
            layout = self._service.layout(to_change=True)
            version = re.sub(r"\d+(\.\d+)+", self._flashed, layout.system["BiosVersion"], count=1)
            layout.system["BiosVersion"] = layout.tree[key_of(SYSTEM_ROM)]["Version"] = version
            self._flashed = None
