"""`truestep.watch` as a callback of the Hugging Face Trainer or of Lightning.

A trainer is imported only when its callback is asked for. The manual is docs/watch.md.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from truestep.callbacks.for_lightning import LightningWatch
    from truestep.callbacks.for_transformers import TrainerWatch

__all__ = ["LightningWatch", "TrainerWatch"]
_MODULES = {"LightningWatch": "for_lightning", "TrainerWatch": "for_transformers"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
