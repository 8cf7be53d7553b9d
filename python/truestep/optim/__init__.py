"""Drop-in torch.optim classes on truestep's kernels. See docs/optim.md."""

from truestep.optim._classes import SGD, Adagrad, AdagradScalar, Adam, Adamix, AdamW, Lion, RMSprop
from truestep.optim._optimizer import Optimizer

__all__ = [
    "SGD",
    "Adagrad",
    "AdagradScalar",
    "Adam",
    "AdamW",
    "Adamix",
    "Lion",
    "Optimizer",
    "RMSprop",
]

# Pickles then name the public module, and still open if the private ones move.
for _name in __all__:
    globals()[_name].__module__ = __name__
