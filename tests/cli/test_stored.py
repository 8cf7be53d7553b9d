"""What an earlier release wrote still opens, and means the same."""

import numpy as np
from safetensors.numpy import load_file


def test_a_trace(truestep, root):
    report = truestep.check(root / "tests/stored/trace-1.safetensors")
    assert (report["verdict"], report["checked"], report["notes"]) == ("pass", 114, [])
    assert (report["shown_state"], report["per_step_settings"]) == (["m", "v"], ["lr"])


def test_a_smallest_case(truestep, root):
    report = truestep.check(root / "tests/stored/smallest-case-1.safetensors")
    assert (report["verdict"], report["checked"], report["outside"]) == ("fail", 1, 1)


def test_vectors(truestep, root, tmp_path):
    path, results = root / "tests/stored/vectors-1.safetensors", tmp_path / "results.npz"
    vectors = load_file(path)
    lr = vectors["settings/lr"].astype(np.float32)[:, None]
    for share, verdict in (1, "pass"), (0.5, "fail"):
        np.savez(results, new_param=vectors["param"] - share * lr * vectors["grad"])
        assert truestep.check(path, None, "--outputs", results)["verdict"] == verdict


def test_a_trace_of_a_formula(truestep, root):
    report = truestep.check(root / "tests/stored/trace-2.safetensors")
    assert (report["verdict"], report["checked"]) == ("pass", 36)
    assert report["rule"].startswith("mine.rule lr=0.01")
    assert report["hidden_state"] == ["trend", "last"]


def test_a_smallest_case_of_a_formula(truestep, root):
    report = truestep.check(root / "tests/stored/smallest-case-2.safetensors")
    assert report["verdict"] == "fail"
    assert [cause["id"] for cause in report["causes"]] == ["formula/stale-value"]


def test_vectors_of_a_formula(truestep, root, tmp_path):
    path, results = root / "tests/stored/vectors-2.safetensors", tmp_path / "results.npz"
    vectors = load_file(path)
    rate = (vectors["settings/lr"] * vectors["settings/pull"]).astype(np.float32)[:, None]
    for share, verdict in (1, "pass"), (0.5, "fail"):
        np.savez(results, new_param=vectors["param"] - share * rate * vectors["grad"])
        assert truestep.check(path, None, "--outputs", results)["verdict"] == verdict
