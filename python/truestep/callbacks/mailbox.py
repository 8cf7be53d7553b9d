"""Brings a report from a spawned process back to the one that made the callback."""

import os
import pickle
import shutil
import tempfile
import time
import weakref
from pathlib import Path
from typing import Any

from truestep.watching import WatchReport


class Mailbox:
    """A private folder, which lasts as long as the original of this object."""

    def __init__(self) -> None:
        self._owner, self._folder = os.getpid(), Path(tempfile.mkdtemp(prefix="truestep-"))
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy in the same process gets a folder of its own."""
        if state["_owner"] == os.getpid():
            Mailbox.__init__(self)
        else:
            vars(self).update(state)

    def send(self, report: WatchReport) -> None:
        """Does nothing in the owner's process, or on another machine."""
        if os.getpid() != self._owner and self._folder.is_dir():
            file = self._folder / f"{time.time_ns()}-{os.getpid()}.part"
            file.write_bytes(pickle.dumps(report))
            file.replace(file.with_suffix(".report"))

    def receive(self) -> list[WatchReport]:
        """What has come since the last call, the oldest first."""
        if os.getpid() != self._owner:
            return []
        files = sorted(self._folder.glob("*.report"))
        reports = [pickle.loads(file.read_bytes()) for file in files]
        for file in files:
            file.unlink()
        return reports
