"""What real jobs do must raise no false alarm, and must hide no lost state."""

import json
import shutil
import subprocess
import sys

import pytest
import timm.optim
import torch
import transformers
from lightning.pytorch.callbacks import (
    Callback,
    LambdaCallback,
    LearningRateFinder,
    StochasticWeightAveraging,
)
from lightning.pytorch.tuner import Tuner
from processes import HERE, environment, run_on_two_ranks
from trainer_jobs import (
    SAVED,
    STEPS,
    TOKENS,
    Module,
    edited,
    fit,
    hf_trainer,
    lightning_trainer,
    loader,
    momentum_sgd,
    tiny_gpt2,
)
from truestep import optim
from truestep.callbacks import LightningWatch, TrainerWatch
from watched_job import found_in, totals

pytestmark = pytest.mark.bulk

LOST, STALE = ("fail", "state/not-loaded"), ("fail", "state/changed")
SCHEDULE = "setting/schedule-not-loaded"


def with_idle_tensors():
    model = tiny_gpt2()
    model.transformer.wpe.requires_grad_(False)
    model.transformer.unused = torch.nn.Linear(2, 2)
    return model


class Unfreezes(transformers.TrainerCallback):
    def on_step_begin(self, args, state, control, model, **_):
        model.transformer.h.requires_grad_(state.global_step > SAVED)


def watched_trainer(folder, *, build=tiny_gpt2, more=(), resume=None, **arguments):
    watch = TrainerWatch()
    hf_trainer(folder, [*more, watch], model=build(), **arguments).train(resume and str(resume))
    return watch.report()


BEST = {"load_best_model_at_end": True, "eval_strategy": "steps", "eval_steps": 2}
HF_JOBS = {
    "accumulation": {"gradient_accumulation_steps": 3},
    "skipped steps": {"overflows": (0, 2, SAVED), "optim": "adamw_torch"},
    "skipped steps, fused": {"overflows": (0, 2, SAVED), "optim": "adamw_torch_fused"},
    "idle tensors": {"build": with_idle_tensors},
    "unfreezing": {"more": [Unfreezes]},
    "momentum": {"optimizer": momentum_sgd},
    "lion": {"optimizer": timm.optim.Lion},
    "adagrad": {"optim": "adagrad"},
    "ours": {"optimizer": optim.AdamW},
    "bf16": {"bf16": True},
    "best model": BEST,
    "plateau": BEST | {"lr_scheduler_type": "reduce_lr_on_plateau"},
    "restored callbacks": {"restore_callback_states_from_checkpoint": True},
}


@pytest.mark.parametrize("job", HF_JOBS.values(), ids=HF_JOBS)
def test_the_trainer(job, tmp_path):
    watched_trainer(tmp_path, **job).assert_ok()
    checkpoint, out = tmp_path / f"checkpoint-{SAVED}", tmp_path / "out"
    right = watched_trainer(out, resume=checkpoint, **job)
    assert (right.verdict, totals(right)["resumes"]) == ("pass", 1), right.details
    shutil.copy(tmp_path / "checkpoint-2" / "optimizer.pt", checkpoint)
    assert found_in(watched_trainer(out, resume=checkpoint, **job)) == [STALE]
    (checkpoint / "optimizer.pt").unlink()
    assert LOST in found_in(watched_trainer(out, resume=checkpoint, **job))


@pytest.mark.parametrize("optimizer", ["adamw_torch", "adamw_torch_fused"])
@pytest.mark.parametrize("had_the_callback", [True, False])
@pytest.mark.parametrize("overflows", [(0,), (0, 1)])
def test_skipped_steps_are_never_a_failure(tmp_path, optimizer, had_the_callback, overflows):
    job = {"overflows": overflows, "optim": optimizer}
    hf_trainer(tmp_path, [TrainerWatch()] * had_the_callback, **job).train()
    report = watched_trainer(tmp_path / "out", resume=tmp_path / "checkpoint-2", **job)
    assert report.verdict == ("pass" if had_the_callback else "inconclusive"), report.details


@pytest.mark.parametrize(
    ("job", "expected"),
    [
        ({}, [LOST, ("fail", SCHEDULE)]),
        ({"optim": "sgd"}, [("fail", SCHEDULE)]),
        ({"optim": "sgd", "lr_scheduler_type": "constant"}, [("fail", SCHEDULE)]),
    ],
)
def test_saving_only_the_model(tmp_path, job, expected):
    watched_trainer(tmp_path, save_only_model=True, **job).assert_ok()
    report = watched_trainer(tmp_path / "out", resume=tmp_path / f"checkpoint-{SAVED}", **job)
    assert found_in(report) == expected


def test_info_that_a_job_without_the_callback_carried_along_is_ignored(tmp_path):
    watched_trainer(tmp_path)
    hf_trainer(tmp_path / "b", []).train(str(tmp_path / "checkpoint-2"))
    watched_trainer(tmp_path / "c", resume=tmp_path / "b" / f"checkpoint-{SAVED}").assert_ok()


class SavesUnasked(transformers.TrainerCallback):
    """As the Trainer does on SIGTERM."""

    def on_step_begin(self, args, state, control, model, **_):
        if state.global_step == 3:
            self.trainer._save_checkpoint(model, trial=None)


def test_a_checkpoint_that_no_callback_was_told_of_has_its_entry(tmp_path):
    trainer = hf_trainer(tmp_path, [TrainerWatch(), saver := SavesUnasked()])
    saver.trainer = trainer
    trainer.train()
    report = watched_trainer(tmp_path / "out", resume=tmp_path / "checkpoint-3")
    assert (report.verdict, report.data["unchecked_in_the_resume"]) == ("pass", [])


def test_a_finished_job_that_is_run_again(tmp_path):
    epoch = {"per_device_train_batch_size": len(TOKENS) // STEPS}
    watched_trainer(tmp_path, **epoch)
    _, path = watched_fit(tmp_path, SAVED)
    trainer = watched_trainer(tmp_path / "out", resume=tmp_path / f"checkpoint-{STEPS}", **epoch)
    for report in (trainer, watched_fit(tmp_path, SAVED, path)[0]):
        assert found_in(report) == [("inconclusive", "watch/no-step-left")]
    fit(tmp_path, [watch := LightningWatch(allow=["watch/no-step-left"])], SAVED, path)
    watch.report().assert_ok()


def test_a_second_train_keeps_the_optimizer_and_restarts_the_step(tmp_path):
    trainer = hf_trainer(tmp_path, [watch := TrainerWatch()], **BEST)
    trainer.train()
    trainer.train()
    trainer.train(str(tmp_path / f"checkpoint-{SAVED}"))
    assert [report.verdict for report in watch.reports] == ["pass"] * 3
    assert [bool(report.data["notes"]) for report in watch.reports] == [False, True, False]
    (tmp_path / f"checkpoint-{SAVED}" / "optimizer.pt").unlink()
    trainer.train(str(tmp_path / f"checkpoint-{SAVED}"))
    assert STALE in found_in(watch.report())  # it still has the state of the last run's end


def watched_fit(folder, batches, path=None, more=(), **arguments):
    path = fit(folder, [*more, watch := LightningWatch()], batches, path, **arguments)
    return watch.report(), path


def unfreeze(trainer, module):
    module.nets[0][0].requires_grad_(trainer.current_epoch > 2)


LIGHTNING_JOBS = {
    "accumulation": {"accumulate_grad_batches": 2},
    "skipped steps": {"module": {"overflows": (0, 2, SAVED)}},
    "two optimizers": {"module": {"second_from": 0}},
    "a late optimizer": {"module": {"second_from": SAVED + 1}},
    "unfreezing": {"more": [LambdaCallback(on_train_epoch_start=unfreeze)]},
    "momentum": {"module": {"optimizer": momentum_sgd}},
    "lion": {"module": {"optimizer": timm.optim.Lion}},
}


@pytest.mark.parametrize("name", LIGHTNING_JOBS)
def test_lightning(name, tmp_path):
    job = LIGHTNING_JOBS[name]
    _, earlier = watched_fit(tmp_path, 2, **job)
    _, path = watched_fit(tmp_path, SAVED, earlier, **job)

    def resumed(**entries):
        return watched_fit(tmp_path, 12, edited(path, **entries), **job)[0]

    resumed().assert_ok()
    assert resumed(truestep=None).verdict == ("inconclusive" if "skip" in name else "pass")
    stale = torch.load(earlier)["optimizer_states"]
    assert found_in(resumed(optimizer_states=stale)) == [STALE]
    assert found_in(resumed(optimizer_states=[])) == [LOST]
    assert found_in(resumed(optimizer_states=[], truestep=None)) == [LOST]


def test_lightning_stops_before_it_trains_on_from_an_earlier_failure(tmp_path):
    _, path = watched_fit(tmp_path, 2)
    _, path = watched_fit(tmp_path, SAVED, edited(path, optimizer_states=[]))
    with pytest.raises(AssertionError, match="state/earlier-finding"):
        fit(tmp_path, [watch := LightningWatch(stop_on_failure=True)], STEPS, path)
    assert watch.report().data["optimizers"] == []
    path = fit(tmp_path, [LightningWatch(allow=["state/earlier-finding"])], 6, path)
    watched_fit(tmp_path, STEPS, path)[0].assert_ok()


def test_a_scheduler_that_is_gone_after_a_resume(tmp_path, monkeypatch):
    _, path = watched_fit(tmp_path, SAVED)
    whole = Module.configure_optimizers
    monkeypatch.setattr(Module, "configure_optimizers", lambda module: whole(module)[0])
    assert found_in(watched_fit(tmp_path, STEPS, path)[0]) == [("inconclusive", SCHEDULE)]


def test_stochastic_weight_averaging_brings_its_scheduler_late(tmp_path):
    def run(path, saves_at=None):
        def save(trainer, *_):
            if trainer.global_step == saves_at:
                trainer.save_checkpoint(tmp_path / "averaging.ckpt")

        more = [StochasticWeightAveraging(0.01, 1), LambdaCallback(on_train_batch_end=save)]
        return watched_fit(tmp_path, 12, path, more)[0]

    run(None, saves_at=5)
    run(tmp_path / "averaging.ckpt").assert_ok()


def test_lightning_loads_only_one_of_two_optimizers(tmp_path):
    job = LIGHTNING_JOBS["two optimizers"]
    _, path = watched_fit(tmp_path, SAVED, **job)
    first = torch.load(path)["optimizer_states"][:1]
    report, _ = watched_fit(tmp_path, STEPS, edited(path, optimizer_states=first), **job)
    assert found_in(report) == [LOST]


def test_two_optimizers_of_the_same_tensors_do_not_replace_each_other(tmp_path):
    module = Module(second_from=0)
    module.nets[1] = module.nets[0]
    watch = LightningWatch(stop_on_failure=True)
    lightning_trainer(tmp_path, [watch], STEPS).fit(module, loader())
    watch.report().assert_ok()


def test_plain_sgd_has_no_state_to_lose_and_a_schedule_that_it_can(tmp_path):
    job = {"module": {"optimizer": torch.optim.SGD}}
    _, path = watched_fit(tmp_path, SAVED, **job)
    watched_fit(tmp_path, STEPS, path, **job)[0].assert_ok()
    weights_only = edited(path, optimizer_states=[], lr_schedulers=[])
    assert found_in(watched_fit(tmp_path, STEPS, weights_only, **job)[0]) == [("fail", SCHEDULE)]


def test_lightning_itself_refuses_weights_alone_and_a_new_fit_on_them_can_be_told(tmp_path):
    trainer, module = lightning_trainer(tmp_path, [LightningWatch()], SAVED), Module()
    trainer.fit(module, loader())
    trainer.save_checkpoint(path := tmp_path / "weights.ckpt", weights_only=True)
    with pytest.raises(KeyError):
        fit(tmp_path, [watch := LightningWatch()], STEPS, path)
    assert watch.report().verdict == "inconclusive"
    watch = LightningWatch(expect_step=SAVED)
    lightning_trainer(tmp_path, [watch], SAVED).fit(Module.load_from_checkpoint(path), loader())
    assert found_in(watch.report()) == [LOST]


def test_a_second_fit_goes_on_with_new_optimizers(tmp_path):
    trainer, module = lightning_trainer(tmp_path, [watch := LightningWatch()], SAVED), Module()
    trainer.fit(module, loader())
    trainer.fit_loop.max_epochs += 2
    trainer.fit(module, loader())
    assert [*map(found_in, watch.reports)] == [[], [("inconclusive", "state/not-loaded")]]


class FindsInTheMiddle(LearningRateFinder):
    on_fit_start = Callback.on_fit_start

    def on_train_epoch_start(self, trainer, module):
        if trainer.current_epoch == 1:
            self.lr_find(trainer, module)


@pytest.mark.parametrize("finder", [None, LearningRateFinder, FindsInTheMiddle])
def test_lr_find(tmp_path, finder):
    watch, module = LightningWatch(), Module()
    finders = [finder(1e-4, 1e-2, num_training_steps=4)] if finder else []
    trainer = lightning_trainer(tmp_path, [watch, *finders], 12)
    if finder is None:
        Tuner(trainer).lr_find(module, loader(), num_training=4)
    trainer.fit(module, loader())
    assert [report.verdict for report in watch.reports] == ["pass"], watch.report().details


def verdicts(file):
    return [
        (one["verdict"], one["ranks"], len(one["findings"])) for one in json.loads(file.read_text())
    ]


def test_two_ranks_under_torchrun(tmp_path):
    run_on_two_ranks("trainer_ranks.py", tmp_path)
    for rank in range(2):
        trainer = [("pass", [0, 1], 0)] * 2 + [("fail", [0, 1], 4)]
        lightning = [("pass", [0, 1], 0)] * 2 + [("fail", [0, 1], 2)]
        assert verdicts(tmp_path / f"{rank}.json") == trainer + lightning


def test_spawned_ranks_report_to_their_parent(tmp_path):
    on_loopback = {"GLOO_SOCKET_IFNAME": "lo", "MASTER_ADDR": "127.0.0.1"}
    command = sys.executable, HERE / "trainer_ranks.py", tmp_path
    subprocess.run(command, env=environment() | on_loopback, check=True, timeout=900)
    assert verdicts(tmp_path / "parent.json") == [("pass", [0, 1], 0)] * 2 + [("fail", [0, 1], 2)]
