"""Every library dialect and option, against a trace from the library itself."""

import subprocess
import sys

import pytest
import torch
from drivers import STEPS, record
from safetensors.torch import load_file, save_file

TORCH_ADAM = {
    "lr": 0.23,
    "betas": (0.61, 0.83),
    "eps": 0.013,
    "weight_decay": 0.37,
    "amsgrad": True,
    "maximize": True,
}
OPTAX_ADAM = {"learning_rate": 0.23, "b1": 0.61, "b2": 0.83, "eps": 0.013, "eps_root": 0.002}
KERAS = {"learning_rate": 0.23, "weight_decay": 0.37}
KERAS_ADAM = KERAS | {"beta_1": 0.61, "beta_2": 0.83, "epsilon": 0.013, "amsgrad": True}

# A value far from the default for each argument, in the library's own spelling.
OPTIONS = {
    "torch.sgd": {
        "lr": 0.23,
        "momentum": 0.7,
        "dampening": 0.3,
        "weight_decay": 0.37,
        "nesterov": True,
        "maximize": True,
    },
    "torch.adagrad": {
        "lr": 0.23,
        "lr_decay": 0.1,
        "weight_decay": 0.37,
        "initial_accumulator_value": 0.02,
        "eps": 0.013,
        "maximize": True,
    },
    "torch.rmsprop": {
        "lr": 0.23,
        "alpha": 0.83,
        "eps": 0.013,
        "weight_decay": 0.37,
        "momentum": 0.7,
        "centered": True,
        "maximize": True,
    },
    "torch.adam": TORCH_ADAM | {"decoupled_weight_decay": True},
    "torch.adamw": TORCH_ADAM,
    "optax.sgd": {"learning_rate": 0.23, "momentum": 0.7, "nesterov": True},
    "optax.adagrad": {"learning_rate": 0.23, "initial_accumulator_value": 0.02, "eps": 0.013},
    "optax.rmsprop": {
        "learning_rate": 0.23,
        "decay": 0.83,
        "eps": 0.013,
        "initial_scale": 0.02,
        "eps_in_sqrt": False,
        "centered": True,
        "momentum": 0.7,
        "nesterov": True,
        "bias_correction": True,
    },
    "optax.adam": OPTAX_ADAM | {"nesterov": True},
    "optax.adamw": OPTAX_ADAM | {"nesterov": True, "weight_decay": 0.37},
    "optax.nadam": OPTAX_ADAM | {"nesterov": False},
    "optax.nadamw": OPTAX_ADAM | {"nesterov": False, "weight_decay": 0.37},
    "optax.amsgrad": OPTAX_ADAM | {"bias_correction_mu": False, "bias_correction_nu": False},
    "optax.lion": {"learning_rate": 0.23, "b1": 0.61, "b2": 0.83, "weight_decay": 0.37},
    "keras.sgd": KERAS | {"momentum": 0.7, "nesterov": True},
    "keras.adagrad": KERAS | {"initial_accumulator_value": 0.02, "epsilon": 0.013},
    "keras.rmsprop": KERAS | {"rho": 0.83, "momentum": 0.7, "epsilon": 0.013, "centered": True},
    "keras.adam": KERAS_ADAM,
    "keras.adamw": KERAS_ADAM,
    "keras.lion": KERAS | {"beta_1": 0.61, "beta_2": 0.83},
    "sklearn.sgd": {"learning_rate_init": 0.23, "momentum": 0.7, "nesterov": False},
    "sklearn.adam": {"learning_rate_init": 0.23, "beta_1": 0.61, "beta_2": 0.83, "epsilon": 0.013},
}
ADAFACTOR = {
    "torch.adafactor": {
        "lr": 0.4,
        "beta2_decay": -0.6,
        "eps": (0.013, 2.5),
        "d": 1.1,
        "weight_decay": 0.37,
        "maximize": True,
    },
    "optax.adafactor": {
        "learning_rate": 0.23,
        "min_dim_size_to_factor": 4,
        "decay_rate": 0.6,
        "multiply_by_parameter_scale": False,
        "clipping_threshold": 0.7,
        "momentum": 0.7,
        "weight_decay_rate": 0.17,
        "eps": 0.013,
    },
    "keras.adafactor": KERAS
    | {"beta_2_decay": -0.6, "epsilon_1": 0.013, "epsilon_2": 2.5, "clip_threshold": 0.7},
}
# What an option needs before it does anything.
NEEDS = {"dampening": "momentum", "nesterov": "momentum", "decoupled_weight_decay": "weight_decay"}
RATES = [0.2 / (1 + t % 5) for t in range(STEPS)]


def rule(dialect, arguments):
    words = [f"{key}={value}" for key, value in arguments.items() if key not in ("jit", "floatx")]
    return " ".join([dialect, *words])


def required(dialect):
    return {"learning_rate": 1e-2} if dialect.startswith("optax") else {}


def everything(dialect):
    # PyTorch refuses Nesterov momentum with dampening.
    return {key: value for key, value in OPTIONS[dialect].items() if key != "dampening"}


def code_paths(dialect):
    if dialect.startswith("torch"):
        return [{"foreach": False}, {"foreach": True}] + [{"fused": True}] * ("rms" not in dialect)
    return [{}, {"jit": True}] if dialect.startswith("optax") else [{}]


def assert_passes(truestep, traces, text):
    for trace in traces:
        report = truestep.check(trace, text)
        assert report["verdict"] == "pass", report
    assert report["hidden_state"] == []
    assert "adafactor" in text or not any("no use" in note for note in report["notes"])


def test_the_table_covers_every_dialect_and_option(truestep):
    names = [row["name"] for row in truestep.json("rules")["rules"] if row["on_axes"]]
    here = "torch.", "optax.", "keras.", "sklearn."  # tests/libraries has the others
    assert set(OPTIONS | ADAFACTOR) == {name for name in names if name.startswith(here)}
    for dialect, options in OPTIONS.items():
        described = truestep.json("rules", dialect)
        spelled = ",".join(described["aliases"].get(key, key) for key in options)
        assert set(spelled.split(",")) == set(described["defaults"])


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64], ids=str)
@pytest.mark.parametrize(
    ("dialect", "path"), [(d, path) for d in OPTIONS for path in code_paths(d)], ids=str
)
def test_defaults_and_all_options_under_a_schedule(truestep, tmp_path, dialect, path, dtype):
    arguments = required(dialect) | path
    assert_passes(truestep, record(tmp_path, dialect, arguments, dtype), rule(dialect, arguments))
    arguments = everything(dialect) | path
    traces = record(tmp_path, dialect, arguments, dtype, RATES)
    assert_passes(truestep, traces, rule(dialect, arguments))


@pytest.mark.parametrize(("dialect", "option"), [(d, o) for d in OPTIONS for o in OPTIONS[d]])
@pytest.mark.sliced
def test_an_option_passes_when_declared_and_fails_when_not(truestep, tmp_path, dialect, option):
    options = OPTIONS[dialect]
    without = required(dialect)
    if NEEDS.get(option) in options:
        without[NEEDS[option]] = options[NEEDS[option]]
    arguments = without | {option: options[option]}
    traces = record(tmp_path, dialect, arguments)
    assert_passes(truestep, traces, rule(dialect, arguments))
    assert truestep.check(traces[0], rule(dialect, without))["verdict"] == "fail"


@pytest.mark.parametrize("dialect", ADAFACTOR)
def test_adafactor_with_each_option_and_with_all(truestep, tmp_path, dialect):
    options = ADAFACTOR[dialect]
    assert_passes(truestep, record(tmp_path, dialect, {}, smallest=-4), dialect)
    for arguments in *({key: value} for key, value in options.items()), options:
        hidden, shown = record(tmp_path, dialect, arguments, smallest=-4)
        for trace in hidden, shown:
            report = truestep.check(trace, rule(dialect, arguments))
            assert (report["verdict"], report["unjudged"]) == ("pass", 0), report
        assert report["hidden_state"] == []
        assert truestep.check(hidden, dialect)["verdict"] == "fail", arguments


@pytest.mark.parametrize("foreach", [False, True])
def test_pytorchs_16_bit_arithmetic_passes_with_wide_scalars(truestep, tmp_path, foreach):
    arguments = everything("torch.adamw") | {"foreach": foreach}
    _, shown = record(tmp_path, "torch.adamw", arguments, torch.bfloat16, smallest=-2)
    assert_passes(truestep, [shown], rule("torch.adamw", arguments) + " compute=bf16 scalars=fp64")


@pytest.mark.parametrize("jit", [False, True])
@pytest.mark.parametrize("name", ["sgd", "adam", "adamw", "amsgrad", "lion"])
def test_optax_with_16_bit_momentum(truestep, tmp_path, name, jit):
    narrow = {"momentum": 0.9, "accumulator_dtype": "bfloat16"}
    arguments = {"learning_rate": 1e-2, "jit": jit}
    arguments |= narrow if name == "sgd" else {"mu_dtype": "bfloat16"}
    traces = record(tmp_path, f"optax.{name}", arguments)
    assert_passes(truestep, traces, rule(f"optax.{name}", arguments))
    undeclared = {key: value for key, value in arguments.items() if not key.endswith("dtype")}
    assert_passes(truestep, traces[1:], rule(f"optax.{name}", undeclared))


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16], ids=str)
@pytest.mark.parametrize("dialect", ["torch.adam", "torch.adamw"])
def test_fused_16_bit_storage(truestep, tmp_path, dialect, dtype):
    arguments = everything(dialect) | {"fused": True}
    traces = record(tmp_path, dialect, arguments, dtype, smallest=-2)
    assert_passes(truestep, traces, rule(dialect, arguments) + " compute=float32")


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16], ids=str)
@pytest.mark.parametrize("dialect", [d for d in OPTIONS if not d.startswith("sklearn")])
@pytest.mark.sliced
def test_16_bit_arithmetic_is_not_accused_unless_float32_is_declared(
    truestep, tmp_path, dialect, dtype
):
    fused = [everything(dialect) | {"fused": True}] * (dialect == "torch.adagrad")
    for arguments in required(dialect), everything(dialect), *fused:
        for trace in record(tmp_path, dialect, arguments, dtype, smallest=-2):
            report = truestep.check(trace, rule(dialect, arguments))
            assert report["verdict"] != "fail", report


def test_widened_16_bit_arithmetic_is_not_accused(truestep, tmp_path):
    trace, _ = record(tmp_path, "torch.adamw", {}, torch.bfloat16, smallest=-2)
    wide = {name: array.float() for name, array in load_file(trace).items()}
    save_file(wide, tmp_path / "wide.safetensors")
    report = truestep.check(tmp_path / "wide.safetensors", "torch.adamw")
    assert report["verdict"] == "inconclusive"
    assert "--dtype bfloat16" in report["reason"]


def test_keras_keeps_the_rate_of_float64_weights_in_float32(truestep, tmp_path):
    traces = record(tmp_path, "keras.adam", {"floatx": "float32"}, torch.float64)
    assert "scalars=float32" in truestep.check(traces[0], "keras.adam")["reason"]
    assert_passes(truestep, traces, "keras.adam scalars=float32")


@pytest.mark.bulk
def test_the_example_records_what_the_demonstration_shows(truestep, root, tmp_path):
    subprocess.run([sys.executable, root / "examples/record_traces.py", tmp_path], check=True)
    assert truestep.check(tmp_path / "torch-adamw.safetensors")["verdict"] == "pass"
    keras_trace = tmp_path / "keras-adam.safetensors"
    assert truestep.check(keras_trace)["verdict"] == "pass"
    assert truestep.check(keras_trace, "torch.adam lr=1e-3")["verdict"] == "fail"
