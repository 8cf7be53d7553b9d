"""Well-formed files that are not traces of the rule, and bad usage."""

import numpy as np
import pytest
from traces import RULE, adamw, hidden

GOOD = hidden(adamw())
STATE = adamw()


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"params": GOOD["param"]}, "no array 'param' or '<tensor>/param'; it has 'params'"),
        ({"param": GOOD["param"]}, "no array 'grad'"),
        (GOOD | {"param": GOOD["param"][:-1]}, "[6, 3, 5], but 6 steps need [7, 3, 5]"),
        (GOOD | {"param": GOOD["param"].swapaxes(1, 2)}, "[7, 5, 3]"),
        (GOOD | {"new_param": GOOD["param"][1:]}, "when there is 'new_param'"),
        (GOOD | {"grad": GOOD["grad"].astype(np.int32)}, "'grad' must hold float"),
        (GOOD | {"b/grad": GOOD["grad"]}, "'b/grad' has no 'b/param'"),
        ({"param": GOOD["param"][:1], "grad": GOOD["grad"][:0]}, "no steps"),
        ({"param": np.zeros((2, 0)), "grad": np.zeros((1, 0))}, "no elements"),
        (GOOD | {"step": np.arange(6)}, "the first is 1"),
        (GOOD | {"step": np.arange(6) + 1.5}, "whole numbers"),
        (GOOD | {"step": np.arange(1, 6)}, "6 steps need [6]"),
        (GOOD | {"step": np.arange(6) + 9}, "starts at step 9"),
        (GOOD | {"step": [1, 2, 3, 5, 6, 7], "m": STATE["m"]}, "step 3 to step 5"),
        (GOOD | {"new_m": STATE["m"][1:]}, "'new_m' needs 'm'"),
        ({"/" + name: array for name, array in GOOD.items()}, "empty tensor name"),
        (STATE | {"exp_avg": STATE["m"]}, "the same state"),
        (GOOD | {"lr": [0.1] * 5 + [np.nan]}, "'lr', step 6: lr=nan"),
        (GOOD | {"lr": [0.1] * 6, "settings/lr": [0.1] * 6}, "the same setting"),
        (GOOD | {"settings/beta_2": [0.1] * 6}, "did you mean beta2?"),
        (GOOD | {"weight_decay": [0.1] * 6}, "name it 'settings/weight_decay'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_arrays_that_are_not_a_trace(truestep, save, arrays, cause):
    assert cause in truestep.error("check", save(arrays), "--rule", RULE)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "does not name its rule"),
        (["--rule", "torch.adma"], "did you mean torch.adam"),
        (["--rule", "optax.adamw"], "no default learning rate"),
        (["--rule", "torch.adamw", "lr=0.01"], "needs quotes"),
        (["--rule", "torch.adamw schedule=fixed-horizon"], "horizon="),
        (["--rule", RULE, "--dtype", "half"], "unknown number format"),
        (["--rule", RULE, "--dtype", "bfloat16"], "is not a bfloat16"),
        (["--rule", RULE, "--dtype", "float64"], "cannot hold the float64"),
        (["--rule", RULE + " state.v=float16"], "'v' holds"),
        (["--rule", RULE, "--tolerance", "1"], "--tolerance"),
    ],
)
def test_bad_arguments(truestep, save, arguments, cause):
    assert cause in truestep.error("check", save(STATE), *arguments)


def test_bad_metadata(truestep, save):
    assert "format '3'" in truestep.error("check", save(GOOD, rule=RULE, truestep_format="3"))
    assert "metadata: unknown rule" in truestep.error("check", save(GOOD, rule="adam"))


def test_usage(truestep):
    assert "did you mean check?" in truestep.error("chek")
    assert "name a command" in truestep.error()
    result = truestep("rules", "nothing")
    assert (result.returncode, result.stdout) == (2, "")
    assert "unknown rule 'nothing'" in result.stderr
    assert "Exit codes" in truestep("--help").stdout
    assert "--strict" in truestep("check", "--help").stdout
