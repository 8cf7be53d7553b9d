"""The Python package, from a wheel and from git, each in a clean environment."""

import json
import re
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from commands import AUTHOR, Environment, succeed, without_the_checkout
from smoke import tutorial

# What manylinux lets a wheel take from the system.
ALWAYS_THERE = {"libc", "libm", "libstdc++", "libgcc_s", "libz", "libdl", "libpthread", "librt"}


@pytest.fixture(scope="module")
def source(repository, compilers, tmp_path_factory):
    made = Environment(tmp_path_factory.mktemp("source"))
    clones = {"TMPDIR": str(made.folder), "CCACHE_BASEDIR": str(made.folder)}
    made.succeed("pip", "install", "--no-compile", f"git+{repository}", **compilers, **clones)
    return made


@pytest.fixture(params=["wheel", pytest.param("source", marks=pytest.mark.bulk)])
def installed(request):
    return request.getfixturevalue(request.param)


@contextmanager
def put_aside(path):
    aside = path.rename(path.with_name("aside"))
    try:
        yield aside
    finally:
        aside.replace(path)


def test_the_tutorial_runs_on_numpy_alone(installed):
    listed = json.loads(installed.succeed("pip", "list", "--format=json"))
    assert {entry["name"] for entry in listed} - {"pip", "setuptools"} == {"numpy", "truestep"}
    (installed.folder / "tutorial.py").write_text(tutorial())
    installed.succeed("python", "tutorial.py")


def test_the_command_is_on_the_path(root, installed):
    assert shutil.which("truestep", path=installed.variables["PATH"]).endswith("venv/bin/truestep")
    trace = root / "examples/traces/keras-adam.safetensors"
    result = installed.run("truestep", "check", trace, "--rule", "torch.adam lr=1e-3", "--json")
    assert (result.returncode, json.loads(result.stdout)["verdict"]) == (1, "fail")
    (metadata,) = installed.packages.glob("truestep-*.dist-info")
    assert metadata.stem.partition("-")[2] in installed.succeed("truestep", "--version")


def test_the_ci_recipe_runs_from_a_cached_wheel(root, wheel, tmp_path):
    page = (root / "docs/ci.md").read_text()
    commands, job = re.findall(r"```\w+\n(.*?)```", page.partition("\n## Other CI")[2], re.DOTALL)
    installing, *script = re.findall(r"^    - (.*)", job, re.MULTILINE)
    assert installing.startswith("apt-get")
    (tmp_path / "check-optimizer.sh").write_text(commands)
    (tmp_path / "examples").symlink_to(root / "examples")
    pinned = tmp_path / "truestep"
    succeed("git", "init", pinned)
    succeed("git", "-C", pinned, *AUTHOR, "commit", "--allow-empty", "-m", "Pinned")
    commit = succeed("git", "-C", pinned, "rev-parse", "HEAD").strip()
    shutil.copytree(wheel.folder / "dist", tmp_path / "wheels" / commit)
    succeed("sh", "-ec", "\n".join(script), cwd=tmp_path, env=without_the_checkout())
    artifacts = re.findall(r"\w+\.\w+", job.partition("artifacts:")[2])
    assert [(tmp_path / name).exists() for name in artifacts] == [True] * 3


def test_a_c_subject_builds_from_the_installed_header(root, wheel):
    page = (root / "docs/install.md").read_text()
    (build,) = re.findall(r"^cc .*", page, re.MULTILINE)
    shutil.copy(root / "examples/adamw.c", wheel.folder / "mine.c")
    wheel.succeed("sh", "-c", build)
    wheel.succeed("truestep", "probe", "--rule=torch.adamw", "--library=mine.so")


def test_a_type_checker_reads_the_stubs(installed):
    program = "import truestep, _truestep.core, _truestep.kernels; n: int = truestep.check('x')"
    python = f"--python-executable={installed.folder}/a venv/bin/python"
    errors = installed.run(sys.executable, "-m", "mypy", python, "-c", program).stdout
    assert re.findall(r"\[([a-z-]+)\]$", errors, re.MULTILINE) == ["assignment"], errors


def test_pytest_finds_the_plugin(wheel):
    (wheel.folder / "test_nothing.py").touch()
    result = wheel.run(sys.executable, "-m", "pytest", PYTHONPATH=str(wheel.packages))
    assert re.search(r"^plugins: .*truestep", result.stdout, re.MULTILINE), result.stderr


def test_the_wheel_has_its_libraries_and_their_licences(wheel):
    outside = {name for name, path in wheel.libraries().items() if "/truestep.libs/" not in path}
    assert {name.partition(".")[0] for name in outside} <= ALWAYS_THERE
    (licences,) = wheel.packages.glob("truestep-*.dist-info/licenses/bundled")
    assert "Lesser General Public" in (licences / "libmpfr6").read_text()
    assert "apt-get source mpfr4=" in (licences / "SOURCES").read_text()
    assert (licences / "common-licenses/LGPL-3").exists()


@pytest.mark.parametrize("order", ["ours(); theirs()", "theirs(); ours()"])
def test_the_wheel_shares_one_openmp_runtime_with_other_libraries(wheel, order):
    program = f"""
import ctypes
def ours(): import _truestep.core, _truestep.kernels
def theirs(): ctypes.CDLL("libgomp.so.1")
{order}
print(open("/proc/self/maps").read())
"""
    assert len(set(re.findall(r"/.*libgomp.*", wheel.succeed("python", "-c", program)))) == 1


def assert_both_say(words, environment):
    imported = environment.run("python", "-c", "import truestep")
    assert re.search(f"^ImportError: {words}$", imported.stderr, re.MULTILINE), imported.stderr
    command = environment.run("truestep", "rules")
    assert command.returncode == 4
    assert re.fullmatch(f"{words}\n", command.stderr)


def test_a_bundled_library_that_has_gone_is_named(wheel):
    (library,) = wheel.packages.glob("truestep.libs/libmpfi*")
    with put_aside(library):
        assert_both_say("truestep needs libmpfi.* install truestep again", wheel)


@pytest.mark.bulk
def test_a_system_library_that_has_gone_is_named(source):
    (core,) = source.packages.glob("_truestep/core.*.so")
    with put_aside(core) as original:  # the system keeps its library, so ask for another
        core.write_bytes(original.read_bytes().replace(b"libmpfr.so.6", b"libmpfr.so.5"))
        assert_both_say("truestep needs libmpfr.so.5, .* apt-get install libmpfr5", source)


@pytest.mark.bulk
def test_each_system_library_is_traced_to_its_debian_package(source):
    program = "import sys, _truestep; print(_truestep.explain(sys.argv[1]))"
    libraries = source.libraries()
    assert "libgomp.so.1" in libraries
    for name, path in libraries.items():
        if name.partition(".")[0] in ALWAYS_THERE - {"libz"}:
            continue
        advice = source.succeed("python", "-c", program, f"{name}: cannot open shared object file")
        owner = succeed("dpkg-query", "--search", f"*/{Path(path).parent.name}/{name}")
        assert owner.partition(":")[0].removesuffix("t64") == advice.split()[-1]


def test_pip_names_the_packages_that_the_build_lacks(repository, tmp_path):
    hidden = "-DCMAKE_DISABLE_FIND_PACKAGE_hwy=ON -DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON"
    variables = {"CMAKE_ARGS": hidden, "PKG_CONFIG_LIBDIR": str(tmp_path), "TRUESTEP_CUDA": "OFF"}
    result = Environment(tmp_path).run("pip", "install", f"git+{repository}", **variables)
    assert result.returncode != 0
    assert "apt-get install libhwy-dev libeigen3-dev libmpfr-dev libzip-dev\n" in result.stderr
