"""Checks the optimizers of a running PyTorch job. The manual is docs/watch.md."""

from truestep.watching.attach import watch
from truestep.watching.report import WatchReport
from truestep.watching.watcher import Watch

__all__ = ["Watch", "WatchReport", "watch"]
