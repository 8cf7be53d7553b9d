"""How much longer `check` takes to call a cause unknown than to pass, on one thread."""

import time

import numpy as np
import numpy.typing as npt
import truestep

Trace = dict[str, npt.NDArray[np.float32]]
F = np.float32
# Elements, steps, and the step at which the fault begins.
CASES = (441, 24, 1), (65536, 24, 1), (2**20, 3, 1), (20, 5000, 4900), (4096, 1000, 900)


def adamw(size: int, steps: int, noisy_from: int, shows_state: bool) -> Trace:
    random = np.random.default_rng(0)
    x = F(0.05) * random.standard_normal(size, F)
    m = v = np.zeros_like(x)
    grads = F(0.01) * random.standard_normal((steps, size), F)
    rows = [(x, m, v)]
    for t, g in enumerate(grads, start=1):
        m, v = F(0.9) * m + F(0.1) * g, F(0.999) * v + F(0.001) * g * g
        d = m / F(1 - 0.9**t) / (np.sqrt(v / F(1 - 0.999**t)) + F(1e-8))
        if t >= noisy_from:
            d *= 1 + F(0.05) * random.standard_normal(size, F)
        x = x - F(1e-5) * x - F(1e-3) * d
        rows.append((x, m, v))
    names = ("param", "m", "v") if shows_state else ("param",)
    return {"grad": grads} | dict(zip(names, np.stack(rows, axis=1), strict=False))


def seconds(trace: Trace, verdict: str) -> float:
    times = []
    for _ in range(5):
        start = time.process_time()
        report = truestep.check(trace, "torch.adamw", evidence=False)
        times.append(time.process_time() - start)
        if report.verdict != verdict or report.causes:
            raise SystemExit(f"not the case that was meant:\n{report}")
    return min(times)


if __name__ == "__main__":
    for size, steps, start in CASES:
        for shows_state in False, True:
            passing = seconds(adamw(size, steps, steps + 1, shows_state), "pass")
            failing = seconds(adamw(size, steps, start, shows_state), "fail")
            print(f"{size} x {steps}, state shown: {shows_state}: {failing / passing:.1f}")
