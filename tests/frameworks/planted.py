"""AdamW as a torch.optim class of our own, with a switch for each fault."""

import torch


def as_if_contiguous(tensor):
    return tensor.as_strided(tensor.shape, torch.empty(tensor.shape).stride())


def rounded_at_random(wide, generator):
    noise = torch.randint(2**16, wide.shape, generator=generator, dtype=torch.int32)
    return ((wide.view(torch.int32) + noise) & -(2**16)).view(torch.float32)


class AdamW(torch.optim.Optimizer):
    _step_supports_amp_scaling = True

    def __init__(self, params, lr, betas, eps, weight_decay, amsgrad=False, fault=None, noise=None):
        settings = {"lr": lr, "betas": betas, "eps": eps, "weight_decay": weight_decay}
        super().__init__(params, settings | {"amsgrad": amsgrad})
        self.fault, self.noise = fault, noise
        self.first_groups = [dict(group) for group in self.param_groups]
        self.calls = self.tensor_steps = 0
        self.powers = {}
        self.is_idle = False

    def state_dict(self):
        saved = super().state_dict()
        return saved | {"exact": saved["state"]}

    def load_state_dict(self, saved):
        super().load_state_dict(saved)
        for param, j in zip(self.param_groups[0]["params"], saved["exact"], strict=False):
            own = self.state[param] = dict(saved["exact"][j])
            if self.fault == "state cast down on load":
                own |= {key: own[key].bfloat16().float() for key in ("exp_avg", "exp_avg_sq")}
            if self.fault == "counter not loaded":
                own["step"] = 0

    @torch.no_grad()
    def step(self):
        has_scale = getattr(self, "grad_scale", None) is not None
        dropped_by = "overflow flag dropped " + ("with a scale" if has_scale else "without a scale")
        if getattr(self, "found_inf", 0) and self.fault != dropped_by:
            return
        work = [
            (param, k)
            for k, group in enumerate(self.param_groups)
            for param in group["params"]
            if param.grad is not None
        ]
        self.is_idle |= not work and self.fault == "no-op after an empty step"
        if self.is_idle or not work:
            return
        if self.fault == "a trailing empty tensor cancels" and work[-1][0].numel() == 0:
            return
        self.calls += 1
        for param, k in work:
            groups = self.param_groups
            if self.fault == "settings read at construction":
                groups = self.first_groups
            group = groups[0 if self.fault == "one group serves all" else k]
            if self.fault == "only the first dtype" and param.dtype != work[0][0].dtype:
                continue
            self.update(param, group)

    def count(self, state):
        state["step"] = state.get("step", 0) + 1
        self.tensor_steps += 1
        if self.fault == "one counter serves the group":
            return self.calls
        if self.fault == "counter advanced per tensor":
            return self.tensor_steps
        if self.fault == "the counter passes through the default dtype":
            state["step"] = int(torch.tensor(float(state["step"])))
        if self.fault == "the counter wraps around":
            return state["step"] % 2**16 or 1
        return min(state["step"], 256) if self.fault == "16-bit counter" else state["step"]

    def update(self, param, group):
        state, grad = self.state[param], param.grad
        if grad.is_sparse and self.fault == "sparse gradients skipped":
            return
        if param.numel() > 2**22 and self.fault == "large tensors skipped":
            return
        grad = grad.to_dense()
        wide = torch.promote_types(param.dtype, torch.float32)
        for name in ["exp_avg", "exp_avg_sq"] + ["max_exp_avg_sq"] * group["amsgrad"]:
            state.setdefault(name, torch.zeros(param.shape, dtype=wide, device=param.device))
        t, (beta1, beta2) = self.count(state), group["betas"]
        powers = beta1**t, beta2**t
        if self.fault == "stale cached powers":
            old = self.powers.get(id(param), (1, 1))
            powers = self.powers[id(param)] = old[0] * beta1, old[1] * beta2
        arrays = {"param": param.data, "grad": grad, "state": state["exp_avg"]}
        for name, array in arrays.items():
            if self.fault == f"{name} strides ignored":
                arrays[name] = as_if_contiguous(array)
        x, g, m = arrays.values()
        if self.fault == "alignment assumed" and x.data_ptr() % 16:
            x = x.as_strided(x.shape, x.stride(), x.storage_offset() - 1)
        scale = getattr(self, "grad_scale", None) or 1
        g = g.to(wide) / (scale**2 if self.fault == "unscaled twice" else scale)
        m.mul_(beta1).add_((1 - beta1) * g)
        v = state["exp_avg_sq"].mul_(beta2).add_((1 - beta2) * g * g)
        if group["amsgrad"]:
            largest = torch.maximum(state["max_exp_avg_sq"], v, out=state["max_exp_avg_sq"])
            v = v if self.fault == "amsgrad accepted and unused" else largest
        move = group["lr"] * (m / (1 - powers[0]) / ((v / (1 - powers[1])).sqrt() + group["eps"]))
        decayed = x.to(wide) * (1 - group["lr"] * group["weight_decay"])
        if self.fault == "decay outside the stochastic rounding":
            decayed = decayed.to(x.dtype).to(wide)
        if self.fault == "the same noise for every tensor":
            self.noise.manual_seed(t)
        is_random = self.noise is not None and x.dtype == torch.bfloat16
        x.copy_(rounded_at_random(decayed - move, self.noise) if is_random else decayed - move)
        if self.fault == "gradient overwritten":
            grad.copy_(move)
