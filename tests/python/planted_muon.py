"""PyTorch's Muon as a NumPy step function, with one fault at a time."""

import numpy as np

F = np.float32


def bfloat16(values):
    bits = np.asarray(values, F).view(np.uint32)
    return ((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000).view(F)


def _orthogonalised(matrix, settings, fault, rounding):
    narrow = (lambda values: values) if rounding == "float32" else bfloat16
    inner = bfloat16 if rounding == "stored" else (lambda values: values)
    a, b, c = (F(settings[key]) for key in ("ns_a", "ns_b", "ns_c"))
    typed = {"a=3.4545": (3.4545, b, c), "a=3.4454": (3.4454, b, c), "b=-4.757": (a, -4.757, c)}
    a, b, c = map(F, (typed | {"c=2.0135": (a, b, 2.0135)}).get(fault, (a, b, c)))
    is_turned = matrix.shape[0] > matrix.shape[1] and fault != "no transposing"
    x = narrow(matrix.T if is_turned else matrix)
    norm, eps = narrow(np.sqrt(np.sum(x * x, dtype=F))), F(settings["eps"])
    guarded = {"no eps": norm, "eps added": norm + eps}.get(fault, np.maximum(norm, eps))
    x = narrow(x / narrow(guarded))
    if fault == "buffer normalised in place" and not settings["nesterov"]:
        matrix /= guarded
    for _ in range(4 if fault == "four iterations" else int(settings["ns_steps"])):
        summed = x[:, : x.shape[1] // 4 * 4] if fault == "Gram sum drops its tail" else x
        gram = narrow(summed @ summed.T)
        gram = abs(gram) if fault == "Gram matrix without signs" else gram
        square = inner(gram * gram if fault == "A * A" else gram @ gram)
        update = narrow(inner(b * gram) + inner(c * square))
        x = narrow(inner(a * x) + inner(update @ x))
    if fault == "tall result reshaped":
        return x.reshape(matrix.shape)
    return x.T if is_turned else x


def _shape_factor(shape, settings, fault):
    rows, cols = shape[0], int(np.prod(shape[1:]))
    if fault == "factor from the last two axes":
        rows, cols = (1, 1, *shape)[-2:]
    if fault == "factor transposed":
        rows, cols = cols, rows
    factor = np.sqrt(rows / cols if settings["spectral_unclamped"] else max(1, rows / cols))
    if settings["match_rms_adamw"]:
        factor = 0.2 * np.sqrt(max(rows, cols))
    return 1 / factor if fault == "factor inverted" else factor


def muon(fault, rounding):
    """`rounding` is float32, or fused or stored for a bfloat16 iteration."""

    def step(param, grad, state, t, settings):
        if param.size == 0:
            return
        shape, mu = param.shape or (1,), settings["momentum"]
        m = state["m"] = np.asarray(F(mu) * state.get("m", F(0)) + F(1 - mu) * grad)
        looks_ahead = settings["nesterov"] and fault != "Nesterov dropped"
        direction = F(mu) * m + F(1 - mu) * grad if looks_ahead else m
        rows = param.size // shape[-1] if fault == "wrong flattening axis" else shape[0]
        matrix = direction.reshape(rows, -1)
        shards = np.array_split(matrix, min(2, rows)) if fault == "shards apart" else [matrix]
        how = "fused" if fault == "bfloat16 iteration" else rounding
        result = np.vstack([_orthogonalised(one, settings, fault, how) for one in shards])
        lr, factor = settings["lr"], _shape_factor(shape, settings, fault)
        param *= F(1 - lr * settings["weight_decay"] * (factor if fault == "decay scaled" else 1))
        param -= F(lr * factor) * result.reshape(param.shape)

    return step
