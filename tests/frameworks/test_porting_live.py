"""`diff` on live optimizers."""

import pytest
import torch
import truestep as ts
from drivers import jax, keras, optax
from ported import judged, trace_of
from torch.optim import lr_scheduler as schedulers

JOB = "lr=3e-4 weight_decay=0.1 warmup_steps=2000 total_steps=100000 end_lr=3e-5 decay_min_rank=2"


def assert_reads_as(live, rule, **arguments):
    found = ts.diff(live, rule, **arguments)
    assert not found.differences, found
    return found


def adamw(second, shapes=((6, 5), (7,))):
    a, b = (torch.nn.Parameter(torch.zeros(shape)) for shape in shapes)
    groups = [{"params": [a]}, {"params": [b]} | second]
    return torch.optim.AdamW(groups, lr=3e-4, weight_decay=0.1)


def test_a_torch_job_is_read_in_the_middle_of_its_run_and_left_alone():
    optimizer = adamw({"weight_decay": 0})
    parts = [
        schedulers.LinearLR(optimizer, 0.01, total_iters=2000),
        schedulers.CosineAnnealingLR(optimizer, 98_000, eta_min=3e-5),
    ]
    scheduler = schedulers.SequentialLR(optimizer, parts, [2000])
    optimizer.step()
    scheduler.step()
    before = scheduler.state_dict(), optimizer.state_dict()
    rule = f"torch.adamw {JOB} start_lr=3e-6"
    assert_reads_as(optimizer, rule, scheduler_interval=1)
    clipped = f"{rule} clip_global_norm=1"
    assert_reads_as(scheduler, clipped, around="max_grad_norm=1", scheduler_interval=1)
    assert (scheduler.state_dict(), optimizer.state_dict()) == before


@pytest.mark.bulk
@pytest.mark.parametrize("curve", ["linear", "cosine"])
def test_the_schedules_of_transformers(curve):
    import transformers

    scheduler = transformers.get_scheduler(curve, adamw({}), 500, 20_000)
    words = f"warmup_steps=500 total_steps=20000 lr_curve={curve}"
    assert_reads_as(scheduler, f"torch.adamw lr=3e-4 weight_decay=0.1 {words}")


@pytest.mark.parametrize(
    ("schedule", "interval", "words"),
    [
        (lambda x: schedulers.StepLR(x, 30), 391, "lr_factor=0.1 lr_period=11730 staircase=true"),
        (lambda x: schedulers.MultiStepLR(x, [3, 5], 0.2), 100, "lr_factor=0.2 milestones=300,500"),
        (lambda x: schedulers.MultiStepLR(x, [80]), 1, "lr_factor=0.1 milestones=80"),
        (lambda x: schedulers.ExponentialLR(x, 0.9999), 1, "lr_factor=0.9999 lr_period=1"),
        (lambda x: schedulers.ExponentialLR(x, 0.9), 50, "lr_factor=0.9 lr_period=50 staircase=1"),
        (
            lambda x: schedulers.LambdaLR(x, lambda k: min(k / 10, 1) * (0.1 if k > 700 else 1)),
            None,
            "warmup_steps=10 lr_factor=0.1 milestones=701",
        ),
    ],
)
def test_a_schedule_that_falls_by_a_factor(schedule, interval, words):
    rule = f"torch.adamw lr=3e-4 weight_decay=0.1 {words}"
    assert_reads_as(schedule(adamw({})), rule, scheduler_interval=interval)


@pytest.mark.parametrize(
    "words",
    [
        "lr_factor=0.3 milestones=300,900,901",
        "lr_factor=0.9999 lr_period=7",
        "lr_factor=0.96 lr_period=1000 staircase=true",
        "lr_factor=0.5 milestones=900 warmup_steps=100",
        "lr_factor=0.5 lr_period=500 staircase=true warmup_steps=100",
    ],
)
@pytest.mark.parametrize("name", ["optax.adam", "keras.adam"])
@pytest.mark.sliced
def test_written_factors_are_read_back_live_and_pasted(name, words):
    rule, space = f"{name} lr=0.003 {words}", {}
    found = ts.diff(rule, name)
    with jax.enable_x64(False):
        exec(found.setup, space)
        assert_reads_as(space["optimizer"], rule)
    assert_reads_as(found.code, rule)


def test_a_scheduled_group_may_have_no_lr():
    scheduler = schedulers.LambdaLR(adamw({"lr": 0}), lambda step: min(1, step / 3))
    assert ts.diff(scheduler, "torch.adamw").agreement == "exact"


def test_epochs_are_not_taken_for_steps():
    scheduler = schedulers.CosineAnnealingLR(adamw({}), 200)
    with pytest.raises(ts.InputError, match="may count epochs"):
        ts.diff(scheduler, "optax.adamw")
    with pytest.raises(ts.Unsupported, match="total_steps=78200"):
        ts.diff(scheduler, "optax.adamw", scheduler_interval=391)


@pytest.mark.parametrize(
    "schedule",
    [
        lambda x: schedulers.OneCycleLR(x, 0.1, 100),
        lambda x: schedulers.LambdaLR(x, lambda k: min(k / 10, 1) * (1.5 if k > 70_000 else 1)),
        lambda x: schedulers.LambdaLR(x, lambda k: 1 if k < 30 else 0.1 if k < 60 else 0.02),
    ],
)
def test_a_schedule_without_words_is_refused_and_not_dropped(schedule):
    scheduler = schedule(adamw({}))
    with pytest.raises(ts.Unsupported):
        ts.diff(scheduler, "optax.adamw")
    found = ts.diff(scheduler, "optax.adamw", scheduler=False)
    peak = 0.1 if type(scheduler) is schedulers.OneCycleLR else 3e-4
    assert f"learning_rate={peak}" in found.code
    assert "its schedule is left out" in str(found)


def test_a_warm_up_that_is_left_out_leaves_its_peak():
    rise = optax.linear_schedule(0, 0.003, 100)
    also = keras.optimizers.schedules.PolynomialDecay(0.0, 100, 0.003)
    for live in (optax.adam(rise), keras.optimizers.Adam(also)):
        assert "lr=0.003" in ts.diff(live, "torch.adam", scheduler=False).code


def test_a_mask_that_looks_at_names_too_is_refused():
    def mask(xs):
        return jax.tree.map_with_path(lambda path, x: x.ndim > 1 and "pos" not in str(path), xs)

    with pytest.raises(ts.Unsupported, match="does not go only by"):
        ts.diff(optax.adamw(0.1, mask=mask), "torch.adamw")


@pytest.mark.parametrize("shapes", [((6, 5), (7,)), ((7,), (7,))], ids=["by rank", "by number"])
@pytest.mark.parametrize("name", ["torch.adam", "optax.adamw"])
def test_each_group_is_ported_with_its_own_settings(name, shapes):
    optimizer = adamw({"lr": 0.02, "betas": (0.5, 0.6)}, shapes)
    scheduler = schedulers.LambdaLR(optimizer, lambda step: min(1, step / 3))
    found = ts.diff(optimizer, name, scheduler=scheduler)
    assert found.agreement == "exact"
    with jax.enable_x64(False):
        trace = trace_of(found.setup, name, shapes)
    rules = [group["a"] for group in found.data["groups"]]
    verdicts = [[judged(own, rule).verdict for rule in rules] for own in trace.values()]
    assert verdicts == [["pass", "fail"], ["fail", "pass"]]
    assert ts.diff(scheduler, "keras.adamw").code is None


def test_a_keras_job():
    keras.config.set_floatx("float32")
    schedule = keras.optimizers.schedules.CosineDecay(
        0.0, 98_000, 0.1, warmup_target=3e-4, warmup_steps=2000
    )
    optimizer = keras.optimizers.AdamW(schedule, 0.1, global_clipnorm=1)
    optimizer.exclude_from_weight_decay(var_names=["bias"])
    with pytest.raises(ts.InputError):
        ts.diff(optimizer, "optax.adamw")
    layer = keras.layers.Dense(2)
    layer.build((1, 3))
    optimizer.build(layer.trainable_variables)
    assert_reads_as(optimizer, f"keras.adamw {JOB} clip_global_norm=1")
    assert not ts.diff("keras.sgd lr=0.3 momentum=0.5", keras.optimizers.SGD(0.3, 0.5)).differences


def test_an_optax_job_is_read_from_its_closures():
    schedule = optax.warmup_cosine_decay_schedule(0, 3e-4, 2000, 100_000, 3e-5)
    adam = optax.adamw(
        schedule, b2=0.95, weight_decay=0.1, mask=lambda xs: jax.tree.map(lambda x: x.ndim > 1, xs)
    )
    chain = optax.chain(optax.clip_by_global_norm(1), adam)
    assert_reads_as(chain, f"optax.adamw {JOB} beta2=0.95 clip_global_norm=1")
    assert_reads_as(optax.sgd(0.1, 0.9, True), "optax.sgd lr=0.1 momentum=0.9 nesterov=true")
    with pytest.raises(ts.Unsupported):
        ts.diff(optax.adamw(1e-3, mask={"w": True, "b": False}), "torch.adamw")


def test_decay_before_an_optax_optimizer_is_read_live_and_pasted():
    mask = "mask=lambda xs: jax.tree.map(lambda x: x.ndim > 1, xs)"
    decay = "optax.add_decayed_weights(0.1"
    read = {
        f"optax.clip(2.0), {decay}), optax.sgd(0.5)": "sgd lr=0.5 clip_value=2",
        f"{decay}, {mask}), optax.adam(0.5)": "adam lr=0.5 decay_min_rank=2",
        f"{decay}, {mask}), optax.adamw(0.5, {mask})": "adamw lr=0.5 decay_min_rank=2",
    }
    refused = [f"{decay}, {mask}), optax.adamw(0.5)", f"{decay}), optax.adamw(0.5, {mask})"]
    for stages in [*read, *refused]:
        for given in (f"optax.chain({stages})", eval(f"optax.chain({stages})")):
            if stages in read:
                assert_reads_as(given, f"optax.{read[stages]} coupled_decay=0.1")
                continue
            with pytest.raises((ts.InputError, ts.Unsupported), match="one mask"):
                ts.diff(given, "torch.adam")


@pytest.mark.bulk
def test_an_optax_transformation_that_cannot_be_read_is_identified():
    hidden = optax.inject_hyperparams(optax.sgd)(0.125, momentum=0.5)
    found = assert_reads_as(hidden, "optax.sgd lr=0.125 momentum=0.5")
    assert (found.agreement, found.data["fitted"]) == ("approximate", True)
    assert str(found).startswith("unknown ")


def test_an_optax_state_dtype_is_read():
    found = ts.diff(optax.adamw(1e-3, mu_dtype=jax.numpy.bfloat16), "torch.adamw")
    assert (found.agreement, found.differences) == ("exact", ["weight_decay"])
    assert "state.m=bfloat16" in found.data["a"]


@pytest.mark.parametrize(
    ("stages", "named"),
    [
        ([optax.adam(1e-3), optax.clip_by_global_norm(1.0)], "optax.clip_by_global_norm"),
        ([optax.zero_nans(), optax.adam(1e-3)], "optax.zero_nans"),
        (
            [optax.clip(1e9), optax.trace(0.5), optax.adam(0.1)],
            "clip_value=1000000000",
        ),
    ],
)
def test_an_optax_stage_that_a_fit_could_miss_is_refused(stages, named):
    with pytest.raises(ts.Unsupported, match=named):
        ts.diff(optax.chain(*stages), "torch.adam")
