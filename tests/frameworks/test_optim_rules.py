"""Each class of truestep.optim computes the rule that its arguments spell, as PyTorch's does."""

import inspect
import re

import pytest
import torch
from _truestep import kernels
from optim_runs import (
    CASES,
    IN_PYTORCH,
    Trace,
    make,
    new_params,
    params_of,
    run,
)
from truestep import optim, probe

BETAS = {"betas": (0.8, 0.9), "eps": 1e-3}
RULES = [
    ("SGD", {}, "torch.sgd lr=1e-3"),
    ("SGD", CASES["SGD"], "torch.sgd lr=0.1 momentum=0.9 dampening=0.25 weight_decay=0.1"),
    (
        "SGD",
        {"momentum": 0.5, "nesterov": True, "maximize": True},
        "torch.sgd momentum=0.5 nesterov=true maximize=true",
    ),
    ("Adagrad", CASES["Adagrad"], "torch.adagrad lr=0.1 lr_decay=0.1 initial_accumulator=0.25"),
    (
        "Adagrad",
        {"eps": 1e-3, "weight_decay": 0.1, "maximize": True},
        "torch.adagrad eps=1e-3 weight_decay=0.1 maximize=true",
    ),
    ("RMSprop", CASES["RMSprop"], "torch.rmsprop lr=0.1 momentum=0.5 centered=true"),
    (
        "RMSprop",
        {"alpha": 0.9, "eps": 1e-3, "weight_decay": 0.1, "maximize": True},
        "torch.rmsprop beta2=0.9 eps=1e-3 weight_decay=0.1 maximize=true",
    ),
    ("Adam", CASES["Adam"], "torch.adam lr=0.1 amsgrad=true weight_decay=0.1"),
    ("Adam", {"weight_decay": 0.1, "decoupled_weight_decay": True}, "torch.adamw weight_decay=0.1"),
    ("AdamW", {}, "torch.adamw"),
    ("AdamW", {**BETAS, "maximize": True}, "torch.adamw betas=0.8,0.9 eps=1e-3 maximize=true"),
    ("Adamix", {"gamma": 0.3}, "paper.adamix lr=1e-3 gamma=0.3"),
    ("Adamix", {"gamma": 0}, "paper.adamix lr=1e-3 gamma=0"),
    (
        "Adamix",
        {**BETAS, "amsgrad": True},
        "paper.adamix lr=1e-3 beta1=0.8 beta2=0.9 eps=1e-3 amsgrad=true",
    ),
    ("AdagradScalar", {}, "paper.adagrad-scalar lr=0.01"),
    (
        "AdagradScalar",
        {"norm_scope": "tensor", "eps": 0.5, "initial_accumulator_value": 2},
        "paper.adagrad-scalar lr=0.01 norm_scope=tensor eps=0.5 initial_accumulator=2",
    ),
    ("Lion", {}, "optax.lion lr=1e-4"),
    (
        "Lion",
        {"betas": (0.5, 0.7), "weight_decay": 2},
        "optax.lion lr=1e-4 b1=0.5 b2=0.7 weight_decay=2",
    ),
]


def words_of(rule):
    """All of them, with each number spelled in one way."""
    return re.sub(
        r"(?<==)\d\S*", lambda n: repr(float(n[0])), kernels.complete_rule(rule, "float32")
    )


@pytest.mark.parametrize(("name", "arguments", "rule"), RULES, ids=[row[2] for row in RULES])
def test_the_arguments_spell_the_rule_that_is_computed(verdict, name, arguments, rule):
    for library in [optim, torch.optim] if name in IN_PYTORCH else [optim]:
        params = new_params()
        optimizer = getattr(library, name)(params, **arguments)
        assert verdict(Trace(params).run(optimizer), rule) == "pass", library
    optimizer = getattr(optim, name)(params, **arguments)
    assert words_of(optimizer.rule(optimizer.param_groups[0])) == words_of(rule)


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("SGD", "torch.sgd momentum=0.9"),
        ("Adagrad", "torch.adagrad"),
        ("RMSprop", "torch.rmsprop"),
        ("Adam", "torch.adam"),
        ("AdamW", "torch.adamw"),
        ("Adamix", "paper.adamix"),
        ("AdagradScalar", "paper.adagrad-scalar"),
        ("Lion", "optax.lion"),
    ],
)
def test_each_class_passes_the_probe(name, rule):
    probe(getattr(optim, name), rule).assert_ok()


@pytest.mark.parametrize("fault", ["a count is reset", "state is lost", "another class"])
def test_the_oracle_would_see_a_fault_in_these_runs(verdict, fault):
    optimizer = make("Adam" if fault == "another class" else "AdamW", amsgrad=False)
    params = params_of(optimizer)
    trace = Trace(params).run(optimizer, [1, 2])
    if fault != "another class":
        optimizer.state[params[1]]["step" if "count" in fault else "exp_avg"].zero_()
    decay = optimizer.defaults["weight_decay"]
    assert verdict(trace.run(optimizer, [3]), f"torch.adamw lr=0.1 weight_decay={decay}") == "fail"


@pytest.mark.parametrize("name", IN_PYTORCH)
def test_the_signature_the_groups_and_the_state_are_pytorchs(name):
    ours, theirs = getattr(optim, name), getattr(torch.optim, name)

    def arguments(cls):
        found = inspect.signature(cls).parameters.values()
        return [(p.name, p.kind, p.default) for p in found if p.kind != p.VAR_KEYWORD]

    def outline(cls):
        saved = run(cls(new_params(), **CASES[name])).state_dict()
        arrays = {
            (j, k): (x.dtype, x.shape) for j, s in saved["state"].items() for k, x in s.items()
        }
        return saved["param_groups"], arrays

    assert arguments(ours) == arguments(theirs)
    assert outline(ours) == outline(theirs)
