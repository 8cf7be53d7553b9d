"""solve with several rules, with full-matrix AdaGrad, and the pictures of both."""

import csv
from decimal import Decimal
from xml.etree import ElementTree

import numpy as np
import pytest

SVG = "{http://www.w3.org/2000/svg}"
FULL = "paper.adagrad-full"


def each(*rules):
    return [word for rule in rules for word in ("--rule", rule)]


@pytest.fixture
def draw(truestep, tmp_path):
    """The report, the picture, and the table's columns by quantity and series."""

    def run(*arguments):
        plot, table = tmp_path / "f.svg", tmp_path / "f.csv"
        report = truestep.json("solve", *arguments, "--digits", 9, "--plot", plot, "--csv", table)
        columns = {}
        with table.open(newline="") as stream:
            for row in csv.DictReader(stream):
                columns.setdefault((row["quantity"], row["series"]), []).append(float(row["y"]))
        return report, ElementTree.parse(plot).getroot(), columns

    return run


def panels(svg):
    return svg.findall(".//*[@class='panel']")


def test_each_run_is_what_its_rule_gives_alone(truestep):
    rules = "paper.adam lr=0.1", "torch.sgd lr=0.001", f"{FULL} lr=1"
    problem = (
        "--problem",
        "least-squares",
        "--dimension",
        3,
        "--batch",
        2,
        "--noise",
        1,
        "--steps",
        9,
    )
    together = truestep.json("solve", *each(*rules), *problem)
    assert "x" not in together
    for rule, run in zip(rules, together["runs"], strict=True):
        alone = truestep.json("solve", "--rule", rule, *problem)
        assert alone["runs"] == [run | {"label": rule.split()[0]}]
        assert all(alone[key] == run[key] for key in run.keys() - {"label"})


def test_labels_tell_the_rules_apart(draw):
    rules = each(
        "torch.adam lr=0.1",
        "torch.adam lr=0.1 beta2=0.5",
        "torch.adam lr=0.1 amsgrad=true",
        "paper.gd lr=1e-3",
        "{x = x - 1e-3 * g}",
        "{x = x - 2e-3 * g}",
    )
    report, svg, columns = draw(*rules, "--steps", 3)
    labels = [
        "torch.adam lr=0.1 beta2=0.999",
        "torch.adam lr=0.1 beta2=0.5",
        "torch.adam lr=0.1 beta2=0.999 amsgrad=true",
        "paper.gd lr=1e-3",
        "formula (5)",
        "formula (6)",
    ]
    assert [run["label"] for run in report["runs"]] == labels
    assert [text.text for text in svg.find(".//*[@class='legend']").iter(SVG + "text")] == labels
    assert [*columns] == [(y, label) for y in ("f(x_t)", "x1", "step size") for label in labels]


@pytest.mark.parametrize(("problem", "has_a_result"), [("quartic", False), ("quadratic", True)])
def test_a_rule_that_diverges_neither_loses_nor_flattens_the_others(draw, problem, has_a_result):
    problem = "--problem", problem, "--start", "3,2"
    report, svg, columns = draw(*each("paper.gd lr=9", "paper.adagrad lr=1"), *problem)
    alone, _, its_columns = draw(*each("paper.adagrad lr=1"), *problem)
    assert report["runs"][1]["x"] == alone["x"]
    assert ("x" in report["runs"][0]) == has_a_result != ("error" in report["runs"][0])
    assert all(columns[y, f"{name} lr=1"] == points for (y, name), points in its_columns.items())
    assert np.nanmax(np.abs(columns["x1", "paper.gd lr=9"])) > 1e50
    assert "paper.gd" in svg.find(SVG + "desc").text
    for panel in panels(svg)[1:3]:
        labels = [text.text for text in panel.find("*[@class='y-ticks']")]
        assert max(abs(float(label.replace("\N{MINUS SIGN}", "-"))) for label in labels) < 10


def test_a_step_out_of_the_domain_is_in_the_table(draw):
    rules = each("paper.gd lr=4", "paper.gd lr=0.01")
    report, _, columns = draw(*rules, "--objective", "sqrt(x)", "--steps", 5)
    assert "after step 1, where x = -1" in report["runs"][0]["error"]
    assert columns["x1", "paper.gd lr=4"] == [1, -1]
    np.testing.assert_equal(columns["f(x_t)", "paper.gd lr=4"], [1, np.nan])


def test_no_result_at_all_and_a_bad_rule_are_errors(truestep):
    error = truestep.error("solve", *each("paper.gd lr=1", "torch.sgd lr=1e9", "{x = x - log(-g)}"))
    assert "For paper.gd lr=1, the run diverges" in error
    assert "For formula, the rule takes the logarithm" in error
    endless = *each("paper.gd lr=1e-9", "paper.adam"), "--steps", 10**12
    assert "no default learning rate" in truestep.error("solve", *endless)
    assert "needs quotes" in truestep.error("solve", "--rule", "paper.gd", "lr=1")


def test_the_iterates_and_the_step_size_in_closed_form(draw, tmp_path):
    (tmp_path / "g").write_text("3\n-4\n0\n12\n")
    _, svg, columns = draw(*each("paper.adagrad lr=1"), "--gradients", tmp_path / "g", "--steps", 4)
    np.testing.assert_equal(columns["step size", "paper.adagrad"], [1 / 3, 1 / 5, np.nan, 1 / 13])
    assert columns["x1", "paper.adagrad"] == [0, -1, -0.2, -0.2, -73 / 65]
    assert len(panels(svg)) == 3
    _, _, columns = draw(*each("paper.gd lr=0.125"), "--problem", "quadratic", "--dimension", 12)
    assert columns["step size", "paper.gd"] == [0.125] * 100
    assert len(columns) == 12


def pairs(text):
    return np.array([pair.split(",") for pair in text.replace("M", " ").split()], dtype=float)


def test_the_contours_of_a_cone_are_circles_round_the_paths_end(draw):
    problem = "--objective", "norm(x - i)", "--start", "4,6", "--steps", 5
    _, svg, _ = draw(*each("paper.gd lr=1"), *problem)
    panel = panels(svg)[-1]
    path = pairs(panel.find(SVG + "polyline").get("points"))
    rounding = 0.1  # of a difference of two places in the picture
    dx, dy = path[0] - path[-1]
    assert abs(4 * dx + 3 * dy) <= 7 * rounding < dx
    ends = pairs(panel.find("*[@class='contours']").get("d"))
    radii = np.hypot(*(ends - path[-1]).T)
    # Linear interpolation errs by h^2 |f''| / 8, and f'' is at most 1 / (r - h).
    h = float(panel.find(SVG + "rect").get("width")) / 119
    error = h * h / (8 * (radii.min() - h)) + 2 * rounding
    rings = np.split(radii, np.flatnonzero(np.abs(np.diff(radii)) > 2 * error) + 1)
    assert len(rings) == 16
    assert max(map(np.ptp, rings)) <= 2 * error


@pytest.mark.parametrize("q0", [0, 0.5])
def test_full_matrix_adagrad_against_numpy(truestep, tmp_path, q0):
    gradients = np.random.default_rng(0).integers(-9, 10, (12, 3))
    np.savetxt(tmp_path / "g", gradients)
    x, seen, error = np.ones(3), np.sqrt(q0) * np.eye(3), 0
    for t, g in enumerate(gradients, 1):
        # Q = G^T G, so its root has G's singular values. Its rank is known.
        seen = np.vstack([seen, g])
        _, values, rows = np.linalg.svd(seen, full_matrices=False)
        rank = 3 if q0 else min(t, 3)
        x -= rows[:rank].T @ (rows[:rank] @ g / values[:rank]) / np.sqrt(t)
        # A step is at most 1 long, and a backward stable one errs by size * condition * epsilon.
        error += (seen.size * values[0] / values[rank - 1] + abs(x).max()) * np.finfo(float).eps
    rule = f"{FULL} lr=1 initial_accumulator={q0} schedule=inverse-sqrt"
    problem = "--gradients", tmp_path / "g", "--start", 1, "--steps", 12
    full, diagonal = truestep.json("solve", *each(rule, rule.replace("-full", "")), *problem)[
        "runs"
    ]
    assert full["rule"] == rule
    assert np.abs(np.array(full["x"], float) - x).max() <= error
    assert np.abs(np.array(diagonal["x"], float) - x).max() > error


def test_full_matrix_adagrad_in_one_dimension_and_on_a_set(truestep):
    full, diagonal = truestep.json("solve", *each(f"{FULL} lr=1", "paper.adagrad lr=1"))["runs"]
    assert full["x"] == diagonal["x"]
    problem = "--objective", "x1 + (x2 - x1)^2 / 8", "--start", "0.5,0.25", "--digits", 5
    x = truestep.json("solve", "--rule", f"{FULL} lr=1 set=box(0,1)", *problem)["x"]
    assert Decimal(x[0]) == 0 <= Decimal(x[1]) < Decimal("0.25")


def test_full_matrix_adagrad_sees_a_tiny_direction(truestep):
    # g_1 = (a, 1) and g_2 = (a, 1/2), with a tiny. Q's eigenvectors are the axes in the limit, and
    # H^-1 g_2 is 2/sqrt(5) along the short one, whatever a is.
    problem = "--objective", "x1 * exp(-300) + x2^2 / 2", "--start", 1, "--steps", 2, "--digits", 9
    x = truestep.json("solve", "--rule", f"{FULL} lr=0.5", *problem)["x"]
    assert x[0] == f"{1 - 0.5 * 2 / 5**0.5:.9g}"
    # A coordinate that only rounding error reaches is no such direction.
    problem = "--objective", "sum(i * x^2)", "--start", "1,0,2,3", "--steps", 9, "--digits", 9
    assert truestep.json("solve", "--rule", f"{FULL} lr=0.5", *problem)["x"][1] == "0"


def test_only_solve_takes_full_matrix_adagrad(truestep, tmp_path):
    assert truestep.json("rules")["solve_only"] == [FULL]
    assert FULL in truestep("rules").stdout
    assert "Q = Q + g g^T" in truestep("rules", FULL, "lr=1").stdout
    for command in (
        ["probe", "--builtin", "reference", "--rule"],
        ["vectors", "-o", tmp_path / "v.safetensors", "--rule"],
        ["claims", "--rule"],
        ["diff", "paper.adagrad"],
        ["rules", "--formula"],
    ):
        assert "only `solve` takes" in truestep.error(*command, f"{FULL} lr=1")
    for arguments, cause in (
        ([f"{FULL} lr=1 eps=1"], f"{FULL} has no setting 'eps'"),
        ([FULL], f"{FULL} has no default learning rate"),
        (["adagrad_full"], f"did you mean {FULL}?"),
        ([f"{FULL} lr=1", "--dimension", 101], "100 dimensions"),
    ):
        assert cause in truestep.error("solve", "--rule", *arguments)
