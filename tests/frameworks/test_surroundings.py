"""Clipping, schedules, masks and sparse rows, around real optimizers."""

import pytest
import torch
import truestep as ts
from drivers import keras, optax
from truestep.survey.jobs import keras_job, optax_job

JOB = "lr=1e-3 weight_decay=0.1 clip_global_norm=1 warmup_steps=10 total_steps=50"


def ids(report):
    return [cause["id"] for cause in report.causes]


def test_keras_passes_with_its_own_clipping_and_schedule():
    keras.config.set_floatx("float32")
    ts.probe(keras_job, f"keras.adamw {JOB}").assert_ok()


def test_each_tensors_norm_in_place_of_the_global_one_is_named():
    keras.config.set_floatx("float32")

    def clipping_each(learning_rate, global_clipnorm):
        return keras.optimizers.SGD(learning_rate, clipnorm=global_clipnorm)

    report = ts.probe(clipping_each, "keras.sgd global_clipnorm=1", only="lists/three")
    assert ids(report) == ["formula/reduction"], report
    assert "`norm(g)` in place of `global_norm(g)`" in report.diagnosis


@pytest.mark.parametrize("missing", ["clip_global_norm=1", "decay_min_rank=2"])
def test_a_job_that_lacks_a_part_fails(missing):
    report = ts.probe(optax.adamw, f"optax.adamw weight_decay=0.1 {missing}", only="formula")
    assert report.verdict == "fail", report


def lazy_sgd(moves_by_it):
    class Lazy(torch.optim.Optimizer):
        def __init__(self, params, lr, momentum):
            super().__init__(params, {"lr": lr, "momentum": momentum})

        @torch.no_grad()
        def step(self):
            for group in self.param_groups:
                for x in (x for x in group["params"] if x.grad is not None):
                    buffer = self.state[x].setdefault("buffer", torch.zeros_like(x))
                    rows = x.grad.coalesce().indices()[0] if x.grad.is_sparse else ...
                    buffer[rows] = group["momentum"] * buffer[rows] + x.grad.to_dense()[rows]
                    moved = ... if moves_by_it else rows
                    x[moved] -= group["lr"] * buffer[moved]

    return Lazy


@pytest.mark.parametrize(("moves_by_it", "words"), [(False, "not stepped"), (True, "move by it")])
def test_rows_that_a_sparse_gradient_lacks_must_not_keep_their_momentum(moves_by_it, words):
    report = ts.probe(lazy_sgd(moves_by_it), "optax.sgd momentum=0.9")
    assert ids(report) == ["state/lazy-rows"], report
    assert words in report.diagnosis


def test_a_lazy_optimizer_passes_as_one_and_a_dense_one_does_not():
    ts.probe(lazy_sgd(False), "optax.sgd momentum=0.9 lazy=true").assert_ok()
    assert ts.probe(torch.optim.SGD, "torch.sgd momentum=0.9 lazy=true").verdict == "fail"


def test_identify_finds_the_whole_chain():
    found = ts.identify(optax_job(1e-3, 0.1, 1, 10, 50))
    assert not ts.diff(found.matches[0], f"optax.adamw {JOB} decay_min_rank=2").differences, found
