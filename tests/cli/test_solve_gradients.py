"""solve on given gradients, and under noise."""

import csv
import re
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

SIGNUM = "{settings lr=1\nstate m=0\nm = 0.5 * m + g\nx = x - lr * sign(m)}"


@pytest.fixture
def replay(truestep, tmp_path):
    def run(content, rule, *arguments, fails=False):
        path = tmp_path / "gradients"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        command = truestep.error if fails else truestep.json
        return command("solve", "--rule", rule, "--gradients", path, *arguments)

    return run


def numbers(result):
    return result["x"], result["f"], result["average"]


def test_the_list_is_repeated_and_f_is_its_mean(replay):
    result = replay("1 0.1\n-3 0.2\n5 -0.3\n", "paper.gd lr=0.5", "--steps", 7, "--start", "1,2")
    assert result["x"] == ["-2.5", "1.95"]
    assert result["f"] == "-2.5"
    assert result["gradients"] == {"count": 3, "dimension": 2}
    assert replay("1\n" * 101, "paper.gd lr=1")["x"] == ["-101"]


def test_one_gradient_is_a_linear_objective(truestep, replay):
    more = "--start", "1,2", "--noise", 2
    typed = truestep.json("solve", "--rule", "torch.adam", "--objective", "0.3 * x1 - x2", *more)
    assert numbers(replay("0.3 -1", "torch.adam", *more)) == numbers(typed)


@pytest.mark.parametrize(
    "content",
    [
        "# a period\n\n4, 1  # first\n-1,0\n[-1, 0]\n".encode("utf-8-sig"),
        "4\t1\r\n\N{MINUS SIGN}1\t0\r\n-1e0\t0x0p0".encode("utf-16"),
        "g = (4, 1),\n    (-1, 0) (2 times), repeated",
    ],
)
def test_files_as_they_are_saved(replay, content):
    assert replay(content, "torch.adam") == replay("4 1\n-1 0\n-1 0\n", "torch.adam")


@pytest.mark.parametrize(
    ("printed", "plain", "start"),
    [
        ("g = 4, -1 (2 times), repeated", "4\n-1\n-1", "1"),
        ("g = (4, -1, -1), repeated", "4\n-1\n-1", "1"),
        ("g = (4, -1, -1), repeated", "4 -1 -1", "(1, 1, 1)"),
        ("g = (4, -1, ..., -1) in periods of 4 steps", "4\n-1\n-1\n-1", "1"),
        ("g = (2 in 5 coordinates), (1, 2, 3, 4, 5)", "2 2 2 2 2\n1 2 3 4 5", "1"),
    ],
)
def test_lists_as_claims_prints_them(replay, printed, plain, start):
    arguments = "torch.adam", "--start", start
    assert replay(printed, *arguments) == replay(plain, *arguments)


@pytest.mark.long  # the claims are slow under the sanitizers
def test_a_case_from_claims_ends_where_its_theorem_says(truestep, replay):
    report = truestep("claims", "reddi-1", "--cases", 1, "--json").stdout
    case = re.search(r'(paper\.[^;"]*); x_1 = (\S+); T = (\d+); (g = [^;"]*)', report)
    rule, start, steps, gradients = case.groups()
    arguments = "--start", start, "--steps", steps
    assert replay(gradients, rule, *arguments)["x"] == ["1"]
    assert replay(gradients, rule.replace("adam", "amsgrad"), *arguments)["x"] != ["1"]


def test_a_formula_takes_a_set(truestep, replay, tmp_path):
    arguments = "--start", 1, "--steps", 50
    path = tmp_path / "adam.rule"
    path.write_text(truestep.json("rules", "--formula", "torch.adam")["formula"])
    named = replay("4\n-1\n-2", "torch.adam lr=2 set=box(-1,1)", *arguments)
    for words in "lr=2 set=box(-1,1)", "set = box(-1, 1), lr=2":
        typed = replay("4\n-1\n-2", f"{path} {words}", *arguments)
        assert numbers(typed) == numbers(named)
        assert typed["rule"].endswith("set=box(-1,1)")
    assert numbers(named) != numbers(replay("4\n-1\n-2", "torch.adam lr=2", *arguments))
    assert "for named rules" in truestep.error("rules", f"{path} set=box(-1,1)")
    result = replay("3 -4", SIGNUM + " lr=9 set=ball(2)", "--start", "6,-5", "--steps", 1)
    assert result["x"] == ["-1.2", "1.6"]
    assert "orthogonal" in result["caveats"][0]


@pytest.mark.parametrize(
    "rule", [SIGNUM, "torch.radam lr=1", "optax.adafactor lr=1", "torch.adam lr=1 clip_value=1"]
)
def test_any_rule_stays_in_its_box(replay, rule):
    assert replay("1 -1", rule + " set=box(-0.5,2)", "--start", 1)["x"] == ["-0.5", "2"]


@pytest.mark.parametrize(
    ("content", "arguments", "cause"),
    [
        ("# nothing\n", [], "no gradients"),
        ("1 2\n\n3\n", [], "line 3: this gradient has dimension 1"),
        ("1\nnan\n", [], "line 2: 'nan'"),
        ("0,5 1,5\n", [], "decimal points"),
        ("1,,2\n", [], "missing"),
        ("g = 1 (99999999999 times)", [], "at most"),
        ("g = (1, 2", [], "cut short"),
        ("g = 1, 2, repeated; T = 3", [], "repeated;"),
        ("1 2\n", ["--start", "1,2,3"], "dimension 2"),
        ("1\n", ["--objective", "x"], "only one"),
        ("1\n", ["--problem", "quartic"], "only one"),
        ("1\n", ["--noise", "-1"], "0 or more"),
        ("1\n", ["--noise", "loud"], "in --noise"),
    ],
)
def test_errors(replay, content, arguments, cause):
    assert cause in replay(content, "paper.gd lr=1", *arguments, fails=True)


def test_noise_is_exact_seeded_and_the_same_for_each_rule(replay):
    def x(*arguments):
        return replay("0", "paper.gd lr=1", "--noise", "0.1", *arguments)["x"]

    assert x("--digits", 30) == x("--digits", 300) != x("--seed", 1)
    assert (Fraction(x()[0]) * 10 * 2**16).denominator == 1
    runs = replay("0", "paper.gd lr=1", "--rule", "paper.gd lr=2", "--noise", "0.1")["runs"]
    assert [Decimal(run["x"][0]) for run in runs] == [Decimal(x()[0]), 2 * Decimal(x()[0])]


def test_noise_has_its_mean_and_variance(replay, tmp_path):
    table = tmp_path / "x.csv"
    replay("0 " * 10, "paper.gd lr=1", "--noise", 3, "--steps", 500, "--digits", 9, "--csv", table)
    with table.open(newline="") as stream:
        x = [float(row["y"]) for row in csv.DictReader(stream) if row["quantity"][0] == "x"]
    draws = np.diff(np.reshape(x, (10, 501))) / 3
    # Five standard errors, for a variance of 1 and a fourth moment below 3.
    assert abs(draws.mean()) < 5 * (1 / draws.size) ** 0.5
    assert abs((draws**2).mean() - 1) < 5 * (2 / draws.size) ** 0.5
    assert abs((draws[0] * draws[1]).mean()) < 5 * (1 / 500) ** 0.5
