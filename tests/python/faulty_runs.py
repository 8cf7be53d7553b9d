"""Runs of float32 optimizers with random faults. None of this shares code with the oracle."""

from dataclasses import dataclass, field

import numpy as np

F = np.float32
RULES = {
    "torch.adamw": {"lr": 1e-3, "beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "weight_decay": 0.1},
    "torch.rmsprop": {"lr": 1e-2, "beta2": 0.99, "eps": 1e-8, "weight_decay": 0.0},
    "torch.sgd": {"lr": 0.1, "momentum": 0.9, "weight_decay": 0.01},
}
STATE = {"torch.adamw": ("m", "v"), "torch.rmsprop": ("v",), "torch.sgd": ("buffer",)}

# For each fault: the setting or state that a rule must have for it, and the ids that tell the
# truth about it. Those with none are not in the catalogue.
FAULTS = {
    "eps under the root": ("eps", {"formula/eps"}),
    "eps before the correction": ("m", {"formula/eps-scale"}),
    "no correction": ("m", {"formula/correction"}),
    "counter ahead": ("m", {"counter/offset"}),
    "ascent": ("lr", {"formula/direction"}),
    "other lr": ("lr", {"setting/lr"}),
    "other eps": ("eps", {"setting/eps"}),
    "other beta1": ("beta1", {"setting/beta1"}),
    "other beta2": ("beta2", {"setting/beta2"}),
    "other momentum": ("momentum", {"setting/momentum"}),
    "lr in bfloat16": ("lr", {"setting/lr-rounded"}),
    "no decay": ("m", {"formula/decay"}),
    "no decay on the bias": ("m", {"setting/weight-decay-ignored-in-some-tensors"}),
    "schedule": ("lr", {"setting/lr-schedule"}),
    "scaled gradient": ("lr", {"gradient/scale"}),
    "clipped values": ("lr", {"gradient/clipped"}),
    "clipped norm": ("lr", {"gradient/clipped-norm"}),
    "v in bfloat16": ("v", {"arithmetic/state-format"}),
    "state lost": ("lr", {"state/lost"}),
    "step skipped": ("lr", {"counter/skipped-steps", "formula/skipped-update"}),
    "tail skipped": ("lr", {"index/tail", "index/last-element", "formula/skipped-update"}),
    "state swapped": ("m", {"state/swapped"}),
    "state not copied": ("lr", {"state/not-copied"}),
    "eps is a floor": ("eps", {"formula/eps"}),
    "stale divisor": ("v", set()),
    "v of the surprise": ("m", set()),
    "cautious mask": ("lr", {"formula/skipped-update"}),
    "clamped update": ("lr", set()),
    "centred gradient": ("lr", set()),
    "noisy update": ("lr", set()),
    "other power": ("v", set()),
    "one bad value": ("lr", set()),
}


def bfloat16(x):
    bits = np.asarray(x, F).view(np.uint32)
    return ((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000).view(F)


@dataclass
class Case:
    seed: int
    rule: str = ""
    faults: list = field(default_factory=list)
    trace: dict = field(default_factory=dict)

    @property
    def true_ids(self):
        return set().union(*(FAULTS[fault][1] for fault in self.faults))


class Optimizer:
    def __init__(self, dialect, faults, steps, random):
        self.dialect, self.has, self.random = dialect, faults.__contains__, random
        self.settings = dict(RULES[dialect])
        others = {
            "lr": self.settings["lr"] * random.choice([0.5, 1.002, 1.01, 3]),
            "eps": random.choice([1e-7, 1e-6, 1e-4]),
            "beta1": random.choice([0.8, 0.95]),
            "beta2": random.choice([0.95, 0.98, 0.9991]),
            "momentum": random.choice([0.5, 0.95]),
        }
        self.settings |= {key: value for key, value in others.items() if self.has(f"other {key}")}
        if self.has("lr in bfloat16"):
            self.settings["lr"] = float(bfloat16(self.settings["lr"]))
        self.event = random.integers(2, max(steps, 2) + 1)
        self.period = random.choice([50, 1000])
        self.count = int(self.has("counter ahead"))

    def gradients(self, grads, size):
        if self.has("clipped values"):
            grads = {name: np.clip(g, -F(size), F(size)) for name, g in grads.items()}
        if self.has("clipped norm"):
            norm = np.sqrt(sum((g * g).sum() for g in grads.values()))
            grads = {
                name: g * min(F(1), F(2 * size) / (norm + F(1e-6))) for name, g in grads.items()
            }
        if self.has("centred gradient"):
            grads = {name: g - g.mean() for name, g in grads.items()}
        return {name: -g if self.has("ascent") else g for name, g in grads.items()}

    def divisor(self, state, g, correction):
        beta2, eps = self.settings["beta2"], F(self.settings["eps"])
        old = state["v"]
        new = g - state["m"] if self.has("v of the surprise") else g
        state["v"] = F(beta2) * old + F(1 - beta2) * new * new
        if self.has("v in bfloat16"):
            state["v"] = bfloat16(state["v"])
        v = old if self.has("stale divisor") and old.all() else state["v"]
        if self.has("eps under the root"):
            return np.sqrt(v / correction + eps)
        if self.has("eps before the correction"):
            return (np.sqrt(v) + eps) / np.sqrt(correction)
        root = (v / correction) ** F(0.499) if self.has("other power") else np.sqrt(v / correction)
        return np.maximum(root, eps) if self.has("eps is a floor") else root + eps

    def direction(self, state, x, g):
        s = self.settings
        if self.dialect == "torch.sgd":
            state["buffer"] = F(s["momentum"]) * state["buffer"] + (g + F(s["weight_decay"]) * x)
            return state["buffer"]
        if self.dialect == "torch.rmsprop":
            return g / self.divisor(state, g, F(1))
        state["m"] = F(s["beta1"]) * state["m"] + F(1 - s["beta1"]) * g
        c1, c2 = (F(1 - s[beta] ** self.count) for beta in ("beta1", "beta2"))
        if self.has("no correction"):
            c1 = c2 = F(1)
        return state["m"] / c1 / self.divisor(state, g, c2)

    def moved(self, name, t, state, x, g):
        d = self.direction(state, x, g)
        if self.has("cautious mask"):
            d = d * (d * g > 0)
        if self.has("clamped update"):
            d = np.clip(d, -np.abs(d).mean(), np.abs(d).mean())
        if self.has("noisy update"):
            d = d * (1 + F(1e-3) * self.random.standard_normal(d.shape, F))
        lr = self.settings["lr"]
        if self.has("schedule"):
            lr *= (1 + np.cos(np.pi * (t - 1) / self.period)) / 2
        is_exempt = self.has("no decay") or (self.has("no decay on the bias") and name == "bias")
        decay = 0 if self.dialect != "torch.adamw" or is_exempt else self.settings["weight_decay"]
        return x - F(lr * decay) * x - F(lr) * d

    def step(self, t, params, states, grads):
        if self.has("step skipped") and t == self.event:
            return
        self.count += 1
        for name, x in params.items():
            before = states[name]
            state = dict(before)
            if self.has("state lost") and t == self.event:
                state = {key: np.zeros_like(x) for key in state}
            new = self.moved(name, t, state, x, grads[name])
            if self.has("one bad value") and t == self.event:
                new[0] += F(1e-3)
            if self.has("tail skipped"):
                tail = np.arange(x.size) >= x.size - x.size % 8
                new = np.where(tail, x, new)
                state = {key: np.where(tail, before[key], state[key]) for key in state}
            params[name], states[name] = new, state


def faulty_case(seed, faults=None, dialect=None, steps=None, shows_state=None, size=None):
    """What is not given is drawn from the seed."""
    random = np.random.default_rng(seed)
    dialect = dialect or random.choice(["torch.adamw", *RULES]).item()
    steps = steps or random.choice([1, 2, 3, random.integers(1, 31), random.integers(1, 31)]).item()
    shows_state = random.random() < 0.5 if shows_state is None else shows_state
    if faults is None:
        parts = {*RULES[dialect], *STATE[dialect]}
        possible = [fault for fault, (part, _) in FAULTS.items() if part in parts]
        faults = random.choice(possible, random.choice([1, 1, 2]), replace=False).tolist()
    optimizer = Optimizer(dialect, faults, steps, random)
    size = size or random.choice([1e-4, 1e-2, 1])
    scale = F(random.choice([4, 8, 65536]) if "scaled gradient" in faults else 1)
    lengths = {"weight": random.choice([35, 300]), "bias": 21}
    params = {name: F(0.05) * random.standard_normal(n, F) for name, n in lengths.items()}
    states = {name: {key: 0 * x for key in STATE[dialect]} for name, x in params.items()}

    trace = {name: {"param": [], "grad": []} for name in params}
    for t in range(steps + 1):
        if t > 0:
            grads = {name: F(size) * random.standard_normal(n, F) for name, n in lengths.items()}
            optimizer.step(t, params, states, optimizer.gradients(grads, size))
        for name, arrays in trace.items():
            shown = {"param": params[name]} | (states[name] if shows_state else {})
            for key, array in (shown | ({"grad": grads[name] * scale} if t > 0 else {})).items():
                arrays.setdefault(key, []).append(array)

    first = STATE[dialect][0]
    for arrays in trace.values() if shows_state else ():
        if "state not copied" in faults:
            arrays[first][1:] = [arrays[first][-1]] * steps
        if "state swapped" in faults:
            arrays["m"], arrays["v"] = arrays["v"], arrays["m"]
    rule = " ".join([dialect, *(f"{key}={value}" for key, value in RULES[dialect].items())])
    return Case(seed, rule, faults, trace)
