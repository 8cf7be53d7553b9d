"""A formula's claim lines, and the properties of any rule. Witnesses are run again in decimals."""

import json
import shlex
from decimal import Decimal, localcontext
from fractions import Fraction
from xml.etree import ElementTree

import pytest

PROPERTIES = ["steps-never-rise", "steps-within-lr", "steps-descend"]
ADAM = """settings lr=0.1 beta1=0.9 beta2=0.999 eps=1e-8
state m=0 v=0
m = beta1 * m + (1 - beta1) * g
v = beta2 * v + (1 - beta2) * g^2
x = x - lr * m / (sqrt(v) + eps)
"""
SIGNS = "settings lr=0.1\nx = x - lr * sign(g)\n"


@pytest.fixture(autouse=True)
def many_digits():
    with localcontext() as context:
        context.prec = 80
        yield


def run(truestep, rule, *arguments, cases=4):
    result = truestep("claims", "--json", "--rule", rule, "--cases", cases, *arguments)
    return result.returncode, json.loads(result.stdout)


def claim(truestep, formula, condition, settings="", cases=4):
    line = f"line-{formula.count(chr(10)) + 1}"
    code, report = run(truestep, f"{{{formula}claim {condition}}} {settings}", line, cases=cases)
    (found,) = report["conjectures"]
    assert code == {"holds": 0, "violated": 1, "untested": 3}[found["result"]]
    return found


def example(truestep, root, name, seed=1, cases=100):
    path = root / f"examples/rules/{name}.rule"
    line = f"line-{len(path.read_text().splitlines())}"
    code, report = run(truestep, path, line, "--seed", seed, cases=cases)
    assert code == (1 if name.startswith("false") else 0)
    return report["conjectures"][0]


def properties(truestep, rule, *ids, cases=3):
    code, report = run(truestep, rule, *(ids or PROPERTIES), cases=cases)
    assert code == 0
    return report["properties"]


def numbers(case, kind=Decimal):
    """The settings, the start and the gradients of a case with one element."""
    settings = {name: kind(value) for name, value in case["settings"].items()}
    (start,) = map(kind, case["start"])
    return settings, start, [kind(g) for (g,) in case["gradients"]]


def adam_steps(case, corrected=False, maximum=False):
    """The step size and the move of each step."""
    s, _, gradients = numbers(case)
    m = v = top = Decimal(0)
    steps = []
    for t, g in enumerate(gradients, 1):
        m = s["beta1"] * m + (1 - s["beta1"]) * g
        v = s["beta2"] * v + (1 - s["beta2"]) * g * g
        top = max(top, v) if maximum else v
        c1, c2 = (1 - s[beta] ** t if corrected else 1 for beta in ("beta1", "beta2"))
        size = s["lr"] / ((top / c2).sqrt() + s["eps"])
        steps.append((size, -size * m / c1))
    return steps


def is_the_double_of(number, exact):
    """A ratio of two rounded doubles has three roundings."""
    return abs(Decimal(number) - exact) <= 4 * abs(exact) * Decimal(2) ** -53


SEEDS = [1, *(pytest.param(seed, marks=pytest.mark.bulk) for seed in range(2, 7))]


@pytest.mark.long
@pytest.mark.parametrize("seed", SEEDS)
def test_the_lectures_bound_fails_for_diagonal_adagrad(truestep, root, seed):
    found = example(truestep, root, "false-diagonal-adagrad", seed, cases=20)
    assert found["own_settings"]["result"] == "holds"  # in one dimension it is AdaGrad-Scalar
    s, x, chosen = numbers(found["witness"])
    d, c, steps = s["d"], s["c"], len(chosen)
    assert steps <= 16
    diameter = 2 * d.sqrt()
    x, q, total = max(-1, min(1, x)), 0, 0
    for at_the_kink in chosen:
        total += x
        g = max(-1, min(1, at_the_kink)) if x == c else Decimal(1).copy_sign(x - c)
        q += g * g
        if g != 0:
            x = max(-1, min(1, x - diameter * g / (2 * Decimal(q)).sqrt()))
    gap, bound = d * abs(Decimal(total) / steps - c), diameter * (2 * d * q).sqrt() / steps
    assert gap > bound
    assert is_the_double_of(found["witness"]["ratio"], gap / bound)


def test_the_lectures_weights_are_not_rmsprops(truestep, root):
    found = example(truestep, root, "false-rmsprop-unrolled")
    assert (found["basis"], found["own_settings"]["result"]) == ("enclosed", "violated")
    s, _, gradients = numbers(found["witness"], Fraction)
    beta, v = s["beta"], 0
    for g in gradients:
        v = beta * v + (1 - beta) * g * g
    assert len(gradients) == 2
    assert v != sum(beta**k * (1 - beta) * g * g for k, g in enumerate(gradients))


def test_rmsprop_divides_by_zero_at_a_beta_that_the_lecture_allows(truestep, root):
    found = example(truestep, root, "false-rmsprop-beta-one", cases=15)
    s, _, (g,) = numbers(found["witness"], Fraction)
    assert 0 < s["beta"] <= 1
    assert (g != 0, (1 - s["beta"]) * g * g) == (True, 0)
    assert (s["lr"], found["own_settings"]["result"]) == (Fraction("0.01"), "holds")


@pytest.mark.long
@pytest.mark.parametrize("seed", SEEDS)
def test_adams_step_comes_within_a_hundredth_of_its_bound(truestep, root, seed):
    cases = 20 if seed == 1 else 100
    closest = example(truestep, root, "true-adam-step-bound", seed, cases)["own_settings"][
        "closest"
    ]
    s = numbers(closest)[0]
    assert (s["beta1"], s["beta2"]) == (Decimal("0.9"), Decimal("0.999"))
    share = s["beta1"] ** 2 / s["beta2"]
    bound = s["lr"] * (1 - s["beta1"]) / ((1 - s["beta2"]) * (1 - share)).sqrt()
    ratio = abs(adam_steps(closest)[-1][1]) / bound
    assert is_the_double_of(closest["ratio"], ratio)
    assert Decimal("0.99") <= ratio <= (1 - share ** closest["step"]).sqrt()


@pytest.mark.long
@pytest.mark.parametrize("seed", SEEDS)
def test_adagrads_sum_comes_within_a_hundredth_of_its_bound(truestep, root, seed):
    closest = example(truestep, root, "true-adagrad-sum", seed, 20 if seed == 1 else 100)["closest"]
    q = total = most = Decimal(0)
    for g in closest["gradients"]:
        square = sum(Decimal(entry) ** 2 for entry in g)
        q += square
        total += square / q.sqrt() if q else 0
        most = (1 + most**2) / 2
    ratio = total / (2 * q.sqrt())
    assert is_the_double_of(closest["ratio"], ratio)
    assert Decimal("0.99") <= ratio <= most < 1


@pytest.mark.parametrize("seed", SEEDS)
def test_amsgrads_step_size_reaches_the_one_before(truestep, root, seed):
    found = example(truestep, root, "true-amsgrad-monotone", seed, cases=5)
    assert found["basis"] == "tested"
    (before, _), (after, _) = adam_steps(found["closest"], maximum=True)[-2:]
    assert is_the_double_of(found["closest"]["ratio"], after / before)
    assert Decimal("0.99") <= after / before <= 1


@pytest.mark.parametrize(
    ("formula", "condition", "result"),
    [
        (SIGNS, "abs(x - old(x)) <= lr", "holds"),
        (SIGNS, "abs(x - old(x)) < lr", "violated"),
        (SIGNS, "(0.1 + 0.2) * g == 0.3 * g", "holds"),
        (SIGNS, "sqrt(g^2 + 2) * sqrt(g^2 + 2) <= g^2 + 2", "holds"),
        (SIGNS, "sqrt(g^2 + 2) * sqrt(g^2 + 2) < g^2 + 2", "untested"),
        (SIGNS, "sqrt(g^2 + 2) * sqrt(g^2 + 2) <= (g^2 + 2) * (1 - 1e-30)", "violated"),
        (SIGNS, "not (g > 0 and x > old(x))", "holds"),
        (SIGNS, "g^2 >= 0 and abs(g) <= 1e6", "violated"),
        (SIGNS, "g / g == 1", "holds"),
        (SIGNS, "mean(g)^2 <= mean(g^2)", "holds"),
        (SIGNS, "sum(g)^2 <= sum(g^2)", "violated"),
        (SIGNS, "sum(row_mean(g)) * row_size(g) == sum(g)", "holds"),
        (ADAM, "m * g >= 0 if t > 100", "violated"),
    ],
)
def test_rounding_decides_nothing_and_every_form_is_read(truestep, formula, condition, result):
    assert claim(truestep, formula, condition, "lr=0.1")["result"] == result


@pytest.mark.parametrize("condition", ["m <= 1 if beta1 > 1", "m <= 1 or beta1 <= 1"])
def test_a_claim_whose_hypothesis_never_holds_is_untested(truestep, condition):
    found = claim(truestep, ADAM, condition, cases=2)
    assert (found["result"], found["cases"], found["outside_hypothesis"]) == ("untested", 0, 2)
    assert "basis" not in found


def test_undefined_steps_are_not_counted(truestep):
    never = claim(truestep, "x = x - g / (t - t)\n", "x <= 0 if g != 0")
    assert (never["result"], never["undefined"]) == ("untested", 4)
    seldom = claim(truestep, "x = x - sqrt(1 - t) * g\n", "t <= 1", cases=12)
    assert seldom["result"] == "holds"
    assert seldom["undefined"] > seldom["cases"] > 0
    assert "most cases" in seldom["reason"]


def test_a_setting_that_the_rule_string_gives_is_fixed_even_at_its_default(truestep):
    condition = "abs(x - old(x)) <= 8 * lr"
    drawn = claim(truestep, ADAM, condition, "eps=0")
    assert (drawn["result"], drawn["own_settings"]["result"]) == ("violated", "holds")
    assert (drawn["fixed"], drawn["drawn"]) == (["eps=0"], ["lr", "beta1", "beta2"])
    assert abs(adam_steps(drawn["witness"])[-1][1]) > 8 * numbers(drawn["witness"])[0]["lr"]
    fixed = claim(truestep, ADAM, condition, "betas=(0.9,0.999)")
    assert (fixed["result"], fixed["drawn"]) == ("holds", ["lr", "eps"])


def test_the_printed_command_finds_the_same_witness(truestep, tmp_path):
    path = tmp_path / "it's mine.rule"
    text = ADAM + "\nclaim (abs(x - old(x))\n  <= 8 * lr)\n"
    path.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    first = truestep("claims", "line-7", "--rule", f"{path} eps=0", "--seed", 5, "--cases", 3)
    (replay,) = (line for line in first.stdout.splitlines() if line.startswith("  replay"))
    again = truestep(*shlex.split(replay)[2:])
    assert (again.returncode, again.stdout) == (1, first.stdout)


def test_adamw_lacks_each_property_and_that_is_no_failure(truestep):
    code, report = run(truestep, "torch.adamw", cases=10)
    assert (code, report["conjectures"]) == (0, [])
    assert [(one["id"], one["result"]) for one in report["properties"]] == [
        (name, "lacks") for name in PROPERTIES
    ]
    rise, bound, descent = report["properties"]
    lr = Decimal("1e-3")
    assert all(one["witness"]["settings"]["weight_decay"] == "0" for one in report["properties"])
    (before, _), (after, _) = adam_steps(rise["witness"], corrected=True)
    assert after > before
    assert abs(adam_steps(bound["witness"], corrected=True)[-1][1]) > lr
    largest = abs(adam_steps(bound["closest"], corrected=True)[-1][1]) / lr
    assert is_the_double_of(bound["largest_step"], largest)
    assert not bound["grows_with_gradients"]
    _, move = adam_steps(descent["witness"], corrected=True)[-1]
    assert move * numbers(descent["witness"])[2][-1] > 0


@pytest.mark.sliced
@pytest.mark.parametrize(
    ("rule", "results"),
    [
        ("optax.lion", "not-applicable has lacks"),
        ("paper.amsgrad", "has lacks lacks"),
        ("optax.amsgrad", "has lacks lacks"),
        ("paper.adagrad-scalar set=ball(1)", "has has has"),
        ("torch.sgd momentum=0.9", "has lacks lacks"),
        ("torch.muon", "not-applicable lacks lacks"),
        ("torch.adagrad maximize=true", "has has has"),
        ("torch.adagrad warmup_steps=3", "lacks has has"),
        ("optax.rmsprop", "lacks lacks has"),
        ("keras.sgd", "has lacks has"),
        ("optax.optimistic_adam_v2", "not-applicable lacks lacks"),
        ("torch.adafactor", "lacks lacks has"),
        ("{x = x - g / t}", "has not-applicable has"),
        ("{settings lr=1 pull=0.1\nx = x - pull * x - lr * sign(g)}", "not-applicable has has"),
    ],
)
def test_the_properties_of_known_rules(truestep, rule, results):
    found = properties(truestep, rule)
    assert [one["result"] for one in found] == results.split()
    assert all(one["reason"] for one in found if one["result"] == "not-applicable")


def test_a_move_without_a_bound_is_said_to_grow(truestep):
    (found,) = properties(truestep, "torch.sgd", "steps-within-lr")
    assert found["grows_with_gradients"]


@pytest.mark.bulk
def test_pytorchs_amsgrad_lacks_what_the_papers_has(truestep):
    (found,) = properties(truestep, "torch.adam amsgrad=true", "steps-never-rise")
    (before, _), (after, _) = adam_steps(found["witness"], corrected=True, maximum=True)
    assert after > before


@pytest.mark.bulk
def test_every_named_rule_gets_an_answer(truestep):
    for rule in truestep.json("rules")["rules"]:
        if any(bits in rule["name"] for bits in ("8bit", "4bit", "fp8")):
            continue
        for found in properties(truestep, rule["name"], cases=8):
            assert found["result"] != "untested", (rule["name"], found)


def test_junit_fails_a_claim_line_and_skips_what_the_rule_lacks(truestep, tmp_path):
    path = tmp_path / "claims.xml"
    rule = "{settings lr=1\nx = x - lr * g\nclaim x < 1\nclaim t >= 1}"
    assert run(truestep, rule, "--junit", path, cases=2)[0] == 1
    cases = list(ElementTree.parse(path).iter("testcase"))[-5:]
    assert [(case.get("name"), case[0].tag) for case in cases] == [
        ("line-3", "failure"),
        ("line-4", "system-out"),
        ("steps-never-rise", "system-out"),
        ("steps-within-lr", "skipped"),
        ("steps-descend", "system-out"),
    ]


def test_what_holds_of_the_exact_rule_is_no_pass_for_a_subject(truestep):
    arguments = "--rule", "{" + SIGNS + "claim t >= 1}", "--dtype", "float32", "--cases", 1
    result = truestep("claims", *arguments)
    assert result.returncode == 3
    assert "exact reference only" in " ".join(result.stdout.split())


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["steps-descend"], "needs one"),
        (["line-2", "--rule", "{x = x - g\n\nclaim t > 0}"], "it has line-3, steps-never-rise"),
        (["--rule", "{x = x - g\nclaim t > 0 if g}"], "line 2, column 16"),
    ],
)
def test_bad_input_names_its_cause(truestep, arguments, words):
    assert words in truestep.error("claims", *arguments)
