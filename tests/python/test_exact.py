"""Reference, claims and reproduce."""

from decimal import Decimal, localcontext
from xml.etree import ElementTree

import numpy as np
import pytest
import truestep as ts
from steps import run


def test_the_reference_has_every_digit_of_an_independent_computation():
    exact = ts.Reference("paper.adagrad lr=0.1", ["0.3", 0.3], digits=60)
    with localcontext(prec=120):
        x, v = [Decimal("0.3"), Decimal.from_float(0.3)], 0
        for g in "0.7", "-2", "1e-5":
            result = exact.step([g, Decimal(g)])
            v += Decimal(g) ** 2
            x = [one - Decimal("0.1") * Decimal(g) / v.sqrt() for one in x]
    with localcontext(prec=60):
        assert [Decimal(text) for text in exact.digits()] == [+one for one in x]
    assert result.tolist() == [float(one) for one in x]
    assert exact.steps == 3


def test_the_reference_keeps_its_shape_and_passes_the_oracle():
    trace = run(dtype=np.float64)
    exact = ts.Reference("torch.adamw", trace["param"][0])
    trace["param"] = [exact.x, *map(exact.step, trace["grad"])]
    ts.check(trace, "torch.adamw").assert_ok()


def test_cancellation_raises_the_precision():
    exact = ts.Reference("paper.gd lr=1", [1e-200], digits=20)
    exact.step([-1.0])
    assert exact.step([1.0]).tolist() == [1e-200]


def test_a_refused_step_is_not_taken():
    exact = ts.Reference("paper.gd lr=0.5", [1, 2])
    for grad, message in ([1], "shape"), ([1, np.nan], "finite"), (["one", 1], "one"):
        with pytest.raises(ts.InputError, match=message):
            exact.step(grad)
    assert (exact.step([1, 1]).tolist(), exact.steps) == ([0.5, 1.5], 1)
    with pytest.raises(ts.InputError, match="lr"):
        ts.Reference("paper.gd", [1])
    with pytest.raises(ts.InputError, match="rows and columns"):
        ts.Reference("torch.adafactor", np.ones((2, 2)))


def test_claims_on_the_reference_are_the_commands(truestep, tmp_path):
    found = ts.claims(ids="gd-descent", cases=5)
    assert found.data == truestep.json("claims", "gd-descent", "--cases", 5)
    found.save(tmp_path / "claims.xml")
    assert ElementTree.parse(tmp_path / "claims.xml").find(".//testcase") is not None
    with pytest.raises(ts.InputError, match="gd-descent"):
        ts.claims(ids="gd-decent")
    with pytest.raises(ts.InputError, match="ids is a claim's name"):
        ts.claims(ids=3)


def test_claim_lines_and_properties_are_the_commands(truestep, tmp_path):
    path = tmp_path / "mine.rule"
    path.write_text("settings lr=1\nx = x - lr * sign(g)\nclaim abs(x - old(x)) <= 1\n")
    assert ts.claims(rule=path, ids="line-3", cases=2).verdict == "fail"
    found = ts.claims(rule=f"{path} lr=1", cases=2)
    assert (found.verdict, len(found.data["properties"])) == ("pass", 3)
    assert found.data == truestep.json("claims", "--rule", f"{path} lr=1", "--cases", 2)


@pytest.mark.parametrize(("factor", "verdict"), [(1, "pass"), (1.01, "fail")])
def test_claims_on_a_step_function(factor, verdict):
    def descend(param, grad, state, t, settings):
        param -= factor * settings["lr"] * grad

    assert ts.claims(descend, "paper.gd", ids=["gd-descent"], cases=20).verdict == verdict
    assert ts.claims(descend, "paper.gd", ids=["reddi-1"]).verdict == "inconclusive"
    with pytest.raises(ts.InputError, match="which rule"):
        ts.claims(descend)


def test_reproduce_is_the_commands_and_shows_its_plot(truestep, tmp_path):
    found = ts.reproduce("reddi-1", steps=300)
    files = [tmp_path / "ours.svg", tmp_path / "commands.svg"]
    assert found.data == truestep.json("reproduce", "reddi-1", "--steps", 300, "--plot", files[1])
    found.save(files[0])
    assert files[0].read_text() == files[1].read_text()
    assert found._repr_html_().startswith("<svg")
