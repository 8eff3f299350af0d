"""Runs the watcher as a user would, and reads its lines as they come."""

import re
import signal
import threading
from contextlib import contextmanager

from tests.lab.ansible import Run
from tests.lab.processes import wait_for

_LINE = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ (.*)")


class Listener:
    """`thread` adds to `output` for as long as there is more."""

    def __init__(self):
        self.output = []
        self.thread = None
        self._taken = set()
        self._shown = 0

    @property
    def lines(self):
        """The watcher's own, without their times."""
        return [found[1] for found in map(_LINE.match, list(self.output)) if found]

    def new_lines(self):
        """With their times, since the last call."""
        lines = [found[0] for found in map(_LINE.match, list(self.output)) if found][self._shown :]
        self._shown += len(lines)
        return lines

    def expect(self, *phrases, timeout=90):
        """Waits for a line with all the phrases that no earlier call has returned."""

        def line():
            has_ended = not self.thread.is_alive()
            for number, text in enumerate(self.lines):
                if number not in self._taken and all(phrase in text for phrase in phrases):
                    self._taken.add(number)
                    return text
            assert not has_ended, f"it ended without saying {phrases}: {self}"
            return None

        try:
            return wait_for(line, "a line", timeout, pause=0.02)
        except TimeoutError:
            raise AssertionError(f"it did not say {phrases}: {self}") from None

    def __repr__(self):
        return "".join(self.output)


class Watcher(Listener):
    def __init__(self, process):
        super().__init__()
        self.process = process
        self.thread = threading.Thread(target=lambda: self.output.extend(process.stdout), daemon=True)
        self.thread.start()

    def finish(self):
        self.process.wait(60)
        self.thread.join()
        return Run(self.process.returncode, str(self))

    def stop(self, number=signal.SIGTERM):
        if self.process.poll() is None:
            self.process.send_signal(number)
        return self.finish()


@contextmanager
def following(process, ready=True):
    """For a process whose output is a pipe of text. With `ready`, it waits for the first round."""
    with process:
        watcher = Watcher(process)
        try:
            if ready:
                watcher.expect("Watching ", timeout=600)
            yield watcher
        finally:
            try:
                watcher.stop()
            finally:
                process.kill()


def watching(fleet, *arguments, ready=True):
    """Unless the inventory says otherwise, it asks five times a second."""
    fleet.vars.setdefault("watch_interval", 0.2)
    return following(fleet.start(*arguments, playbook="metalpool.k8s.watch"), ready)
