"""Under torchrun: runs the command as if each rank had its own disk, and keeps what it saw."""

import os
import pickle
import sys
import time
from pathlib import Path

from adamix import __main__ as command
from adamix import plots, training
from torch import distributed

folder, rank = Path(sys.argv.pop(1)), os.environ["RANK"]
seen = {"runs": [], "targets": [], "weights": []}
finish, take_gradient = training.Training.finish, training.take_gradient
join = distributed.init_process_group


def threads():
    return set(Path("/proc/self/task").iterdir())


def watched_join(backend):
    before = threads()
    join(backend)
    seen["group's threads"] = threads() - before


def watched_finish(self):
    result = finish(self)
    seen["runs"].append((self.run.name, result.validation, result.test))
    seen["weights"].append([param.sum().item() for param in self.model.parameters()])
    return result


def watched_gradient(model, batch, l2):
    seen["targets"].append(batch[1].tolist())
    take_gradient(model, batch, l2)


training.Training.finish, training.take_gradient = watched_finish, watched_gradient
distributed.init_process_group = watched_join
plots.draw = lambda *_: None
sys.argv += ["--output", str(folder / f"out{rank}")]
code = command.main()
deadline = time.monotonic() + 60  # a thread is listed for a moment after it was joined
while seen["group's threads"] & threads() and time.monotonic() < deadline:
    time.sleep(0.01)
seen["last threads"] = threads()
(folder / f"seen{rank}").write_bytes(pickle.dumps(seen))
sys.exit(code)
