"""./run and the presets, as a user meets them."""

import json
import os
import re
import shutil

import pytest
from commands import run, succeed


def test_the_demonstration(root, tmp_path):
    lines = succeed(root / "run", cwd=tmp_path).splitlines()
    assert [line[:4] for line in lines if line.startswith(("pass ", "fail "))] == ["pass", "fail"]


def test_run_passes_arguments_paths_and_exit_codes_through(root):
    arguments = "check", "keras-adam.safetensors", "--rule", "torch.adam lr=1e-3", "--json"
    result = run(root / "run", *arguments, cwd=root / "examples/traces")
    assert (result.returncode, json.loads(result.stdout)["verdict"]) == (1, "fail")


@pytest.mark.parametrize(
    "arguments",
    [
        "probe --rule torch.sgd --only formula --builtin cpu",
        "--json probe --rule torch.sgd --only formula --builtin=cuda",
        "solve --rule torch.sgd --steps 1",
        "--json claims --list",
        "refute --help",
    ],
)
def test_run_builds_each_part_that_is_asked_for(root, arguments):
    result = run(root / "run", *arguments.split())
    assert result.returncode in (0, 3), result.stderr


def test_checking_compiles_no_claim_and_no_kernel(root):
    succeed(root / "run", "rules")
    commands = succeed(
        "ninja", "-C", root / "build/release", "-t", "commands", "truestep_up_to_checks"
    )
    folders = set(re.findall(r" -o (\w+)/", commands))
    assert folders == {"rules", "program", "reference", "io", "oracle", "cli"}
    assert "rapidcheck" not in commands


def test_a_failed_build_exits_4_and_lists_what_is_needed(root, tmp_path):
    shutil.copy(root / "run", tmp_path)
    shutil.copytree(root / "scripts", tmp_path / "scripts")
    result = run(tmp_path / "run", "rules", "--json")
    assert result.returncode == 4
    assert "could not be built" in json.loads(result.stdout)["error"]
    assert "Boost 1.81" in result.stderr


def test_rules_and_fast_configure_without_the_other_libraries(root, tmp_path):
    absent = [
        f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("Boost", "Eigen3", "PkgConfig")
    ]
    absent += ["-DCMAKE_DISABLE_FIND_PACKAGE_hwy=ON", "-DTRUESTEP_CPU=OFF"]
    succeed("cmake", "--preset", "kernels", "-B", tmp_path, *absent, cwd=root)
    succeed("cmake", "--build", tmp_path)
    headers = succeed("ninja", "-C", tmp_path, "-t", "deps")
    assert "fast/recipe.h" in headers
    assert not [word for word in ("boost/", "mpfr", "Eigen/", "hwy/", "fmt/") if word in headers]


@pytest.mark.bulk
def test_the_gpu_command_builds_with_nvcc_alone_and_skips_without_a_device(root, nvcc, tmp_path):
    source = tmp_path / "source"
    shutil.copytree(root, source, ignore=shutil.ignore_patterns("build", ".*"))
    environment = os.environ | {
        "CUDACXX": nvcc,
        "CUDA_VISIBLE_DEVICES": "",
        "CCACHE_BASEDIR": str(source),
    }
    output = succeed("cmake", "--workflow", "--preset", "gpu", cwd=source, env=environment)
    assert output.count("Skipped: there is no CUDA device") == 2  # the test and the benchmark
    assert "Gpu.HasTheBitsOfTheCpu (Skipped)" in output
    cache = (source / "build/gpu/CMakeCache.txt").read_text()
    assert not [name for name in ("Boost_DIR", "hwy_DIR", "GTest", "OpenMP_CXX") if name in cache]
