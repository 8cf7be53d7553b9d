import re

import numpy as np
import pytest


def test_adamw(truestep):
    assert truestep.json("rules", "torch.adamw")["equations"] == [
        "m = beta1 * m + (1 - beta1) * g",
        "c1 = 1 - beta1^t",
        "v = beta2 * v + (1 - beta2) * g^2",
        "c2 = 1 - beta2^t",
        "h = sqrt(v / c2) + eps",
        "x = x - lr * weight_decay * x - lr * m / c1 / h",
    ]
    assert "exp_avg_sq for v" in truestep("rules", "torch.adamw").stdout


def run_as_printed(described, grads):
    """Executes the printed equations as Python."""
    words = (word.split("=") for word in described["rule"].split()[1:])
    names = {key: float(value) for key, value in words if re.fullmatch(r"[\d.e-]+", value)}
    names |= {key: float(value) for key, value in described["initial_state"].items()}
    names |= {"sqrt": np.sqrt, "max": np.maximum, "sign": np.sign, "clamp": np.clip}
    names |= {"where": np.where, "global_sum": np.sum}
    history = [np.linspace(-0.5, 0.5, grads.shape[1])]
    for t, g in enumerate(grads, 1):
        names |= {"t": t, "g": g, "x": history[-1]}
        for line in described["equations"]:
            exec(line.replace("^", "**"), names)
        history.append(names["x"])
    return np.stack(history)


@pytest.mark.parametrize(
    "extra",
    [
        "",
        "axis.decay=post weight_decay=0.3 axis.mom=nesterov momentum=0.5 schedule=inverse-sqrt",
        "axis.direction=maximize axis.max=hat axis.eps_scale=raw axis.bc=on set=box(-0.4,1)",
        "axis.numerator=nadam axis.accumulator=centered axis.power=gamma axis.correction=m-only",
    ],
)
def test_the_printed_equations_of_every_rule_pass_as_that_rule(truestep, save, extra):
    grads = np.random.default_rng(0).standard_normal((5, 9))
    for row in truestep.json("rules")["rules"]:
        # Other libraries repeat these axes, and Adafactor's equations have means over a matrix.
        is_common = row["name"].startswith(("paper.", "torch.", "optax.", "keras.", "sklearn."))
        if not (is_common and row["on_axes"]) or row["name"].endswith("adafactor"):
            continue
        described = truestep.json("rules", f"{row['name']} lr=0.05 {extra}")
        trace = save({"param": run_as_printed(described, grads), "grad": grads})
        assert truestep.check(trace, described["rule"])["verdict"] == "pass", described


def test_the_manual_lists_every_formula_and_every_class_without_one(truestep, root):
    listed = truestep.json("rules")
    names = {row["name"] for row in listed["rules"] if not row["on_axes"]}
    rows = [line for line in (root / "docs/library.md").read_text().splitlines() if line[:1] == "|"]
    in_tables = set(re.findall(r"`([a-z]+\.[\w-]+)`", " ".join(rows)))
    assert in_tables == names | listed["not_modelled"].keys()
