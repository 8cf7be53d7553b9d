"""What the tests of truestep.optim share: seeded runs, their bits, and their traces."""

import torch
from truestep import optim

SHAPES = (7, 19), (67,), ()

# Between them these have every state array, and every class.
CASES = {
    "SGD": {"lr": 0.1, "momentum": 0.9, "dampening": 0.25, "weight_decay": 0.1},
    "Adagrad": {"lr": 0.1, "lr_decay": 0.1, "initial_accumulator_value": 0.25},
    "RMSprop": {"lr": 0.1, "momentum": 0.5, "centered": True},
    "Adam": {"lr": 0.1, "amsgrad": True, "weight_decay": 0.1},
    "AdamW": {"lr": 0.1},
    "Adamix": {"lr": 0.1, "gamma": 0.3},
    "AdagradScalar": {"lr": 0.1},
    "Lion": {"lr": 0.1},
}
IN_PYTORCH = [name for name in CASES if hasattr(torch.optim, name)]
# PyTorch cannot load a full state_dict whose tensors are all scalars, as AdagradScalar's are.
SHARDED_RESUMES = [
    *(("AdamW", route) for route in ("direct", "sharded", "full")),
    *(("AdagradScalar", route) for route in ("direct", "sharded")),
]


def noise(shape, seed):
    """Over several decades, so that eps and the decay both show."""
    random = torch.Generator().manual_seed(seed)
    values = torch.randn(shape, generator=random, dtype=torch.float64)
    return values * 10 ** (-3 * torch.rand(shape, generator=random, dtype=torch.float64))


def new_params(dtype=torch.float32, shapes=SHAPES, device="cpu"):
    return [torch.nn.Parameter(noise(s, j).to(device, dtype)) for j, s in enumerate(shapes)]


def make(name, params=None, **options):
    return getattr(optim, name)(params or new_params(), **CASES[name] | options)


def params_of(optimizer):
    return [param for group in optimizer.param_groups for param in group["params"]]


def give_gradients(params, t):
    for j, param in enumerate(params):
        param.grad = noise(param.shape, 1000 * t + j).to(param)


def run(optimizer, steps=(1, 2, 3)):
    for t in steps:
        give_gradients(params_of(optimizer), t)
        optimizer.step()
    return optimizer


def bits_of(tensor):
    flat = (
        tensor.detach().cpu().resolve_neg().flatten().clone(memory_format=torch.contiguous_format)
    )
    return tensor.dtype, tensor.shape, flat.view(torch.uint8).numpy().tobytes()


def bits(optimizer):
    """Of every parameter and all of its state."""
    return [
        {key: bits_of(x) for key, x in {"param": p, **optimizer.state.get(p, {})}.items()}
        for p in params_of(optimizer)
    ]


def whole(tensor):
    tensor = tensor.detach()
    return (tensor.full_tensor() if hasattr(tensor, "full_tensor") else tensor).clone()


class Trace:
    """A run from its first step, with hidden state, so that a wrong count or lost state shows."""

    def __init__(self, params):
        self.params = list(params)
        self.rows = {f"{j}/param": [whole(param)] for j, param in enumerate(self.params)}

    def step(self, optimizer, **settings):
        """`settings` are recorded for every parameter."""
        stepped = {j: p for j, p in enumerate(self.params) if p.grad is not None}
        for j, param in stepped.items():
            self.rows.setdefault(f"{j}/grad", []).append(whole(param.grad))
            for name, value in settings.items():
                value = torch.tensor(value, dtype=torch.float64)
                self.rows.setdefault(f"{j}/settings/{name}", []).append(value)
        optimizer.step()
        for j, param in stepped.items():
            self.rows[f"{j}/param"].append(whole(param))

    def run(self, optimizer, steps=range(1, 7)):
        for t in steps:
            give_gradients(params_of(optimizer), t)
            self.step(optimizer)
        return self

    def save(self, file, rule=None):
        from safetensors.torch import save_file  # which the GPU kit does without

        arrays = {name: torch.stack(rows) for name, rows in self.rows.items()}
        save_file(arrays, file, rule and {"rule": rule})
        return file
