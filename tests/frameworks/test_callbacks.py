"""The callbacks judge checkpoints that another process saved."""

import copy
import json
import logging
import pickle
import shutil
import subprocess
import sys

import pytest
import torch
from lightning.pytorch.callbacks import ModelCheckpoint
from processes import HERE, environment
from torch.optim import optimizer as torch_optimizer
from trainer_jobs import (
    PACKAGES,
    SAVED,
    STEPS,
    Module,
    edited,
    fit,
    hf_trainer,
    lightning_trainer,
    loader,
)
from truestep import InputError
from truestep.callbacks import LightningWatch, TrainerWatch
from watched_job import found_in, totals

NOT_LOADED, SCHEDULE = "state/not-loaded", "setting/schedule-not-loaded"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    subprocess.run(
        [sys.executable, HERE / "trainer_jobs.py", folder], env=environment(), check=True
    )
    return folder


@pytest.fixture
def checkpoint(saved, tmp_path):
    return shutil.copytree(saved / f"checkpoint-{SAVED}", tmp_path / "checkpoint")


@pytest.fixture(autouse=True)
def no_hook_is_left():
    yield
    assert not torch_optimizer._global_optimizer_pre_hooks
    assert not torch_optimizer._global_optimizer_post_hooks


def resumed(checkpoint, **options):
    watch = TrainerWatch(**options)
    hf_trainer(checkpoint.parent / "out", [watch]).train(str(checkpoint))
    return watch.report()


def forget_the_callback(checkpoint):
    state = json.loads((checkpoint / "trainer_state.json").read_text())
    del state["stateful_callbacks"]["truestep"]
    (checkpoint / "trainer_state.json").write_text(json.dumps(state))


@pytest.mark.parametrize("had_the_callback", [True, False])
def test_the_trainer_resumes_rightly(checkpoint, had_the_callback, capsys):
    if not had_the_callback:
        forget_the_callback(checkpoint)
    report = resumed(checkpoint)
    assert (report.verdict, totals(report)["resumes"], totals(report)["steps"]) == ("pass", 1, 4)
    assert str(report) in capsys.readouterr().out


@pytest.mark.parametrize("had_the_callback", [True, False])
@pytest.mark.parametrize("missing", ["optimizer.pt", "scheduler.pt"])
def test_without_either_file_the_trainer_loads_neither(checkpoint, missing, had_the_callback):
    (checkpoint / missing).unlink()
    if not had_the_callback:
        forget_the_callback(checkpoint)
    report = resumed(checkpoint)
    schedule = "fail" if had_the_callback else "inconclusive"
    assert found_in(report) == [("fail", NOT_LOADED), (schedule, SCHEDULE)]
    assert (report.verdict, report.causes[0]["id"], report.ok) == ("fail", NOT_LOADED, False)


@pytest.mark.parametrize("had_the_callback", [True, False])
def test_a_stale_optimizer_file(saved, checkpoint, had_the_callback):
    shutil.copy(saved / "checkpoint-2" / "optimizer.pt", checkpoint)
    if not had_the_callback:
        forget_the_callback(checkpoint)
    expected = "fail", "state/changed"
    if not had_the_callback:
        expected = "inconclusive", "counter/unexpected"
    assert found_in(resumed(checkpoint)) == [expected]


def test_a_longer_schedule_is_told_and_passes(checkpoint):
    hf_trainer(checkpoint.parent / "out", [watch := TrainerWatch()], max_steps=9).train(
        str(checkpoint)
    )
    assert watch.report().ok
    assert watch.report().data["changed_at_the_resume"] == [
        "in the scheduler, num_training_steps went from 8 to 9"
    ]
    assert resumed(checkpoint).data["changed_at_the_resume"] == []


def test_a_failure_is_logged_at_once_and_can_stop_the_job(checkpoint, caplog):
    (checkpoint / "optimizer.pt").unlink()
    watch = TrainerWatch(stop_on_failure=True)
    with pytest.raises(AssertionError, match=NOT_LOADED):
        hf_trainer(checkpoint.parent / "out", [watch], save_steps=1).train(str(checkpoint))
    assert (watch.report().verdict, totals(watch.report())["steps"]) == ("fail", 1)
    assert not list((checkpoint.parent / "out").glob("checkpoint-*"))
    warnings = [text for _, level, text in caplog.record_tuples if level == logging.WARNING]
    assert any(NOT_LOADED in text for text in warnings)


def test_a_later_checkpoint_does_not_hide_a_failure(checkpoint):
    (checkpoint / "optimizer.pt").unlink()
    resumed(checkpoint)
    later = checkpoint.parent / "out" / "checkpoint-6"
    report = resumed(later)
    assert found_in(report) == [("fail", "state/earlier-finding")]
    assert f"resumed at step {SAVED}" in report.diagnosis
    assert NOT_LOADED in report.diagnosis


def test_allowed_failures_do_not_stop_it(checkpoint):
    (checkpoint / "optimizer.pt").unlink()
    report = resumed(checkpoint, stop_on_failure=True, allow=[NOT_LOADED, SCHEDULE])
    assert (report.verdict, report.ok, totals(report)["steps"]) == ("fail", True, STEPS - SAVED)


@pytest.mark.parametrize("package", PACKAGES)
@pytest.mark.parametrize("had_the_callback", [True, False])
@pytest.mark.parametrize("state", ["right", "missing", "stale"])
def test_lightning_resumes(saved, tmp_path, package, had_the_callback, state):
    earlier = torch.load(saved / f"{package}-2.ckpt")["optimizer_states"]
    entries = {
        "right": {},
        "missing": {"optimizer_states": []},
        "stale": {"optimizer_states": earlier},
    }
    forgotten = {} if had_the_callback else {"truestep": None}
    path = edited(saved / f"{package}-{SAVED}.ckpt", **entries[state], **forgotten)
    fit(tmp_path, [watch := LightningWatch()], STEPS, path, package=package)
    stale = (
        ("fail", "state/changed") if had_the_callback else ("inconclusive", "counter/unexpected")
    )
    expected = {"right": [], "missing": [("fail", NOT_LOADED)], "stale": [stale]}
    assert found_in(watch.report()) == expected[state]
    assert watch.report().ok == (state == "right")


def test_lightning_stops_on_request(saved, tmp_path):
    path = edited(saved / f"lightning-{SAVED}.ckpt", optimizer_states=[])
    with pytest.raises(AssertionError, match=NOT_LOADED):
        fit(tmp_path, [watch := LightningWatch(stop_on_failure=True)], STEPS, path)
    assert totals(watch.report())["steps"] == 1


def test_a_scheduler_that_the_module_rebuilds_after_the_load(saved, tmp_path):
    class Rebuilding(Module):
        def on_train_start(self):
            config = self.trainer.lr_scheduler_configs[0]
            config.scheduler = torch.optim.lr_scheduler.LinearLR(config.scheduler.optimizer)

    trainer = lightning_trainer(tmp_path, [watch := LightningWatch()], STEPS)
    trainer.fit(Rebuilding(), loader(), ckpt_path=saved / f"lightning-{SAVED}.ckpt")
    assert found_in(watch.report()) == [("fail", SCHEDULE)]


def test_the_epoch_that_lightning_keeps_from_a_plateau_is_told(tmp_path):
    class OnAPlateau(Module):
        def on_train_epoch_end(self):
            self.log("loss", 1.0)

        def configure_optimizers(self):
            optimizer = torch.optim.AdamW(self.parameters())
            self.plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer)
            return {"optimizer": optimizer, "lr_scheduler": self.plateau, "monitor": "loss"}

    watch, saving = LightningWatch(), ModelCheckpoint(tmp_path)
    trainer = lightning_trainer(tmp_path, [watch, saving], 4, enable_checkpointing=True)
    trainer.fit(module := OnAPlateau(), loader())
    assert (module.plateau.last_epoch, "of a new job" in str(watch.report())) == (2, True)
    trainer = lightning_trainer(tmp_path, [watch], 8)
    trainer.fit(module := OnAPlateau(), loader(), ckpt_path=saving.best_model_path)
    assert module.plateau.last_epoch == 3
    assert "has seen 1 of 2 epochs" in watch.report().data["changed_at_the_resume"][0]


def test_jobs_that_raise_leave_a_report_and_no_hook(tmp_path):
    with pytest.raises(ZeroDivisionError):
        fit(tmp_path, [watch := LightningWatch()], STEPS, module={"crash_at": 3})
    assert totals(watch.report())["steps"] == 3

    trainer = hf_trainer(tmp_path, [watch := TrainerWatch()])
    trainer.model.register_forward_pre_hook(
        lambda *_: (1 / (3 - trainer.state.global_step), None)[1]
    )
    with pytest.raises(ZeroDivisionError):
        trainer.train()
    assert totals(watch.report())["steps"] == 3


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))])
def test_a_copy_has_the_options_and_reports_of_its_own(tmp_path, duplicate):
    original = LightningWatch(rule="torch.adam")
    fit(tmp_path, [other := duplicate(original)], 4)
    assert [cause["id"] for cause in other.report().causes] == ["formula/decay"]
    assert (original.reports, original.report().verdict) == ([], "inconclusive")
    duplicate(other).report().save(tmp_path / "run.safetensors")


@pytest.mark.parametrize("options", [{"every": 0}, {"allow": ["lost"]}, {"stop_on_failure": "no"}])
def test_bad_options_are_refused_before_training(options):
    with pytest.raises(InputError):
        TrainerWatch(**options)


def test_the_package_imports_no_trainer():
    heavy = {"torch", "transformers", "lightning", "pytorch_lightning"}
    code = f"import sys, truestep.callbacks; sys.exit(bool({heavy} & sys.modules.keys()))"
    subprocess.run([sys.executable, "-c", code], env=environment(), check=True)
