"""Under torchrun: runs the command as if each rank had its own disk, and keeps what it saw."""

import os
import pickle
import sys
from pathlib import Path

from adamix import __main__ as command
from adamix import plots, training

folder, rank = Path(sys.argv.pop(1)), os.environ["RANK"]
seen = {"runs": [], "targets": [], "weights": []}
finish, take_gradient = training.Training.finish, training.take_gradient


def watched_finish(self):
    result = finish(self)
    seen["runs"].append((self.run.name, result.validation, result.test))
    seen["weights"].append([param.sum().item() for param in self.model.parameters()])
    return result


def watched_gradient(model, batch, l2):
    seen["targets"].append(batch[1].tolist())
    take_gradient(model, batch, l2)


training.Training.finish, training.take_gradient = watched_finish, watched_gradient
plots.draw = lambda *_: None
sys.argv += ["--output", str(folder / f"out{rank}")]
code = command.main()
(folder / f"seen{rank}").write_bytes(pickle.dumps(seen))
sys.exit(code)
