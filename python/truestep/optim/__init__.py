"""Optimizers that replace `torch.optim`'s, and run on truestep's kernels.

They give the same bits on every CPU, and in 16 bits they follow float32's training on average.

Example:
    >>> import torch
    >>> import truestep.optim
    >>> x = torch.nn.Parameter(torch.ones(2))
    >>> optimizer = truestep.optim.SGD([x], lr=0.25)
    >>> x.square().sum().backward()
    >>> optimizer.step()
    >>> x.tolist()
    [0.5, 0.5]
"""

from truestep.optim._adagrad import Adagrad, AdagradScalar, RMSprop
from truestep.optim._adam import Adam, Adamix, AdamW
from truestep.optim._momentum import SGD, Lion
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
