"""solve, against Python's own exact and decimal arithmetic."""

from decimal import Context, Decimal, localcontext
from fractions import Fraction

import pytest


def solve(truestep, rule, *arguments):
    return truestep.json("solve", "--rule", rule, *arguments)


def rounded(value, digits):
    if isinstance(value, Fraction):
        return Context(prec=digits).divide(value.numerator, value.denominator)
    return Context(prec=digits).plus(value)


def adamix_on_the_quartic(steps, lr, beta1, beta2, eps, gamma, corrected):
    x, m, v = Decimal(10), 0, 0
    for t in range(1, steps + 1):
        g = 4 * x**3
        m = beta1 * m + (1 - beta1) * g
        v = beta2 * v + (1 - beta2) * g * g
        c1, c2 = (1 - beta1**t, 1 - beta2**t) if corrected else (1, 1)
        x -= lr * (m / c1) / ((v / c2).sqrt() + eps) ** gamma
    return x


@pytest.mark.parametrize(
    ("rule", "settings", "corrected"),
    [
        ("paper.rmsprop lr=1", "1 0 0.9 0 1", False),
        ("paper.adam lr=0.1", "0.1 0.9 0.999 1e-8 1", False),
        ("paper.adamix lr=0.01 gamma=0.3", "0.01 0.9 0.999 1e-8 0.3", False),
        ("torch.adam lr=0.1", "0.1 0.9 0.999 1e-8 1", True),
    ],
)
def test_every_digit_on_the_quartic(truestep, rule, settings, corrected):
    with localcontext(prec=300):
        x = adamix_on_the_quartic(100, *map(Decimal, settings.split()), corrected)
    assert Decimal(solve(truestep, rule, "--digits", 80)["x"][0]) == rounded(x, 80)


def test_an_unstable_run_raises_the_precision_until_its_digits_are_right(truestep):
    # x alternates between 0.1 and -0.1 exactly, but a rounding error grows fivefold per step.
    arguments = "paper.gd lr=50", "--start", "0.1", "--steps", 601
    results = [solve(truestep, *arguments, "--digits", digits) for digits in range(10, 20)]
    assert [result["x"] for result in results] == [["-0.1"]] * 10
    assert max(result["working_digits"] for result in results) > 400
    with localcontext(prec=2000):
        x, lr = Decimal(10), Decimal("0.00" + "4" + "9" * 20)
        for _ in range(40):
            x -= lr * 4 * x**3
    assert Decimal(solve(truestep, f"paper.gd lr={lr}", "--steps", 40)["x"][0]) == rounded(x, 50)


def test_the_quadratic_and_its_average_in_closed_form(truestep):
    result = solve(truestep, "paper.gd lr=0.1", "--problem", "quadratic", "--start", "3,-0.7,1")
    starts = [3, Fraction("-0.7"), 1]
    ratios = [1 - Fraction(i, 10) for i in (1, 2, 3)]
    pairs = list(zip(starts, ratios, strict=True))
    assert [*map(Decimal, result["x"])] == [rounded(x * r**100, 50) for x, r in pairs]
    means = [x * (1 - r**100) / (1 - r) / 100 for x, r in pairs]
    assert [*map(Decimal, result["average"])] == [rounded(mean, 50) for mean in means]


def test_an_exact_landing_on_zero_stays_there(truestep):
    # Rounding error at step 10 would give the sign a whole step to take.
    rule = "keras.lion lr=0.1 beta1=0"
    for digits in range(20, 26):
        result = solve(truestep, rule, "--problem", "quadratic", "--steps", 13, "--digits", digits)
        assert result["x"] == ["0", "0"]
        assert result["zero_exponent"] <= -200


def test_a_tiny_result_is_not_taken_for_zero(truestep):
    rule = "paper.gd lr=0." + "9" * 300
    result = solve(truestep, rule, "--problem", "quadratic", "--dimension", 1, "--steps", 2)
    assert Decimal(result["x"][0]) == Decimal("1e-600")


def test_schedules_and_sets(truestep, tmp_path):
    def x(rule, *arguments):
        return solve(truestep, rule, "--problem", "quadratic", "--steps", 4, *arguments)["x"]

    assert x("paper.gd lr=0.2 schedule=fixed-horizon") == x("paper.gd lr=0.1")
    (tmp_path / "lr").write_text("0.12\n0.06\n0.04\n0.03\n")
    for name in "paper.gd", "torch.sgd":
        assert x(name, "--step-sizes", tmp_path / "lr") == x("paper.gd lr=0.12 schedule=inverse")
    assert x("paper.gd lr=0.4 set=box(0.5,1)") == ["0.5", "0.5"]
    assert "ends after 4" in truestep.error(
        "solve", "--rule", "paper.gd", "--step-sizes", tmp_path / "lr"
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_step_sizes_as_a_spreadsheet_saves_them(truestep, tmp_path, encoding, end):
    path = tmp_path / "lr"
    arguments = "--problem", "quadratic", "--dimension", 1, "--steps", 2, "--step-sizes", path
    path.write_bytes(end.join(["0.1", "", " 0.2 "]).encode(encoding))
    assert solve(truestep, "paper.gd", *arguments)["x"] == ["0.72"]
    path.write_bytes(end.join(["0.1", "", "fast"]).encode(encoding))
    assert "line 3: 'fast'" in truestep.error("solve", "--rule", "paper.gd", *arguments)


def test_least_squares(truestep):
    def run(rule, steps, *arguments):
        return solve(truestep, rule, "--problem", "least-squares", "--steps", steps, *arguments)

    # In one dimension f = a (x - s)^2, which three values of f determine, and GD is geometric.
    f = [
        Fraction(run("paper.gd lr=1", 0, "--dimension", 1, f"--start={x}", "--digits", 90)["f"])
        for x in (-1, 0, 1)
    ]
    a = (f[0] + f[2]) / 2 - f[1]
    s = (f[0] - f[2]) / (4 * a)
    x = run("paper.gd lr=0.01", 9, "--dimension", 1)["x"][0]
    assert Decimal(x) == rounded(s * (1 - (1 - a / 50) ** 9), 50)
    # With one row, every batch gives the exact gradient; with more, the seed picks the rows.
    one_row = "paper.sgd lr=0.01", 9, "--rows", 1
    assert run(*one_row, "--batch", 4)["x"] == run(*one_row)["x"]
    batched = "paper.sgd lr=0.001", 9, "--batch", 4
    assert run(*batched) == run(*batched) != run(*batched, "--seed", 1)
    assert run(*batched)["x"] != run(*batched[:2])["x"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["paper.gd lr=1"], "diverges"),
        (["paper.gd"], "no default learning rate"),
        (["paper.gd lr=1 compute=float32"], "no arithmetic profile"),
        (["paper.gd lr=1", "--problem", "quartik"], "did you mean quartic?"),
        (["paper.gd lr=1", "--steps", "-1"], "--steps"),
        (["paper.gd lr=1", "--digits", "0"], "--digits"),
        (["paper.gd lr=1", "--batch", "2"], "only least-squares"),
        (["paper.gd lr=1", "--start", "1,2", "--dimension", "3"], "2 coordinates"),
        (["paper.gd lr=1 set=halfspace(1,1,0)"], "dimension 2"),
    ],
)
def test_errors(truestep, arguments, cause):
    assert cause in truestep.error("solve", "--rule", *arguments)
