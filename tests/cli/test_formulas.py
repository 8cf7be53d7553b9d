"""A rule that is typed into a file, through every command and each kind of subject."""

import json
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import load_file

RULE = """\
# Momentum on the change of the gradient
settings lr=0.01 fade=0.8 pull=0.3
state trend=0 last=0

trend = fade * trend + (1 - fade) * (g - last)
last = g
x = x - lr * (g + pull * trend)
"""

COMMAND = """\
import json, sys
for line in sys.stdin:
    request = json.loads(line)
    s, x, g = request["settings"], request["param"], request["grad"]
    if request["reset"]:
        assert "trend = fade" in request["formula"]
        trend, last = [0.0] * len(x), [0.0] * len(x)
    old = trend
    trend = [s["fade"] * a + (1 - s["fade"]) * (b - c) for a, b, c in zip(old, g, last)]
    last = g
    x = [a - s["lr"] * (b + s["pull"] * c) for a, b, c in zip(x, g, USED)]
    print(json.dumps({"param": x, "trend": trend}), flush=True)
"""

LIBRARY = """\
#include "truestep_subject.h"
static const char* step(void* context, const truestep_request* request) {
  const truestep_tensor* tensor = request->tensors[0];
  const float lr = tensor->settings->lr, fade = truestep_setting(tensor->settings, "fade");
  const float pull = truestep_setting(tensor->settings, "pull"), *g = tensor->grad.data;
  float *x = tensor->param.data, *trend = truestep_state(tensor, "trend");
  float* last = truestep_state(tensor, "last");
  for (int64_t i = 0; i < tensor->size; ++i) {
    const float old = trend[i];
    trend[i] = fade * old + (1 - fade) * (g[i] - last[i]);
    last[i] = g[i];
    x[i] -= lr * (g[i] + pull * USED);
  }
  return 0;
}
const truestep_subject* truestep_get_subject(void) {
  static const truestep_subject subject = {.abi = TRUESTEP_ABI, .name = "mine", .step = step,
      .dtypes = TRUESTEP_FLOAT32, .features = TRUESTEP_SHOWS_STATE | TRUESTEP_LOADS_STATE};
  return &subject;
}
"""
STALE = {"id": "formula/stale-value", "text": "line 7 reads trend from before its update"}


@pytest.fixture
def rule(tmp_path):
    path = tmp_path / "my own.rule"
    path.write_text(RULE)
    return str(path)


def run(steps=12, is_stale=False):
    rng = np.random.default_rng(0)
    grads = rng.standard_normal((steps, 40), np.float32)
    xs, trend, last = [rng.standard_normal(40, np.float32)], np.float32(0), np.float32(0)
    for g in grads:
        old, trend, last = trend, 0.8 * trend + (1 - 0.8) * (g - last), g
        xs.append(xs[-1] - 0.01 * (g + 0.3 * (old if is_stale else trend)))
    return {"param": np.stack(xs), "grad": grads}


def causes(report):
    return [{"id": cause["id"], "text": cause["text"]} for cause in report["causes"]]


def probe(truestep, rule, *subject):
    return json.loads(truestep("probe", "--json", "--rule", rule, *subject).stdout)


def test_a_trace_passes_and_a_slip_is_named(truestep, save, rule):
    assert truestep.check(save(run()), rule)["verdict"] == "pass"
    assert causes(truestep.check(save(run(is_stale=True)), rule)) == [STALE]
    wrong = truestep.check(save(run()), rule + " pull=0.6")
    assert [cause["id"] for cause in wrong["causes"]] == ["setting/pull"]


def test_a_witness_replays_without_the_file(truestep, save, rule, tmp_path):
    witness = tmp_path / "witness.safetensors"
    truestep.check(save(run(is_stale=True)), rule, "--save", witness)
    (tmp_path / "my own.rule").unlink()
    report = truestep.check(witness)
    assert (report["verdict"], causes(report), report["formula"]) == ("fail", [STALE], RULE)


def test_a_trace_cannot_make_truestep_open_a_file(truestep, save, rule):
    assert "without its text" in truestep.error("check", save(run(), rule=rule))


@pytest.mark.long
def test_a_command_gets_the_formulas_names(truestep, rule, tmp_path):
    script = tmp_path / "subject.py"
    for used, expected in ("trend", []), ("old", [STALE]):
        script.write_text(COMMAND.replace("USED", used))
        report = probe(truestep, rule, "--", sys.executable, script)
        assert (report["verdict"] == "pass", causes(report)) == (not expected, expected)
        assert report["shown_state"] == ["trend"]


@pytest.mark.long
def test_a_library_gets_the_formulas_names(truestep, root, rule, tmp_path):
    path = tmp_path / "subject.so"
    flags = "-O2", "-shared", "-fPIC", "-I", root / "oracle/subjects", "-o", path
    for used, expected in ("trend[i]", []), ("old", [STALE]):
        source = LIBRARY.replace("USED", used)
        subprocess.run(["cc", *flags, "-xc", "-"], input=source, text=True, check=True)
        report = probe(truestep, rule, "--library", path)
        assert (report["verdict"] == "pass", causes(report)) == (not expected, expected)
        assert report["shown_state"] == ["trend", "last"]


def test_vectors(truestep, rule, tmp_path):
    path, results = tmp_path / "vectors.safetensors", tmp_path / "results.npz"
    truestep.json("vectors", "--rule", rule, "-o", path)
    (tmp_path / "my own.rule").unlink()
    given = load_file(path)
    lr, fade, pull = (given[f"settings/{key}"][:, None] for key in ("lr", "fade", "pull"))
    trend = fade * given["trend"] + (1 - fade) * (given["grad"].astype(float) - given["last"])
    for used, verdict in (trend, "pass"), (given["trend"], "fail"):
        new_param = given["param"] - lr * (given["grad"] + pull * used)
        np.savez(results, new_param=new_param.astype(np.float32))
        assert truestep.check(path, None, "--outputs", results)["verdict"] == verdict


def test_solve_gives_the_named_rules_digits(truestep, tmp_path):
    path = tmp_path / "adamw.rule"
    path.write_text(truestep("rules", "--formula", "torch.adamw lr=0.1").stdout)
    problem = "--problem", "quartic", "--steps", 30, "--digits", 40
    named = truestep.json("solve", "--rule", "torch.adamw lr=0.1", *problem)
    assert truestep.json("solve", "--rule", path, *problem)["x"] == named["x"]
    assert truestep.json("solve", "--rule", f"{path} eps=1e-7", *problem)["x"] != named["x"]


def test_diff_tells_two_spellings_from_two_functions(truestep, rule):
    def diff(old, new):
        assert old in RULE
        result = truestep("diff", "--json", rule, "{" + RULE.replace(old, new) + "}")
        return result.returncode, json.loads(result.stdout)

    code, same = diff("(g + pull * trend)", "(g + pull * trend)  # as it was")
    assert (code, same["one_spelling"]) == (0, True)
    code, respelled = diff("(g - last)", "g - (1 - fade) * last")
    assert (code, respelled["one_spelling"]) == (0, False)
    code, other = diff("pull * trend", "pull * old(trend)")
    assert code == 1
    assert STALE["text"] in json.dumps(other["differences"])


@pytest.mark.long
def test_what_needs_axes_says_so(truestep, save, rule):
    assert "only rules on the axes" in probe(truestep, rule, "--builtin", "cpu")["reason"]
    assert "only named rules" in truestep.error("identify", save(run()), "--rule", rule)
    assert "typed" in truestep("claims", "--rule", rule).stdout
    assert "typed" in truestep.error("reproduce", "reddi-1", "--rule", rule)


def test_an_error_names_the_file_the_line_and_the_column(truestep, tmp_path):
    path = tmp_path / "a.rule"
    assert "there is no formula file" in truestep.error("rules", path)
    path.write_text(RULE.replace("pull * trend", "pull * tend"))
    message = truestep.error("rules", path)
    assert "a.rule', line 7, column 26: 'tend' is not known; did you mean trend?" in message
    path.write_text(RULE, "utf-16")
    assert "save the file as UTF-8" in truestep.error("rules", path)


def test_a_formulas_text_stays_text_in_a_page(truestep, save, tmp_path):
    path, page = tmp_path / "<b>.rule", tmp_path / "report.html"
    path.write_text("# <script>\n" + RULE)
    truestep.check(save(run(is_stale=True)), str(path), "--html", page)
    assert "<script>" not in page.read_text()
    assert "<b>.rule" not in page.read_text()
