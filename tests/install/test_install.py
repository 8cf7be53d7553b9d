"""./run and the installed package, as a user meets them."""

import json
import os
import shutil
import subprocess


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def succeed(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_demonstration(root, tmp_path):
    lines = succeed(root / "run", cwd=tmp_path).splitlines()
    assert [line[:4] for line in lines if line.startswith(("pass ", "fail "))] == ["pass", "fail"]


def test_run_passes_arguments_paths_and_exit_codes_through(root):
    arguments = "check", "keras-adam.safetensors", "--rule", "torch.adam lr=1e-3", "--json"
    result = run(root / "run", *arguments, cwd=root / "examples/traces")
    assert (result.returncode, json.loads(result.stdout)["verdict"]) == (1, "fail")


def test_a_failed_build_exits_4_and_lists_what_is_needed(root, tmp_path):
    shutil.copy(root / "run", tmp_path)
    shutil.copytree(root / "scripts", tmp_path / "scripts")
    result = run(tmp_path / "run", "rules", "--json")
    assert result.returncode == 4
    assert "could not be built" in json.loads(result.stdout)["error"]
    assert "Boost 1.81" in result.stderr


def test_the_installed_command_and_package(root, tmp_path):
    succeed(root / "run", "--version")
    prefix, build = tmp_path / "a prefix", tmp_path / "build"
    succeed("cmake", "--install", root / "build/release", "--prefix", prefix)
    assert "torch.adamw" in succeed(prefix / "bin/truestep", "rules")
    environment = os.environ | {"CMAKE_PREFIX_PATH": str(prefix)}
    succeed("cmake", "-G", "Ninja", "-S", root / "examples", "-B", build, env=environment)
    succeed("cmake", "--build", build)
    assert succeed(build / "check_a_kernel").startswith("pass")
    assert "[  PASSED  ] 2 tests" in succeed(build / "claims_in_gtest")
    assert "[  PASSED  ] 2 tests" in succeed(build / "probe_in_gtest")
    assert succeed(build / "probe_a_callback").startswith("pass")


def test_rules_and_fast_configure_without_the_other_libraries(root, tmp_path):
    absent = [
        f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("Boost", "Eigen3", "PkgConfig")
    ]
    absent += ["-DCMAKE_DISABLE_FIND_PACKAGE_hwy=ON", "-DTRUESTEP_CPU=OFF"]
    succeed("cmake", "--preset", "kernels", "-B", tmp_path, *absent, cwd=root)
    succeed("cmake", "--build", tmp_path)
    headers = succeed("ninja", "-C", tmp_path, "-t", "deps")
    assert "fast/step_plan.h" in headers
    assert not [word for word in ("boost/", "mpfr", "Eigen/", "hwy/", "fmt/") if word in headers]
