"""watch on real training runs: each sampled step, and what the report admits."""

import copy
import gc
import json
import weakref

import pytest
import torch
import truestep.optim
from reports import causes
from torch import nn
from truestep import watch
from truestep.errors import InputError
from watched_job import (
    ADAM,
    adamw,
    loss_of,
    network,
    skipping_its_tail,
    started,
    totals,
    train,
    with_eps,
)

OPTIMIZERS = [
    (torch.optim.SGD, {}),
    (torch.optim.SGD, {"momentum": 0.9, "dampening": 0.3, "weight_decay": 0.1}),
    (torch.optim.SGD, {"momentum": 0.9, "nesterov": True, "foreach": True}),
    (torch.optim.Adagrad, {"lr_decay": 0.1, "initial_accumulator_value": 0.2}),
    (torch.optim.RMSprop, {"momentum": 0.5, "centered": True, "alpha": 0.9}),
    (torch.optim.Adam, {"amsgrad": True, "maximize": True, "weight_decay": 0.1}),
    (torch.optim.Adam, {"decoupled_weight_decay": True, "weight_decay": 0.1}),
    (torch.optim.AdamW, {"fused": True, "betas": (0.8, 0.95)}),
    (torch.optim.AdamW, {"lr": torch.tensor(0.01)}),
    (torch.optim.Adafactor, {}),
    (truestep.optim.AdamW, {"state_dtype": "bfloat16"}),
    (truestep.optim.SGD, {"momentum": 0.9}),
    (truestep.optim.Adamix, {}),
    (truestep.optim.AdagradScalar, {}),
    (truestep.optim.Lion, {}),
]


def named(value):
    return "+".join(value) if isinstance(value, dict) else getattr(value, "__name__", str(value))


def gaps(report):
    return "\n".join(report.data["not_checked"])


@pytest.mark.parametrize(("kind", "options"), OPTIMIZERS, ids=named)
def test_a_healthy_run_passes_from_its_first_step_and_from_a_later_one(kind, options):
    model = network()
    optimizer = kind(model.parameters(), **{"lr": 0.01} | options)
    for _ in range(2):
        with watch(model) as w:
            train(model, optimizer, 4)
        w.report().assert_ok()
        assert totals(w.report())["judged_tensors"] == 4


@pytest.mark.parametrize(
    ("dtype", "kind", "options"),
    [
        (torch.float64, torch.optim.AdamW, {}),
        (torch.bfloat16, torch.optim.AdamW, {}),
        (torch.bfloat16, torch.optim.AdamW, {"fused": True}),
        (torch.bfloat16, truestep.optim.AdamW, {"rounding": "stochastic"}),
        (torch.bfloat16, truestep.optim.AdamW, {"master_weights": True}),
    ],
    ids=named,
)
def test_other_formats(dtype, kind, options):
    model = network().to(dtype)
    optimizer = kind(model.parameters(), lr=0.01, **options)
    with watch(model, every=1) as w:
        train(model, optimizer, 6)
    w.report().assert_ok()
    assert "at some steps" not in gaps(w.report())


def test_a_kernel_that_skips_its_tail_is_found_at_the_real_index(monkeypatch, caplog):
    model, optimizer = started()
    monkeypatch.setattr(ADAM, "adam", skipping_its_tail(ADAM.adam))
    with watch(model) as w:
        train(model, optimizer, 3)
    assert "does not follow torch.adamw" in caplog.text
    report = w.report()
    witness = report.data["first_outside"]
    assert (report.verdict, report.data["outside"]) == ("fail", 3)
    assert (witness["tensor"], witness["index"], witness["step"]) == ("0.weight", [28, 36], 5)
    assert json.loads(json.dumps(report.data)) == report.data
    with pytest.raises(AssertionError, match=r"0.weight., index \[28, 36\]"):
        report.assert_ok()


def test_a_fault_that_begins_later_is_found_by_the_next_window(monkeypatch):
    model, optimizer = started()
    with watch(model, every=10) as w:
        train(model, optimizer, 5)
        monkeypatch.setattr(ADAM, "adam", with_eps(ADAM.adam, 1e-3))
        train(model, optimizer, 5)
        assert w.report().verdict == "pass"
        assert "7 steps between the samples" in gaps(w.report())
        train(model, optimizer, 12)
    (finding,) = w.report().data["findings"]
    assert finding["verdict"] == "fail"
    assert 10 < finding["watched_step"] <= 20
    assert causes(w.report()) == ["setting/eps"]


def test_training_is_bit_identical_and_draws_no_random_numbers():
    def run(is_watched):
        model = network()
        optimizer = adamw(model)
        w = watch(model, every=1) if is_watched else None
        train(model, optimizer, 4)
        assert w is None or w.report()
        states = [value for state in optimizer.state.values() for value in state.values()]
        tensors = [*model.parameters(), *(p.grad for p in model.parameters()), *states]
        return [t.detach().numpy().tobytes() for t in [*tensors, torch.get_rng_state()]]

    assert run(True) == run(False)


def test_groups_schedulers_closures_and_the_optimizers_own_hooks():
    model = network()
    groups = [
        {"params": model[0].parameters(), "weight_decay": 0},
        {"params": model[2].parameters()},
    ]
    optimizer = torch.optim.AdamW(groups)
    scheduler = torch.optim.lr_scheduler.OneCycleLR(optimizer, [0.01, 0.03], total_steps=10)

    def clamp(*_):
        model[2].weight.data.clamp_(-0.1, 0.1)

    def closure():
        optimizer.zero_grad()
        loss_of(model).backward()
        return "the loss"

    with watch(model, every=1) as w:
        optimizer.register_step_post_hook(clamp)
        train(model, optimizer, 4, scheduler)
        assert optimizer.step(closure) == optimizer.step(closure=closure) == "the loss"
    w.report().assert_ok()
    assert totals(w.report())["sampled_steps"] == 6


def test_a_frozen_tensor_is_listed_and_is_sampled_once_it_thaws_with_its_own_count():
    model = network()
    model[0].requires_grad_(False)
    optimizer = adamw(model)
    with watch(model) as w:
        train(model, optimizer, 5)
        assert "'0.weight' and 1 more tensor: no gradient" in gaps(w.report())
        assert len(optimizer.state) == 2
        model[0].requires_grad_(True)
        train(model, optimizer, 3)
    w.report().assert_ok()
    assert totals(w.report())["judged_tensors"] == 4


def test_a_tensor_in_no_optimizer_is_listed_until_its_group_is_added():
    model = network()
    optimizer = adamw(model[0])
    with watch(model) as w:
        train(model, optimizer, 3)
        assert "'2.bias' and 1 more tensor: trainable, but in no" in gaps(w.report())
        optimizer.add_param_group({"params": model[2].parameters()})
        train(model, optimizer, 3)
    w.report().assert_ok()
    assert "trainable" not in gaps(w.report())


def test_channels_last_and_complex_tensors():
    torch.manual_seed(0)
    kernel = torch.randn(16, 9, 3, 3).contiguous(memory_format=torch.channels_last)
    params = nn.ParameterList([kernel, torch.randn(5, dtype=torch.complex64), torch.tensor(1.0)])
    optimizer = adamw(params)
    with watch(params) as w:
        for _ in range(3):
            for param in params:
                param.grad = torch.randn_like(param)
            optimizer.step()
    w.report().assert_ok()
    assert totals(w.report())["judged_tensors"] == 3


def train_scaled(model, optimizer, overflows, scale):
    scaler = torch.amp.GradScaler("cpu", init_scale=scale)
    for step in range(6):
        optimizer.zero_grad()
        scaler.scale(loss_of(model)).backward()
        if step in overflows:
            model[0].bias.grad[0] = torch.inf
        scaler.step(optimizer)
        scaler.update()


@pytest.mark.parametrize(
    ("kind", "options", "scale", "skipped"),
    [
        (torch.optim.AdamW, {"fused": True}, 1024.0, 2),
        (torch.optim.AdamW, {"fused": True}, 1000.0, 2),
        (torch.optim.AdamW, {}, 1000.0, 0),
        (truestep.optim.AdamW, {}, 1000.0, 0),
        (truestep.optim.AdamW, {"fused": True}, 1000.0, 2),
    ],
    ids=named,
)
def test_grad_scaler(kind, options, scale, skipped):
    model = network()
    with watch(model, every=1, expect_step=0) as w:
        train_scaled(model, kind(model.parameters(), **options), {0, 3}, scale)
    w.report().assert_ok()
    assert (totals(w.report())["sampled_steps"], totals(w.report())["skipped_steps"]) == (
        4,
        skipped,
    )


@pytest.mark.parametrize(
    ("ignored", "cause"),
    [("grad_scale", "gradient/scale"), ("found_inf", "gradient/overflow-ignored")],
)
def test_a_kernel_that_ignores_grad_scaler_fails(monkeypatch, ignored, cause):
    kernel, model = ADAM.adam, network()
    monkeypatch.setattr(ADAM, "adam", lambda *a, **k: kernel(*a, **k | {ignored: None}))
    with watch(model) as w:
        train_scaled(model, adamw(model, fused=True), {4}, 1024.0)
    assert (w.report().verdict, causes(w.report())) == ("fail", [cause])


def test_a_run_that_shows_nothing_does_not_pass():
    model, optimizer = started(lr=0)
    with watch(model) as w:
        assert "no optimizer stepped" in w.report().data["reason"]
        other = copy.deepcopy(model)
        train(other, adamw(other), 1)
        assert "steps of another AdamW" in gaps(w.report())
        train(model, optimizer, 4)
        assert w.report().verdict == "inconclusive"
        optimizer.param_groups[0]["lr"] = 0.01
        train(model, optimizer, 5)  # far fewer than `every`: an undecided window is soon repeated
    w.report().assert_ok()


def test_sparse_gradients_and_lbfgs_are_inconclusive_and_not_failed():
    table = nn.Embedding(10, 4, sparse=True)
    with watch(table) as w:
        table(torch.tensor([1, 2])).sum().backward()
        torch.optim.SGD(table.parameters()).step()
    assert (w.report().verdict, "sparse" in w.report().data["reason"]) == ("inconclusive", True)

    model = network()
    optimizer = torch.optim.LBFGS(model.parameters(), lr=0.1, max_iter=3)

    def closure():
        optimizer.zero_grad()
        (loss := loss_of(model)).backward()
        return loss

    with watch(model) as w:
        for _ in range(3):
            optimizer.step(closure)
    assert (w.report().verdict, w.report().data["findings"]) == ("inconclusive", [])


def test_a_fault_of_the_watch_spares_the_job_and_is_no_pass(monkeypatch):
    model, optimizer = started()
    with watch(model, every=1) as w:
        train(model, optimizer, 3)
        monkeypatch.setattr("truestep.watching.judging.check", None)
        train(model, optimizer, 4)
    assert optimizer.state[model[0].bias]["step"] == 11
    assert w.report().verdict == "inconclusive"
    assert "TypeError" in w.report().data["diagnosis"]


def test_it_keeps_no_optimizer_alive_and_stops_when_closed():
    model, optimizer = started()
    with watch(model, optimizer) as w:
        train(model, optimizer, 1)
        old = weakref.ref(optimizer)
        del optimizer
        gc.collect()
        assert old() is None
    train(model, adamw(model), 1)
    assert totals(w.report())["steps"] == 1


def test_dropping_the_last_reference_ends_it_without_the_garbage_collector():
    model, optimizer = started()
    w = watch(model)
    train(model, optimizer, 4)
    old = weakref.ref(w)
    del w
    assert old() is None


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"model": None}, "a model, an optimizer, or both"),
        ({"model": [1]}, "torch.nn.Module, not list"),
        ({"optimizer": torch.optim.Adam}, "not the class Adam"),
        ({"rule": "torch.adamww"}, r"did you mean torch\.adamw\?"),
        ({"rule": 1}, "a rule is a string"),
        ({"state": 1}, "state must be True, False or None"),
        ({"every": 0}, "every must be a whole number from 1"),
        ({"expect_step": 1.5}, "expect_step must be a whole number"),
        ({"expect_step": torch.tensor(3.0)}, r"must be a whole number .* not tensor\(3\.\)"),
    ],
)
def test_bad_arguments(arguments, words):
    with pytest.raises(InputError, match=words):
        watch(**{"model": network()} | arguments)
