"""The callback for the Hugging Face Trainer."""

from collections.abc import Callable
from typing import Any

from torch.optim import Optimizer
from torch.optim.lr_scheduler import LRScheduler, ReduceLROnPlateau
from transformers import TrainerCallback

from truestep.callbacks.base import WatchCallback
from truestep.callbacks.job import KEY, Job
from truestep.watching import hooks
from truestep.watching.schedulers import unwrapped
from truestep.watching.scope import innermost

_NOT_SAVED = (
    "Resume from a checkpoint that has both optimizer.pt and scheduler.pt: if one is missing the "
    "Trainer loads neither, and save_only_model=True saves neither."
)


def _job(state: Any, model: Any, optimizer: Any, lr_scheduler: Any, **_: Any) -> Job:
    inner = innermost(optimizer)
    scheduler = unwrapped(lr_scheduler)
    follows_steps = isinstance(scheduler, LRScheduler) and not isinstance(
        scheduler, ReduceLROnPlateau
    )
    return Job(
        model,
        state.global_step,
        [inner] * isinstance(inner, Optimizer),
        [scheduler] * (scheduler is not None),
        [scheduler] * follows_steps,
        getattr(optimizer, "scaler", None),
    )


class _CurrentEntry(dict[str, Any]):
    """Describes the job at the moment that trainer_state.json is written. No callback is told of a
    save in advance, as of one on SIGTERM. And the Trainer would replace an ExportableState with a
    new object on restoring it, so that the user's had no report."""

    describe: Callable[[], dict[str, Any] | None] | None = None

    def items(self) -> Any:
        """`dataclasses.asdict` and `json` read a subclass of dict through this."""
        if self.describe is not None:
            self.update(self.describe() or {})
        return super().items()

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (list(self.items()),)


class TrainerWatch(WatchCallback, TrainerCallback):  # type: ignore[misc]
    """Watches the optimizer of a Hugging Face `Trainer`, and checks that a resume has its state.

    A failure is logged at once, and the report is printed when training ends. It takes the options
    of `WatchCallback`.

    Example:
        >>> watch = TrainerWatch()
        >>> Trainer(model, args, train_dataset=data, callbacks=[watch]).train()
        >>> watch.report().assert_ok()
    """

    def on_train_begin(self, args: Any, state: Any, control: Any, **parts: Any) -> None:
        job = _job(state, **parts)
        resume = job.resume(state.stateful_callbacks.get(KEY))
        resume.next_if_lost = _NOT_SAVED
        hooks.stop_listening(self._begin(job, resume))
        entry = state.stateful_callbacks[KEY] = _CurrentEntry(resume.entry.data())
        entry.describe = lambda: self._entry(_job(state, **parts))
        self._stop_if_failed()

    # The Trainer tells no callback of an exception, so the hooks are in place only for the step.
    def on_pre_optimizer_step(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self._watch is not None:
            hooks.listen(self._watch)

    def on_optimizer_step(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self._watch is not None:
            hooks.stop_listening(self._watch)
        self._stop_if_failed()

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        try:
            self._finish(state.global_step, state.is_world_process_zero)
        finally:  # a plain copy lets go of the model and the optimizer
            state.stateful_callbacks[KEY] = dict(state.stateful_callbacks.get(KEY, {}).items())
