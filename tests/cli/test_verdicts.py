import csv
import os
import resource

import ml_dtypes
import numpy as np
import pytest
from reports import causes
from traces import RULE, adamw, hidden, paired


def test_the_acceptance_traces(truestep, root):
    folder = root.parent / "shared/traces"
    if not folder.is_dir():
        pytest.skip("the acceptance traces are not distributed with the project")
    with open(folder / "expected.tsv") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert rows
    verdicts = {row["file"]: truestep.check(folder / row["file"], row["rule"]) for row in rows}
    assert {file: report["verdict"] for file, report in verdicts.items()} == {
        row["file"]: row["verdict"] for row in rows
    }


def test_the_bundled_traces(truestep, root):
    for name in "torch-adamw", "keras-adam":
        report = truestep.check(root / f"examples/traces/{name}.safetensors")
        assert (report["verdict"], report["checked"], report["unjudged"]) == ("pass", 12200, 0)
    report = truestep.check(root / "examples/traces/keras-adam.safetensors", "torch.adam")
    assert report["verdict"] == "fail"
    assert "formula/eps-scale" in causes(report)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, ml_dtypes.bfloat16, np.float16])
@pytest.mark.parametrize("layout", [dict, hidden, paired])
def test_each_format_and_layout(truestep, save, dtype, layout):
    path = save(layout(adamw(dtype=dtype)))
    rule = RULE + ("" if dtype == np.float64 else " compute=float32")
    report = truestep.check(path, rule)
    assert (report["verdict"], report["checked"]) == ("pass", 90)
    assert report["shown_state"] == ([] if layout is hidden else ["m", "v"])
    assert truestep.check(path, rule.replace("0.01", "0.011"))["verdict"] == "fail"


@pytest.mark.parametrize("shape", [(), (1,), (2, 1, 3, 2)])
def test_any_shape(truestep, save, shape):
    assert truestep.check(save(adamw(shape)), RULE)["verdict"] == "pass"


def test_a_failure_shows_the_first_bad_element(truestep, save):
    arrays = hidden(adamw())
    honest = float(arrays["param"][4, 2, 1])
    arrays["param"][4, 2, 1] = np.nan
    report = truestep.check(save(arrays), RULE)
    first = report["first_outside"]
    assert (first["step"], first["index"], first["seen"]) == (4, [2, 1], "NaN")
    assert first["inputs"]["grad"] == [arrays["grad"][3, 2, 1]] * 2
    assert first["allowed"][0] <= honest <= first["allowed"][1]
    assert (report["outside"], report["unjudged"]) == (1, 1)
    assert causes(report) == []


def test_the_rule_comes_from_the_metadata_unless_it_is_given(truestep, save):
    path = save(adamw(), rule=RULE, truestep_format="1")
    assert truestep.check(path)["verdict"] == "pass"
    assert truestep.check(path, "torch.adam")["verdict"] == "fail"


def test_a_trace_may_start_late_and_skip_steps_if_it_shows_the_state(truestep, save):
    rows = [2, 3, 5]
    arrays = {name: array[rows] for name, array in paired(adamw()).items()}
    arrays["exp_avg"], arrays["new_exp_avg"] = arrays.pop("m"), arrays.pop("new_m")
    assert truestep.check(save(arrays | {"step": np.add(rows, 1)}), RULE)["verdict"] == "pass"
    assert truestep.check(save(arrays | {"step": np.add(rows, 2)}), RULE)["verdict"] == "fail"
    assert "add a 'step' array" in truestep.check(save(arrays), RULE)["notes"][0]


def test_each_tensor_may_have_its_own_steps_and_settings(truestep, save):
    lr, beta1 = np.linspace(0, 0.05, 6), np.linspace(0.95, 0.8, 6)
    first = hidden(adamw(lr=lr, beta1=beta1))
    second = adamw((7,), 6, lr=lr * 2, beta1=beta1, weight_decay=[0] * 6)
    arrays = {f"net/a.weight/{name}": array for name, array in first.items()}
    arrays |= {f"b/{name}": array[2:] for name, array in second.items()}
    arrays |= {"lr": lr, "settings/beta1": beta1.astype(np.float32)}
    arrays |= {"b/step": np.arange(3, 7), "b/settings/lr": lr[2:] * 2}
    arrays |= {"b/settings/beta1": beta1[2:], "b/settings/weight_decay": np.zeros(4)}
    arrays |= {"empty/param": np.zeros((7, 0)), "empty/grad": np.zeros((6, 0))}
    report = truestep.check(save(arrays), RULE)
    assert (report["verdict"], report["tensors"], report["checked"]) == ("pass", 2, 90 + 28)
    del arrays["b/settings/weight_decay"]
    assert truestep.check(save(arrays), RULE)["first_outside"]["tensor"] == "b"


@pytest.mark.parametrize("dtype", [ml_dtypes.bfloat16, np.float16])
def test_widened_data_ask_for_their_dtype(truestep, save, dtype):
    name = np.dtype(dtype).name
    path = save({key: array.astype(np.float32) for key, array in adamw(dtype=dtype).items()})
    report = truestep.check(path, RULE)
    assert report["verdict"] == "inconclusive"
    assert f"--dtype {name}" in report["reason"]
    assert truestep.check(path, RULE, "--dtype", name)["verdict"] == "pass"


def test_a_rule_without_a_power_has_gamma_1(truestep, root):
    trace = root / "examples/traces/torch-adamw.safetensors"
    assert "formula/power" in causes(truestep.check(trace, "paper.adamix lr=1e-3"))


def test_arrays_that_were_not_checked_are_listed(truestep, save):
    arrays = hidden(adamw()) | {"exp_avg_sqr": np.zeros(3), "mask": np.zeros(3, bool)}
    assert "'exp_avg_sqr', 'mask'" in truestep.check(save(arrays), RULE)["notes"][0]


def test_names_stay_text(truestep, save):
    name = 'é"\x1b[2J\n{}%s\x9b\u202e'
    path = save({f"{name}/{key}": array for key, array in adamw().items()})
    assert truestep.check(path, "torch.sgd")["first_outside"]["tensor"] == name
    shown = 'é"\\x1b[2J\\x0a{}%s\\x9b\\u202e'
    assert shown in truestep("check", path, "--rule", "torch.sgd").stdout
    assert truestep("check", path, "--rule", "torch.sgd", "--json").stdout.isascii()


def test_a_trace_is_checked_in_far_less_memory_than_it_takes(truestep, save):
    path = save(hidden(adamw((6_000_000,), steps=3)))
    limit = path.stat().st_size // 4
    result = truestep(
        *("check", path, "--rule", RULE),
        env=os.environ | {"OMP_NUM_THREADS": "2", "OMP_STACKSIZE": "1M"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit)),
    )
    assert result.returncode == 0, result.stderr
    assert "18,000,000 weight updates" in result.stdout


def test_rows_that_are_separate_cases_need_no_continuity(truestep, save):
    runs = [paired(adamw(seed=seed)) for seed in range(6)]
    arrays = {name: np.stack([run[name][t] for t, run in enumerate(runs)]) for name in runs[0]}
    assert truestep.check(save(arrays), RULE)["verdict"] == "pass"
