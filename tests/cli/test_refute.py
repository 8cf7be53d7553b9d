"""refute, held to optimizers that are written here."""

import itertools
import math
import re
import shlex
from xml.etree import ElementTree

import pytest


def adam(beta1, beta2, lr=1e-3, decay=0.0, belief=False, gamma=1.0, corrected=True):
    m = v = 0.0

    def step(x, g, t):
        nonlocal m, v
        m = beta1 * m + (1 - beta1) * g
        v = beta2 * v + (1 - beta2) * (g - m * belief) ** 2
        first, second = (1 - beta1**t, 1 - beta2**t) if corrected else (1, 1)
        return x - lr * decay * x - lr * m / first / (math.sqrt(v / second) + 1e-8) ** gamma

    return step


def lion():
    m = 0.0

    def step(x, g, t):
        nonlocal m
        direction = math.copysign(1, 0.9 * m + 0.1 * g)
        m = 0.99 * m + 0.01 * g
        return x - 1e-3 * (direction + 1e-3 * x)

    return step


def under_inverse_root(step):
    return lambda x, g, t: x + (step(x, g, t) - x) / math.sqrt(t)


def least_x(step, problem, steps):
    low, high = problem["interval"]
    x = least = problem["start"]
    for t, g in zip(range(1, steps + 1), itertools.cycle(problem["gradients"]), strict=False):
        x = min(max(step(x, g, t), low), high)
        least = min(least, x)
    return least


TYPED = """{
settings lr=0.1 beta1=0.5 beta2=0.9
state m=0 v=0
m = m + (1 - beta1) * (g - m)
v = beta2 * v + (1 - beta2) * g^2
x = x - lr / sqrt(t) * m / sqrt(v)
}"""
QUICK = {
    "torch.adamw lr=0.01 betas=0.5,0.9 weight_decay=0.1": lambda: adam(0.5, 0.9, 0.01, 0.1),
    "optax.lion": lion,
    TYPED: lambda: under_inverse_root(adam(0.5, 0.9, 0.1, corrected=False)),
}
AT_DEFAULTS = {
    "torch.adam": lambda: adam(0.9, 0.999),
    "torch.adamw": lambda: adam(0.9, 0.999, decay=0.01),
    "torch.rmsprop": lambda: adam(0, 0.99, 0.01, corrected=False),
    "paper.adamix": lambda: adam(0.9, 0.999, gamma=0.5, corrected=False),
    "optax.adabelief": lambda: adam(0.9, 0.999, belief=True),
}
RULES = QUICK | AT_DEFAULTS


@pytest.mark.long
@pytest.mark.parametrize(
    "rule", [*QUICK, *(pytest.param(rule, marks=pytest.mark.bulk) for rule in AT_DEFAULTS)]
)
def test_a_rule_stays_above_the_floor_of_its_problem(truestep, rule):
    found = truestep.json("refute", "--rule", rule)
    assert (found["found"], found["basis"]) == (True, "enclosed")
    assert "chosen after" in found["limit"]
    problem = found["problem"]
    assert sum(problem["gradients"]) > 0
    steps = 30_000 if rule in QUICK else 1_000_000
    assert least_x(RULES[rule](), problem, steps) >= found["floor"] > 0
    assert least_x(lambda x, g, t: x - 0.01 * g, problem, steps) == problem["optimum"]


def test_sign_descent_falls_to_the_simplest_period(truestep):
    found = truestep.json("refute", "--rule", "{x = x - 0.01 * sign(g)}")
    assert found["problem"]["gradients"] == [3, -1, -1]


@pytest.mark.long
@pytest.mark.parametrize(
    "rule",
    [
        "paper.sgd lr=10",  # it bounces from end to end of the interval
        *(
            pytest.param(rule, marks=pytest.mark.bulk)
            for rule in (
                "torch.adagrad",
                "paper.amsgrad",
                "torch.adamw amsgrad=true",
                "torch.sgd momentum=0.9 weight_decay=0.1",
                "{x = x - 0.5^t * g}",  # it stops short, and never goes the wrong way
            )
        ),
    ],
)
def test_none_found_says_where_it_looked(truestep, tmp_path, rule):
    files = {"--plot": "a.svg", "--certificate": "a.v", "--save": "a.txt"}
    options = itertools.chain(*((option, tmp_path / name) for option, name in files.items()))
    found = truestep.json("refute", "--rule", rule, *options)
    assert (found["found"], found["problem"], found["basis"]) == (False, None, None)
    assert "no proof of convergence" in found["title"]
    assert "periods" in found["searched"][0]
    assert "Independent gradients" in found["searched"][-1]
    assert sum("no problem was found" in note for note in found["notes"]) == len(files)
    assert not list(tmp_path.iterdir())


@pytest.mark.long
def test_weight_decay_is_part_of_the_rule(truestep):
    rule = "torch.adamw lr=0.01 betas=0.5,0.9 weight_decay="
    plain, decayed = (truestep.json("refute", "--rule", rule + decay) for decay in ("0", "1"))
    assert decayed["problem"]["size"] > plain["problem"]["size"]
    assert decayed["floor"] < plain["floor"]
    assert "weight decay" in decayed["problem"]["text"]
    assert "weight decay" not in plain["problem"]["text"]


@pytest.mark.parametrize(
    ("rule", "basis"), [("paper.adam beta2=0.99", "enclosed"), ("optax.lion", "tested")]
)
def test_random_gradients(truestep, tmp_path, rule, basis):
    found = truestep.json("refute", "--rule", rule, "--random", "--certificate", tmp_path / "a.v")
    problem = found["problem"]
    assert (found["basis"], problem["kind"]) == (basis, "random")
    assert sum(map(math.prod, zip(problem["values"], problem["probabilities"], strict=True))) > 0
    assert "are random" in found["notes"][-1]


@pytest.mark.parametrize(
    "rule",
    [
        "{state m=0\nm = (1 - 1 / t) * m + g / t\nx = x - 0.01 * m}",  # its memory grows with t
        pytest.param("{x = x * exp(-0.01 * g)}", marks=pytest.mark.bulk),  # convex in g
        pytest.param("torch.adam lr=0", marks=pytest.mark.bulk),
    ],
)
@pytest.mark.long
def test_a_rule_that_does_not_rise_on_random_gradients_is_not_accused(truestep, rule):
    assert not truestep.json("refute", "--rule", rule, "--random")["found"]


def test_a_failure_without_noise_is_called_plain(truestep):
    found = truestep.json("refute", "--rule", "{x = max(x - 0.1 * g, 0.25)}")
    assert found["problem"]["gradients"] == [1]
    assert "a clamp of its own" in found["limit"]


@pytest.mark.long
def test_the_files(truestep, tmp_path):
    rule = tmp_path / "a <b> (* .rule"
    rule.write_text("settings lr=0.1\nx = x - lr * sign(g)\n")
    plot, table, gradients = (tmp_path / name for name in ("a.svg", "a.csv", "a.txt"))
    files = "--plot", plot, "--csv", table, "--save", gradients
    found = truestep.json("refute", "--rule", rule, *files)
    replayed = truestep.json(*shlex.split(found["replay"])[1:])
    assert float(replayed["x"][0]) >= found["floor"]
    assert "a <b> (* .rule" in "".join(ElementTree.parse(plot).getroot().itertext())
    assert "the certified floor" in table.read_text()
    assert gradients.read_text().splitlines()[1:] == ["3", "-1", "-1"]
    assert "--save" in truestep.error("refute", "--rule", rule, "--save", rule)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "name the rule"),
        (["--rule", "torch.adam maximize=true"], "uphill"),
        (["--rule", "paper.adam set=box(1,2)"], "its own interval"),
        (["--rule", "torch.muon"], "one dimension"),
        (["--rule", "{x = x - where(mod(t, 2) == 0, g, 0)}"], "mod"),
        (["--rule", "torch.sgd", "--map"], "no beta1"),
        (["--rule", "torch.adam", "--map", "--random"], "--random"),
    ],
)
def test_what_it_refuses(truestep, arguments, words):
    assert words in truestep.error("refute", *arguments)


@pytest.mark.bulk
def test_the_map(truestep, tmp_path):
    cells = truestep.json("refute", "--rule", "paper.adam", "--map", "--plot", tmp_path / "a.svg")
    sizes = {(cell["beta1"], cell["beta2"]): cell["size"] for cell in cells["map"]}
    assert sizes[0, 0] == 5  # sign descent
    assert sizes[0.9, 0.999] == truestep.json("refute", "--rule", "paper.adam")["problem"]["size"]
    labels = list(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    assert all(str(size) in labels for size in sizes.values())


@pytest.mark.long
@pytest.mark.parametrize("name", ["torch.rmsprop", "paper.gd"])
def test_a_row_of_the_table_is_current(truestep, root, name):
    row = truestep("refute", "--table", "--rule", name).stdout
    assert re.match(rf"\| `{name}` \| (refuted|proved convergent) \|", row)
    assert row in (root / "docs/refute-table.md").read_text()


@pytest.mark.bulk
def test_the_table_is_current(truestep, root):
    table = truestep("refute", "--table", timeout=3600).stdout
    assert table == (root / "docs/refute-table.md").read_text()
