"""The callback for Lightning, under both of its names."""

import importlib
import importlib.util
from typing import TYPE_CHECKING, Any

from torch.optim import Optimizer

from truestep.callbacks.base import WatchCallback
from truestep.callbacks.job import KEY, Job
from truestep.watching.entry import Entry
from truestep.watching.resume import Resume
from truestep.watching.schedulers import ScheduleComparison, compare_schedules, has_gone_back
from truestep.watching.wording import counted

_SECOND_FIT = "each fit() builds new optimizers, and this one was given no ckpt_path"


def _callback_classes() -> list[type]:
    """Each package has a Callback of its own, and its trainer asks for that one."""
    packages = {"lightning": "lightning.pytorch", "pytorch_lightning": "pytorch_lightning"}
    installed = [module for name, module in packages.items() if importlib.util.find_spec(name)]
    if not installed:
        raise ModuleNotFoundError("LightningWatch needs lightning or pytorch_lightning")
    return [importlib.import_module(module).Callback for module in installed]


_Callback = object
if not TYPE_CHECKING:
    _Callback = type("_Callback", tuple(_callback_classes()), {})


def _job(trainer: Any, module: Any) -> Job:
    configs = trainer.lr_scheduler_configs
    of_each_step = [
        config.scheduler
        for config in configs
        if (config.interval, config.frequency, config.reduce_on_plateau) == ("step", 1, False)
        and module.automatic_optimization
    ]
    schedulers = [config.scheduler for config in configs]
    optimizers = [one for one in trainer.optimizers if isinstance(one, Optimizer)]
    scaler = getattr(trainer.precision_plugin, "scaler", None)
    return Job(module, trainer.global_step, optimizers, schedulers, of_each_step, scaler)


def _brings_a_scheduler_later(trainer: Any) -> bool:
    """StochasticWeightAveraging restores its own only when the next epoch begins."""
    return any(hasattr(one, "swa_start") for one in trainer.callbacks)


def _epochs_that_plateaus_missed(trainer: Any) -> list[str]:
    """Lightning saves before it steps such a scheduler, and does not step it on resuming."""
    return [
        f"ReduceLROnPlateau has seen {config.scheduler.last_epoch:,} of "
        f"{counted(trainer.current_epoch, 'epoch')}. Lightning drops the one that a checkpoint "
        "ends, so lr may fall later than without the restart"
        for config in trainer.lr_scheduler_configs
        if (config.interval, config.frequency, config.reduce_on_plateau) == ("epoch", 1, True)
        and trainer.lightning_module.automatic_optimization
        and config.scheduler.last_epoch < trainer.current_epoch
    ]


class LightningWatch(WatchCallback, _Callback):
    """Watches the optimizers of a Lightning `Trainer`, and checks that a resume has their state.

    It serves `lightning.pytorch` and `pytorch_lightning`. A failure is logged at once, and the
    report is printed when training ends. It takes the options of `WatchCallback`.

    Example:
        >>> watch = LightningWatch()
        >>> Trainer(callbacks=[watch]).fit(module, loader, ckpt_path="last.ckpt")
        >>> watch.report().assert_ok()
    """

    _loaded: object = None  # from the checkpoint of the coming run
    _has_begun = False
    _before_its_first_batch: Resume | None = None

    def on_load_checkpoint(self, trainer: Any, pl_module: Any, checkpoint: dict[str, Any]) -> None:
        self._loaded = checkpoint.get(KEY)

    def on_save_checkpoint(self, trainer: Any, pl_module: Any, checkpoint: dict[str, Any]) -> None:
        checkpoint[KEY] = self._entry(_job(trainer, pl_module))

    def on_fit_start(self, trainer: Any, pl_module: Any) -> None:
        self._has_begun, self._before_its_first_batch = False, None

    def on_train_start(self, trainer: Any, pl_module: Any) -> None:
        job = _job(trainer, pl_module)
        if trainer.ckpt_path is None:
            self._begin(
                job, Resume(Entry(job.step), _SECOND_FIT, schedule=ScheduleComparison([], []))
            )
        else:
            resume = job.resume(self._loaded)
            if not job.schedulers and _brings_a_scheduler_later(trainer):
                resume.schedule = None
            if resume.schedule is not None:
                resume.schedule.changes.extend(_epochs_that_plateaus_missed(trainer))
            self._begin(job, resume)
            self._before_its_first_batch = None if _brings_a_scheduler_later(trainer) else resume
        self._loaded, self._has_begun = None, True
        self._stop_if_failed()

    def on_train_batch_start(self, trainer: Any, pl_module: Any, *_: Any, **__: Any) -> None:
        """The module's on_train_start runs after the callbacks', and may rebuild a scheduler."""
        resume, self._before_its_first_batch = self._before_its_first_batch, None
        if resume is not None:
            saved, schedulers = resume.entry.schedules, _job(trainer, pl_module).schedulers
            if has_gone_back(saved, schedulers):
                resume.schedule = compare_schedules(saved, schedulers)

    def on_train_batch_end(self, *_: Any, **__: Any) -> None:
        self._stop_if_failed()

    def on_train_end(self, trainer: Any, pl_module: Any) -> None:
        self._finish(trainer.global_step, trainer.is_global_zero)

    def on_fit_end(self, trainer: Any, pl_module: Any) -> None:
        if not self._has_begun:  # Lightning skips both hooks if the job is already at its end
            self.on_train_start(trainer, pl_module)
            self.on_train_end(trainer, pl_module)

    def on_exception(self, trainer: Any, pl_module: Any, exception: BaseException) -> None:
        self.close()
