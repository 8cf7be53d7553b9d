"""The classes with quantised state, on a CPU."""

import functools
import io

import bitsandbytes
import pytest
import torch
import truestep
from _truestep import core
from bitsandbytes import optim as bnb
from rows import defaults_of
from torchao import optim as ao
from torchao.optim import subclass_4bit, subclass_8bit

CLASSES = {
    f"{kind.__module__.partition('.')[0]}.{kind.__name__.lower()}": kind
    for kind in (
        *(bnb.SGD8bit, bnb.Adagrad8bit, bnb.RMSprop8bit, bnb.Adam8bit, bnb.AdamW8bit, bnb.Lion8bit),
        *(ao.Adam8bit, ao.AdamW8bit, ao.Adam4bit, ao.AdamW4bit, ao.AdamFp8, ao.AdamWFp8),
    )
}
NEEDS = {"bitsandbytes.sgd8bit": {"lr": 0.01, "momentum": 0.9}}


def rule_of(name):
    return " ".join([name, *(f"{key}={value}" for key, value in NEEDS.get(name, {}).items())])


def test_every_rule_with_a_codec_is_here():
    rules = [core.Rule(one.name) for one in core.dialects() if one.is_on_axes]
    assert {rule.dialect.name for rule in rules if rule.codec} == CLASSES.keys()


@pytest.mark.parametrize(
    ("rule", "signed", "unsigned"),
    [
        (
            "bitsandbytes.adamw8bit",
            bitsandbytes.functional.create_dynamic_map(signed=True),
            bitsandbytes.functional.create_dynamic_map(signed=False),
        ),
        ("torchao.adamw8bit", subclass_8bit.get_qmap_signed(), subclass_8bit.get_qmap_unsigned()),
        ("torchao.adamw4bit", subclass_4bit.get_qmap_signed(), subclass_4bit.get_qmap_unsigned()),
    ],
    ids=["bitsandbytes", "torchao-8bit", "torchao-4bit"],
)
def test_each_book_has_the_librarys_bits(rule, signed, unsigned):
    codec = core.Rule(rule).codec
    assert codec.book(False) == torch.as_tensor(signed, dtype=torch.float32).tolist()
    assert codec.book(True) == torch.as_tensor(unsigned, dtype=torch.float32).tolist()


def test_the_fp8_book_is_every_finite_e4m3_number():
    numbers = torch.arange(256, dtype=torch.uint8).view(torch.float8_e4m3fn).float()
    book = core.Rule("torchao.adamwfp8").codec.book(False)
    assert book == sorted(set(numbers[numbers.isfinite()].tolist()))


@pytest.mark.parametrize("name", CLASSES)
def test_the_defaults_are_the_librarys(name):
    spelled = {*core.Rule(name).dialect.defaults, *core.Rule(name).dialect.aliases}
    spelled |= {"block_size", "min_8bit_size"}
    theirs = {key: x for key, x in defaults_of(CLASSES[name]).items() if key in spelled}
    stated = core.Rule(" ".join([name, *(f"{key}={value}" for key, value in theirs.items())]))
    bare = core.Rule(name)
    assert (stated.settings, stated.options) == (bare.settings, bare.options)
    assert "block_size" not in stated.words
    assert "min_8bit_size" not in stated.words


@pytest.mark.parametrize("name", CLASSES)
def test_probe(name):
    report = truestep.probe(CLASSES[name], rule_of(name), state=True)
    report.assert_ok()
    assert report.data["hidden_state"] == []


def test_torchao_passes_compiled():
    report = truestep.probe(ao.AdamW8bit, "torchao.adamw8bit", only="blocks/given")
    assert (report.data["checked"] > 0, report.data["outside"]) == (True, 0)
    assert "uncompiled" not in report.text


@pytest.mark.parametrize(
    ("kind", "rule", "cause"),
    [
        (bnb.AdamW8bit, "bitsandbytes.adamw8bit encoder=nearest", "state/encoder"),
        (bnb.AdamW8bit, "torchao.adamw8bit", "state/codec"),
        (ao.AdamW4bit, "torchao.adamw8bit", "state/codec"),
        (functools.partial(ao.AdamW8bit, block_size=64), "torchao.adamw8bit", "state/block-size"),
        (torch.optim.AdamW, "torchao.adamw8bit", "state/not-quantised"),
    ],
)
def test_another_codec_is_named(kind, rule, cause):
    assert [one["id"] for one in truestep.probe(kind, rule).data["causes"]] == [cause]


@pytest.mark.parametrize("name", ["bitsandbytes.adamw8bit", "torchao.adamw4bit", "torchao.adamfp8"])
def test_identify(name):
    assert truestep.identify(CLASSES[name]).matches[0].split()[0] == name


def watched(make, after_six_steps=None, dtype=torch.float32, **arguments):
    torch.manual_seed(0)
    layers = torch.nn.Linear(64, 128), torch.nn.Tanh(), torch.nn.Linear(128, 67)
    model = torch.nn.Sequential(*layers, torch.nn.Linear(67, 71)).to(dtype)
    optimizer = make(model.parameters())
    with (
        truestep.watch(model, every=3, **arguments) as watch,
        torch.compiler.set_stance("force_eager"),
    ):
        for step in range(9):
            if step == 6 and after_six_steps:
                optimizer = after_six_steps(optimizer, make(model.parameters()))
            optimizer.zero_grad()
            model(torch.randn(16, 64).to(dtype)).square().mean().backward()
            optimizer.step()
    return watch.report()


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
@pytest.mark.parametrize(
    "make",
    [
        *(functools.partial(kind, **NEEDS.get(name, {})) for name, kind in CLASSES.items()),
        functools.partial(bnb.AdamW, optim_bits=8, min_8bit_size=100),
        functools.partial(ao.AdamW8bit, block_size=64),
        functools.partial(ao.AdamW8bit, bf16_stochastic_round=True),
    ],
    ids=lambda make: make.func.__name__,
)
def test_watch_needs_no_rule(make, dtype):
    report = watched(make, dtype=dtype)
    report.assert_ok()
    assert "blocks of" in report.data["optimizers"][0]["arithmetic"]


def test_watch_fails_other_codes():
    report = watched(bnb.AdamW8bit, rule="bitsandbytes.adamw8bit encoder=nearest")
    assert report.verdict == "fail"


@pytest.mark.parametrize("kind", [bnb.AdamW8bit, ao.AdamW4bit])
def test_watch_follows_codes_and_scales_through_a_checkpoint(kind):
    def loaded(old, new):
        torch.save(old.state_dict(), file := io.BytesIO())
        new.load_state_dict(torch.load(io.BytesIO(file.getvalue()), weights_only=False))
        return new

    def with_other_scales(old, new):
        for state in loaded(old, new).state.values():
            scales = state.get("absmax1", getattr(state.get("exp_avg"), "scale", torch.ones(1)))
            scales.mul_(2)
        return new

    watched(kind, loaded).assert_ok()
    assert watched(kind, with_other_scales).data["causes"][0]["id"] == "state/changed"
    assert watched(kind, lambda _, new: new).data["causes"][0]["id"] == "state/not-loaded"
