"""identify, diff and vectors."""

import csv
import json
import sys

import ml_dtypes
import numpy as np
import pytest
from reports import causes
from safetensors import safe_open
from safetensors.numpy import load_file


def complete(truestep, rule):
    """A rule's settings as numbers, so that two spellings compare equal."""
    name, *words = truestep.json("rules", rule)["rule"].split()
    pairs = dict(word.split("=") for word in words)
    return name, {k: v if v in ("true", "false") else float(v) for k, v in pairs.items()}


def assert_identified(truestep, trace, rule):
    found = truestep.json("identify", trace)
    assert complete(truestep, found["matches"][0]) == complete(truestep, rule)
    for match in found["matches"]:
        assert truestep.check(trace, match)["verdict"] == "pass", match


@pytest.mark.long
def test_the_bundled_traces_are_identified(truestep, root):
    for name in "torch-adamw", "keras-adam":
        rule = name.replace("-", ".") + " lr=1e-3"
        assert_identified(truestep, root / f"examples/traces/{name}.safetensors", rule)


@pytest.mark.bulk
@pytest.mark.long
def test_the_acceptance_traces_are_identified(truestep, shared):
    with (shared / "traces/expected.tsv").open() as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["verdict"] == "pass"]
    for row in rows:
        if "16" not in row["file"] and "f64" not in row["file"]:
            assert_identified(truestep, shared / "traces" / row["file"], row["rule"])


@pytest.mark.bulk
@pytest.mark.long
def test_settings_far_from_the_defaults_are_fitted(truestep, save):
    grads = np.random.default_rng(0).normal(size=(20, 200)) * np.logspace(-5, 0, 200)
    params, v, buffer = [np.zeros(200, np.float32)], 0, 0
    for g in grads.astype(np.float32).astype(float):
        v = 0.93 * v + 0.07 * g * g
        buffer = 0.6 * buffer + g / (np.sqrt(v) + 3e-5)
        params.append((params[-1] - 0.0125 * buffer).astype(np.float32))
    arrays = {"param": np.stack(params), "grad": grads.astype(np.float32)}
    rule = "torch.rmsprop lr=0.0125 beta2=0.93 eps=3e-5 momentum=0.6"
    assert_identified(truestep, save(arrays, rule="torch.sgd"), rule)
    arrays["param"][9:, 7] += 0.01
    assert truestep("identify", save(arrays)).returncode == 1


def identify_command(truestep, path):
    result = truestep("identify", "--json", "--", sys.executable, path)
    found = json.loads(result.stdout)
    assert result.returncode == (0 if found["matches"] else 1)
    return found


@pytest.mark.long
def test_a_subject_is_identified_whether_or_not_it_reads_its_settings(truestep, root, tmp_path):
    example = root / "examples/adamw.py"
    found = identify_command(truestep, example)
    assert complete(truestep, found["matches"][0]) == ("torch.adamw", found["supplied"])
    assert [run["id"] for run in found["runs"] if run["result"] != "confirmed"] == ["list"]
    own = dict(lr=0.003, beta1=0.8, beta2=0.95, eps=1e-6, weight_decay=0.1)
    (tmp_path / "own.py").write_text(example.read_text().replace('request["settings"]', repr(own)))
    found = identify_command(truestep, tmp_path / "own.py")
    assert complete(truestep, found["matches"][0]) == ("torch.adamw", own)
    assert found["supplied"] == {}


@pytest.mark.long
def test_a_command_may_refuse_a_shape_but_not_crash_on_one(truestep, root, tmp_path):
    odd = """
    if request["shape"] == [23, 7]:
        print('{"unsupported": "too tall"}', flush=True)
        continue
    assert len(request["shape"]) < 4
    if request["reset"]:"""
    source = (root / "examples/adamw.py").read_text()
    (tmp_path / "odd.py").write_text(source.replace('\n    if request["reset"]:', odd))
    found = identify_command(truestep, tmp_path / "odd.py")
    assert found["matches"] == []
    assert found["resembles"].startswith("torch.adamw ")
    results = [run["result"] for run in found["runs"]]
    assert results == ["confirmed", "not_run", "confirmed", "broke_down"]
    assert "too tall" in found["runs"][1]["reason"]


@pytest.mark.parametrize(
    ("a", "b", "names", "kind", "argument"),
    [
        ("torch.adamw", "optax.adamw", {"weight_decay"}, "exact", "weight_decay=1e-2"),
        ("torch.adam", "keras.adam", {"axis.eps_scale", "eps"}, "approximate", "eps=1e-8"),
        ("torch.adam weight_decay=0.1", "optax.adamw weight_decay=0.1", {"axis.decay"},
         "exact", "weight_decay=0 coupled_decay=0.1"),
        ("torch.adam weight_decay=0.1", "torch.adamw weight_decay=0.1", {"axis.decay"},
         "impossible", ""),
        ("torch.sgd lr=0.01 momentum=0.9", "keras.sgd momentum=0.9", {"axis.lr"}, "approximate",
         "momentum=0.9"),
        ("torch.rmsprop", "optax.rmsprop", {"axis.eps", "beta2"}, "exact", "eps_in_sqrt=false"),
        ("torch.adagrad", "keras.adagrad lr=0.01", {"axis.eps", "eps", "initial_accumulator"},
         "approximate", "eps=1e-20"),
        ("torch.adam", "torch.adafactor", {"template"}, "impossible", ""),
    ],
)  # fmt: skip
def test_diff(truestep, a, b, names, kind, argument):
    result = truestep("diff", a, b, "--json")
    found = json.loads(result.stdout)
    assert result.returncode == 1
    assert {difference["name"] for difference in found["differences"]} == names
    assert all(d["witness"] and d["matters"] for d in found["differences"])
    match = found["match"]
    assert (match["kind"], argument in match["rule"]) == (kind, True)
    assert (match["gap"] == {"constant_lr": 0, "warm_up": 0}) == (kind == "exact")
    assert (truestep("diff", a, match["rule"]).returncode == 0) == (kind == "exact")


def adamw_on(vectors, late=0):
    """AdamW in NumPy, on every case at once, stored as the inputs are."""
    s = {key[9:]: value[:, None] for key, value in vectors.items() if key.startswith("settings/")}
    t = vectors["step"][:, None] + late
    x, g = vectors["param"].astype(float), vectors["grad"].astype(float)
    m = s["beta1"] * vectors["m"] + (1 - s["beta1"]) * g
    v = s["beta2"] * vectors["v"] + (1 - s["beta2"]) * g * g
    step = m / (1 - s["beta1"] ** t) / (np.sqrt(v / (1 - s["beta2"] ** t)) + s["eps"])
    new = {"new_param": x - s["lr"] * (step + s["weight_decay"] * x), "new_m": m}
    return {name: values.astype(vectors["param"].dtype) for name, values in new.items()}


def test_vectors_judge_a_kernel_by_themselves_and_through_check(truestep, tmp_path):
    path, results = tmp_path / "vectors.safetensors", tmp_path / "results.npz"
    truestep.json("vectors", "--rule", "torch.adamw", "-o", path)
    vectors = load_file(path)
    with safe_open(path, "np") as file:
        assert file.metadata()["truestep_vectors"] == "1"
        assert "axis.eps_scale=raw" in file.metadata()["rejects/3"]
    assert "--outputs" in truestep.error("check", path)
    for late, verdict in (0, "pass"), (1, "fail"):
        new = adamw_on(vectors, late)
        x = new["new_param"]
        outside = (x < vectors["allowed/param_low"]) | (x > vectors["allowed/param_high"])
        np.savez(results, **new)
        report = truestep.check(path, None, "--outputs", results, "--strict")
        assert (report["verdict"], report["outside"]) == (verdict, outside.sum())
    assert causes(report) == ["counter/offset"]
    assert "is number 0" in report["notes"][0]


def print_results(path, new, style):
    rows = [
        f"{case},{index}," + ",".join(style % float(values[case, index]) for values in new.values())
        for case, index in np.ndindex(new["new_param"].shape)
    ]
    path.write_text("\n".join(["Board ready", "case,index," + ",".join(new), *reversed(rows)]))


@pytest.mark.parametrize("dtype", [np.float64, np.float32, ml_dtypes.bfloat16, np.float16])
def test_results_are_read_in_the_format_of_their_vectors(truestep, tmp_path, dtype):
    path, saved, printed = (tmp_path / name for name in ("v.safetensors", "r.npz", "r.csv"))
    truestep.json("vectors", "--rule", "torch.adamw", "--dtype", np.dtype(dtype).name, "-o", path)
    for late, verdict in (0, "pass"), (1, "fail"):
        with np.errstate(all="ignore"):
            new = adamw_on(load_file(path), late)
        np.savez(saved, **new)
        print_results(printed, new, "%.17g")
        from_npz, from_csv = (truestep.check(path, None, "--outputs", f) for f in (saved, printed))
        assert from_npz["verdict"] == verdict
        skipped = from_csv["notes"].pop(0)
        assert skipped == "in --outputs, lines of text that were skipped above the rows: 1"
        rounded = "the ranges allow for decimals that were rounded for printing"
        from_csv["notes"] = [note for note in from_csv["notes"] if note != rounded]
        from_csv["unproved"] = [gap for gap in from_csv["unproved"] if "printing" not in gap]
        assert from_csv == from_npz


def test_printed_results_that_are_short_or_ambiguous(truestep, tmp_path):
    path, printed = tmp_path / "v.safetensors", tmp_path / "r.csv"
    truestep.json("vectors", "--rule", "torch.adamw", "-o", path)
    for style in "%g", "%f":
        print_results(printed, adamw_on(load_file(path)), style)
        report = truestep.check(path, None, "--outputs", printed)
        assert (report["verdict"], report["outside"]) == ("inconclusive", 0)
        assert "9 significant digits" in report["reason"]
    for text, cause in [
        ("step,index,new_param\n1,0,1", "must have case, index and new_param"),
        ("case,index,new_param\n0,0,1\n0,0,2", "this case and index have appeared before"),
        ("case,index,new_param\n0,0,1\n1,1,2", "no row for case 0 and index 1"),
        ("case,index,new_param\n0,0,1", "has the shape [1, 1], but 11 steps need [11, 131]"),
    ]:
        printed.write_text(text)
        assert cause in truestep.error("check", path, "--outputs", printed)


@pytest.mark.parametrize(
    "rule", ["keras.sgd momentum=0.9", "onnx.adam", "paper.adagrad-scalar", "torch.adafactor"]
)
def test_the_middle_of_each_range_passes(truestep, tmp_path, rule):
    path, results = tmp_path / "vectors.safetensors", tmp_path / "results.npz"
    truestep.json("vectors", "--rule", rule, "-o", path)
    vectors = load_file(path)
    names = [key[8:-4] for key in vectors if key.endswith("_low")]
    middles = {n: (vectors[f"allowed/{n}_low"] + vectors[f"allowed/{n}_high"]) / 2 for n in names}
    np.savez(results, **{f"new_{n}": value.astype(np.float32) for n, value in middles.items()})
    assert truestep.check(path, None, "--outputs", results)["verdict"] == "pass"


def test_onnxs_own_cases_pass(truestep, shared, save):
    for case in json.loads((shared / "vectors/onnx.json").read_text())["cases"]:
        given = {entry["name"]: np.float32(entry["values"]) for entry in case["inputs"]}
        outputs = [np.float32(entry["values"]) for entry in case["outputs"]]
        suffixes = [name[1:] for name in given if name.startswith("X")]
        inputs = [values for name, values in given.items() if name[0] not in "RTG"]
        roles = {"Adam": ["param", "V", "H"], "Adagrad": ["param", "H"], "Momentum": ["param", "V"]}
        names = [(f"t{suffix}/", role) for role in roles[case["op"]] for suffix in suffixes]
        arrays = {f"t{suffix}/grad": given["G" + suffix][None] for suffix in suffixes}
        for (prefix, role), before, after in zip(names, inputs, outputs, strict=True):
            arrays |= {prefix + role: before[None], f"{prefix}new_{role}": after[None]}
        attributes = " ".join(f"{key}={value}" for key, value in case["attributes"].items())
        rule = f"onnx.{case['op'].lower()} R={float(given['R'][0])} {attributes}"
        assert truestep.check(save(arrays), rule)["verdict"] == "pass", case["name"]


def test_the_planted_faults_of_the_acceptance_traces_are_named(truestep, shared):
    for name, cause in [
        ("eps-in-root", "formula/eps"),
        ("step-plus-one", "counter/offset"),
        ("tail-skipped", "index/tail"),
        ("v-in-bf16", "arithmetic/state-format"),
        ("lr-one-percent-high", "setting/lr"),
    ]:
        report = truestep.check(shared / f"traces/planted-{name}.safetensors", "torch.adamw")
        assert causes(report) == [cause]
    fused = truestep.check(shared / "traces/torch-sgd-fused-bf16.safetensors", "torch.sgd lr=0.5")
    assert causes(fused) == ["index/vector-body"]


@pytest.mark.long
def test_rules_that_scale_their_averages_differently_can_agree(truestep):
    def agreement(first):
        return json.loads(truestep("diff", first, "optimi.adamw", "--json").stdout)["match"]["kind"]

    assert agreement("torch.adamw") == "exact"
    assert agreement("torch.adamw amsgrad=true") == agreement("keras.adamw") == "impossible"


def diff_of(truestep, a, b):
    return json.loads(truestep("diff", a, b, "--json").stdout)


def test_a_schedule_breaks_an_agreement_that_needs_a_constant_lr(truestep):
    first = "keras.sgd lr=0.1 momentum=0.9"
    assert diff_of(truestep, first + " clip_value=1", "torch.sgd")["match"]["kind"] == "approximate"
    result = truestep("diff", first + " total_steps=30", "torch.sgd")
    assert "100%" in result.stdout.partition("\nA ")[0]
    match = diff_of(truestep, first + " total_steps=30", "torch.sgd")["match"]
    assert match["kind"] == "impossible"
    assert "momentum=0.9" in match["rule"]


def test_adagrads_eps_under_the_root_goes_into_the_initial_accumulator(truestep):
    right = "torch.adagrad lr=0.1 initial_accumulator=0.1000001 eps=0"
    match = diff_of(truestep, "optax.adagrad(0.1)", "torch.adagrad")["match"]
    assert (match["kind"], complete(truestep, match["rule"])) == (
        "exact",
        complete(truestep, right),
    )
    assert truestep("diff", "optax.adagrad(0.1)", right).returncode == 0
    assert truestep("diff", "optax.adagrad(0.1)", right.replace("0001", "0002")).returncode == 1


def test_the_advice_is_no_worse_than_what_was_written(truestep):
    found = diff_of(truestep, "keras.adamw", "torch.adamw eps=1e-6 weight_decay=0.005")
    assert found["match"]["gap"]["constant_lr"] <= found["gap"]["constant_lr"]
    assert complete(truestep, found["match"]["rule"])[1]["eps"] == 1e-6


@pytest.mark.long
@pytest.mark.parametrize("size", [1, 50], ids=["one-update", "unrelated-rules"])
def test_one_step_does_not_identify_adam(truestep, save, size):
    grad = np.random.default_rng(0).normal(size=(1, size))
    param = np.concatenate([0 * grad, -1e-3 * grad / (np.abs(grad) + 1e-8)])
    result = truestep(
        "identify", save({"param": np.float32(param), "grad": np.float32(grad)}), "--json"
    )
    assert result.returncode == 3
    assert json.loads(result.stdout)["undecided"]


@pytest.mark.long
def test_sgd_is_identified_though_rmsprop_can_be_tuned_to_mimic_it(truestep, save):
    grad = np.float32(np.random.default_rng(0).normal(size=(4, 30)) / 8)
    param = np.cumsum(np.concatenate([grad[:1], -grad / 8]), axis=0)
    found = truestep.json("identify", save({"param": param, "grad": grad}))
    assert (found["undecided"], found["matches"][0]) == (None, "paper.gd lr=0.125")
    assert any("rmsprop" in match for match in found["matches"])


def test_diff_names_the_optimizer_that_would_match(truestep):
    assert "Try optax.adamw as B" in " ".join(
        truestep("diff", "torch.adamw", "optax.adam").stdout.split()
    )
    assert "Try" not in truestep("diff", "torch.adamw", "sklearn.sgd").stdout
    constant = " ".join(truestep("diff", "torch.sgd momentum=0.9", "keras.sgd").stdout.split())
    assert "takes A's steps, apart from rounding, as long as lr is constant" in constant


def test_the_nearest_rule_has_the_lr_and_the_long_run_decay(truestep):
    found = diff_of(truestep, "keras.sgd lr=0.1 momentum=0.9 weight_decay=1e-2", "torch.sgd")
    assert found["code"] == "torch.optim.SGD(params, lr=0.1, momentum=0.9, weight_decay=0.001)"


def test_a_setting_that_one_library_has_built_in_is_found(truestep):
    match = diff_of(truestep, "keras.nadam lr=1e-2", "torch.nadam")["match"]
    assert match["kind"] == "exact"
    assert {"lr=1e-2", "momentum_decay=1"} <= set(match["rule"].split())


def test_an_lr_that_is_ignored_is_no_difference(truestep):
    found = diff_of(truestep, "transformers.adafactor lr=0.02", "transformers.adafactor")
    assert found["differences"] == []
