"""The GPU kit without a GPU, on the dev build. `./test --long` tests its bundle."""

import os
import re
import subprocess
import sys
import time

import pytest
from processes import environment

from kit import readers, report, running

NEEDING_A_GPU = {
    "huge",
    "memcheck-adamw",
    "memcheck-norm",
    "memcheck-graphs",
    "kernels",
    "profile",
    "compiled",
}


def kit(root, *arguments, programs=None):
    variables = environment(root) | {"CUDA_VISIBLE_DEVICES": ""}
    variables["PATH"] = f"{programs or root / 'build/dev/tests/fast'}:{variables['PATH']}"
    command = sys.executable, "-m", "kit", *arguments
    return subprocess.run(command, env=variables, capture_output=True, text=True, check=False)


def statuses_in(folder):
    return dict(
        re.findall(r"(?m)^\| ([\w-]+) \|.*\| (\w+) \| \d+ \|$", (folder / "report.md").read_text())
    )


@pytest.mark.parametrize(
    "only", [("graphs", "huge", "steps"), pytest.param((), marks=pytest.mark.bulk)], ids=str
)
def test_a_dry_run_emulates_what_it_can_and_is_no_pass(root, tmp_path, only):
    if not (root / "build/dev/tests/fast/gpu_test_on_host").exists():
        pytest.skip("the dev build has no nvcc")
    result = kit(root, tmp_path, "--minutes", "20", *(("--only", *only) if only else ()))
    assert result.returncode == 3, result.stdout + result.stderr
    assert ("parts have run" if only else "there is no GPU") in result.stdout
    expected = (
        dict.fromkeys(NEEDING_A_GPU, "skipped")
        | dict.fromkeys(["bits", "graphs", "optim", "watch", "triton"], "pass")
        | dict.fromkeys(["machine", "torch", "optax", "steps"], "measured")
    )
    assert statuses_in(tmp_path) == {part: expected[part] for part in only or expected}


def test_a_failure_or_a_crash_hides_nothing_else(root, tmp_path):
    program = tmp_path / "gpu_test"
    program.write_text(
        "#!/bin/sh\ncase $1 in\n"
        "  bits) echo 'FAILED: element 7 | <b>'; exit 1;;\n  huge) kill -SEGV $$;;\nesac\n"
    )
    program.chmod(0o755)
    result = kit(root, tmp_path / "out", "--only", "bits", "graphs", "huge", programs=tmp_path)
    assert result.returncode == 1
    assert statuses_in(tmp_path / "out") == {"bits": "fail", "huge": "fail", "graphs": "pass"}
    assert "\n    FAILED: element 7 | <b>\n" in (tmp_path / "out/report.md").read_text()


def test_a_gpu_that_the_frameworks_cannot_use_gives_neither_a_pass_nor_a_fail(root, tmp_path):
    (tmp_path / "gpu_test").symlink_to("/bin/true")
    names = "triton", "torch", "steps", "watch"
    assert kit(root, tmp_path / "out", "--only", *names, programs=tmp_path).returncode == 3
    assert statuses_in(tmp_path / "out") == dict.fromkeys(names, "inconclusive")


def test_a_part_that_hangs_is_stopped_with_what_it_started(tmp_path):
    reader, writer = os.pipe()
    script = f"exec 3>/proc/{os.getpid()}/fd/{writer}; sleep 1000 & wait"
    part = running.Part("hang", "", ("sh", "-c", script), readers.program)
    assert running.run(part, tmp_path, time.monotonic() + 1).status == "inconclusive"
    os.close(writer)
    assert os.read(reader, 1) == b""  # which needs every process that had it open to have ended
    os.close(reader)


@pytest.mark.parametrize(
    ("arguments", "words"), [((), "is not empty"), (("--only", "bit"), "there is no part 'bit'")]
)
def test_bad_input_is_refused_and_an_earlier_report_is_kept(root, tmp_path, arguments, words):
    (tmp_path / "report.md").write_text("earlier")
    result = kit(root, tmp_path, *arguments)
    assert (result.returncode, words in result.stderr) == (2, True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize(
    ("statuses", "has_gpu", "verdict"),
    [
        (["pass", "measured"], True, "pass"),
        (["pass", "measured"], False, "inconclusive"),
        (["pass", "skipped"], True, "inconclusive"),
        (["pass", "inconclusive"], True, "inconclusive"),
        (["pass"], True, "inconclusive"),
        (["fail"], False, "fail"),
    ],
)
def test_a_pass_needs_a_gpu_and_an_answer_from_every_part(statuses, has_gpu, verdict):
    part = running.Part("part", "", (), readers.program)
    results = [running.Result(part, status, "", 0) for status in statuses]
    assert report.verdict_of(results, has_gpu, expected=2)[0] == verdict


def test_a_tool_that_saw_nothing_gives_no_answer():
    assert readers.tests(0, "3 passed, 1 skipped in 1s").status == "inconclusive"
    assert (
        readers.sanitizer(1, "Device not supported\nERROR SUMMARY: 1 error").status
        == "inconclusive"
    )
    assert readers.profile(0, "case 64 `torch.adamw` | float32\n").status == "inconclusive"
    assert readers.survey(0, "## torch\n| Adam | does not run (1) |").status == "inconclusive"
    assert readers.timings(0, "| Case |\n|---|\n").status == "fail"


def test_a_profile_counts_each_warps_instruction_for_32_elements():
    def line(*cells):
        return ",".join(f'"{cell}"' for cell in cells)

    lines = ["case 2048 `torch.adamw` | float32", line("ID", *readers.METRICS), line(*[""] * 6)]
    reading = readers.profile(0, "\n".join([*lines, line(0, 64, "4,480", 48.2, 30.4, 90.9)]))
    assert reading.markdown.endswith("| `torch.adamw` | float32 | 64 | 70 | 48 | 30 | 91 |")
