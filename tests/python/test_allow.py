"""Known findings are allowed by id, and never hide a new one or an empty probe."""

import json
import re
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
import truestep as ts
from reports import causes
from steps import adamw, counts_from_two, run

RULE = "torch.adamw"


def raising_on(axes, step=adamw):
    def raising(param, grad, state, t, settings):
        if param.ndim == axes:
            raise IndexError("too many axes")
        step(param, grad, state, t, settings)

    return raising


def with_eps_times_ten(step):
    def changed(param, grad, state, t, settings):
        step(param, grad, state, t, settings | {"eps": 10 * settings["eps"]})

    return changed


def test_a_trace_is_ok_once_its_causes_are_allowed(truestep, root, tmp_path):
    trace, both = root / "examples/traces/keras-adam.safetensors", "formula/eps-scale setting/eps"
    for allow, is_ok in ([], False), (both.split()[:1], False), (both.split(), True):
        flags = [word for one in allow for word in ("--allow", one)]
        junit = tmp_path / "report.xml"
        result = truestep(
            "check", *flags, trace, "--rule", "torch.adam", "--json", "--junit", junit
        )
        report = json.loads(result.stdout)
        assert (report["verdict"], report["allowed"], report["ok"]) == ("fail", allow, is_ok)
        assert result.returncode == (0 if is_ok else 1)
        assert (ElementTree.parse(junit).find(".//failure") is None) == is_ok
        assert bool(ts.check(trace, "torch.adam", allow=allow)) == is_ok


@pytest.mark.parametrize("judge", [lambda s, **k: ts.check(run(s), RULE, **k), None])
def test_a_second_fault_is_not_hidden_by_one_that_is_allowed(judge):
    judge = judge or (lambda step, **arguments: ts.probe(step, RULE, **arguments))

    def drifting(param, grad, state, t, settings):
        counts_from_two(param, grad, state, t, settings)
        param += 1e-4

    known = judge(counts_from_two, allow=["counter/offset"])
    assert (known.verdict, causes(known), known.ok) == ("fail", ["counter/offset"], True)
    known.assert_ok()
    assert not judge(drifting, allow=["counter/offset"])


def test_a_case_is_allowed_where_its_cause_is_not_known():
    known = ts.probe(raising_on(4), RULE, allow=["sizes/four-axes"])
    assert (known.verdict, known.data["allowed"], known.ok) == ("fail", ["sizes/four-axes"], True)
    assert not ts.probe(raising_on(3), RULE, allow=["sizes/four-axes"])


def test_the_report_is_of_the_new_finding():
    step = raising_on(4, with_eps_times_ten(adamw))
    report = ts.probe(step, RULE, allow="sizes/four-axes")
    assert (causes(report), report.ok) == (["setting/eps"], False)
    assert report.data["allowed"] == ["sizes/four-axes"]


def test_a_family_is_allowed_whole_and_the_report_gives_ids_that_do():
    step = raising_on(4)
    [line] = re.findall(r"(?m)^to allow +(.*)", ts.probe(step, RULE).text)
    assert line.split() == ["sizes/four-axes"]
    assert ts.probe(step, RULE, allow=["sizes/*"]).ok
    assert not ts.probe(step, RULE, allow=["events/*"]).ok


def test_a_new_fault_is_reported_without_the_cases_of_a_known_cause():
    def late_and_raising(param, grad, state, t, settings):
        first = state.setdefault("first_lr", np.float64(settings["lr"]))
        raising_on(4)(param, grad, state, t, settings | {"lr": float(first)})

    report = ts.probe(late_and_raising, RULE, allow=["setting/lr-stale"])
    assert (causes(report), report.data["allowed"]) == (["crash/subject"], ["setting/lr-stale"])
    assert (report.data["first_failure"], report.ok) == ("sizes/four-axes", False)


def test_an_allowed_fault_does_not_stop_the_large_case():
    def wrong_when_large(param, grad, state, t, settings):
        counts_from_two(param, grad, state, t, settings)
        param += param.size > 2**21

    assert not ts.probe(wrong_when_large, RULE, allow=["counter/offset"])


def test_an_allowed_case_does_not_settle_a_doubt_about_the_state():
    def doubles_m(param, grad, state, t, settings):
        state["m"] = state.get("m", 0) / 2
        adamw(param, grad, state, t, settings)
        state["m"] = state["m"] * 2
        param += param.ndim == 4

    assert not ts.probe(doubles_m, RULE, allow=["sizes/four-axes"])


def test_a_probe_goes_on_after_an_allowed_crash(truestep, root, tmp_path):
    line = "    for i, g in"
    text = (root / "examples/adamw.py").read_text()
    crashing = text.replace(line, "    assert len(request['shape']) < 4\n" + line)
    late = crashing.replace(line, "    x[0] += t == 2000\n" + line)
    for subject, code in (crashing, 0), (late, 1):
        (tmp_path / "subject.py").write_text(subject)
        command = "--", sys.executable, tmp_path / "subject.py"
        result = truestep("probe", "--rule", RULE, "--allow", "sizes/four-axes", "--json", *command)
        report = json.loads(result.stdout)
        assert (result.returncode, report["allowed"]) == (code, ["sizes/four-axes"])
        assert "long/2200-steps" in [case["id"] for case in report["cases"]]


def test_an_optimizer_that_does_nothing_cannot_be_allowed():
    def idle(param, grad, state, t, settings):
        pass

    first = ts.probe(idle, RULE)
    failing = [case["id"] for case in first.data["cases"] if "failure" in case]
    for allow in causes(first), failing:
        assert allow
        assert not ts.probe(idle, RULE, allow=allow)
    recorded = run(idle)
    assert not ts.check(recorded, RULE, allow=causes(ts.check(recorded, RULE)))


def test_a_part_of_a_probe_and_an_empty_trace_stay_not_ok():
    assert not ts.probe(counts_from_two, RULE, only="formula", allow=["counter/offset"])
    still = {"param": np.zeros((3, 4), np.float32), "grad": np.zeros((2, 4), np.float32)}
    assert not ts.check(still, RULE, allow=["counter/offset"])


def test_a_pass_names_an_id_that_is_no_longer_needed():
    report = ts.check(run(), RULE, allow=["counter/offset"])
    assert (report.verdict, report.data["allowed"]) == ("pass", [])
    assert "counter/offset" in report.text


@pytest.mark.parametrize(
    "allow", [["eps"], ["a/b,c/d"], ["[a/b]"], ["crash/subject"], ["memory/out-of-bounds"], [1], 1]
)
def test_what_is_no_id_is_refused(allow):
    with pytest.raises(ts.InputError):
        ts.check(run(), RULE, allow=allow)
