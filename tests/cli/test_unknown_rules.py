"""A name that is no rule's gets a suggestion only if it is another spelling of one."""

import re

import pytest

OTHER_ALGORITHMS = """
    torch.radam torch.nadam torch.adamax torch.asgd torch.rprop torch.adadelta torch.sparseadam
    torch.adan torch.adamp torch.sgdw torch.madgrad torch.lion optax.lamb optax.adamaxw optax.lars
    keras.nadam keras.ftrl timm.muon timm.adamw bitsandbytes.adamw8bit torchao.adamw radam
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
        ("optax.nadamw", ["optax.adamw nesterov=true"]),
    ],
)
def test_another_spelling_gets_its_rule(truestep, name, rules):
    assert suggested(truestep.error("rules", name)) == rules
    for rule in rules:
        truestep.json("rules", rule)
