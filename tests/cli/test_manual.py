"""The manual's commands run as they are written, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("proofs-notes/*.md")]
pytestmark = pytest.mark.long

# They have tests of their own, or need a file of the reader's or gigabytes of memory.
ELSEWHERE = re.compile(r"mine\.|--huge|--version|^\./run *(#|$)|^\S+ claims *(#|--builtin)")
EXPECTED_TO_DIFFER = re.compile(
    r"^\S+ (diff |check examples/traces/keras(?!.*--allow)|claims .*ratio\.rule)"
)


def commands_in(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)
    lines = "".join(blocks).replace("\\\n", "").splitlines()
    return [line for line in lines if re.match(r"(\./run|truestep) ", line)]


@pytest.mark.parametrize("page", sorted(filter(commands_in, PAGES)), ids=lambda page: page.name)
def test_the_commands_run(truestep, tmp_path, page):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for line in commands_in(page):
        if ELSEWHERE.search(line):
            continue
        if "results.npz" in line:
            take_the_vectors_steps(tmp_path)
        result = truestep(*shlex.split(line, comments=True)[1:], cwd=tmp_path)
        expected = 1 if EXPECTED_TO_DIFFER.search(line) else 0
        assert result.returncode == expected, line + result.stdout + result.stderr


def take_the_vectors_steps(folder):
    vectors = load_file(folder / "vectors.safetensors")
    middle = (vectors["allowed/param_low"] + vectors["allowed/param_high"]) / 2
    np.savez(folder / "results.npz", new_param=middle.astype(np.float32))


def test_the_csv_example_passes(truestep, tmp_path):
    table = re.search(r"```csv\n(.*?)```", (ROOT / "docs/files.md").read_text(), re.DOTALL)[1]
    (tmp_path / "a.csv").write_text(table)
    assert truestep.check(tmp_path / "a.csv", "torch.sgd lr=0.1")["verdict"] == "pass"


def anchors_in(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    names = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
    return {f"{name}-{n}" if (n := names[:i].count(name)) else name for i, name in enumerate(names)}


def test_the_links_lead_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page}: {path}"
            assert not anchor or anchor in anchors_in(target), f"{page}: {path}#{anchor}"
