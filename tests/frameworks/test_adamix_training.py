"""One run of studies/adamix, watched step by step."""

import itertools
from dataclasses import replace

import adamix_data
import pytest
import torch
from adamix import models, training
from adamix.folder import Folder
from adamix.ranks import Ranks
from adamix.results import Run
from adamix.setups import SETUPS
from adamix.training import Job, Training, evaluate, lr_factor

FASHION = SETUPS["fashion-mnist"]


@pytest.fixture
def job(tmp_path, monkeypatch):
    """Ten steps of a model with dropout. The clock ticks once each time that it is read."""

    def model(classes):
        layers = torch.nn.Flatten(), torch.nn.Dropout(), torch.nn.Linear(28 * 28, classes)
        return models.Classifier(torch.nn.Sequential(*layers))

    monkeypatch.setitem(SETUPS, "fashion-mnist", replace(FASHION, model=model))
    ticks = itertools.count()
    monkeypatch.setattr(Ranks, "clock", lambda _: next(ticks))
    adamix_data.fashion_mnist(tmp_path / "data")
    (tmp_path / "runs").mkdir()
    recipe = replace(FASHION.recipe, epochs=2, batch_size=32, l2=0.25)
    return Job(
        "fashion-mnist", recipe, tmp_path / "data", Folder(tmp_path), Ranks(torch.device("cpu"))
    )


def steps_of(job, run, monkeypatch):
    """The lr, L2 term and targets of each step."""
    one, steps = Training(job, run), []
    take_gradient = training.take_gradient

    def watched(model, batch, l2):
        steps.append((one.optimizer.param_groups[0]["lr"], l2, batch[1].tolist()))
        take_gradient(model, batch, l2)

    with monkeypatch.context() as patch:
        patch.setattr(training, "take_gradient", watched)
        one.finish()
    return zip(*steps, strict=True)


def test_a_run_follows_its_schedule_and_its_seeds_batches(job, monkeypatch):
    lrs, l2s, batches = steps_of(job, Run("adam", -1, seed=1), monkeypatch)
    assert list(lrs) == [0.005 * lr_factor(step, 10, 0.05) for step in range(1, 11)]
    assert set(l2s) == {0.25}
    assert batches[:5] != batches[5:]
    _, l2s, same_seed = steps_of(job, Run("adamw", 0, seed=1), monkeypatch)
    assert set(l2s) == {0}
    assert same_seed == batches
    *_, other_seed = steps_of(job, Run("adam", -1, seed=2), monkeypatch)
    assert other_seed != batches


def test_the_seed_alone_chooses_the_first_weights(job):
    runs = Run("sgd", 0, seed=1), Run("adam", 2, seed=1), Run("sgd", 0, seed=2)
    first, same_seed, other_seed = (next(Training(job, run).model.parameters()) for run in runs)
    assert torch.equal(first, same_seed)
    assert not torch.equal(first, other_seed)


def test_each_score_is_of_its_own_split(job):
    one = Training(job, Run("adam", 0, seed=1))
    result = one.finish()
    assert result.test == evaluate(job, one.model, job.splits.test)
    assert result.validation == evaluate(job, one.model, job.splits.validation) != result.test


def test_a_resume_keeps_the_noise_and_the_clock_and_names_a_new_machine(job, monkeypatch):
    run = Run("adamix-0.5-16", 0, seed=1)
    whole = Training(job, run).finish()  # which leaves the first epoch's checkpoint
    assert [point.seconds for point in whole.curve] == list(range(1, 11))
    assert Training(job, run).finish() == whole
    monkeypatch.setattr(Ranks, "describe", lambda _: "another")
    assert Training(job, run).finish().machine == f"{whole.machine}, then another"
