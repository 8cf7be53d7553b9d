"""A name that is no rule's gets a suggestion only if it is another spelling of one."""

import re

import pytest

OTHER_ALGORITHMS = """
    torch.adan torch.adamp torch.sgdw torch.madgrad torch.lion torch.ladam keras.radam timm.adamw
    bitsandbytes.lamb8bit torchao.adamw qadam
"""


def suggested(error):
    found = re.search(r"did you mean (.*)\?", error)
    return found[1].split(" or ") if found else []


@pytest.mark.parametrize("name", OTHER_ALGORITHMS.split())
def test_an_optimizer_without_a_rule_gets_no_suggestion(truestep, name):
    error = truestep.error("rules", name)
    assert "there is no rule for that" in error
    assert not suggested(error)


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("AdamW", ["torch.adamw", "optax.adamw", "keras.adamw"]),
        ("troch.adam", ["torch.adam"]),
        ("torch.sdg", ["torch.sgd"]),
        ("torch.addam", ["torch.adam"]),
        ("optx.rmspop", ["optax.rmsprop"]),
        ("keras.adafacter", ["keras.adafactor"]),
        ("torch_adam_w", ["torch.adamw"]),
        ("tf.keras.optimizers.Adam", ["keras.adam"]),
        ("paper.adagrad_scalar", ["paper.adagrad-scalar"]),
        ("torch.amsgrad", ["torch.adam amsgrad=true"]),
        ("radam", ["optax.radam", "torch.radam"]),
    ],
)
def test_another_spelling_gets_its_rule(truestep, name, rules):
    assert suggested(truestep.error("rules", name)) == rules
    for rule in rules:
        truestep.json("rules", rule)


def test_a_class_that_cannot_be_modelled_gets_its_reason(truestep):
    listed = truestep.json("rules")
    assert "takes the loss" in listed["not_modelled"]["torch.lbfgs"]
    assert listed["not_modelled"].keys().isdisjoint(row["name"] for row in listed["rules"])
    for name, reason in listed["not_modelled"].items():
        assert f"since {reason}" in truestep.error("rules", name)
