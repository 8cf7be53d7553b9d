"""Holds a row of the dialect table to its library. This needs NumPy alone."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

import numpy as np
import truestep
from _truestep import core

SHAPE = (7, 67)
STEPS = 12
RATES = [0.2 / (1 + t % 5) for t in range(STEPS)]

ADAFACTOR = {"eps": (0.013, 0.2), "clip_threshold": 0.7, "decay_rate": -0.6, "weight_decay": 0.37}


@dataclass
class Row:
    """Arguments are spelled as the library spells them.

    `run(x, steps, arguments)` yields the parameter and the named state after each step. A step is a
    gradient and a new lr, or None.
    """

    name: str
    run: Callable
    defaults: dict  # the library's own
    loud: dict  # a value far from the default for each argument
    neighbour: str  # another dialect that takes these settings, or a wrong axis
    required: dict = field(default_factory=dict)  # what the library cannot do without
    needs: dict = field(default_factory=dict)  # what an argument needs before it does anything
    apart: tuple = ()  # arguments that are not loud along with the others
    fixed: tuple = ()  # settings of the row for which the library has no argument
    words: str = ""  # added to each rule
    dtype: str = "float32"
    shape: tuple = SHAPE
    label: str = ""

    def __str__(self):
        return f"{self.name} {self.label}".strip()

    def rule(self, arguments):
        words = (f"{key}={value}" for key, value in arguments.items())
        return " ".join([self.name, *words, self.words])

    def together(self):
        return self.required | {key: x for key, x in self.loud.items() if key not in self.apart}

    def record(self, arguments, rates=None):
        """Two traces of one run: with the state hidden, and from step 2 with it shown."""
        x, grads = inputs(self.shape, self.dtype)
        steps = list(zip(grads.copy(), rates or [None] * STEPS, strict=True))
        history = [
            {name: np.asarray(array).copy() for name, array in arrays.items()}
            for arrays in self.run(x.copy(), steps, dict(arguments))
        ]
        after = {name: np.stack([one[name] for one in history]) for name in history[0]}
        given = {"grad": grads, "step": np.arange(1, STEPS + 1)}
        if rates:
            given["lr"] = np.array(rates)
        hidden = given | {"param": np.concatenate([[x], after["param"]])}
        return hidden, after | {name: array[1:] for name, array in given.items()}


def inputs(shape, dtype):
    """Gradients that fall, change sign and vanish, over many decades; some weights start at 0."""
    random = np.random.default_rng(0)
    x = random.normal(size=shape) * 10 ** random.uniform(-4, 0, shape)
    x[random.random(shape) < 0.3] = 0
    grads = random.normal(size=(STEPS, *shape)) * 10 ** random.uniform(-10, 1, shape)
    grads[4:, :2] *= 0.01
    grads[random.random(grads.shape) < 0.05] = 0
    return x.astype(dtype), grads.astype(dtype)


def defaults_of(function):
    parameters = inspect.signature(function).parameters.values()
    return {one.name: one.default for one in parameters if one.default is not one.empty}


def torch_run(kind, **options):
    def run(x, steps, arguments):
        import torch

        param = torch.nn.Parameter(torch.from_numpy(x))
        optimizer = kind([param], **arguments, **options)
        for grad, lr in steps:
            if lr is not None:
                optimizer.param_groups[0]["lr"] = lr
            param.grad = torch.from_numpy(grad)
            optimizer.step()
            state = optimizer.state[param].items()
            arrays = {name: value.numpy() for name, value in state if np.ndim(value)}
            yield arrays | {"param": param.detach().numpy()}

    return run


def verdict(trace, rule):
    return truestep.check(trace, rule, evidence=False).verdict


def assert_passes(traces, rule, strict=False):
    hidden, shown = traces
    truestep.check(hidden, rule, strict=strict, evidence=False).assert_ok()
    report = truestep.check(shown, rule, evidence=False)
    report.assert_ok()
    assert report.data["hidden_state"] == []


def assert_probe_passes(subject, rule, known_faults=(), **arguments):
    """Cases that match `known_faults` may fail, but need not."""
    report = truestep.probe(subject, rule, state=True, **arguments)
    failed = [case["id"] for case in report.data["cases"] if "failure" in case]
    if not failed:
        report.assert_ok()
    unknown = [one for one in failed if not any(fnmatchcase(one, x) for x in known_faults)]
    assert not unknown, f"{unknown}\n{report}"


def assert_covers(library, rows):
    """Each tested row of the library's is here, and each of its state's names was seen."""
    tested = [one.name for one in core.dialects() if one.tested and one.is_on_axes]
    tested = [name for name in tested if core.Rule(name).codec is None]
    here = {row.name for row in rows if "axis." not in row.words}
    assert here == {name for name in tested if name.startswith(f"{library}.")}
    seen = {(row.name, name) for row in rows for name in row.record(row.together())[1]}
    assert {(one, name) for one in here for name in core.Rule(one).dialect.state_names} <= seen


class RowTests:
    """A subclass is parametrized by `row`."""

    def test_the_defaults_are_the_librarys(self, row):
        theirs = {key: row.defaults[key] for key in row.loud if key in row.defaults}
        assert row.loud.keys() <= theirs.keys() | row.required.keys()
        stated, bare = core.Rule(row.rule(theirs)), core.Rule(row.rule({}))
        assert (stated.settings, stated.options) == (bare.settings, bare.options)
        assert_passes(row.record(row.required), row.rule(row.required))

    def test_the_arguments_reach_every_setting_and_option(self, row):
        def values(arguments):
            rule = core.Rule(row.rule(arguments))
            return rule.settings | rule.options

        bare, loud = values({}), values(row.loud)
        names = core.Rule(row.name).dialect.defaults
        assert {name for name in names if loud[name] == bare.get(name)} == set(row.fixed)

    def test_loud_settings_under_a_changing_lr_rule_out_every_sibling(self, row):
        arguments = row.together()
        assert_passes(row.record(arguments, RATES), row.rule(arguments), strict=True)

    def test_a_neighbour_is_rejected(self, row):
        hidden, _ = row.record(row.together(), RATES)
        rule = core.Rule(row.rule(row.together()))
        is_an_axis = row.neighbour.startswith("axis.")
        other = f"{rule} {row.neighbour}" if is_an_axis else row.neighbour + rule.words
        assert verdict(hidden, other) == "fail"

    def test_each_argument_passes_when_declared_and_fails_when_not(self, row):
        for key, value in row.loud.items():
            without = row.required | row.needs.get(key, {})
            arguments = without | {key: value}
            traces = row.record(arguments)
            assert_passes(traces, row.rule(arguments))
            assert any(verdict(one, row.rule(without)) == "fail" for one in traces), key
