"""truestep.optim with groups, missing gradients, schedulers, closures and GradScaler."""

import pytest
import torch
from optim_runs import (
    CASES,
    Trace,
    bits,
    give_gradients,
    make,
    new_params,
    noise,
    params_of,
    run,
)
from truestep import optim


@pytest.mark.parametrize("name", CASES)
def test_groups_have_their_own_settings_and_may_come_late(name):
    options = {"norm_scope": "tensor"} if name == "AdagradScalar" else {}
    first, *rest = new_params()
    grouped = run(make(name, [{"params": [first], "lr": 0.5}], **options), [1])
    grouped.add_param_group({"params": rest})
    run(grouped, [2, 3])

    first, *rest = new_params()
    early, late = run(make(name, [first], lr=0.5, **options), [1]), make(name, rest, **options)
    for t in 2, 3:
        give_gradients([first, *rest], t)
        early.step()
        late.step()
    assert bits(grouped) == bits(early) + bits(late)


def test_a_global_norm_spans_the_groups():
    grouped = make("AdagradScalar", [{"params": [param]} for param in new_params()])
    assert bits(run(grouped)) == bits(run(make("AdagradScalar")))


def test_a_list_may_mix_dtypes_and_hold_empty_tensors():
    dtypes = torch.float64, torch.bfloat16, torch.float32, torch.float16
    shapes = (0,), (5, 3), (3, 0)
    apart = [make("AdamW", new_params(dtype, shapes), rounding="nearest") for dtype in dtypes]
    params = [param for dtype in dtypes for param in new_params(dtype, shapes)]
    mixed = make("AdamW", params, rounding="nearest")
    for t in 1, 2:
        for optimizer in *apart, mixed:
            for j, param in enumerate(params_of(optimizer)):
                param.grad = noise(param.shape, t + j % 3).to(param)
            optimizer.step()
    assert bits(mixed) == [tensor for optimizer in apart for tensor in bits(optimizer)]


@pytest.mark.parametrize("name", [name for name in CASES if name != "AdagradScalar"])
def test_a_tensor_without_a_gradient_keeps_its_state_and_its_own_count(verdict, name):
    optimizer = make(name)
    params = params_of(optimizer)
    trace = Trace(params)
    for t, idle in enumerate([[0], [1], [0, 1, 2], [], [1], []], 1):
        give_gradients(params, t)
        for j in idle:
            params[j].grad = None
        before = bits(optimizer)
        trace.step(optimizer)
        assert [j for j, now in enumerate(bits(optimizer)) if now == before[j]] == idle
    assert verdict(trace, optimizer.rule(optimizer.param_groups[0])) == "pass"


@pytest.mark.parametrize("lr", [0.1, torch.tensor(0.1)], ids=["float", "tensor"])
def test_a_scheduler_changes_lr_and_beta1(verdict, lr):
    params = new_params()
    optimizer = optim.AdamW(params, lr=lr)
    (group,) = optimizer.param_groups
    scheduler = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.1, total_steps=8)
    trace = Trace(params)
    for t in range(1, 7):
        give_gradients(params, t)
        trace.step(optimizer, lr=float(group["lr"]), beta1=group["betas"][0])
        scheduler.step()
    assert verdict(trace, "torch.adamw") == "pass"


def test_momentum_that_is_turned_on_later_starts_undampened_as_in_pytorch():
    def result(library):
        param = torch.nn.Parameter(torch.ones(3))
        optimizer = library.SGD([param], lr=0.25, dampening=0.5)
        for momentum in 0, 0.5, 0.5, 0, 0.5:  # every operation is exact
            optimizer.param_groups[0]["momentum"] = momentum
            param.grad = torch.tensor([1.0, -2, 3])
            optimizer.step()
        return bits(optimizer)

    assert result(optim) == result(torch.optim)


def test_a_closure_runs_first_with_gradients_on_and_hooks_run_once():
    optimizer, calls = make("AdamW"), []

    def closure():
        calls.append(torch.is_grad_enabled())
        give_gradients(params_of(optimizer), 1)
        return 5

    optimizer.register_step_pre_hook(lambda *_: calls.append("before"))
    optimizer.register_step_post_hook(lambda *_: calls.append("after"))
    with torch.no_grad():
        assert optimizer.step(closure) == 5
    assert calls == ["before", True, "after"]
    assert bits(optimizer) == bits(run(make("AdamW"), [1]))


@pytest.mark.parametrize("unscales_first", [False, True])
@pytest.mark.parametrize("name", CASES)
def test_grad_scaler_unscales_once_and_skips_an_overflow(name, unscales_first):
    optimizer = make(name, **{} if name in ("RMSprop", "AdagradScalar") else {"fused": True})
    params = params_of(optimizer)
    scaler = torch.amp.GradScaler("cpu", init_scale=1000)
    plain = make(name)
    for t, overflows in enumerate([True, False, True, False]):
        scale = scaler.scale(torch.ones(()))
        give_gradients(params, t)
        if overflows:
            params[1].grad[3] = torch.inf
        else:
            for twin, param in zip(params_of(plain), params, strict=True):
                twin.grad = param.grad * scale.double().reciprocal().float()
            plain.step()
        if unscales_first:
            scaler.unscale_(optimizer)
        scaler.step(optimizer)
        scaler.update()
        assert bits(optimizer) == bits(plain)
    assert scaler.get_scale() == 250


def test_a_compiled_step_has_the_same_bits():
    optimizer = make("AdamW")
    optimizer.step = torch.compile(optimizer.step, backend="eager")
    assert bits(run(optimizer)) == bits(run(make("AdamW")))


def test_the_number_of_threads_changes_no_bit():
    def result(threads):
        torch.set_num_threads(threads)
        return bits(run(make("AdagradScalar", new_params(shapes=[(50_001,), (9,)])), [1]))

    threads = torch.get_num_threads()
    try:
        assert result(1) == result(3)
    finally:
        torch.set_num_threads(threads)
