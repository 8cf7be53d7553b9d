"""check, record, identify and diff, and their reports."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
import truestep as ts
from reports import causes
from steps import counts_from_two, run


def test_a_file_gets_the_commands_report(truestep, root):
    trace = root / "examples/traces/keras-adam.safetensors"
    for rule in None, "torch.adam lr=1e-3":
        report = ts.check(trace, rule)
        assert report.data == truestep.check(trace, rule)
        assert report.text == truestep("check", trace, *(["--rule", rule] if rule else [])).stdout
    assert "formula/eps-scale" in causes(report)


@pytest.mark.parametrize(
    "held",
    [
        np.asfortranarray,
        lambda array: array.astype(">f4"),
        lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
        lambda array: array[::-1].copy()[::-1],
        list,
    ],
)
def test_the_same_numbers_give_the_same_report_however_they_are_held(held):
    for trace, verdict in (run(), "pass"), (run(counts_from_two), "fail"):
        report = ts.check({name: held(array) for name, array in trace.items()}, "torch.adamw")
        assert report.verdict == verdict
        assert report.data == ts.check(trace, "torch.adamw").data


def test_nested_dicts_name_tensors_and_lists_hold_steps_and_settings():
    trace = {"good": run(), "bad": run(counts_from_two), "step": range(1, 13), "lr": [1e-3] * 12}
    assert ts.check(trace, "torch.adamw lr=5").data["first_outside"]["tensor"] == "bad"
    del trace["bad"]
    assert ts.check(trace, "torch.adamw lr=5")


def test_only_a_pass_is_ok():
    ts.check(run(), "torch.adamw").assert_ok()
    still = {"param": np.zeros((3, 4), np.float32), "grad": np.zeros((2, 4), np.float32)}
    for trace, verdict in (run(counts_from_two), "fail"), (still, "inconclusive"):
        report = ts.check(trace, "torch.adamw")
        assert not report
        with pytest.raises(AssertionError, match=f"verdict is {verdict}\n{verdict} "):
            report.assert_ok()


def test_a_report_outlives_its_arrays_and_keeps_names_as_text(tmp_path):
    trace = run(counts_from_two)
    report = ts.check({"<b>&": trace}, "torch.adamw")
    trace["param"][...] = 0
    for suffix in "html", "xml", "json", "safetensors":
        report.save(tmp_path / f"report.{suffix}")
    for page in report._repr_html_(), (tmp_path / "report.html").read_text():
        assert "&lt;b&gt;&amp;" in page
        assert "<b>&" not in page
    assert ElementTree.parse(tmp_path / "report.xml").find(".//failure") is not None
    assert json.loads((tmp_path / "report.json").read_text()) == report.data
    seen = ts.check(tmp_path / "report.safetensors").data["first_outside"]["seen"]
    assert seen == report.data["first_outside"]["seen"]
    with pytest.raises(ts.InputError, match="must end in"):
        report.save(tmp_path / "report.txt")
    with pytest.raises(ts.InputError, match="no run to save"):
        ts.check(run(), "torch.adamw").save(tmp_path / "none.safetensors")


@pytest.mark.parametrize(
    ("trace", "rule", "message"),
    [
        (run(), None, "does not name its rule"),
        (run(), "torch.adamww", r"did you mean torch\.adamw\?"),
        (run(), 3, "a rule is a string"),
        (run()["param"], "torch.adamw", "a dict of arrays, not an object of type ndarray"),
        ("missing.safetensors", "torch.adamw", "missing.safetensors"),
        (run() | {"grad": None}, "torch.adamw", "grad is None"),
        ({}, "torch.adamw", "param"),
        (run() | {"grad": run()["grad"] * 1j}, "torch.adamw", "grad holds complex"),
        (run() | {"grad": [[1.0], [1.0, 2.0]]}, "torch.adamw", "grad is not an array"),
        (run() | {"grad": np.ma.array(run()["grad"])}, "torch.adamw", "masked"),
        (run() | {"grad": run()["grad"][1:]}, "torch.adamw", "11 steps need"),
        ({"a": run(), "a/grad": run()["grad"]}, "torch.adamw", "two arrays are called a/grad"),
    ],
)
def test_bad_input_names_its_cause(trace, rule, message):
    with pytest.raises(ts.InputError, match=message):
        ts.check(trace, rule)


def test_record_copies_each_row_and_the_command_reads_it(truestep, tmp_path):
    trace, file = run(), tmp_path / "run.safetensors"
    reused = trace["param"][0].copy()
    with ts.record(file, "torch.adamw") as recorder:
        recorder.add(param=reused)
        for t, grad in enumerate(trace["grad"], start=1):
            reused[...] = trace["param"][t]
            recorder.add({"grad": grad}, param=reused, step=t)
            with pytest.raises(ts.InputError, match=r"param changes from float32 \[5, 7\]"):
                recorder.add(grad=grad, param=reused[0])
        assert list(tmp_path.iterdir()) == []
    assert truestep.check(file) == ts.check(trace, "torch.adamw").data
    with pytest.raises(ts.InputError, match="already written"):
        recorder.add(param=reused)


def test_record_fails_before_the_run_and_keeps_what_came_before_a_crash(tmp_path):
    with pytest.raises(ts.InputError, match="nowhere"):
        ts.record(tmp_path / "nowhere/run.safetensors")
    with pytest.raises(ts.InputError, match="nothing was recorded"):
        ts.record(tmp_path / "run.safetensors").close()

    def crash():
        trace = run()
        with ts.record(tmp_path / "run.safetensors", "torch.adamw") as recorder:
            recorder.add(
                param=trace["param"][0], grad=trace["grad"][0], new_param=trace["param"][1]
            )
            raise MemoryError

    with pytest.raises(MemoryError):
        crash()
    assert ts.check(tmp_path / "run.safetensors").data["steps"] == 1


def test_identify_and_diff_are_the_commands(truestep, root):
    trace = root / "examples/traces/keras-adam.safetensors"
    assert ts.identify(trace).matches == truestep.json("identify", trace)["matches"]
    assert any(rule.startswith("torch.adamw ") for rule in ts.identify(run()).matches)
    found = ts.diff("torch.adamw", "optax.adamw lr=1e-3")
    assert found.text == truestep("diff", "torch.adamw", "optax.adamw lr=1e-3").stdout
    assert (found.differences, found.agreement) == (["weight_decay"], "exact")
    assert ts.diff("torch.adamw", found.rule).differences == []


def test_importing_truestep_imports_no_framework(root):
    program = (
        "import sys; sys.path[:0] = sys.argv[1:]; import truestep; "
        "print(*{'torch', 'jax', 'keras', 'pytest'} & set(sys.modules))"
    )
    paths = [root / "python", root / "build/dev/python"]
    assert subprocess.check_output([sys.executable, "-c", program, *paths]) == b"\n"


def test_a_certificate_is_saved_or_its_absence_is_explained(tmp_path):
    file = tmp_path / "fail.v"
    for report, words in [
        (ts.check(run(), "torch.adamw"), "not `fail`"),
        (ts.check(run(counts_from_two), "torch.adamw", evidence=False), "without evidence"),
    ]:
        with pytest.raises(ts.InputError, match=words):
            report.save(file)
    assert not file.exists()

    def also_writes_its_gradient(param, grad, state, t, settings):
        counts_from_two(param, grad, state, t, settings)
        grad *= 2

    both = ts.probe(
        also_writes_its_gradient, "torch.adamw", dtypes=["float64", "float32"], only="formula"
    )
    assert [part.data["basis"] for part in both.by_dtype.values()] == ["tested", "proved"]
    both.save(file)
    assert "Theorem no_honest_run" in file.read_text()
