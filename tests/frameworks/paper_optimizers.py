"""The optimizers of examples/rules, written in PyTorch's usual style, and a slip in each."""

import math

import torch


class PerTensor(torch.optim.Optimizer):
    @torch.no_grad()
    def step(self, closure=None):
        for group in self.param_groups:
            for p in group["params"]:
                if p.grad is None:
                    continue
                state = self.state[p]
                if not state:
                    state.update(self.start(p), step=0)
                state["step"] += 1
                self.update(p, p.grad, state, group)


def zeros(p, *names):
    return {name: torch.zeros_like(p) for name in names}


class DiffGrad(PerTensor):
    def __init__(self, params, lr=1e-3, betas=(0.9, 0.999), eps=1e-8):
        super().__init__(params, {"lr": lr, "betas": betas, "eps": eps})

    def start(self, p):
        return zeros(p, "exp_avg", "exp_avg_sq", "previous_grad")

    def friction(self, change):
        return torch.sigmoid(change.abs())

    def update(self, p, grad, state, group):
        beta1, beta2 = group["betas"]
        exp_avg, exp_avg_sq = state["exp_avg"], state["exp_avg_sq"]
        exp_avg.mul_(beta1).add_(grad, alpha=1 - beta1)
        exp_avg_sq.mul_(beta2).addcmul_(grad, grad, value=1 - beta2)
        friction = self.friction(state["previous_grad"] - grad)
        state["previous_grad"] = grad.clone()
        correction1, correction2 = 1 - beta1 ** state["step"], 1 - beta2 ** state["step"]
        denom = (exp_avg_sq.sqrt() / math.sqrt(correction2)).add_(group["eps"])
        p.addcdiv_(exp_avg * friction, denom, value=-group["lr"] / correction1)


class DiffGradWithoutAbs(DiffGrad):
    def friction(self, change):
        return torch.sigmoid(change)


class AdaMod(PerTensor):
    def __init__(self, params, lr=1e-3, betas=(0.9, 0.999), beta3=0.9999, eps=1e-8):
        super().__init__(params, {"lr": lr, "betas": betas, "beta3": beta3, "eps": eps})

    def start(self, p):
        return zeros(p, "exp_avg", "exp_avg_sq", "exp_avg_lr")

    def memory(self, group):
        return group["beta3"]

    def update(self, p, grad, state, group):
        beta1, beta2 = group["betas"]
        beta3 = self.memory(group)
        exp_avg, exp_avg_sq = state["exp_avg"], state["exp_avg_sq"]
        exp_avg.mul_(beta1).add_(grad, alpha=1 - beta1)
        exp_avg_sq.mul_(beta2).addcmul_(grad, grad, value=1 - beta2)
        correction1, correction2 = 1 - beta1 ** state["step"], 1 - beta2 ** state["step"]
        denom = (exp_avg_sq / correction2).sqrt_().add_(group["eps"])
        rates = torch.full_like(denom, group["lr"]).div_(denom)
        state["exp_avg_lr"].mul_(beta3).add_(rates, alpha=1 - beta3)
        p.addcmul_(torch.min(rates, state["exp_avg_lr"]), exp_avg, value=-1 / correction1)


class AdaModWithBeta2(AdaMod):
    def memory(self, group):
        return group["betas"][1]


class Madgrad(PerTensor):
    def __init__(self, params, lr=1e-2, momentum=0.9, eps=1e-6):
        super().__init__(params, {"lr": lr, "momentum": momentum, "eps": eps})

    def start(self, p):
        return zeros(p, "s", "grad_sum_sq") | {"x0": p.detach().clone()}

    def weight(self, lr, step):
        return lr * math.sqrt(step)

    def update(self, p, grad, state, group):
        weight = self.weight(group["lr"], state["step"])
        c = 1 - group["momentum"]
        state["s"].add_(grad, alpha=weight)
        state["grad_sum_sq"].addcmul_(grad, grad, value=weight)
        rms = state["grad_sum_sq"].pow(1 / 3).add_(group["eps"])
        z = state["x0"].addcdiv(state["s"], rms, value=-1)
        p.mul_(1 - c).add_(z, alpha=c)


class MadgradOneStepAhead(Madgrad):
    """The paper's sqrt(k + 1), with a count that already starts at 1."""

    def weight(self, lr, step):
        return lr * math.sqrt(step + 1)


class Adopt(PerTensor):
    def __init__(self, params, lr=1e-3, betas=(0.9, 0.9999), eps=1e-6):
        super().__init__(params, {"lr": lr, "betas": betas, "eps": eps})

    def start(self, p):
        return zeros(p, "exp_avg", "exp_avg_sq")

    def move(self, p, grad, state, group):
        bound = (state["step"] - 1) ** 0.25
        denom = state["exp_avg_sq"].sqrt().clamp_(min=group["eps"])
        state["exp_avg"].lerp_(grad.div(denom).clamp_(-bound, bound), 1 - group["betas"][0])
        p.add_(state["exp_avg"], alpha=-group["lr"])

    def measure(self, grad, state, group):
        beta2 = group["betas"][1]
        state["exp_avg_sq"].mul_(beta2).addcmul_(grad, grad, value=1 - beta2)

    def later_step(self, p, grad, state, group):
        self.move(p, grad, state, group)
        self.measure(grad, state, group)

    def update(self, p, grad, state, group):
        if state["step"] == 1:
            state["exp_avg_sq"].addcmul_(grad, grad)
        else:
            self.later_step(p, grad, state, group)


class AdoptInAdamsOrder(Adopt):
    def later_step(self, p, grad, state, group):
        self.measure(grad, state, group)
        self.move(p, grad, state, group)


class AdaNorm(PerTensor):
    def __init__(self, params, lr=1e-3, betas=(0.9, 0.999), gamma=0.95, eps=1e-8):
        super().__init__(params, {"lr": lr, "betas": betas, "gamma": gamma, "eps": eps})

    def start(self, p):
        return zeros(p, "exp_avg", "exp_avg_sq") | {"exp_grad_norm": p.new_zeros(())}

    def to_square(self, grad, corrected):
        return grad

    def update(self, p, grad, state, group):
        beta1, beta2 = group["betas"]
        exp_avg, exp_avg_sq = state["exp_avg"], state["exp_avg_sq"]
        norm = torch.linalg.vector_norm(grad)
        usual = state["exp_grad_norm"].mul_(group["gamma"]).add_(norm, alpha=1 - group["gamma"])
        corrected = grad * (usual / norm) if usual > norm else grad
        exp_avg.mul_(beta1).add_(corrected, alpha=1 - beta1)
        squared = self.to_square(grad, corrected)
        exp_avg_sq.mul_(beta2).addcmul_(squared, squared, value=1 - beta2)
        correction1, correction2 = 1 - beta1 ** state["step"], 1 - beta2 ** state["step"]
        denom = (exp_avg_sq.sqrt() / math.sqrt(correction2)).add_(group["eps"])
        p.addcdiv_(exp_avg, denom, value=-group["lr"] / correction1)


class AdaNormCorrectingBothMoments(AdaNorm):
    def to_square(self, grad, corrected):
        return corrected
