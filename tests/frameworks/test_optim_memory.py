"""truestep.optim on tensors that lie oddly, or move, bit for bit against a plain run."""

import pytest
import torch
from _truestep import kernels
from optim_runs import (
    bits,
    bits_of,
    make,
    new_params,
    noise,
    params_of,
    run,
)
from truestep.optim import _devices


def sliced(x):
    return torch.full([*x.shape[:-1], 2 * x.shape[-1] + 1], 77.0)[..., 1::2].copy_(x)


LAYOUTS = {
    "transposed": lambda x: x.mT.contiguous().mT,
    "channels last": lambda x: x.contiguous(memory_format=torch.channels_last),
    "sliced": sliced,
    "offset": lambda x: torch.full([x.numel() + 2], 77.0)[1:-1].view(x.shape).copy_(x),
    "negated lazily": lambda x: torch._neg_view(-x),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", ["Adam", "AdagradScalar"])
def test_any_array_may_have_any_strides(name, layout):
    shape = 2, 3, 4, 5

    def result(*moved):
        placed = []

        def place(role, x):
            placed.append(LAYOUTS[layout](x) if role in moved and x.dim() else x)
            return placed[-1]

        param = place("param", noise(shape, 0).float())
        optimizer = make(name, [param])
        for t in 1, 2, 3:
            grad = (9 * noise(shape, t)).round().float()  # so that a norm is exact in any order
            param.grad = place("grad", grad.clone())
            optimizer.step()
            assert torch.equal(param.grad, grad)
            state = optimizer.state[param]
            state.update({key: place("state", x.contiguous()) for key, x in state.items()})
        for x in placed:
            memory = torch.empty(0).set_(x.untyped_storage())
            assert (memory == 77).sum() == memory.numel() - x.numel()
        return bits(optimizer)

    plain = result()
    for moved in ["param"], ["grad"], ["state"], ["param", "grad", "state"]:
        assert result(*moved) == plain, moved


def test_a_gradient_may_be_expanded():
    def result(grad):
        optimizer = make("AdamW", new_params(shapes=[(4, 5)]))
        params_of(optimizer)[0].grad = grad
        optimizer.step()
        return bits(optimizer)

    row = noise((5,), 1).float().expand(4, 5)
    assert result(row) == result(row.contiguous())


def test_the_states_may_be_in_any_order():
    optimizer = run(make("AdamW", new_params(shapes=[(5,)] * 3)), [1])
    first = params_of(optimizer)[0]
    optimizer.state[first] = optimizer.state.pop(first)
    assert bits(run(optimizer, [2, 3])) == bits(run(make("AdamW", new_params(shapes=[(5,)] * 3))))


def test_a_step_follows_a_parameter_to_new_memory():
    optimizer = run(make("AdamW"), [1])
    old = [param.data for param in params_of(optimizer)]
    kept = [bits_of(x) for x in old]
    for param in params_of(optimizer):
        param.data = param.data.clone()
    assert bits(run(optimizer, [2, 3])) == bits(run(make("AdamW")))
    assert [bits_of(x) for x in old] == kept


def test_a_subclass_of_parameter_is_stepped():
    class Tagged(torch.nn.Parameter):
        pass

    tagged = [Tagged(param.data) for param in new_params()]
    assert bits(run(make("AdamW", tagged))) == bits(run(make("AdamW")))


@pytest.mark.parametrize("place", [torch.clone, sliced])
def test_autograd_notices_a_step_between_forward_and_backward(place):
    param = torch.nn.Parameter(place(torch.ones(3)))
    optimizer = run(make("AdamW", [param]), [1])
    loss = param.square().sum()
    optimizer.step()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_tensors_are_found_without_dlpacks_c_functions(monkeypatch):
    def result():
        transposed = torch.nn.Parameter(noise((3, 5), 0).float().T)
        return bits(run(make("Adam", [transposed, *new_params(torch.bfloat16)])))

    expected = result()
    reader = kernels.Reader(_devices.PLAIN_TYPES, None, _devices.describe)
    monkeypatch.setattr(_devices, "READER", reader)
    assert result() == expected
