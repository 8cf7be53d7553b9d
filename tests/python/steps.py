"""AdamW as a NumPy step function, and a run of it."""

import numpy as np

SETTINGS = {"lr": 1e-3, "beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "weight_decay": 1e-2}


def adamw(param, grad, state, t, settings):
    lr, beta1, beta2, eps, decay = (settings[name] for name in SETTINGS)
    m = state["m"] = beta1 * state.get("m", 0) + (1 - beta1) * grad
    v = state["v"] = beta2 * state.get("v", 0) + (1 - beta2) * grad * grad
    param -= lr * (m / (1 - beta1**t) / (np.sqrt(v / (1 - beta2**t)) + eps) + decay * param)


def counts_from_two(param, grad, state, t, settings):
    adamw(param, grad, state, t + 1, settings)


def run(step=adamw, dtype=np.float32, shape=(5, 7), steps=12):
    random = np.random.default_rng(0)
    param, state = random.normal(size=shape).astype(dtype), {}
    grads = random.normal(size=(steps, *shape)).astype(dtype)
    params = [param.copy()]
    for t, grad in enumerate(grads, start=1):
        step(param, grad, state, t, SETTINGS)
        params.append(param.copy())
    return {"param": np.stack(params), "grad": grads}
