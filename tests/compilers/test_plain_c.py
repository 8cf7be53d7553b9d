"""Plain C passes a probe however it is compiled."""

import subprocess

import pytest


@pytest.mark.parametrize("flags", ["-O0", "-O3", "-O3 -ffast-math", "-Ofast -march=native"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_example_passes(truestep, root, tmp_path, compiler, flags):
    library = tmp_path / "adamw.so"
    strict = "-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror"
    source = "-I", root / "oracle/subjects", root / "examples/adamw.c", "-lm"
    command = [compiler, *strict, *flags.split(), "-shared", "-fPIC", *source, "-o", library]
    subprocess.run(command, check=True)
    report = truestep.json("probe", "--rule", "torch.adamw", "--library", library)
    assert (report["verdict"], report["unjudged"]) == ("pass", 0)
