"""truestep.solve, against the command."""

import json
from decimal import Decimal

import numpy as np
import pytest
from truestep import InputError, formula, solve

RULES = ["paper.adam lr=0.1", "paper.adagrad-full lr=1", "paper.gd lr=1"]


def test_it_prints_and_saves_what_the_command_does(truestep, tmp_path):
    result = solve(
        RULES, objective="sum((x - 1)^4)", start=[3, 0.1], noise=0.1, seed=2, steps=40, digits=20
    )
    command = ["solve", *(f"--rule={rule}" for rule in RULES), "--objective", "sum((x - 1)^4)"]
    command += ["--start", "3,0.1", "--noise", "0.1", "--seed", 2, "--steps", 40, "--digits", 20]
    printed = truestep(*command, "--plot", tmp_path / "a.svg", "--csv", tmp_path / "a.csv").stdout
    assert f"{result}\n" == printed
    for ending in "svg", "csv", "json":
        result.save(tmp_path / f"b.{ending}")
    for ending in "svg", "csv":
        assert (tmp_path / f"b.{ending}").read_text() == (tmp_path / f"a.{ending}").read_text()
    assert result.data == truestep.json(*command) == json.loads((tmp_path / "b.json").read_text())
    assert result._repr_html_().startswith("<svg")
    with pytest.raises(InputError, match="must end in"):
        result.save(tmp_path / "b.png")


def test_arrays_are_as_their_files(tmp_path):
    gradients = np.array([[4, 0.5], [-1, 0], [-1, 0.25]], np.float32)
    np.savetxt(tmp_path / "g", gradients)
    np.savetxt(tmp_path / "lr", [0.5, 0.25, 2, 1])
    rule = formula("settings lr=1\nx = x - lr * g") + " set=box(-1,1)"
    common = {"start": 1, "steps": 4, "plot": False}
    from_files = solve(rule, gradients=tmp_path / "g", step_sizes=tmp_path / "lr", **common)
    from_arrays = solve(rule, gradients=gradients, step_sizes=[0.5, 0.25, 2, 1], **common)
    assert from_arrays.runs[0]["x"] == from_files.runs[0]["x"] == ["-1", "-0.25"]
    assert from_arrays._repr_html_().startswith("<pre>")


def test_a_float_gradient_is_binary_and_a_string_is_decimal():
    for given in 0.1, "0.1":
        result = solve("paper.gd lr=1", gradients=[given], steps=1, digits=60)
        assert Decimal(result.data["x"][0]) == Decimal(given).copy_negate()


def test_data_and_batches(truestep, root):
    path = root / "examples/two-classes.libsvm"
    result = solve(RULES[0], problem="logistic", data=path, batch=2, steps=5, plot=False)
    flags = "--problem", "logistic", "--data", path, "--batch", 2, "--steps", 5
    assert result.data == truestep.json("solve", "--rule", RULES[0], *flags)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"rule": []}, "needs a rule"),
        ({"rule": 3}, "is a string"),
        ({"objective": abs}, "formula language"),
        ({"objective": "x^2", "problem": "quartic"}, "only one"),
        ({"objective": "log(x)", "start": 0}, "undefined"),
        ({"gradients": []}, "shape"),
        ({"gradients": np.ones((2, 2, 2))}, "shape"),
        ({"gradients": [[1, 2], [3]]}, "differ in length"),
        ({"gradients": [1, np.nan]}, "not finite"),
        ({"step_sizes": [-1.0], "steps": 1}, "lr"),
        ({"noise": [1, 2]}, "one number"),
        ({"steps": -1}, "steps must be"),
    ],
)
def test_errors(arguments, cause):
    with pytest.raises(InputError, match=cause):
        solve(**{"rule": "paper.adam lr=1"} | arguments)
