"""Every --help describes each of its options, and has examples that run."""

import os
import re
import shutil
import subprocess

import pytest

QUICK = "", "check", "vectors", "diff", "rules", "solve"
SLOW = "probe", "identify", "claims", "reproduce", "refute", "serve"


def help_of(truestep, command):
    result = truestep(*command.split(), "--help")
    assert result.returncode == 0, result.stderr
    return result.stdout


def entries_in(text, *sections):
    """Each name under those headings, with its description. A long name has it on the next line."""
    pattern = rf"^(?:{'|'.join(sections)}):\n+(.*?)\n\n"
    listed = "\n".join(re.findall(pattern, text, re.MULTILINE | re.DOTALL | re.IGNORECASE))
    entries = re.split(r"\n(?= {1,10}\S)", listed)
    return dict([*re.split(r"\s{2,}", entry.strip(), maxsplit=1), ""][:2] for entry in entries)


def examples_in(text):
    return re.findall(r"^ *\$ (.*)", text, re.MULTILINE)


def test_no_command_is_left_out_of_these_tests(truestep):
    assert {"", *entries_in(help_of(truestep, ""), "Subcommands")} == {*QUICK, *SLOW}


@pytest.mark.parametrize("command", [*QUICK, *SLOW])
def test_each_option_has_a_description_and_each_command_an_example(truestep, command):
    text = help_of(truestep, command)
    entries = entries_in(text, "Positionals", "Options", "Subcommands")
    assert "--json" in entries
    assert not [name for name, words in entries.items() if not re.match(r"[^\s(]", words)]
    assert any(f"truestep {command}" in line for line in examples_in(text))


@pytest.mark.long
@pytest.mark.parametrize(
    "command", [*QUICK, *(pytest.param(name, marks=pytest.mark.bulk) for name in SLOW)]
)
def test_the_examples_run(truestep, root, tmp_path, command):
    lines = examples_in(help_of(truestep, command))
    (tmp_path / "truestep").symlink_to(truestep.path)
    shutil.copy(root / "examples/traces/torch-adamw.safetensors", tmp_path / "run.safetensors")
    shutil.copy(root / "examples/adamw.py", tmp_path)
    if "adamw.so" in "".join(lines):
        flags = "-shared", "-fPIC", "-I", root / "oracle/subjects", "-o", tmp_path / "adamw.so"
        subprocess.run(["cc", *flags, root / "examples/adamw.c", "-lm"], check=True)
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    for line in lines:
        result = subprocess.run(
            ["sh", "-c", line], cwd=tmp_path, env=environment, capture_output=True, check=False
        )
        expected = 1 if line.startswith("truestep diff") else 0
        assert result.returncode == expected, (line, result.stdout, result.stderr)
