"""Coq accepts the proofs that refute writes, and rejects one that is altered."""

import re

import pytest
from planting import with_a_slice

QUICK = "torch.adamw lr=0.01 betas=0.5,0.9 weight_decay=0.1"
RULES = [
    QUICK,
    "torch.adam",
    "torch.adamw",
    "torch.rmsprop",
    "optax.adabelief",
    "paper.adamix",
    "optax.lion",
    "torch.adamax",
    "torch.rmsprop momentum=0.5 centered=true",
    "examples/rules/ratio.rule",
    "examples/rules/cautious-adamw.rule beta2=0.9",
    '{# (* "\nx = x - 0.1 * g / abs(g)^0.3 / exp(abs(g) / 8)}',
]


@pytest.fixture
def proof(truestep, root, tmp_path):
    def write(rule):
        truestep("refute", "--rule", rule, "--certificate", tmp_path / "a.v", cwd=root)
        return (tmp_path / "a.v").read_text()

    return write


@pytest.mark.parametrize("rule", with_a_slice(RULES, QUICK))
def test_coq_accepts_it(proof, accepts, rule):
    assert accepts(proof(rule)), accepts.complaint


ALTERATIONS = {
    "the box is a point": (r"\((\S+), (\S+)\)\];\n  cuts", r"(\1, \1)];\n  cuts"),
    "the box is elsewhere": (r"\(\S+, \S+\)\];\n  cuts", r"(0x1p+9, 0x1p+10)];\n  cuts"),
    "the run is not yet in the box": (r"periods := \d+", "periods := 1"),
    "the floor is too high": (r"floor := \S+", "floor := 0x1.ffp-1"),
    "the gradients' sum is negative": (r"gradients := \[\(1, \S+\)", "gradients := [(1, 0x1p+0)"),
}


@pytest.mark.parametrize("alteration", with_a_slice(ALTERATIONS, "the box is a point"))
def test_coq_rejects_an_altered_one(proof, accepts, alteration):
    text, count = re.subn(*ALTERATIONS[alteration], proof(QUICK))
    assert count == 1
    assert not accepts(text)
    assert "true = true" in accepts.complaint


def test_a_rule_with_more_of_t_is_enclosed_and_has_no_proof(truestep, tmp_path):
    rule = "{x = x - 0.1 / sqrt(t) * sign(g)}"
    found = truestep.json("refute", "--rule", rule, "--certificate", tmp_path / "a.v")
    assert found["basis"] == "enclosed"
    assert "take t only in" in found["notes"][-1]
    assert not (tmp_path / "a.v").exists()
