"""truestep.optim's CUDA path, bit for bit against its CPU path."""

import pytest
import torch
from _truestep import kernels
from optim_runs import (
    CASES,
    bits,
    give_gradients,
    make,
    new_params,
    params_of,
    run,
)
from truestep.optim import _devices

needs_a_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


def in_two_groups(name, device):
    groups = [new_params(dtype, device=device) for dtype in (torch.float32, torch.bfloat16)]
    return make(name, [{"params": params} for params in groups], rounding="stochastic")


@pytest.mark.parametrize("name", CASES)
def test_the_cuda_path_has_the_cpus_bits_in_the_emulator(monkeypatch, name):
    expected = bits(run(in_two_groups(name, "cpu")))
    monkeypatch.setattr(_devices, "EMULATES_CUDA", True)
    queues = []
    set_queue = kernels.Call.set_queue
    monkeypatch.setattr(kernels.Call, "set_queue", lambda *given: queues.append(set_queue(*given)))
    assert bits(run(in_two_groups(name, "cpu"))) == expected
    assert len(queues) == 6


@needs_a_gpu
@pytest.mark.parametrize("name", CASES)
def test_a_gpu_has_the_cpus_bits_on_the_current_stream(name):
    with torch.cuda.stream(torch.cuda.Stream()):
        optimizer = in_two_groups(name, "cuda")
        for t in 1, 2, 3:
            give_gradients(params_of(optimizer), t)
            torch.cuda._sleep(10**7)  # a step on another stream would overtake the negation
            for param in params_of(optimizer):
                param.grad.neg_()
            optimizer.step()
        found = bits(optimizer)
    expected = in_two_groups(name, "cpu")
    for t in 1, 2, 3:
        give_gradients(params_of(expected), t)
        for param in params_of(expected):
            param.grad.neg_()
        expected.step()
    assert found == bits(expected)
