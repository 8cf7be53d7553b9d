"""Clipping, schedules, masks and sparse rows, around real optimizers."""

import pytest
import torch
import truestep as ts
from drivers import keras, optax
from truestep.survey.jobs import keras_job, optax_job

JOB = "lr=1e-3 weight_decay=0.1 clip_global_norm=1 warmup_steps=10 total_steps=50"


def ids(report):
    return [cause["id"] for cause in report.causes]


@pytest.mark.bulk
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


@pytest.mark.bulk
def test_identify_finds_the_whole_chain():
    found = ts.identify(optax_job(1e-3, 0.1, 1, 10, 50))
    assert not ts.diff(found.matches[0], f"optax.adamw {JOB} decay_min_rank=2").differences, found


def trace_of(kind, lr, warmup_steps=0, clip=None):
    random = torch.Generator().manual_seed(0)
    params = [torch.randn(shape, generator=random) / 10 for shape in [(8, 9), (40,)]]
    optimizer = kind(params, lr=lr)
    trace = {str(j): {"param": [x.clone()], "grad": []} for j, x in enumerate(params)}
    for done in range(16):
        optimizer.param_groups[0]["lr"] = lr * (done / warmup_steps if done < warmup_steps else 1)
        for x, own in zip(params, trace.values(), strict=True):
            x.grad = torch.randn(x.shape, generator=random) * (1 + done % 3)
            own["grad"].append(x.grad.clone())
        if clip:
            torch.nn.utils.clip_grad_norm_(params, clip)
        optimizer.step()
        for x, own in zip(params, trace.values(), strict=True):
            own["param"].append(x.clone())
    return trace


@pytest.mark.parametrize("kind", [torch.optim.ASGD, torch.optim.Rprop, torch.optim.NAdam])
def test_state_that_starts_at_lr_starts_at_the_scheduled_one(kind):
    rule = f"torch.optim.{kind.__name__}(lr=0.01) warmup_steps=4"
    ts.check(trace_of(kind, 0.01, warmup_steps=4), rule).assert_ok()


def test_sgd_that_is_always_clipped_is_named_and_its_limit_is_undetermined():
    found = ts.identify(trace_of(torch.optim.SGD, 0.1, clip=1))
    assert found.matches[0].startswith("torch.sgd "), found
    assert found.undetermined == ["lr", "clip_global_norm"]


def test_a_limit_that_adam_hides_is_not_given_a_number():
    report = ts.check(trace_of(torch.optim.Adam, 0.01, clip=1), "torch.adam lr=0.01 clip_norm=1")
    assert report.verdict == "fail"
    assert "a norm of" not in report.diagnosis


def test_identify_gives_each_group_its_settings():
    fast, slow = (trace_of(torch.optim.Adamax, lr) for lr in (0.01, 0.003))
    found = ts.identify({"fast": fast["0"], "slow": slow["1"]}, "torch.adamax")
    rates = {one["tensors"][0]: one["rule"].split()[:2] for one in found.groups}
    assert rates == {"fast": ["torch.adamax", "lr=0.01"], "slow": ["torch.adamax", "lr=0.003"]}


def test_diff_names_no_slip_that_is_undefined():
    assert "as if" not in ts.diff("torch.radam", "optax.radam lr=1e-3").text


@pytest.mark.parametrize("end_lr", [0, 1e-4])
def test_the_steps_after_a_cosine_has_ended_are_judged(end_lr):
    def job(learning_rate):
        return optax.adam(optax.warmup_cosine_decay_schedule(0, learning_rate, 3, 20, end_lr))

    rule = f"optax.adam lr=3e-3 warmup_steps=3 total_steps=20 end_lr={end_lr}"
    report = ts.probe(job, rule, only="formula/given")
    assert (report.data["outside"], report.data["unjudged"]) == (0, 0), report


def falling(words, late=0):
    """Optax's SGD, whose lr falls so many steps later than the words say."""

    def at_milestones(learning_rate, lr_factor):
        scales = {3 + late: lr_factor, 70 + late: lr_factor}
        return optax.sgd(optax.piecewise_constant_schedule(learning_rate, scales))

    def by_periods(learning_rate, lr_factor, lr_period):
        stairs = "staircase" in words
        rate = optax.exponential_decay(learning_rate, int(lr_period), lr_factor, late, stairs)
        return optax.sgd(rate)

    return at_milestones if "milestones" in words else by_periods


@pytest.mark.sliced
@pytest.mark.parametrize("words", ["milestones=3,70", "lr_period=5", "lr_period=5 staircase=true"])
def test_a_fall_by_a_factor_passes_and_fails_a_step_late(words):
    rule = f"optax.sgd lr=0.1 lr_factor=0.8 {words}"
    ts.probe(falling(words), rule).assert_ok()
    assert ts.probe(falling(words, late=1), rule, only="formula").verdict == "fail"
