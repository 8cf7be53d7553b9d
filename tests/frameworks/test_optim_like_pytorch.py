"""What PyTorch's classes take, and how they meet GradScaler."""

import copy

import pytest
import torch
import torch.distributed.checkpoint as dcp
from optim_runs import CASES, IN_PYTORCH, bits, make, new_params, params_of, run
from torch.distributed.checkpoint import state_dict as checkpoints
from truestep import optim
from truestep.errors import InputError


def with_gradient(values):
    param = torch.nn.Parameter(values)
    param.grad = torch.ones_like(param)
    return param


@pytest.mark.parametrize("options", [{}, {"foreach": True}, {"fused": True}], ids=str)
@pytest.mark.parametrize("overflows", [False, True])
def test_gradscaler_leaves_hooks_and_gradients_as_with_pytorch(options, overflows):
    def seen_with(library):
        param = torch.nn.Parameter(torch.ones(3))
        optimizer, seen = library.SGD([param], lr=0.5, **options), []
        optimizer.register_step_pre_hook(lambda *_: seen.append(param.grad.tolist()))
        scaler = torch.amp.GradScaler("cpu")
        scaler.scale(param @ torch.tensor([1.0, 2.0, torch.inf if overflows else 3])).backward()
        scaler.step(optimizer)
        claims = getattr(optimizer, "_step_supports_amp_scaling", False)
        return claims, seen, param.grad.tolist(), param.tolist()

    assert seen_with(optim) == seen_with(torch.optim)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
@pytest.mark.parametrize("name", CASES)
def test_weights_at_odd_addresses_get_the_same_bits(name, dtype):
    def moved(param):
        memory = torch.frombuffer(bytearray(param.nbytes + 1), dtype=dtype, offset=1)
        return torch.nn.Parameter(memory.view(param.shape).copy_(param.detach()))

    odd = make(name, [moved(param) for param in new_params(dtype)])
    assert bits(run(odd)) == bits(run(make(name, new_params(dtype))))
    assert all(param.data_ptr() % 2 == 1 for param in params_of(odd))


def test_views_that_interleave_are_stepped_and_those_that_overlap_are_refused():
    whole = torch.zeros(2, 4)
    optim.SGD([with_gradient(whole[:, :2]), with_gradient(whole[:, 2:])], lr=1).step()
    assert whole.eq(-1).all()
    for other in whole, whole[:, 1:]:
        groups = [{"params": [with_gradient(view)]} for view in (whole[:, :2], other)]
        with pytest.raises(InputError, match=r"parameter \d overlaps parameter \d"):
            optim.SGD(groups, lr=1).step()
        assert whole.eq(-1).all()


@pytest.mark.filterwarnings("ignore:optimizer contains a parameter group with duplicate")
def test_a_parameter_that_is_listed_twice_takes_two_steps():
    twice, once = with_gradient(torch.ones(3)), with_gradient(torch.ones(3))
    repeating, plain = optim.AdamW([twice, twice]), optim.AdamW([once])
    for optimizer in repeating, repeating, *[plain] * 4:
        optimizer.step()
        optimizer.load_state_dict(copy.deepcopy(optimizer.state_dict()))
    assert bits(repeating) == bits(plain) * 2


@pytest.mark.parametrize("name", CASES)
def test_a_frozen_integer_parameter_is_carried_along(name):
    frozen = torch.nn.Parameter(torch.arange(3, dtype=torch.int8), requires_grad=False)
    optimizer = make(name, [with_gradient(torch.ones(3)), frozen])
    optimizer.step()
    before = bits(optimizer)
    optimizer.load_state_dict(copy.deepcopy(optimizer.state_dict()))
    assert bits(optimizer) == before


@pytest.mark.parametrize("name", IN_PYTORCH)
def test_a_checkpoint_may_lack_any_key_that_pytorch_does_without(name):
    def resumed(library, key):
        optimizer, saved = getattr(library, name)(new_params()), copy.deepcopy(whole)
        saved["param_groups"][0].pop(key, None)
        optimizer.load_state_dict(saved)
        return run(optimizer)

    whole = run(getattr(torch.optim, name)(new_params())).state_dict()
    expected, taken = bits(resumed(optim, None)), []
    for key in whole["param_groups"][0]:
        try:
            resumed(torch.optim, key)
        except KeyError:
            continue
        assert bits(resumed(optim, key)) == expected, key
        taken.append(key)
    assert "maximize" in taken


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16], ids=str)
@pytest.mark.parametrize("route", ["state_dict", "pickle"])
@pytest.mark.parametrize("name", CASES)
def test_16_bit_state_from_before_the_present_defaults_loads_whole(name, route, dtype):
    old = run(make(name, new_params(dtype), state_dtype=dtype, rounding="nearest"))
    for group in old.defaults, *old.param_groups:
        del group["state_dtype"], group["rounding"]
    new = copy.deepcopy(old)
    if route == "state_dict":
        new = make(name, params_of(new))
        new.load_state_dict(old.state_dict())
    for before, after in zip(old.state.values(), new.state.values(), strict=True):
        assert all(torch.equal(before[key].double(), after[key].double()) for key in before)
    assert bits(run(new, [4])) != bits(old)


def test_sgd_dampens_a_buffer_that_it_loads_without_a_count():
    def buffer_after(library):
        param = with_gradient(torch.ones(3, dtype=torch.bfloat16))
        optimizer = library.SGD([param], momentum=0.5, dampening=0.5)
        optimizer.state[param]["momentum_buffer"] = torch.ones_like(param)
        optimizer.step()
        return optimizer.state[param]["momentum_buffer"].tolist()

    assert buffer_after(optim) == buffer_after(torch.optim)


@pytest.mark.filterwarnings("ignore:torch.distributed is")
@pytest.mark.parametrize("has_seeds", [True, False])
def test_a_distributed_checkpoint_of_bfloat16_loads_with_or_without_seeds(tmp_path, has_seeds):
    models = [torch.nn.Linear(8, 8).bfloat16() for _ in range(2)]
    first, second = (optim.AdamW(model.parameters()) for model in models)
    saved = checkpoints.get_optimizer_state_dict(models[0], run(first))
    for state in () if has_seeds else saved["state"].values():
        del state["seed"]
    dcp.save(saved, checkpoint_id=tmp_path, no_dist=True)
    loaded = checkpoints.get_optimizer_state_dict(models[1], second)
    planner = dcp.DefaultLoadPlanner(allow_partial_load=not has_seeds)
    dcp.load(loaded, checkpoint_id=tmp_path, planner=planner, no_dist=True)
    checkpoints.set_optimizer_state_dict(models[1], second, loaded)
    models[1].load_state_dict(models[0].state_dict())
    for before, after in zip(bits(first), bits(second), strict=True):
        assert before.items() <= after.items()
