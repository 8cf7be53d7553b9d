"""Small optimizers in NumPy, to write traces with other people's file writers."""

import numpy as np

RULE = "torch.adamw lr=0.01 weight_decay=0.1"


def adamw(shape=(3, 5), steps=6, dtype=np.float32, seed=0, **schedules):
    """Arrays param, grad, m and v. Each keyword is a setting's value at each step."""
    random = np.random.default_rng(seed)
    compute = np.float64 if dtype == np.float64 else np.float32
    grads = np.array(random.standard_normal((steps, *shape))).astype(dtype)
    rows = [[np.array(random.standard_normal(shape) / 10).astype(dtype)]]
    rows[0] += [np.zeros(shape, dtype)] * 2
    for t, grad in enumerate(grads, 1):
        s = {"lr": 0.01, "beta1": 0.9, "weight_decay": 0.1}
        s |= {name: float(values[t - 1]) for name, values in schedules.items()}
        x, m, v, g = (np.asarray(a).astype(compute) for a in (*rows[-1], grad))
        m = s["beta1"] * m + (1 - s["beta1"]) * g
        v = 0.999 * v + 0.001 * g * g
        x = x * (1 - s["lr"] * s["weight_decay"])
        x = x - s["lr"] * (m / (1 - s["beta1"] ** t)) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
        rows.append([np.asarray(a).astype(dtype) for a in (x, m, v)])
    param, m, v = (np.stack(column) for column in zip(*rows, strict=True))
    return {"param": param, "grad": grads, "m": m, "v": v}


def hidden(arrays):
    return {name: arrays[name] for name in ("param", "grad")}


def paired(arrays):
    """The other layout: each step's inputs beside its results."""
    result = {"grad": arrays["grad"]}
    for name in arrays.keys() - {"grad"}:
        result |= {name: arrays[name][:-1], f"new_{name}": arrays[name][1:]}
    return result


def csv_lines(arrays, spell=str):
    arrays = paired(arrays)
    lines = [",".join(["step", "index", *sorted(arrays)])]
    for t, grad in enumerate(arrays["grad"]):
        for i in range(grad.size):
            cells = [spell(arrays[name][t].flat[i]) for name in sorted(arrays)]
            lines.append(",".join([str(t + 1), str(i), *cells]))
    return lines
