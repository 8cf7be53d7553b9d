"""The wheel that is published, built and tried by the workflow's own steps."""

import os
import platform
import re
import shutil
import subprocess
from pathlib import Path
from zipfile import ZipFile

import pytest
from workflow_steps import ROOT, Job, wheels_step


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def with_python(folder, *packages):
    output_of(
        "micromamba", "create", "-qy", "--prefix", folder, "-c", "conda-forge", "pip", *packages
    )
    return folder / "bin/python"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """A new one, or the one that TRUESTEP_WHEEL names."""
    if given := os.environ.get("TRUESTEP_WHEEL"):
        return Path(given).resolve()
    job = Job(ROOT, os.environ | {"RUNNER_TEMP": tmp_path_factory.mktemp("runner")})
    assert job.run(wheels_step("Build")) == 0, job.log
    return Path(re.findall(r"^/.*/build/dist/.*\.whl$", job.log, re.MULTILINE)[0])


def test_its_tags_libraries_and_licences(wheel):
    assert re.search(r"-cp311-abi3-.*manylinux_2_17_", wheel.name)
    names = "\n".join(ZipFile(wheel).namelist())
    bundled = set(re.findall(r"truestep.libs/lib(\w+)", names))
    assert bundled == {"bz2", "gmp", "gomp", "mpfi", "mpfr"}
    licensed = set(re.findall(r"licenses/bundled/([^/\n]+)", names))
    assert licensed >= {"bzip2", "gmp", "libgomp", "mpfi", "mpfr", "libboost-headers"}
    assert licensed >= {"eigen", "cli11", "nlohmann_json", "nanobind", "rapidcheck", "fmtlib"}
    assert re.search(r"licenses/bundled/gcc_impl.*/RUNTIME.LIBRARY.EXCEPTION", names)
    assert licensed >= {"highway", "libzip", "SOURCES"}


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.14.*=*_cp314", "3.15.*=*_cp315"])
def test_the_workflows_trial(wheel, python, tmp_path):
    programs = with_python(tmp_path / "python", f"python={python}")
    (tmp_path / "tests").symlink_to(ROOT / "tests")
    (tmp_path / "dist").mkdir()
    shutil.copy(wheel, tmp_path / "dist")
    variables = {
        "PATH": f"{programs.parent}:{os.defpath}",
        "PYTHONPATH": "",
        "RUNNER_TEMP": tmp_path,
    }
    job = Job(tmp_path, os.environ | variables)
    assert job.run(wheels_step("Run the tutorial")) == 0, job.log


def test_on_glibc_2_17(wheel, tmp_path):
    """In a root that has only CentOS 7's C library, which the compiler links to, and Python."""
    python = with_python(tmp_path / "python", "python=3.11", "libstdcxx")  # NumPy needs that
    platform_tag = f"--platform=manylinux2014_{platform.machine()}"
    output_of(
        python,
        "-m",
        "pip",
        "download",
        "-d",
        tmp_path,
        "--only-binary=:all:",
        platform_tag,
        "numpy",
    )
    (sysroot,) = ROOT.glob("build/portable/toolchain/*/sysroot")
    shutil.copytree(sysroot / "lib64", tmp_path / "lib64", symlinks=True)
    (tmp_path / "lib").symlink_to("lib64")
    for folder in "docs", "examples", "tests/install":
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for file in wheel, ROOT / "README.md":
        shutil.copy(file, tmp_path)
    for folder in "proc", "tmp":
        (tmp_path / folder).mkdir()

    def inside(*arguments):
        root = shutil.which("unshare"), "--pid", "--fork", "--mount-proc", f"--root={tmp_path}"
        variables = {"PATH": "/python/bin", "HOME": "/tmp", "LD_LIBRARY_PATH": "/python/lib"}
        return output_of(*root, "python", *arguments, env=variables)

    assert inside("-c", "import os; print(os.confstr('CS_GNU_LIBC_VERSION'))") == "glibc 2.17\n"
    inside("-m", "pip", "install", "--no-index", "--find-links=/", wheel.name)
    inside("tests/install/smoke.py")


BESIDE_PYTORCH = """
import {}
import re, truestep.optim
truestep.probe(torch.optim.SGD, "torch.sgd").assert_ok()
param = torch.nn.Parameter(torch.ones(1 << 20))
param.grad = torch.ones_like(param)
truestep.optim.SGD([param], lr=0.25).step()
assert (param == 0.75).all()
print(*set(re.findall(r"/.*/libg?omp.*", open("/proc/self/maps").read())), sep="\\n")
"""


def test_beside_pytorch_there_is_one_openmp_runtime(wheel, tmp_path):
    python = with_python(tmp_path / "python", "python=3.13")
    output_of(python, "-m", "pip", "install", "--no-compile", wheel, "torch")
    for order in "torch, truestep", "truestep, torch":
        runtimes = output_of(python, "-I", "-c", BESIDE_PYTORCH.format(order))
        assert len(runtimes.splitlines()) == 1, runtimes
