"""A small real training job, and faults to plant in it."""

import copy
import sys

import torch
from torch import nn

ADAM = sys.modules["torch.optim.adam"]  # torch.optim deletes the attribute


def network(seed=0):
    """The first weight is large enough to be sampled, and no vector width divides its size."""
    torch.manual_seed(seed)
    return nn.Sequential(nn.Linear(37, 29), nn.Tanh(), nn.Linear(29, 3))


def loss_of(model):
    first = next(model.parameters())
    inputs = torch.randn(8, 37).to(first)
    labels = torch.randint(3, (8,)).to(first.device)
    return nn.functional.cross_entropy(model(inputs).float(), labels)


def train(model, optimizer, steps, scheduler=None):
    for _ in range(steps):
        optimizer.zero_grad()
        loss_of(model).backward()
        optimizer.step()
        if scheduler is not None:
            scheduler.step()


def adamw(model, **options):
    return torch.optim.AdamW(model.parameters(), **{"lr": 0.01} | options)


def started(steps=4, **options):
    model = network()
    optimizer = adamw(model, **options)
    train(model, optimizer, steps)
    return model, optimizer


def checkpoint(model, optimizer):
    return copy.deepcopy((model.state_dict(), optimizer.state_dict()))


def restore(saved, model, optimizer=None):
    weights, state = copy.deepcopy(saved)
    model.load_state_dict(weights)
    if optimizer is not None:
        optimizer.load_state_dict(state)


def reset_counters(optimizer):
    for state in optimizer.state.values():
        state["step"].zero_()


def skipping_its_tail(kernel):
    """PyTorch's Adam kernel, but the last element of each large tensor keeps its value."""

    def faulty(params, *arguments, **options):
        shards = [p.to_local() if hasattr(p, "to_local") else p for p in params]
        tails = [(p.view(-1), p.view(-1)[-1].clone()) for p in shards if p.numel() > 500]
        kernel(params, *arguments, **options)
        for flat, old in tails:
            flat[-1] = old

    return faulty


def with_eps(kernel, eps):
    return lambda *arguments, **options: kernel(*arguments, **options | {"eps": eps})


def totals(report):
    (entry,) = report.data["optimizers"]
    return entry


def found_in(report):
    return [(one["verdict"], one["id"]) for one in report.data["findings"]]
