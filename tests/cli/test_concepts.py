"""The envelope that docs/concepts.md works out is the one that the command computes."""

import re
import shlex
from decimal import Decimal
from math import sqrt
from pathlib import Path

import numpy as np
import pytest

PAGE = (Path(__file__).resolve().parents[2] / "docs/concepts.md").read_text()
RULE = "torch.adam lr=1e-3"
INPUTS = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "lr": 1e-3, "g": 1e-4, "t": 1}
U = 2.0**-24

# The value, its exact size, the sum of its errors, and that sum's result
OPERATIONS = re.findall(r"(?m)^\| `(.*?)` \| (\S+) \| .* \| `(.*)` \| ([\d.]+) \|$", PAGE)
ENDS = re.findall(r"(?m)^\| The .* \| `(.*)` \| \**([\d.]+)\** \|$", PAGE)


def calculated(expression, **names):
    return eval(expression.replace("^", "**"), {"sqrt": sqrt}, names)


def rounds_to(value, printed):
    return Decimal(value).quantize(Decimal(printed)) == Decimal(printed)


def allowed(truestep, save, **inputs):
    """By asking about a result that is far outside."""
    arrays = {name: np.float32([[x]]) for name, x in (inputs | {"new_param": 9}).items()}
    if "step" in inputs:
        arrays["step"] = np.array([inputs["step"]])
    return truestep.check(save(arrays), RULE)["first_outside"]["allowed"]


def test_each_exact_value_follows_from_those_above():
    names = dict(INPUTS)
    for line, exactly, _, _ in OPERATIONS:
        name, expression = line.split(" = ")[0], line.split(" = ")[-1]
        names[name] = calculated(expression, **names)
        assert rounds_to(names[name], exactly), line
    assert len(OPERATIONS) == 9


@pytest.mark.parametrize(("expression", "result"), [row[2:] for row in OPERATIONS] + ENDS)
def test_a_calculator_gives_each_result(expression, result):
    assert rounds_to(calculated(expression), result)


def test_each_result_is_used_further_down():
    rows = [row[2:] for row in OPERATIONS] + ENDS
    for k, (_, result) in enumerate(rows[:-2]):
        assert any(result in re.findall(r"[\d.]+", later) for later, _ in rows[k + 1 :]), result


def test_the_command_prints_the_pages_interval(truestep, tmp_path):
    (tmp_path / "mine.csv").write_text(re.search(r"```csv\n(.*?)```", PAGE, re.DOTALL)[1])
    _, *arguments = shlex.split(re.search(r"truestep check (.*)", PAGE)[1])
    report = truestep.check(tmp_path / "mine.csv", None, *arguments)
    assert report["first_outside"]["allowed"] == [calculated(end) for end, _ in ENDS[-2:]]
    assert [cause["id"] for cause in report["causes"]] == ["formula/eps-scale"]
    interval = f"[{ENDS[-2][1]}, {ENDS[-1][1]}]"
    assert interval in PAGE
    assert interval in truestep("check", tmp_path / "mine.csv", *arguments).stdout


def test_the_count_of_roundings_is_the_envelopes(truestep, save):
    """At a weight of 0, rounding the ends hides only two of the thousands that are counted."""
    low, high = allowed(truestep, save, param=0, grad=INPUTS["g"])
    _, step, _, count = OPERATIONS[-1]
    half_a_spacing = float(np.spacing(np.float32(step))) / 2
    half_a_count = float(step) * U / 2
    assert abs((high - low) / 2 - float(step) * int(count) * U) <= half_a_spacing + half_a_count


def test_a_late_step_is_allowed_far_less(truestep, save):
    low, high = allowed(truestep, save, param=0, grad=1e-4, m=1e-4, v=1e-8, step=10_000)
    count = (high - low) / 2 / INPUTS["lr"] / U
    assert f"about {round(count, -1):.0f} u" in PAGE
