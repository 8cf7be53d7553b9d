"""solve --objective: each derivative against its closed form, in Python's decimal arithmetic."""

from decimal import Context, Decimal, localcontext
from itertools import count

import pytest

D = Decimal
DIGITS = 40
RESULT = "x", "f", "average"


def series(x, first):
    """The cosine from its term of degree 0, or the sine from that of degree 1."""
    total, term = 0, x**first
    for k in count(first + 1, 2):
        if total + term == total:
            return total
        total, term = total + term, -term * x * x / (k * (k + 1))


def hypot(a, b):
    return (a * a + b * b).sqrt()


# f, and then its gradient, at (a, b) = (0.7, -1.3).
CLOSED_FORMS = {
    "-x1 + 3 * x2": lambda a, b: (-a + 3 * b, -1, 3),
    "x1 - x2": lambda a, b: (a - b, 1, -1),
    "x1 * x2 * x1": lambda a, b: (a * a * b, 2 * a * b, a * a),
    "x1 / x2": lambda a, b: (a / b, 1 / b, -a / b**2),
    "x1^2.5 + x2**-3": lambda a, b: (a ** D("2.5") + b**-3, D("2.5") * a ** D("1.5"), -3 * b**-4),
    "x1^x2": lambda a, b: (a**b, b * a ** (b - 1), a**b * a.ln()),
    "sum(2^x)": lambda a, b: (2**a + 2**b, 2**a * D(2).ln(), 2**b * D(2).ln()),
    "sqrt(x1 - x2)": lambda a, b: (r := (a - b).sqrt(), 1 / (2 * r), -1 / (2 * r)),
    "sum(abs(x))": lambda a, b: (a - b, 1, -1),
    "x1 * sign(x2)": lambda a, _: (-a, -1, 0),
    "exp(x1 * x2)": lambda a, b: (e := (a * b).exp(), b * e, a * e),
    "log(x1 - x2)": lambda a, b: ((a - b).ln(), 1 / (a - b), -1 / (a - b)),
    "sum(cos(x))": lambda a, b: (series(a, 0) + series(b, 0), -series(a, 1), -series(b, 1)),
    "min(x1, x2) + 2 * max(x1, x2)": lambda a, b: (b + 2 * a, 2, 1),
    "min(x2, x1) + 2 * max(x2, x1)": lambda a, b: (b + 2 * a, 2, 1),
    "sum(clamp(x, -1, 1))": lambda a, _: (a - 1, 1, 0),
    "clamp(-2, x2, inf) + clamp(2, -inf, x1^2)": lambda a, b: (b + a * a, 2 * a, 1),
    "sum(where(x > 0, log(x), x^2))": lambda a, b: (a.ln() + b * b, 1 / a, 2 * b),
    "sum(sqrt(max(x, 0)))": lambda a, _: (a.sqrt(), 1 / (2 * a.sqrt()), 0),
    "sum(x * ((x < 0.7) + 2 * (x <= 0.7) + 4 * (x > -1.3) + 8 * (x >= -1.3)))": lambda a, b: (
        14 * a + 11 * b,
        14,
        11,
    ),
    "sum(x * ((x == 0.7) + 2 * (x != 0.7)))": lambda a, b: (a + 2 * b, 1, 2),
    "sum(x * ((x > 0 and log(x) < 0) + 2 * (x < 0 or log(x) > 0) + 4 * (not x > 0)))": (
        lambda a, b: (a + 6 * b, 1, 6)
    ),
    "mean(i * x^2) * size(x)": lambda a, b: (a * a + 2 * b * b, 2 * a, 4 * b),
    "norm(x)": lambda a, b: (r := hypot(a, b), a / r, b / r),
    "sum((x - mean(x))^2 * x1)": lambda a, b: (
        a * (a - b) ** 2 / 2,
        (a - b) ** 2 / 2 + a * (a - b),
        -a * (a - b),
    ),
    "r = x2 - x1^2  # Rosenbrock\r\n\r\nr *= r\r\n(1 - x1)^2 + 100 * r": lambda a, b: (
        (1 - a) ** 2 + 100 * (b - a * a) ** 2,
        -2 * (1 - a) - 400 * a * (b - a * a),
        200 * (b - a * a),
    ),
}


def solve(truestep, rule, objective, start, steps, *more):
    problem = "--objective", objective, "--start", start, "--steps", steps
    return truestep.json("solve", "--rule", rule, *problem, "--digits", DIGITS, *more)


@pytest.mark.parametrize("objective", CLOSED_FORMS)
def test_each_operator_against_its_closed_form(truestep, objective):
    start = D("0.7"), D("-1.3")
    with localcontext(prec=3 * DIGITS):
        f, *gradient = CLOSED_FORMS[objective](*start)
        moved = [x - D("0.001") * g for x, g in zip(start, gradient, strict=True)]
    rounded = Context(prec=DIGITS).plus
    assert D(solve(truestep, "paper.gd lr=1", objective, "0.7,-1.3", 0)["f"]) == rounded(f)
    result = solve(truestep, "paper.gd lr=0.001", objective, "0.7,-1.3", 1)
    assert [*map(D, result["x"])] == [*map(rounded, moved)]


@pytest.mark.parametrize(
    ("objective", "slope"),
    [
        ("abs(x - 1)", 0),
        ("norm(x - 1)", 0),
        ("abs(x - 1)^1.5", 0),
        ("(x - 1)^0 + (x - 1)^1", 1),
        ("max(x, 3 * x - 2)", 2),
        ("min(x, 3 * x - 2)", 2),
        ("clamp(4 * x, 0, 4)", 2),
        ("where(x < 1, 2 * x, 3 * x)", 3),
        ("where(x <= 1, 2 * x, sqrt(x - 1))", 2),
        ("sign(x - 1)", 0),
    ],
)
def test_kinks(truestep, objective, slope):
    assert D(solve(truestep, "paper.gd lr=0.1", objective, 1, 1)["x"][0]) == 1 - D(slope) / 10


@pytest.mark.parametrize("objective", ["abs(x - 1)", "max(x, 2 - x)", "norm(1 - x)"])
def test_an_exact_landing_on_a_kink_stays_there(truestep, objective):
    # Rounding error at step 20 would choose a side, and the odd step after it would leave.
    for digits in range(10, 16):
        problem = "--objective", objective, "--start", 3, "--steps", 21, "--digits", digits
        assert truestep.json("solve", "--rule", "paper.gd lr=0.1", *problem)["x"] == ["1"]


@pytest.mark.parametrize("rule", ["paper.adam lr=0.1", "keras.lion lr=0.1", "torch.radam lr=0.1"])
@pytest.mark.parametrize(
    ("name", "objective"), [("quartic", "sum(x^4)"), ("quadratic", "sum(i * x^2) / 2")]
)
def test_a_typed_built_in_problem_has_its_digits(truestep, rule, name, objective):
    more = "--start", "3,-0.7,1", "--noise", "0.25", "--seed", 3, "--steps", 30
    typed = truestep.json("solve", "--rule", rule, "--objective", objective, *more)
    built_in = truestep.json("solve", "--rule", rule, "--problem", name, *more)
    assert [typed[key] for key in RESULT] == [built_in[key] for key in RESULT]


@pytest.mark.parametrize(
    ("objective", "start", "cause"),
    [
        ("(x - 1)^4", "3,4", "column 8: this is 2 numbers"),
        ("x1 + x3", "3,4", "column 6: there is no x3"),
        ("x[0]^2", "1", "x1, x2"),
        ("x0", "1", "x1, x2"),
        ("2 x", "1", "column 3: 'x' stands where"),
        ("sum(x", "1", "never closed"),
        ("y^2", "1", "'y' is not known"),
        ("sum(x1)", "1", "nothing to reduce"),
        ("row_sum(x)", "1", "one vector"),
        ("old(x)", "1", "old is for the steps"),
        ("where(x, 1, x)", "1", "must be a comparison"),
        ("x + inf", "1", "end of a clamp"),
        ("x = x^2", "1", "cannot be assigned"),
        ("x^2\n- x", "1", "only the last line"),
        ("3", "1", "does not depend on x"),
        ("# nothing", "1", "no expression"),
        ("1 + log(x)", "-1", "objective is undefined: line 1, column 5: the logarithm"),
        ("x / x", "0", "a division by 0. That is at the start, where x = 0"),
        ("x^-1", "0", "negative power"),
        ("x^0.5", "-1", "fractional power"),
        ("sqrt(x)", "0.25", "negative number. That is after step 1, where x = -0.75"),
        ("sqrt(x)^2", "0", "derivative is undefined: line 1, column 1"),
        ("abs(x)^0.5", "0", "derivative is undefined: line 1, column 7"),
        ("x1^x2", "-1,2", "positive base"),
        ("-exp(x)", "1", "diverges"),
        ("cos(x) - x^4", "2", "diverges"),
    ],
)
def test_errors(truestep, objective, start, cause):
    problem = "--objective", objective, "--start", start
    assert cause in truestep.error("solve", "--rule", "paper.gd lr=1", *problem)
