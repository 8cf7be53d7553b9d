"""Projects outside the checkout, built as docs/install.md says."""

import os
import re
import shlex
import shutil

import pytest
from commands import run, succeed

KERNEL_USER = """
#include "truestep/fast/cpu/step.h"
#include "truestep/rules/rule_string.h"
int main() {
  std::vector<float> x{1}, g{4};
  truestep::fast::cpu::Stepper stepper(truestep::parse_rule("torch.sgd lr=0.125"));
  stepper.step(std::vector<truestep::fast::Buffers>{{.param = x, .grad = g}}, {.t = 1});
  return x[0] == 0.5 ? 0 : 1;
}
"""
WITHOUT_THE_REST = [
    f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("Boost", "Eigen3", "fmt", "PkgConfig")
]


@pytest.fixture(scope="module")
def prefix(root, tmp_path_factory):
    """Moved after it is installed."""
    folder = tmp_path_factory.mktemp("installed")
    succeed(root / "run", "--version")
    succeed("cmake", "--install", root / "build/release", "--prefix", folder / "first")
    return (folder / "first").rename(folder / "a prefix")


def recipe(root, word):
    blocks = re.findall(r"```cmake\n(.*?)```", (root / "docs/install.md").read_text(), re.DOTALL)
    return next(block for block in blocks if word in block)


def project(folder, source, lines, *options):
    (folder / "main.cpp").write_text(source)
    start = "cmake_minimum_required(VERSION 3.25)\nproject(app CXX)\nadd_executable(app main.cpp)\n"
    (folder / "CMakeLists.txt").write_text(start + lines)
    succeed("cmake", "-G", "Ninja", "-S", folder, "-B", folder / "build", *options)
    succeed("cmake", "--build", folder / "build", "-j2")
    return succeed(folder / "build/app")


def assert_does_the_main_job(root, command, folder):
    for name, rule, code in ("torch-adamw", "torch.adamw", 0), ("keras-adam", "torch.adam", 1):
        trace = root / f"examples/traces/{name}.safetensors"
        assert run(command, "check", trace, "--rule", rule, cwd=folder).returncode == code


def test_the_installed_command_and_libraries(root, prefix, tmp_path):
    assert_does_the_main_job(root, prefix / "bin/truestep", tmp_path)
    for name in "libtruestep.so", "libtruestep_kernels.so":
        (library,) = prefix.rglob(name)
        exported = succeed("nm", "-D", "--defined-only", "--format=just-symbols", library).split()
        assert {symbol.partition("_")[0] for symbol in exported} == {"truestep"}


def test_find_package_builds_the_examples(root, prefix, tmp_path):
    source, build = shutil.copytree(root / "examples", tmp_path / "examples"), tmp_path / "build"
    succeed("cmake", "-G", "Ninja", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
    succeed("cmake", "--build", build)
    assert succeed(build / "check_a_kernel").startswith("pass")
    assert "[  PASSED  ] 2 tests" in succeed(build / "claims_in_gtest")
    assert "[  PASSED  ] 2 tests" in succeed(build / "probe_in_gtest")
    assert succeed(build / "probe_a_callback").startswith("pass")
    first, last = (float(line.split()[-1]) for line in succeed(build / "step_tensors").splitlines())
    assert last < first


def test_find_package_of_fast_alone(root, prefix, tmp_path):
    lines = recipe(root, "find_package")
    project(tmp_path, KERNEL_USER, lines, f"-DCMAKE_PREFIX_PATH={prefix}", *WITHOUT_THE_REST)
    whole = (tmp_path / "CMakeLists.txt").read_text().replace("COMPONENTS fast", "COMPONENTS io")
    (tmp_path / "CMakeLists.txt").write_text(whole)
    assert "libeigen3-dev" in run("cmake", tmp_path / "build").stderr


def test_a_c_project_needs_no_other_library(root, prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(app C)\n"
        "find_package(truestep REQUIRED COMPONENTS kernels)\n"
        f'add_executable(app "{root}/examples/step_tensors.c")\n'
        "target_link_libraries(app truestep::kernels)\n"
    )
    succeed("cmake", "-G", "Ninja", ".", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    succeed("ninja", cwd=tmp_path)
    succeed(tmp_path / "app")


@pytest.mark.parametrize(
    ("module", "command"),
    [
        ("truestep", "c++ -std=c++20 check_a_kernel.cpp"),
        ("truestep-fast", "c++ -std=c++20 main.cpp"),
        ("truestep-kernels", "cc step_tensors.c"),
        ("truestep-c", "cc probe_a_callback.c adamw.c -lm -I{}/include/truestep/oracle/subjects"),
    ],
)
def test_pkg_config(root, prefix, tmp_path, module, command):
    folder = shutil.copytree(root / "examples", tmp_path / "examples")
    (folder / "main.cpp").write_text(KERNEL_USER)
    modules = next(prefix.rglob("pkgconfig"))
    variables = os.environ | {"PKG_CONFIG_PATH": modules, "LD_LIBRARY_PATH": modules.parent}
    flags = shlex.split(succeed("pkg-config", "--cflags", "--libs", module, env=variables))
    succeed(*(word.format(prefix) for word in command.split()), *flags, cwd=folder)
    succeed(folder / "a.out", env=variables)


def fetching(root, repository):
    return recipe(root, "FetchContent").replace("URL", repository).replace("COMMIT", "pinned")


def test_fetch_content_of_fast_alone(root, repository, tmp_path):
    project(tmp_path, KERNEL_USER, fetching(root, repository), *WITHOUT_THE_REST)


@pytest.mark.bulk
def test_fetch_content_of_everything(root, repository, tmp_path):
    lines = fetching(root, repository).partition("\n")[2] + (
        "target_link_libraries(app PRIVATE truestep::oracle)\n"
        'add_custom_target(copy ALL cp "$<TARGET_FILE:truestep::cli>" command)\n'
    )
    source = (root / "examples/check_a_kernel.cpp").read_text()
    assert project(tmp_path, source, lines).startswith("pass")
    assert_does_the_main_job(root, tmp_path / "build/command", tmp_path)


@pytest.mark.parametrize(
    ("page", "given"),
    [
        ("kernels", "std::vector<float> x(9, 1), g(9, 1), m(9), v(9); bool overflowed = false;"),
        ("reference", ""),
    ],
)
def test_the_manuals_cpp_runs(root, prefix, tmp_path, page, given):
    block = re.search(r"```cpp\n(.*?)```", (root / f"docs/{page}.md").read_text(), re.DOTALL)[1]
    includes, body = re.fullmatch(r"((?:#include[^\n]*\n)+)(.*)", block, re.DOTALL).groups()
    lines = "find_package(truestep)\ntarget_link_libraries(app truestep::fast truestep::reference)"
    source = f"{includes}int main() {{\n{given}\n{body}}}\n"
    project(tmp_path, source, lines, f"-DCMAKE_PREFIX_PATH={prefix}")
