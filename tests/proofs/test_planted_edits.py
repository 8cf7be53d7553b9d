"""Edits a copy of the C++, and traces it again. A proof must then break, and name the rule."""

import re
import subprocess

import pytest
from planting import planted
from traced_copy import Copy

BODIES = "fast/bodies-inl.h"
GENERAL = "oracle/envelope/general-inl.h"
KERNELS = "kernels.cpp", "Tie/Kernels"
REFERENCE = "reference.cpp", "Tie/Reference"

# Each edit: the file, the text to find, its replacement; the tracer's source that sees it and the
# proof that must break; and the rule that the error must name, if it names one.
EDITS = {
    "eps moves under the root": (
        BODIES,
        "o.sqrt(radicand); const V scale = o.splat(k.root_scale);"
        " return o.fma(root, scale, o.splat(k.eps_outside));",
        "o.sqrt(o.add(radicand, o.splat(k.eps_outside))); const V scale = o.splat(k.root_scale);"
        " return o.mul(root, scale);",
        *KERNELS,
        "paper_adagrad",
    ),
    "the maximum is dropped": (
        BODIES,
        "vmax = maximum(o, vmax, v); return quotient(o, m, divisor",
        "vmax = v; return quotient(o, m, divisor",
        *KERNELS,
        "paper_amsgrad",
    ),
    "the maximum is kept but unused": (
        BODIES,
        "quotient(o, m, divisor(o, k, vmax))",
        "quotient(o, m, divisor(o, k, v))",
        *KERNELS,
        "paper_amsgrad",
    ),
    "the step's sign is flipped": (
        "fast/coefficients-inl.h",
        "o.div(o.neg(lr), c1)",
        "o.div(lr, c1)",
        *KERNELS,
        "paper_gd",
    ),
    "the interpreter swaps an average's operands": (
        "program/interpreter.h",
        "ops.ema(in(0), in(1), in(2))",
        "ops.ema(in(0), in(2), in(1))",
        *REFERENCE,
        None,
    ),
}

# These take longer. The mutants stage runs a slice of them, and more_mutants the rest.
LONG_EDITS = {
    "a kernel swaps the betas": (
        BODIES,
        "V adam(O o, const K& k, V g, V& m, V& v) { m = average(o, k.beta1, k.rest1, m, g);",
        "V adam(O o, const K& k, V g, V& m, V& v) { m = average(o, k.beta2, k.rest2, m, g);",
        *KERNELS,
        "paper_adam",
    ),
    "the reference's maximum is a minimum": (
        "reference/exact.h",
        "S max(const S& a, const S& b) { return a < b ? b : a; }",
        "S max(const S& a, const S& b) { return a < b ? a : b; }",
        "exact.cpp",
        "Tie/Plain",
        None,
    ),
    "the loop for beta^t skips a squaring": (
        "fast/coefficients-inl.h",
        "beta = o.mul(beta, beta)",
        "beta = t == 5 ? beta : o.mul(beta, beta)",
        "kernels.cpp",
        "Tie/Correction",
        None,
    ),
    "the envelope forgets that a sum can underflow": (
        "oracle/envelope/primitives-inl.h",
        "L::set(sum.error) * sum.magnitude + L::set(4 * b_.tiny)",
        "L::set(sum.error) * sum.magnitude",
        "envelope.cpp",
        "Envelope/Sums",
        None,
    ),
    "an average's budget is a rounding short": (
        "oracle/envelope/scalar_envelope.cpp",
        "off + slack(3, element_u_, 6) + last * rest",
        "off + slack(2, element_u_, 6) + last * rest",
        "envelope.cpp",
        "Envelope/Ema",
        None,
    ),
    "a sum of many terms forgets that it can underflow": (
        GENERAL,
        "L::set(error) * terms.size + L::set(roundings * b_.tiny)",
        "L::set(error) * terms.size",
        "envelope.cpp",
        "Formula/LongSums",
        None,
    ),
    "a product of any signs skips two corners": (
        GENERAL,
        "L::min(L::min(ll, lh), L::min(hl, hh))",
        "L::min(ll, hh)",
        "envelope.cpp",
        "Formula/SignedProducts",
        None,
    ),
    "the tracer misprints a subtraction": (
        "proofs-notes/tracer/kernels.cpp",
        'op("sub", {a, b})',
        'op("sub", {b, a})',
        "kernels.cpp",
        "Tie/Replay",
        "paper_adamix",
    ),
}


@pytest.fixture(scope="module")
def copy(root, tmp_path_factory):
    return Copy(root, tmp_path_factory.mktemp("edits"))


def test_the_unedited_copy_gives_the_same_terms(copy):
    result = copy.prove(*KERNELS)
    assert result.returncode == 0, result.stderr
    assert "COQC" not in result.stdout


def require_a_break(copy, file, old, new, source, proof, rule):
    with planted(copy.source / file, old, new):
        result = copy.prove(source, proof)
    assert result.returncode != 0
    assert f'File "./{proof}.v"' in result.stderr
    assert rule is None or re.search(rf"\bRules\.{rule}\b", result.stderr), result.stderr


@pytest.mark.sliced
@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_breaks_a_proof(copy, edit):
    require_a_break(copy, *EDITS[edit])


@pytest.mark.long
@pytest.mark.sliced
@pytest.mark.parametrize("edit", LONG_EDITS)
def test_a_slower_edit_breaks_a_proof(copy, edit):
    require_a_break(copy, *LONG_EDITS[edit])


@pytest.mark.long
@pytest.mark.parametrize(
    ("file", "old", "new", "source", "words"),
    [
        (
            "fast/coefficients-inl.h",
            "o.sqrt(c2)",
            "o.sqrt(c2 < 0.01 ? 1 : c2)",
            "kernels.cpp",
            "depends on its numbers",
        ),
        (
            "reference/exact.h",
            "static_cast<S>(number)",
            "static_cast<S>(number + 1)",
            "exact.cpp",
            "whole does something",
        ),
        pytest.param(
            "reference/algorithms/rmsprop.h",
            "q_ = beta_ * q_",
            "beta_ = beta_ * beta_; q_ = beta_ * q_",
            "written.cpp",
            "a member that is not traced",
            marks=pytest.mark.bulk,
        ),
        pytest.param(
            "oracle/envelope/primitives-inl.h",
            "L::set(b_.mix)",
            "L::set(b_.mix + b_.param.store_error)",
            "envelope.cpp",
            "mix depends on how another array is stored",
            marks=pytest.mark.bulk,
        ),
    ],
    ids=[
        "a branch on a coefficient",
        "a primitive that Coq does not have",
        "state that the tracer does not know",
        "a budget that depends on a format",
    ],
)
def test_the_tracer_refuses_what_it_cannot_follow(copy, file, old, new, source, words):
    with planted(copy.source / file, old, new):
        command = copy.tracer_with(source), copy.folder / "refused"
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert words in result.stderr
