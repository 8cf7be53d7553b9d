"""What truestep.optim refuses, and that a refused step writes nothing."""

import pytest
import torch
from optim_runs import bits, bits_of, give_gradients, new_params, params_of, run
from truestep import optim
from truestep.errors import InputError, Unsupported


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("AdamW", {"lr": -1}, "lr"),
        ("AdamW", {"lr": float("nan")}, "lr"),
        ("AdamW", {"lr": "1e-3"}, "lr must be a number"),
        ("AdamW", {"lr": torch.ones(2)}, "lr must be a number"),
        ("AdamW", {"betas": (0.9, 1.5)}, "beta2"),
        ("AdamW", {"betas": 0.9}, "betas must be a pair"),
        ("AdamW", {"differentiable": True}, "differentiable=True"),
        ("AdamW", {"state_dtype": torch.int8}, "state_dtype=torch.int8"),
        ("AdamW", {"rounding": "up"}, "rounding='up'"),
        ("AdamW", {"seed": -1}, "seed=-1"),
        ("SGD", {"nesterov": True}, "needs a momentum"),
        ("Adamix", {"gamma": -1}, "gamma"),
        ("AdagradScalar", {"norm_scope": "group"}, "norm_scope='group'"),
    ],
)
def test_a_bad_argument_is_named(name, arguments, words):
    with pytest.raises(InputError, match=words):
        getattr(optim, name)(new_params(), **arguments)


def test_an_unknown_argument_is_named():
    with pytest.raises(TypeError, match=r"AdamW.*'weight_decy'"):
        optim.AdamW(new_params(), weight_decy=0.1)


def test_a_bad_group_is_not_added():
    optimizer = optim.AdamW(new_params())
    with pytest.raises(InputError, match="eps"):
        optimizer.add_param_group({"params": new_params(), "eps": -1})
    assert len(optimizer.param_groups) == 1


def with_gradient(param, grad=None):
    param.grad = torch.ones_like(param) if grad is None else grad
    return param


def with_a_wider_gradient():
    param = torch.ones(3, dtype=torch.bfloat16, requires_grad=True)
    if not hasattr(param, "grad_dtype"):
        pytest.skip("this PyTorch has no such gradients")
    param.grad_dtype = torch.float32
    return with_gradient(param, torch.ones(3))


def with_freed_storage():
    param = with_gradient(torch.ones(9)[2:5])
    param.untyped_storage().resize_(0)
    return param


class Wrapper(torch.Tensor):
    @classmethod
    def __torch_dispatch__(cls, *_):
        raise NotImplementedError


def with_a_wrapped_gradient():
    return with_gradient(torch.ones(3), torch.Tensor._make_wrapper_subclass(Wrapper, (3,)))


def as_its_own_gradient():
    param = torch.ones(3)
    return with_gradient(param, param.view(3))


@pytest.mark.parametrize(
    ("bad", "error", "words"),
    [
        (lambda: with_gradient(torch.ones(3) * 1j), Unsupported, "parameter 3 is torch.complex64"),
        (lambda: with_gradient(torch.ones(3, device="meta")), Unsupported, "3 is on meta"),
        (
            lambda: with_gradient(torch.ones(3), torch.ones(3).to_sparse()),
            Unsupported,
            "gradient of parameter 3 is torch.sparse_coo",
        ),
        (with_a_wider_gradient, Unsupported, "gradient of parameter 3 is torch.float32"),
        (lambda: with_gradient(torch.ones(1).expand(3)), InputError, "parameter 3 is expanded"),
        (with_a_wrapped_gradient, Unsupported, "parameter 3 is a Wrapper, which hides its memory"),
        (with_freed_storage, InputError, "parameter 3 has no memory"),
        (as_its_own_gradient, InputError, "of parameter 3 overlaps .* of parameter 3"),
    ],
)
def test_a_bad_tensor_in_the_last_group_stops_the_whole_step(bad, error, words):
    good = new_params()
    give_gradients(good, 1)
    optimizer = optim.AdamW([{"params": good}, {"params": [bad()]}])
    before = [bits_of(param) for param in good]
    with pytest.raises(error, match=words):
        optimizer.step()
    assert [bits_of(param) for param in good] == before
    assert not optimizer.state


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda group, _: group.update(lr=-1), "lr"),
        (lambda group, _: group.update(lr=1e300), "float32"),
        (lambda _, state: state.pop("exp_avg"), "parameter 2 has taken steps, but .* no exp_avg"),
        (lambda _, state: state.pop("step"), "parameter 2 has .* but no step count"),
        (lambda _, state: state["step"].fill_(-1), "step count of parameter 2 is -1"),
        (lambda _, state: state.update(exp_avg=torch.ones(2)), "exp_avg of parameter 2 has shape"),
        (lambda _, state: state.update(exp_avg=state["exp_avg"].half()), "is torch.float16, but"),
        (lambda _, state: state.update(exp_avg=state["exp_avg_sq"]), "parameter 2 overlaps"),
    ],
)
def test_bad_settings_or_state_in_the_last_group_stop_the_whole_step(spoil, words):
    optimizer = run(optim.AdamW([{"params": [param]} for param in new_params()]))
    spoil(optimizer.param_groups[-1], optimizer.state[params_of(optimizer)[-1]])
    before = bits(optimizer)
    with pytest.raises(InputError, match=words):
        optimizer.step()
    assert bits(optimizer) == before
