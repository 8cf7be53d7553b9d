"""AdamW with quantised state as a NumPy step function, with one fault at a time."""

import numpy as np
from _truestep import core

F = np.float32


def _blocks(values, length):
    return np.pad(values, (0, -len(values) % length)).reshape(-1, length)


class Store:
    def __init__(self, rule, fault, never_negative):
        self.codec, self.fault = core.Rule(rule).codec, fault
        self.book = F(self.codec.book(never_negative and fault != "signed book for v"))
        self.is_bitsandbytes = rule.startswith("bitsandbytes")
        self.scales = None

    def _scales_of(self, values):
        length = self.codec.block_size
        sizes = values if self.fault == "maximum without abs" else abs(values)
        largest = _blocks(sizes, length).max(axis=1)
        if self.fault == "tail scaled by the last 256":
            largest[-1] = sizes[-length:].max()
        return np.maximum(largest, F(0 if self.is_bitsandbytes else 1e-12)) / self.book[-1]

    def _codes_of(self, z, t):
        if self.is_bitsandbytes != (self.fault == "grid and nearest swapped"):
            z = np.floor((np.clip(z, -1, 1) + F(1)) * F(32767.5) + F(0.5)) / F(32767.5) - F(1)
        codes = np.searchsorted((self.book[:-1] + self.book[1:]) / F(2), z, side="right")
        if self.fault == "rounding down":
            codes = np.searchsorted(self.book, z, side="right") - 1
        codes += self.fault == "all codes off by one"
        if self.fault == "one code off once" and t == 2:
            codes[777] += -1 if codes[777] > 0 else 1
        return np.clip(codes, 0, len(self.book) - 1)

    def put(self, values, t):
        own = self._scales_of(values)
        earlier = own if self.scales is None else self.scales
        used = earlier if self.fault.startswith("stale scale") else own
        self.kept, self.scales = earlier if self.fault == "stale scale" else own, own
        divisors = np.repeat(used, self.codec.block_size)[: len(values)]
        self.codes = self._codes_of(np.where(divisors == 0, F(0), values / divisors), t)
        if self.fault == "sign fix-up":
            self.codes -= (self.book[self.codes] == 0) & (values < 0)
        self.values = (
            self.book[self.codes] * np.repeat(self.kept, self.codec.block_size)[: len(values)]
        )
        if self.fault == "unquantised state kept":
            self.values = values

    def shown_codes(self):
        if not self.codec.is_float8:
            return self.codes.astype(np.uint8)
        import ml_dtypes

        return self.book[self.codes].astype(ml_dtypes.float8_e4m3fn)


def adamw(rule, fault, shown):
    """The state is `shown` as codes or values, or is hidden."""
    codec = core.Rule(rule).codec

    def keep(state, name, values, t):
        if codec.quantises(values.size):
            stores = state.setdefault("stores", {})
            store = stores.get(name) or stores.setdefault(name, Store(rule, fault, name == "v"))
            store.put(values, t)
            values = store.values
            if shown == "codes":
                state[name], state[f"{name}_scale"] = store.shown_codes(), store.kept
        if shown == "values" or (shown == "codes" and not codec.quantises(values.size)):
            state[name] = values
        state[f"own {name}"] = values
        return values

    def step(param, grad, state, t, settings):
        lr, beta1, beta2 = (settings[key] for key in ("lr", "beta1", "beta2"))
        g = grad.reshape(-1)
        m = F(beta1) * state.get("own m", F(0)) + F(1 - beta1) * g
        v = F(beta2) * state.get("own v", F(0)) + F(1 - beta2) * g * g
        stored = keep(state, "m", m, t), keep(state, "v", v, t)
        if fault == "update from quantised moments":
            m, v = stored
        if settings.get("amsgrad"):
            raise NotImplementedError("it has no amsgrad")
        move = m / F(1 - beta1**t) / (np.sqrt(v / F(1 - beta2**t)) + F(settings["eps"]))
        param *= F(1 - lr * settings["weight_decay"])
        param -= F(lr) * move.reshape(param.shape)

    return step
