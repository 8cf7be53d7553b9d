"""Plants one fault at a time in what nvcc compiles. The tests of its PTX must then fail."""

import os
import shutil
import subprocess

import pytest
from planting import places_of, planted, with_a_slice

# Each fault: the file in fast/cuda, the text to find, its replacement, and words of the failure.
MUTANTS = {
    "a tail is stepped past the end": ("update.cuh", "i < size;", "i <= size;", "out of bounds"),
    "alignment is not tested": ("update.cuh", "entry.is_aligned ?", "true ?", "misaligned"),
    "no access is wide": ("update.cuh", "entry.is_aligned ?", "false ?", "narrow_accesses"),
    "two neighbours change places": (
        "packs.cuh",
        "cvt.rn.bf16x2.f32 %0, %1, %2;",
        "cvt.rn.bf16x2.f32 %0, %2, %1;",
        "digest",
    ),
    "threads share their packs": ("update.cuh", "i += blockDim.x * N", "i += N", "races"),
    "every tensor takes the first one's count": (
        "update.cuh",
        "prepared_for(args, owner)",
        "prepared_for(args, 0)",
        "EachTensorCanCountItsOwnSteps",
    ),
    "an index has 32 bits": (
        "update.cuh",
        "const std::size_t begin = (chunk - entry.first) * kChunk;",
        "const std::size_t begin = static_cast<unsigned>((chunk - entry.first) * kChunk);",
        "IndexesAHugeTensor",
    ),
    "an empty tensor owns a block": (
        "batch.cuh",
        "args.entries[middle].first <= piece",
        "args.entries[middle].first < piece",
        "out of bounds",
    ),
    "the norm drops a group": (
        "reduce.cuh",
        "i * kNormGroups, kNormGroups)",
        "i * kNormGroups, kNormGroups - 1)",
        "digest",
    ),
    "two states share their noise": (
        "update.cuh",
        "state_noise(key, i, s)",
        "state_noise(key, i, 0)",
        "digest",
    ),
    "the device does not fuse": (
        "device_ops.cuh",
        "__fmaf_rn(a, b, c)",
        "__fmaf_rn(__fmul_rn(a, b), 1, c)",
        "digest",
    ),
    "the device divides by a reciprocal": (
        "device_ops.cuh",
        "__ddiv_rn(a, b)",
        "__dmul_rn(__dmul_rn(a, 0.5), __ddiv_rn(2, b))",
        "digest",
    ),
    "the division is approximate": (
        "device_ops.cuh",
        "__fdiv_rn(a, b)",
        "__fdividef(a, b)",
        ".approx",
    ),
    "ptxas may fuse a product": ("device_ops.cuh", "__fmul_rn(a, b)", "a * b", "not .rn"),
}
IN_CI = "alignment is not tested", "threads share their packs", "the device does not fuse"


class Device:
    """A copy of the kernels' source, and the tests of the dev build to judge it."""

    def __init__(self, root, nvcc, folder):
        self.folder = folder
        self.tests = root / "build/dev/tests/fast/ptx_tests"
        self.nvcc = nvcc
        for part in "fast", "rules":
            shutil.copytree(root / part, folder / "truestep" / part)
        self.kernels = folder / "truestep/fast/cuda"

    def run_tests(self, *flags):
        ptx = self.folder / "gpu.ptx"
        flags += "-std=c++20", "-O3", "--expt-relaxed-constexpr", "-arch=sm_90", "-ptx"
        subprocess.run(
            [self.nvcc, *flags, "-I", self.folder, self.kernels / "gpu.cu", "-o", ptx], check=True
        )
        return subprocess.run(
            [self.tests, "--gtest_fail_fast", "--gtest_brief"],
            capture_output=True,
            text=True,
            env=os.environ | {"TRUESTEP_PTX": str(ptx)},
            check=False,
        )


@pytest.fixture(scope="module")
def device(root, nvcc, tmp_path_factory):
    made = Device(root, nvcc, tmp_path_factory.mktemp("device"))
    unchanged = made.run_tests()
    assert unchanged.returncode == 0, unchanged.stdout
    return made


def test_every_fault_still_has_its_place(root):
    for fault, (file, old, _, _) in MUTANTS.items():
        assert len(places_of(old, (root / "fast/cuda" / file).read_text())) == 1, fault


@pytest.mark.parametrize("fault", with_a_slice(MUTANTS, *IN_CI))
def test_a_planted_fault_is_caught(device, fault):
    file, old, new, words = MUTANTS[fault]
    with planted(device.kernels / file, old, new):
        result = device.run_tests()
    assert result.returncode == 1
    assert words in result.stdout


def test_fast_math_is_caught(device):
    result = device.run_tests("--use_fast_math")
    assert result.returncode == 1
    assert ".ftz" in result.stdout
