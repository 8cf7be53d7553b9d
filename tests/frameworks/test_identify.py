"""identify on optimizers that resemble a rule, and on those whose settings are hard to see."""

import pytest
import torch
import truestep as ts
from drivers import keras, optax


def momentum_with(scale=lambda x, t: 1, keep=lambda buffer: buffer, decay=lambda lr: 0):
    """SGD with momentum, and with whatever is put in for its parts."""

    class Planted(torch.optim.Optimizer):
        def __init__(self, params, lr=0.05):
            super().__init__(params, {"lr": lr})

        @torch.no_grad()
        def step(self):
            [group] = self.param_groups
            for x in group["params"]:
                state = self.state[x]
                t = state["step"] = state.get("step", 0) + 1
                state["momentum_buffer"] = keep(0.8 * state.get("momentum_buffer", 0) + x.grad)
                x *= 1 - decay(group["lr"])
                x -= group["lr"] * scale(x, t) * state["momentum_buffer"].to(x.dtype)

    return Planted


def bulk(*values):
    return pytest.param(*values, marks=pytest.mark.bulk)


def in_8_bits_if_large(buffer):
    return buffer.to(torch.float8_e5m2).float() if buffer.numel() >= 4096 else buffer


def only_matrices(x, t):
    if x.ndim != 2:
        raise ValueError("not a matrix")
    return 1


@pytest.mark.bulk
@pytest.mark.parametrize(
    ("parts", "run"),
    [
        bulk({"scale": lambda x, t: max(1, x.shape[-1] / x.shape[0]) ** 0.5}, "wide"),
        bulk({"scale": lambda x, t: 1 if x.ndim < 3 else 0.5}, "4-d"),
        bulk({"keep": in_8_bits_if_large}, "large-vector"),
        ({"keep": lambda buffer: buffer.clamp(-1e4, 1e4)}, "steep"),
        bulk({"decay": lambda lr: 1e-3}, "lr-change"),
    ],
)
def test_a_lookalike_has_no_match(parts, run):
    found = ts.identify(momentum_with(**parts))
    assert found.matches == []
    assert list(found.runs.items())[-1] == (run, "no_match")
    assert "momentum=0.8" in found.data["resembles"]


def test_a_late_drop_in_lr_is_fitted_and_is_no_match():
    found = ts.identify(momentum_with(scale=lambda x, t: 1 if t <= 1000 else 0.1))
    [group] = found.groups
    assert (found.matches, "momentum=0.8" in group["rule"]) == ([], True)
    assert [group["lr"][k] / group["lr"][0] for k in (999, 1000)] == [1, pytest.approx(0.1)]


@pytest.mark.bulk
def test_quantised_state_is_not_a_shape_that_it_refuses():
    class Quantised(torch.optim.SGD):
        def step(self):
            super().step()
            for state in self.state.values():
                if (buffer := state["momentum_buffer"]).numel() >= 4096:
                    state["codes"] = (buffer * 256).to(torch.int8)
                    buffer.copy_(state["codes"] / 256)

    assert ts.identify(Quantised, options={"momentum": 0.9}).matches == []


def test_shapes_that_it_refuses_are_listed():
    found = ts.identify(momentum_with(scale=only_matrices))
    assert found.matches[0] == "torch.sgd lr=0.05 weight_decay=0 momentum=0.8 dampening=0"
    left_out = {run for run, result in found.runs.items() if result != "confirmed"}
    assert left_out == {"vector", "4-d", "large-vector"}
    assert str(found).count("not a matrix") == len(left_out)
    assert found.supplied == {}


def test_an_optimizer_that_never_steps_is_bad_input():
    with pytest.raises(ts.InputError) as raised:
        ts.identify(momentum_with(scale=lambda x, t: 1 / 0))
    assert isinstance(raised.value.__cause__, ZeroDivisionError)


def test_a_decay_that_float32_hides_is_found():
    found = ts.identify(optax.lion(1e-5, weight_decay=2e-4))
    assert not ts.diff(found.matches[0], "optax.lion lr=1e-5 weight_decay=2e-4").differences


def test_no_decay_is_made_up():
    found = ts.identify(optax.lion(1e-5, weight_decay=0), dtype="float32")
    assert not ts.diff(found.matches[0], "optax.lion lr=1e-5 weight_decay=0").differences


def test_a_setting_without_effect_is_undetermined():
    found = ts.identify(optax.lion, options={"b1": 0.0})
    assert found.matches[0].startswith("optax.lion ")
    assert (found.supplied, found.undetermined) == ({"lr": 1e-3}, ["beta2"])


@pytest.mark.bulk
def test_the_users_arguments_are_found_in_the_librarys_own_dialect():
    found = ts.identify(keras.optimizers.SGD, options={"learning_rate": 0.3})
    assert found.matches[0] == "keras.sgd lr=0.3 weight_decay=0 momentum=0"
    assert set(found.runs.values()) == {"confirmed"}
