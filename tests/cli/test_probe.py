"""probe, on commands and libraries."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from reports import causes

QUICK = "--only", "formula"


@pytest.fixture
def script(root, tmp_path):
    """The example's AdamW as a command, with some of its text replaced."""

    def write(*replacements):
        text = (root / "examples/adamw.py").read_text()
        for old, new in replacements:
            assert old in text
            text = text.replace(old, new)
        (tmp_path / "subject.py").write_text(text)
        return "--", sys.executable, tmp_path / "subject.py"

    return write


@pytest.fixture
def library(root, tmp_path):
    def build(*replacements):
        text = (root / "examples/adamw.c").read_text()
        for old, new in replacements:
            assert old in text
            text = text.replace(old, new)
        path = tmp_path / "subject.so"
        flags = "-O2", "-shared", "-fPIC", "-I", root / "oracle/subjects", "-o", path
        subprocess.run(["cc", *flags, "-xc", "-", "-lm"], input=text, text=True, check=True)
        return "--library", path

    return build


def probe(truestep, *arguments, rule="torch.adamw"):
    result = truestep("probe", "--json", "--rule", rule, *arguments)
    report = json.loads(result.stdout)
    assert result.returncode == {"pass": 0, "fail": 1, "inconclusive": 3}[report["verdict"]]
    return report


def is_running(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and stat.read_text().rpartition(")")[2].split()[0] != "Z"


def ends_soon(pid):
    deadline = time.monotonic() + 30
    while is_running(pid) and time.monotonic() < deadline:
        time.sleep(0.01)
    return not is_running(pid)


@pytest.mark.long
def test_the_python_example_passes_and_lists_what_it_lacks(truestep, script):
    report = probe(truestep, *script())
    assert (report["verdict"], report["unjudged"]) == ("pass", 0)
    lacking = {entry["id"]: entry["reason"] for entry in report["not_covered"]}
    assert "tensor_lists" in lacking["lists/all"]
    assert "amsgrad is on" in lacking["options/amsgrad"]


@pytest.mark.long
def test_a_probe_keeps_to_the_shapes_that_it_is_given(truestep):
    arguments = "probe", "--details", "--rule", "torch.adamw", "--builtin", "cpu", "--shape"
    assert "takes only [8, 4] and [5]" in " ".join(
        truestep(*arguments, "8x4", "--shape", "5").stdout.split()
    )
    assert "write one like 64,32" in truestep.error(*arguments, "8,-4")


def test_the_c_example_passes_with_its_state_and_a_resume(truestep, library):
    report = probe(truestep, *library())
    assert (report["verdict"], report["shown_state"]) == ("pass", ["m", "v"])
    ran = {case["id"] for case in report["cases"]}
    assert {"resume/other-settings", "lists/groups", "long/past-2^16", "huge/2^22"} <= ran


@pytest.mark.long
def test_a_command_that_stops_at_a_jump_in_its_count_is_started_again(truestep, script):
    counting = "    n = 1 if request['reset'] else n + 1\n    assert t == n\n    for i, g"
    report = probe(truestep, *script(("    for i, g", counting)))
    assert report["verdict"] == "pass"
    assert "long/past-2^16" in [case["id"] for case in report["not_covered"]]


def test_an_option_is_required_if_the_rule_or_the_subject_names_it(truestep, script):
    asked = probe(truestep, *QUICK, *script(), rule="torch.adamw amsgrad=true")
    assert causes(asked) == ["formula/max"]
    declaring = script(('{"param": x}', '{"param": x, "capabilities": ["options"]}'))
    assert probe(truestep, "--only", "options", *declaring)["verdict"] == "fail"
    assert probe(truestep, "--only", "options", *script())["verdict"] == "inconclusive"


@pytest.mark.long
def test_a_failure_writes_its_three_files(truestep, script, tmp_path):
    page, junit, saved = (tmp_path / name for name in ("r.html", "r.xml", "case.safetensors"))
    subject = script(('request["step"]', 'request["step"] + 1'))
    files = "--html", page, "--junit", junit, "--save", saved
    report = probe(truestep, *QUICK, *files, *subject, "<script>&")
    assert causes(report) == causes(probe(truestep, *subject)) == ["counter/offset"]
    replayed = truestep.check(saved)
    assert (replayed["verdict"], replayed["elements"], replayed["steps"]) == ("fail", 1, 1)
    html = ElementTree.fromstring(page.read_text().removeprefix("<!DOCTYPE html>"))
    assert "<script>&" in "".join(html.find("body").itertext())
    assert len(html.findall(".//*[@class='panel']")) == 3
    assert not [node for node in html.iter() if {"src", "href"} & set(node.attrib)]
    failed = [c.get("name") for c in ElementTree.parse(junit).iter("testcase") if len(c)]
    assert failed[:2] == ["verdict", "formula/given"]


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("import os; os.abort()", "crashed, on signal 6"),
        ("raise KeyError('the reason')", "the reason"),
        ("sys.exit(0)", "gave no answer"),
        ("print('step', t, flush=True)", "Logs belong on standard error"),
        ("print('{}', flush=True)", "has no 'param'"),
        ("print(json.dumps({'param': x[1:]}), flush=True)", "flat list of 391 numbers"),
        ("print(json.dumps({'param': ['1'] * len(x)}), flush=True)", "is not a number"),
        ("print((json.dumps({'param': x}) + '\\n') * 2, flush=True)", "no request asked for"),
        ("print('[' * 10**5, flush=True)", "not a JSON object"),
        ("[print('x' * 10**5, end='') for _ in iter(int, 1)]", "no end of line"),
        ("print(json.dumps({'param': [math.nan] * len(x)}), flush=True)", "writes NaN"),
    ],
)
def test_a_subject_that_breaks_fails_with_a_clear_report(truestep, script, answer, words):
    subject = script(('print(json.dumps({"param": x}), flush=True)', answer))
    report = probe(truestep, *QUICK, *subject)
    assert report["verdict"] == "fail"
    assert words in report["diagnosis"]


@pytest.fixture
def hanging(tmp_path):
    """A shell that starts a process, notes its number, and never answers."""
    note = tmp_path / "pid"
    return ("--", "sh", "-c", f"sleep 1000 & echo $! >'{note}'; wait"), note


def test_a_hang_ends_at_the_time_limit_and_leaves_no_process(truestep, hanging):
    subject, note = hanging
    assert "it hung" in probe(truestep, "--timeout", 0.3, *subject)["diagnosis"]
    assert ends_soon(int(note.read_text()))


def test_no_process_is_left_if_truestep_is_killed(truestep, hanging):
    subject, note = hanging
    with subprocess.Popen([truestep.path, "probe", "--rule", "torch.sgd", *subject]) as ours:
        while not (note.exists() and note.read_text().endswith("\n")):
            assert ours.poll() is None
            time.sleep(0.01)
        os.kill(ours.pid, signal.SIGKILL)
    assert ends_soon(int(note.read_text()))


def test_a_library_that_crashes_or_prints_does_not_take_truestep_along(truestep, library):
    crashing = library(("(void)context;", "__builtin_trap();"))
    assert causes(probe(truestep, *QUICK, *crashing)) == ["crash/subject"]
    printing = library(("(void)context;", '__builtin_puts("a log");'))
    assert probe(truestep, *QUICK, *printing)["outside"] == 0


@pytest.mark.long
def test_claims_and_reproduce_take_the_same_subjects(truestep, script, library):
    claims = "claims", "--json", "adam-step-bound", "--cases", 3, "--rule", "torch.adam"
    for subject in script(), library():
        assert truestep(*claims, *subject).returncode == 0
    assert truestep(*claims, *script(("x[i] -=", "x[i] -= 9 *"))).returncode == 1
    crashing = script(("s, t, x =", "1 / 0; s, t, x ="))
    assert "crashed" in json.loads(truestep(*claims, *crashing).stdout)["claims"][0]["reason"]
    reddi = "reproduce", "--json", "reddi-2", "--steps", 500, "--rule", "torch.adam"
    assert json.loads(truestep(*reddi, *library()).stdout)["found"]


@pytest.mark.parametrize(
    "arguments", [("claims", "sum-lemma", "--junit"), ("reproduce", "reddi-1", "--csv")]
)
def test_an_output_does_not_replace_the_subject(truestep, script, arguments):
    subject = script()
    result = truestep(*arguments, subject[-1], "--rule", "torch.adam", *subject)
    assert (result.returncode, "is an input" in result.stderr) == (2, True)


@pytest.mark.long
def test_an_untested_dialect_says_so_in_every_report(truestep, root):
    trace = root / "examples/traces/torch-adamw.safetensors"
    rule = "candle.adamw"
    for arguments in [
        ("check", trace, "--rule", rule),
        ("probe", "--rule", rule, "--builtin", "cpu", *QUICK),
        ("diff", "torch.adamw", rule),
        ("rules", rule),
        ("solve", "--rule", rule, "--steps", 1),
        ("claims", "sum-lemma", "--rule", rule),
    ]:
        for form in [], ["--json"]:
            assert "never run against" in " ".join(truestep(*arguments, *form).stdout.split())


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--rule", "torch.sgd"], "name a subject"),
        (["--builtin", "cpu"], "add --rule"),
        (["--rule", "torch.sgd", "--"], "no command"),
        (["--rule", "torch.sgd", "--", "no-such-command"], "cannot run 'no-such-command'"),
        (["--rule", "torch.sgd", "--", sys.executable, "missing.py"], "missing.py"),
        (["--rule", "torch.sgd", "--library", "missing.so"], "cannot load the library"),
        (["--rule", "torch.sgd", "--builtin", "cpu", "--", "cat"], "name one subject"),
        (["--rule", "torch.sgd", "--builtin", "cpu", "--only", "size"], "did you mean sizes"),
        (["--rule", "torch.sgd", "--builtin", "cpu", "--save", "a.npz"], ".safetensors"),
        (["--rule", "torch.sgd", "--html", "a.py", "--", "python3", "a.py"], "is an input"),
    ],
)
def test_bad_usage_exits_2(truestep, arguments, words):
    result = truestep("probe", "--json", *arguments)
    assert result.returncode == 2
    assert words in json.loads(result.stdout)["error"]
