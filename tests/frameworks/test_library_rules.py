"""The rules in rules/library against their classes. The survey runs whole probes of them all."""

import importlib
import inspect

import pytest
import torch
import truestep as ts
from _truestep import core
from drivers import keras
from truestep.survey.entries import OPTIONS
from watched_job import network, train

FORMULAS = {one.name: one.source for one in core.dialects() if not one.is_on_axes}
# The rules state the newest releases, and these have changed since the ones that CI has.
CHANGED = {"optax.yogi"}


def named(*libraries):
    return [name for name in FORMULAS if name.startswith(libraries) and name not in CHANGED]


def class_of(name):
    module, _, attribute = FORMULAS[name].rpartition(".")
    if not hasattr(importlib.import_module(module), attribute):
        pytest.skip(f"this release has no {FORMULAS[name]}")
    return getattr(importlib.import_module(module), attribute)


ON_PYTORCH = named("torch.", "timm.", "optimi.", "schedulefree.")
MUONS = ["torch.muon", "timm.muon"]


@pytest.mark.parametrize("name", ON_PYTORCH + named("optax.", "keras."))
def test_each_class_steps_as_its_rule_at_loud_settings(name):
    keras.config.set_floatx("float32")
    report = ts.probe(
        class_of(name),
        name,
        only="formula/loud",
        options=OPTIONS.get(name),
        state=True,
        writes_gradient=True,
    )
    assert (report.data["outside"], report.verdict) == (0, "inconclusive"), report
    assert report.data["checked"] > report.data["unjudged"], report


def watched(name):
    model = network()
    optimizer = class_of(name)(model.parameters(), lr=0.01, **OPTIONS.get(name, {}))
    if hasattr(optimizer, "train"):
        optimizer.train()
    if name.endswith("closure"):
        optimizer.register_step_pre_hook(lambda _, args, kwargs: ((*args, lambda: None), kwargs))
    with ts.watch(model, every=1) as watch:
        train(model, optimizer, 8)
    return watch.report()


@pytest.mark.parametrize("name", sorted({*ON_PYTORCH} - {"torch.sparseadam", *MUONS}))
@pytest.mark.sliced
def test_watch_needs_no_rule(name):
    report = watched(name)
    assert report.verdict == ("inconclusive" if name.endswith("closure") else "pass"), report
    assert "must show" not in " ".join(report.text.split())


@pytest.mark.parametrize("name", MUONS)
@pytest.mark.parametrize("factor", [1, 0.999])
def test_watch_judges_a_muons_buffer_and_says_what_it_cannot(name, factor, monkeypatch):
    right = inspect.unwrap(class_of(name).step)

    @torch.no_grad()
    def step(self):
        right(self)
        self.state[model.weight]["momentum_buffer"].mul_(factor)

    monkeypatch.setattr(class_of(name), "step", step)
    torch.manual_seed(0)
    model = torch.nn.Linear(24, 16, bias=False)
    optimizer = class_of(name)(model.parameters(), adjust_lr_fn="original")
    with ts.watch(model) as watch:
        for _ in range(3):
            optimizer.zero_grad()
            model(torch.randn(32, 24)).square().sum().backward()
            optimizer.step()
    report = watch.report()
    assert report.verdict == ("inconclusive" if factor == 1 else "fail"), report
    assert ("dense matrix" in report.data["reason"]) == (factor == 1)


def test_watch_follows_sparse_adam():
    model = torch.nn.Embedding(30, 8, sparse=True)
    optimizer = torch.optim.SparseAdam(model.parameters())
    with ts.watch(model, every=1) as watch:
        for step in range(8):
            optimizer.zero_grad()
            model(torch.tensor([step, 3, 3, 20])).square().sum().backward()
            optimizer.step()
    watch.report().assert_ok()


@pytest.mark.parametrize("name", ["torch.nadam", "timm.lamb", "schedulefree.adamwschedulefree"])
def test_watch_fails_a_listed_class_whose_steps_are_wrong(name, monkeypatch):
    right = inspect.unwrap(class_of(name).step)

    @torch.no_grad()
    def step(self):
        right(self)
        for param in self.param_groups[0]["params"]:
            param.mul_(0.999)

    monkeypatch.setattr(class_of(name), "step", step)
    assert watched(name).verdict == "fail"


@pytest.mark.parametrize("name", ["schedulefree.adamwschedulefree", "timm.adan", "optimi.ranger"])
def test_a_layer_that_is_unfrozen_under_a_shared_count_is_no_false_alarm(name):
    model = network()
    model[0].requires_grad_(False)
    optimizer = class_of(name)(model.parameters(), lr=0.01)
    getattr(optimizer, "train", int)()
    with ts.watch(model, every=1) as watch:
        train(model, optimizer, 4)
        model[0].requires_grad_(True)
        train(model, optimizer, 6)
    watch.report().assert_ok()


def test_a_watch_does_not_blame_the_optimizer_for_the_schedulers_words():
    model = network()
    optimizer = torch.optim.AdamW(model.parameters())
    with ts.watch(model, rule="torch.adamw warmup_steps=4") as watch:
        train(model, optimizer, 4)
    assert watch.report().verdict == "inconclusive"
    assert "leave warmup_steps out" in " ".join(watch.report().text.split())
