"""The reproduce command."""

import csv
import math
import shlex
from xml.etree import ElementTree

import numpy as np
import pytest
from figures import rounds_to

SVG = "{http://www.w3.org/2000/svg}"
SEARCHES = "reddi-1", "reddi-3", "adamix-counterexample"

FIGURES = {
    "reddi-1": {
        "average_regret": "1.33587",
        "repaired_average_regret": "0.00522",
        "repaired_x": "-0.99852",
    },
    "reddi-2": {"least_C": "30"},
    "reddi-synthetic --steps 101000": {
        "first_at_the_top": "8888",
        "steps_down": "23",
        "average_regret": "0.29244",
        "repaired_x": "-0.978448",
        "repaired_average_regret": "0.12112",
    },
    "reddi-synthetic": {
        "average_regret": "0.22787",
        "repaired_x": "-0.997296",
        "repaired_average_regret": "0.03454",
    },
    "reddi-synthetic --steps 10100000": {
        "average_regret": "0.20746",
        "repaired_x": "-0.999145",
        "repaired_average_regret": "0.01054",
    },
    "amsgrad-any-schedule": {"x": "-1.00000", "gap": "1.00"},
    "amsgrad-schedule-regret": {"average_regret": "0.6667"},
    "euclidean-projection-fails": {"gap": "1.414214", "ratio": "1.98", "repaired_ratio": "0.01"},
    "adagrad-diag-lecture": {
        "gap": "50.00000",
        "claimed": "40.00000",
        "claimed_worst_case": "40.00000",
    },
    "adamix-counterexample": {
        "C": "4",
        "mu": "0.200000",
        "least_expected": "0.814000",
        "last_expected": "0.887175",
        "expected_x": "1.80000",
    },
    "adamix-counterexample --rule 'paper.adamix beta1=0 beta2=0 eps=0 gamma=0.5'": {
        "C": "16",
        "mu": "0.411765",  # 7/17
        "least_expected": "0.798776",
        "last_expected": "0.938187",
    },
    "adamix-counterexample-defaults --steps 1": {"C": "40000", "drift_floor": "0.00310"},
    "quartic --steps 1": {"adagrad_x": "9.00000", "rmsprop_x": "6.83772"},
    "quartic --steps 100": {"adagrad_x": "2.85576", "rmsprop_x": "0.218558"},
    "quartic": {
        "adagrad_x": "0.308495",
        "rmsprop_x": "1.22775e-114",
        "rmsprop_factor": "0.974003746425",
        "rmsprop_with_eps_x": "3.62412e-7",
    },
}


@pytest.mark.long
@pytest.mark.parametrize(
    "arguments", [pytest.param(x, marks=[pytest.mark.bulk] * ("10100000" in x)) for x in FIGURES]
)
def test_the_known_figures(truestep, arguments):
    figures = truestep.json("reproduce", *shlex.split(arguments))["figures"]
    for name, figure in FIGURES[arguments].items():
        assert rounds_to(figures[name], figure), name


def steady_move(beta1, beta2, gamma, spike, probability):
    """-E[m / v^(gamma/2)] when g is `spike` or -1, from the Laplace transform of v.

    v^-a is the integral of s^(a-1) exp(-s v)/Gamma(a) over s, and the g_t are independent.
    """
    a = gamma / 2
    ages = np.arange(int(30 / (1 - beta2)))
    logs, width = np.linspace(-100, 6, 213, retstep=True)
    total = 0
    for s in np.exp(logs):
        weight = s * (1 - beta2) * beta2**ages
        rare, usual = probability * np.exp(-weight * spike**2), (1 - probability) * np.exp(-weight)
        mean_g = (spike * rare - usual) / (rare + usual)
        total += s**a * np.prod(rare + usual) * (1 - beta1) * (beta1**ages @ mean_g)
    return -total * width / math.gamma(a)


@pytest.mark.long
@pytest.mark.parametrize(
    ("beta2", "gamma", "spike", "drift"),
    [
        (0.99, 1, 1000, "0.2141"),
        (0.99, 0.5, 4000, "0.5632"),
        (0.999, 1, 10000, "0.1426"),
        (0.999, 0.5, 40000, "0.5396"),
    ],
)
def test_the_certified_floor_is_below_the_true_drift(truestep, beta2, gamma, spike, drift):
    assert rounds_to(steady_move(0.9, beta2, gamma, spike, 2 / (spike + 1)), drift)
    rule = f"paper.adamix beta2={beta2} gamma={gamma} eps=0"
    found = truestep.json("reproduce", "adamix-counterexample", "--rule", rule, "--steps", 1)
    spike, floor = found["figures"]["C"], found["figures"]["drift_floor"]
    assert 0 < floor < steady_move(0.9, beta2, gamma, spike, 2 / (spike + 1))


def reproducible(truestep):
    return [c["id"] for c in truestep.json("claims", "--list")["claims"] if c["reproduce"]]


def test_each_has_a_picture_and_a_table_of_the_same_series(truestep, tmp_path):
    plot, table = tmp_path / "f.svg", tmp_path / "f.csv"
    for name in reproducible(truestep):
        short = [] if name in ("rmsprop-beta-one", "adamix-memory") else ["--steps", 300]
        shown = truestep.json("reproduce", name, *short, "--plot", plot, "--csv", table)
        assert shown["result"] in ("confirmed", "not-applicable"), name
        texts = {"".join(text.itertext()) for text in ElementTree.parse(plot).iter(SVG + "text")}
        with table.open(newline="") as stream:
            rows = list(csv.DictReader(stream))
        assert rows, name
        assert {row[column] for row in rows for column in ("quantity", "series")} <= texts, name


def test_the_readmes_picture_is_current(truestep, root, tmp_path):
    plot = tmp_path / "f.svg"
    truestep.json("reproduce", "reddi-1", "--plot", plot)
    assert plot.read_text() == (root / "docs/reddi.svg").read_text()


@pytest.mark.parametrize(
    ("rule", "least"), [("torch.adamw", 74), ("keras.adam beta2=0.99", 30), ("optax.lion", 11)]
)
def test_a_rule_gets_its_own_constant(truestep, rule, least):
    shown = truestep.json("reproduce", "reddi-2", "--rule", rule, "--steps", 1)
    assert shown["found"]
    assert [check["basis"] for check in shown["checks"]] == ["enclosed"]
    assert shown["figures"]["least_C"] == least


@pytest.mark.parametrize(
    ("arguments", "basis"),
    [
        ("reddi-synthetic", "enclosed"),
        ("reddi-synthetic --builtin cpu", "tested"),
        ("reddi-synthetic --rule torch.adam", "tested"),
        ("reddi-1", "tested"),
        ("reddi-3", "tested"),
        ("adamix-counterexample-defaults", "tested"),
    ],
)
def test_a_certificate_speaks_only_of_the_case_that_it_ran(truestep, arguments, basis):
    command = "reproduce", *shlex.split(arguments), "--steps", 1
    assert truestep.json(*command)["basis"] == basis
    assert ("A certificate speaks only of" in truestep(*command).stdout) == (basis == "tested")


def test_the_step_size_that_the_lecture_does_not_print_is_called_our_reading(truestep):
    for command in "claims", "reproduce":
        assert "our reading" in " ".join(truestep(command, "adagrad-diag-lecture").stdout.split())


def test_a_run_that_is_too_short_says_so(truestep):
    def says_so(*length):
        shown = truestep.json("reproduce", "reddi-2", "--rule", "torch.adam", *length)
        return "needs more --steps" in shown["observations"][-1]

    assert says_so("--steps", 1)
    assert not says_so()


def test_a_sampled_drift_is_not_called_certain(truestep):
    shown = truestep.json("reproduce", "reddi-3", "--rule", "optax.lion", "--steps", 1)
    assert (shown["found"], shown["checks"]) == (True, [])
    assert shown["title"] == "optax.lion without its weight decay drifts away from the optimum"


@pytest.mark.long
@pytest.mark.parametrize("name", SEARCHES)
@pytest.mark.parametrize(
    "rule",
    [
        "torch.adagrad",
        "paper.adagrad-scalar",
        "paper.adagrad axis.momentum=heavy-ball momentum=0.9",
        "paper.amsgrad beta1=0 beta2=0.5",
        "torch.adam amsgrad=true",
        "torch.sgd momentum=0.9",
        "paper.adamix gamma=0",
    ],
)
def test_a_rule_that_converges_is_not_accused(truestep, name, rule):
    shown = truestep.json("reproduce", name, "--rule", rule, "--steps", 1)
    assert shown["found"] is False
    assert "No C was found" in " ".join(shown["observations"])


def test_the_kernels_fail_as_the_exact_rule_does(truestep):
    shown = truestep.json("reproduce", "reddi-1", "--builtin", "cpu")
    assert (shown["result"], shown["figures"]["x"]) == ("confirmed", 1)


def test_a_run_that_rounding_swamps_is_inconclusive_and_claims_nothing(truestep):
    result = truestep("reproduce", "reddi-1", "--dtype", "bfloat16")
    assert result.returncode == 3
    assert "the run shows nothing" in " ".join(result.stdout.split())
    assert "\ntested " not in result.stdout


def test_a_dip_is_reported_whatever_the_rounding(truestep):
    arguments = "--rule", "paper.sgd", "--dtype", "bfloat16", "--steps", 5000
    figures = truestep.json("reproduce", "adamix-counterexample-defaults", *arguments)["figures"]
    assert figures["stayed"] == 0


def test_the_title_names_the_options(truestep):
    shown = truestep.json("reproduce", "reddi-1", "--rule", "torch.adam amsgrad=true", "--steps", 1)
    assert shown["title"] == "torch.adam amsgrad=true: no counterexample was found"


def test_least_squares_runs_in_the_format_that_is_asked_for(truestep):
    arguments = "--builtin", "cpu", "--dtype", "float64", "--steps", 1
    assert "1 step on cpu" in (
        setting := truestep.json("reproduce", "least-squares", *arguments)["setting"]
    )
    assert "in float64" in setting


def test_the_seed_fixes_a_sampled_run(truestep):
    def run(seed):
        return truestep.json("reproduce", "reddi-3", "--steps", 200, "--seed", seed)["figures"]

    assert run(2) == run(2) != run(3)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "reddi-synthetic"),
        ("reddi", "did you mean reddi-1"),
        ("gd-convex", "has nothing to reproduce"),
        ("quartic --rule torch.adam", "cannot be reproduced with this rule"),
        ("reddi-1 --rule keras.adam --builtin cuda", "cannot be reproduced with this rule or"),
        ("reddi-1 --steps 0", "--steps"),
        ("rmsprop-beta-one --builtin cpu", "no subject is given"),
        ("adamix-memory --steps 5", "takes no --steps"),
        ("reddi-1 --plot missing/f.svg", "in --plot: cannot write"),
    ],
)
def test_bad_input_names_its_cause(truestep, arguments, words):
    assert words in truestep.error("reproduce", *shlex.split(arguments))
