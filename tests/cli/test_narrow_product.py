"""Optax multiplies old state by its decay in its own format, where the product may underflow."""

import numpy as np
import pytest

LR = 0.125


def momentum_run(decay, state, compute, size, flushes=False):
    """optax.sgd with accumulator_dtype=state, on gradients of this size."""
    grads = (np.random.default_rng(0).normal(size=(8, 500)) * size).astype(compute)
    params, buffers = [np.zeros(500, compute)], [np.zeros(500, state)]
    for grad in grads:
        product = state(decay) * buffers[-1]
        if flushes:
            product[abs(product) < np.finfo(state).tiny] = 0
        buffer = grad + product.astype(compute)
        params.append(params[-1] - compute(LR) * buffer)
        buffers.append(buffer.astype(state))
    return {"param": params, "grad": grads, "buffer": buffers}


def adam_run(decay, size):
    """optax.adam with mu_dtype=float16."""
    grads = (np.random.default_rng(0).normal(size=(8, 500)) * size).astype(np.float32)
    params, ms, vs = [np.zeros(500, np.float32)], [np.zeros(500, np.float16)], [0 * grads[0]]
    for t, grad in enumerate(grads, 1):
        m = (1 - decay) * grad + (np.float16(decay) * ms[-1]).astype(np.float32)
        vs.append(0.001 * grad * grad + 0.999 * vs[-1])
        divisor = np.sqrt(vs[-1] / (1 - 0.999**t)) + 1e-8
        params.append(params[-1] - LR * (m / (1 - decay**t) / divisor))
        ms.append(m.astype(np.float16))
    return {"param": params, "grad": grads, "m": ms, "v": vs}


@pytest.mark.parametrize("size", [1e-5, 1])
@pytest.mark.parametrize("decay", [0.9, 0.45, 0.1, 1e-3, 1e-7, 1e-12])  # subnormal, and 0
def test_any_decay_passes_in_float16(truestep, save, decay, size):
    trace = save(momentum_run(decay, np.float16, np.float32, size))
    assert truestep.check(trace, f"optax.sgd lr={LR} momentum={decay}")["verdict"] == "pass"
    trace = save(adam_run(decay, size))
    assert truestep.check(trace, f"optax.adam lr={LR} beta1={decay}")["verdict"] == "pass"


def test_a_flushed_float32_product_passes_under_float64(truestep, save):
    trace = save(momentum_run(0.3, np.float32, np.float64, 1e-37, flushes=True))
    assert truestep.check(trace, f"optax.sgd lr={LR} momentum=0.3")["verdict"] != "fail"


def test_a_wrong_small_decay_still_fails(truestep, save):
    trace = save(momentum_run(0.11, np.float16, np.float32, 1e-5))
    assert truestep.check(trace, f"optax.sgd lr={LR} momentum=0.1")["verdict"] == "fail"
