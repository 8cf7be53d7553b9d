"""Edits a class of reference/, and traces it again. A proof must then break, and name the rule."""

import re

import pytest
from planting import places_of, planted
from traced_copy import Copy

# Edits to the classes that `solve` and `claims` run: the file in reference/, the text to find and
# its replacement; the proof that must break; and a part of the rule that the error must name.
CLASS_EDITS = {
    "the projection ignores the metric": (
        "algorithms/adaptive_method.h",
        "project_in(h, x",
        "project(x",
        "Tie/Written",
        None,
    ),
    "GD's metric is 2": ("algorithms/gradient_descent.h", "S(1)", "S(2)", "Tie/Written", "GD"),
    "AdaGrad forgets its past": (
        "algorithms/adagrad.h",
        "q_ += Form",
        "q_ = Form",
        "Tie/Written",
        "AdaGrad",
    ),
    "AdaGrad-Scalar's norm has two coordinates": (
        "algorithms/adagrad_scalar.h",
        "g.squaredNorm()",
        "g.head(2).squaredNorm()",
        "Tie/Written",
        "AdaGradScalar",
    ),
    "full AdaGrad takes no root": (
        "algorithms/adagrad_full.h",
        "full(q_).root()",
        "full(q_)",
        "Tie/WrittenFull",
        None,
    ),
    "RMSProp starts from the identity": (
        "algorithms/rmsprop.h",
        "Form::zero(",
        "Form::identity(",
        "Tie/Written",
        "RMSProp",
    ),
    "Adam's two places for eps are swapped": (
        "algorithms/adam.h",
        "place_ == EpsPlace::inside",
        "place_ != EpsPlace::inside",
        "Tie/Written",
        "Adam",
    ),
    "AMSGrad's maximum is unused": (
        "algorithms/amsgrad.h",
        "Form::diag(q_hat_)",
        "Form::diag(q_)",
        "Tie/Written",
        "AMSGrad",
    ),
    "Adamix adds eps after the power": (
        "algorithms/adamix.h",
        "powers(plus(roots(v_), eps_), gamma_)",
        "plus(powers(roots(v_), gamma_), eps_)",
        "Tie/Written",
        "Adamix",
    ),
    "a column is read for the diagonal": (
        "algorithms/outer_products.h",
        "q.diagonal()",
        "q.col(0)",
        "Tie/Written",
        None,
    ),
    "the factory swaps Adam's betas": (
        "as_written.cpp",
        "(input, beta1, beta2, eps);",
        "(input, beta2, beta1, eps);",
        "Tie/Written",
        "Adam",
    ),
    "a schedule loses its root": (
        "schedules.h",
        "sqrt(static_cast<S>(t))",
        "static_cast<S>(t)",
        "Tie/Written",
        "InverseSqrt",
    ),
    "the average divides the last iterate": (
        "method.h",
        "return sum_ /",
        "return x_ /",
        "Tie/WrittenRun",
        None,
    ),
    "the metric divides by its first weight": (
        "metric.cpp",
        "y[i] / weights_[i]",
        "y[i] / weights_[0]",
        "Tie/Written",
        "AdaGrad",
    ),
    "a box has no top": ("feasible_set.cpp", ".cwiseMin(high_)", "", "Tie/Written", "InBox"),
}
ONLY_WITH_LONG = pytest.mark.long, pytest.mark.bulk


@pytest.fixture(scope="module")
def copy(root, tmp_path_factory):
    return Copy(root, tmp_path_factory.mktemp("edits"))


@pytest.mark.parametrize(
    "edit",
    [
        pytest.param(name, marks=pytest.mark.long if file == "as_written.cpp" else ONLY_WITH_LONG)
        for name, (file, *_) in CLASS_EDITS.items()
    ],
)
def test_an_edit_to_a_class_breaks_a_proof(copy, edit):
    file, old, new, proof, word = CLASS_EDITS[edit]
    with planted(copy.source / "reference" / file, old, new):
        result = copy.prove("written.cpp", proof)
    assert result.returncode != 0
    assert f'File "./{proof}.v"' in result.stderr
    assert word is None or re.search(rf"its_\w+ :=\s+{word}\b", result.stderr), result.stderr


def test_every_class_has_an_edit_that_still_applies(root):
    reference = root / "reference"
    edited = {reference / file for file, *_ in CLASS_EDITS.values()}
    assert set((reference / "algorithms").iterdir()) <= edited
    for name, (file, old, *_) in CLASS_EDITS.items():
        assert len(places_of(old, (reference / file).read_text())) == 1, name
