"""What a report says first, how large it says the errors are, and which equations it marks."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
import truestep as ts
from reports import causes
from steps import SETTINGS, adamw, counts_from_two, run

RULE = "torch.adamw"
JARGON = re.compile("envelope|rival|sibling|element-step|mutant|honest|unjudged")
TYPED = """settings lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8 weight_decay=1e-2
state m=0 v=0

m = beta1 * m + (1 - beta1) * g
v = beta2 * v + (1 - beta2) * g^2
d = m / (1 - beta1^t) / (sqrt(v / (1 - beta2^t)) + eps)
x = x - lr * (d + weight_decay * x)
"""


def with_settings(**changed):
    return lambda param, grad, state, t, given: adamw(param, grad, state, t, given | changed)


def has_eps_under_the_root(param, grad, state, t, settings):
    lr, beta1, beta2, eps, decay = (settings[name] for name in SETTINGS)
    m = state["m"] = beta1 * state.get("m", 0) + (1 - beta1) * grad
    v = state["v"] = beta2 * state.get("v", 0) + (1 - beta2) * grad * grad
    param -= lr * (m / (1 - beta1**t) / np.sqrt(v / (1 - beta2**t) + eps) + decay * param)


def writes_noise(param, grad, state, t, settings):
    adamw(param, grad, state, t, settings)
    param += np.sin(1e4 * param) / 100


def overwrites_the_gradient(param, grad, state, t, settings):
    adamw(param, grad, state, t, settings)
    grad[...] = 0


def raises_a_surrogate(param, grad, state, t, settings):
    if param.ndim == 4:
        raise ValueError("\udcff")
    adamw(param, grad, state, t, settings)


STILL = {"param": np.zeros((3, 4), np.float32), "grad": np.zeros((2, 4), np.float32)}
REPORTS = {
    "pass": lambda: ts.check(run(), RULE),
    "known cause": lambda: ts.check(run(counts_from_two), RULE),
    "unknown cause": lambda: ts.check(run(writes_noise), RULE),
    "empty": lambda: ts.check(STILL, RULE),
    "undeclared": lambda: ts.check(run(dtype=np.float16), "torch.adamw eps=1e-8"),
    "no bound": lambda: ts.check(run(), "torch.adamw set=ball(1)"),
    "error below the least double": lambda: ts.check(
        {"param": [[4, 4], [5e-324, 5e-324]], "grad": [[100.0, 100.0]]},
        "paper.gd lr=1 set=box(0,8)",
    ),
    "name that is not UTF-8": lambda: ts.check({"\udcff": run(counts_from_two)}, RULE),
    "error that is not UTF-8": lambda: ts.probe(raises_a_surrogate, RULE, only="sizes/four-axes"),
    "probed": lambda: ts.probe(adamw, RULE),
    "in part": lambda: ts.probe(adamw, RULE, only="range"),
    "no wrong value": lambda: ts.probe(overwrites_the_gradient, RULE, only="formula"),
}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("kind", REPORTS)
def test_the_first_five_lines_need_no_manual(kind):
    report = REPORTS[kind]()
    rows = [(row["label"], row["text"]) for row in report.data["summary"]]
    lines = report.text.splitlines()
    assert [(line[:14].strip(), line[15:]) for line in lines[:5]] == rows
    assert lines[5] == ""
    labels = [label for label, _ in rows]
    assert (labels[0], labels[4]) == (report.verdict, "next")
    assert (labels[1:4] == ["cause", "where", "how much"]) == (report.verdict == "fail")
    assert all(text for _, text in rows)
    assert not JARGON.search(report.text)


def test_what_was_not_covered_is_one_line_until_it_is_asked_for():
    report = ts.probe(adamw, RULE)
    missed = [case["id"] for case in report.data["not_covered"]]
    assert missed
    assert not any(name in report.text for name in missed)
    assert all(name in report.details for name in missed)


@pytest.mark.parametrize("factor", [1.25, 0.5, -1, 1001])
def test_the_size_of_the_errors_is_that_of_the_planted_fault(factor):
    size = ts.check(run(with_settings(lr=factor * 1e-3), np.float64), RULE).data["error_size"]
    half_a_bin = 2 ** (1 / 1024) - 1  # of the median's histogram
    assert size["typical"] == pytest.approx(abs(factor - 1), rel=half_a_bin)
    assert size["of_a_whole_step"] == pytest.approx(abs(factor - 1), rel=half_a_bin)
    assert 0 < size["rounding"] < size["typical"]
    assert not size["has_non_finite"]


def test_a_pass_claims_nothing_of_an_lr_that_the_rule_lacks():
    report = ts.probe("reference", ts.formula("x = x - 0.125 * g"))
    assert (report.verdict, "lr" in report.data["summary"][2]["text"].split()) == ("pass", False)


def test_a_nan_has_no_size():
    trace = run()
    trace["param"][-1, 0, 0] = np.nan
    size = ts.check(trace, RULE).data["error_size"]
    assert (size["has_non_finite"], size["typical"], size["of_a_whole_step"]) == (True, 0, None)


def test_a_sweep_is_placed_at_the_length_that_fails():
    def wrong_at_37(param, grad, state, t, settings):
        adamw(param, grad, state, t, settings)
        param += param.size == 37

    where = ts.probe(wrong_at_37, RULE, only="sizes").data["summary"][2]["text"]
    assert re.search(r"sizes/1-to-130\b.*\b37\b", where)


def marked(report):
    """The names that the marked equations assign, for each kind of mark."""
    page = ElementTree.fromstring(report._repr_html_())
    marks = {}
    for line in page.findall(".//*[@class='equations']/div"):
        if line.get("class") != "plain":
            marks.setdefault(line.get("class"), []).append(line.find("code").text.split()[0])
    return marks


def test_the_faulty_line_is_marked(root):
    keras = ts.check(root / "examples/traces/keras-adam.safetensors", "torch.adam")
    # Keras's decay differs too, but it is 0 here.
    assert marked(keras) == {"differs": ["h", "x"], "instead": ["h", "x"]}
    typed = ts.check(run(has_eps_under_the_root, np.float64), ts.formula(TYPED))
    assert [cause["line"] for cause in typed.causes] == [6]
    assert marked(typed) == {"differs": ["d"], "instead": ["d"]}


def test_a_wrong_setting_or_count_marks_the_lines_that_read_it():
    wrong_beta = ts.check(run(with_settings(beta2=0.9)), RULE)
    assert (causes(wrong_beta), marked(wrong_beta)) == (["setting/beta2"], {"suspect": ["v", "c2"]})
    assert marked(ts.check(run(counts_from_two), RULE)) == {"suspect": ["c1", "c2"]}


def test_no_line_is_marked_without_a_cause():
    assert marked(ts.check(run(), RULE)) == marked(ts.check(run(writes_noise), RULE)) == {}


def test_a_name_cannot_leave_its_markdown_block(tmp_path):
    ts.check({"a\n```\n@b </details>": run(counts_from_two)}, RULE).save(tmp_path / "report.md")
    pieces = re.split(r"(?m)^ {0,3}```.*$", (tmp_path / "report.md").read_text())
    assert len(pieces) == 5
    assert ["@b" in piece for piece in pieces] == [False, True, False, True, False]
