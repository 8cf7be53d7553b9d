"""truestep.optim's 16-bit parameters and state, master weights and stochastic rounding."""

import pytest
import torch
from optim_runs import (
    CASES,
    Trace,
    bits,
    bits_of,
    give_gradients,
    make,
    new_params,
    params_of,
    run,
)
from truestep import optim, probe

STORAGE = {
    "float64": (torch.float64, {}),
    "bfloat16": (torch.bfloat16, {}),
    "float16": (torch.float16, {}),
    "nearest": (torch.bfloat16, {"rounding": "nearest"}),
    "narrow state under a master": (torch.bfloat16, {"master_weights": True}),
    "stochastic": (torch.bfloat16, {"rounding": "stochastic", "seed": 7}),
    "narrow state": (torch.float32, {"state_dtype": torch.bfloat16}),
    "wide state": (torch.float16, {"state_dtype": torch.float32}),
    "master": (torch.bfloat16, {"state_dtype": "float32", "master_weights": True}),
}


def test_stochastic_bfloat16_passes_the_probe_and_its_statistics():
    dtypes = {"bfloat16": "rounding=stochastic"}
    probe(optim.AdamW, "torch.adamw", dtypes=dtypes, options={"rounding": "stochastic"}).assert_ok()


@pytest.mark.parametrize("storage", STORAGE)
@pytest.mark.parametrize("name", CASES)
def test_each_storage_meets_its_declared_profile(verdict, name, storage):
    dtype, options = STORAGE[storage]
    optimizer = make(name, new_params(dtype), **options)
    trace = Trace(params_of(optimizer)).run(optimizer, [1, 2, 3])
    assert verdict(trace, optimizer.rule(optimizer.param_groups[0])) == "pass"


def test_the_state_has_the_dtype_that_was_asked_for():
    def dtypes(storage):
        dtype, options = STORAGE[storage]
        state = bits(run(make("AdamW", new_params(dtype), **options)))[0]
        return [state[key][0] for key in ("exp_avg", "exp_avg_sq", "master") if key in state]

    assert dtypes("bfloat16") == dtypes("narrow state") == [torch.bfloat16] * 2
    assert dtypes("wide state") == [torch.float32] * 2
    assert dtypes("master") == [torch.float32] * 3


def test_a_master_keeps_small_steps_and_is_made_anew_if_it_is_deleted():
    param = torch.nn.Parameter(torch.ones(3, dtype=torch.bfloat16))
    param.grad = torch.ones_like(param)
    optimizer = optim.SGD([param], lr=2**-10, master_weights=True)  # a quarter of a spacing
    for start in 1, 0.75:
        for _ in range(4):
            optimizer.step()
        assert param.tolist() == [start - 2**-8] * 3
        param.detach().fill_(0.75)
        del optimizer.state[param]["master"]


@pytest.mark.parametrize("name", ["SGD", "AdamW"])
def test_the_noise_differs_between_seeds_and_between_twin_tensors(name):
    def twins(seed):
        params = [new_params(torch.bfloat16)[0] for _ in range(2)]
        optimizer = make(name, [{"params": [p]} for p in params], rounding="stochastic", seed=seed)
        for param in params:
            give_gradients([param], 1)
        optimizer.step()
        return [bits_of(param) for param in params]

    assert twins(1) == twins(1)
    assert len({*twins(1), *twins(2)}) == 4


def test_stochastic_sgd_has_new_noise_at_each_step():
    param = torch.nn.Parameter(torch.ones(999, dtype=torch.bfloat16))
    param.grad = torch.ones_like(param)
    optimizer = optim.SGD([param], lr=2**-9, rounding="stochastic")  # half a spacing
    results = set()
    for _ in range(3):
        param.detach().fill_(1)
        optimizer.step()
        results.add(bits_of(param))
    assert len(results) == 3
