"""Plants one fault at a time in a copy of the source. The named C++ tests must then fail."""

import os
import shutil
import subprocess

import pytest
from planting import places_of, planted, with_a_slice

PRIMITIVES = "oracle/envelope/primitives-inl.h"
SCALARS = "oracle/envelope/scalar_envelope.cpp"
BODIES = "fast/bodies-inl.h"
KERNELS = "*PassesTheOracle*"
BITS = "*SameBitsOnEveryBackEnd*"
GRIDS = "EmulatedCuda.*"
HONEST = "Envelope.Honest*"

# Each fault: the file, the text to find, its replacement, and the tests that must notice.
MUTANTS = {
    "the power's series is a term short": (
        "fast/constants.h",
        "kExpTerms = 14",
        "kExpTerms = 12",
        "GeneralPower*",
    ),
    "the documents' AMSGrad drops its maximum": (
        "reference/algorithms/amsgrad.h",
        "q_.cwiseMax(q_hat_)",
        "q_",
        "Agreement.EachPaperRule*",
    ),
    "the ball's projection ignores the metric": (
        "reference/feasible_set.cpp",
        "shrunk(y.weighted, h.weights())",
        "shrunk(y.weighted, Vector<S>::Ones(x.size()))",
        "*OptimalityCondition*",
    ),
    "the active set never frees a coordinate": (
        "reference/active_set.cpp",
        "pull > hardest",
        "pull > hardest + 1000",
        "*OptimalityCondition*",
    ),
    "the kernel's AMSGrad divides by v": (
        BODIES,
        "quotient(o, m, divisor(o, k, vmax))",
        "quotient(o, m, divisor(o, k, v))",
        KERNELS,
    ),
    "the kernel's power has too few terms": (
        "fast/constants.h",
        "kExpTerms = 8",
        "kExpTerms = 6",
        KERNELS,
    ),
    "the kernel skips its tail": (
        "fast/cpu/update.cpp",
        "if (tail > 0) update_tail",
        "if (tail > 1) update_tail",
        KERNELS,
    ),
    "the noise depends on where a thread starts": (
        "fast/cpu/update.cpp",
        "run.counter += static_cast<std::uint32_t>(first);",
        "run.counter += static_cast<std::uint32_t>(first % 1024);",
        "*AnyNumberOfThreads*",
    ),
    "a new gradient is not checked": (
        "fast/tensor_list.cpp",
        "if (is_known && given_[j].grad == tensors[j].grad) continue;",
        "if (is_known) continue;",
        "CpuStep.RefusesBadBuffers*",
    ),
    "the vector kernel does not fuse": (
        "fast/cpu/vector_ops-inl.h",
        "hn::MulAdd(a, b, c)",
        "hn::Add(hn::Mul(a, b), c)",
        BITS,
    ),
    "a fused loop is used in a box": (
        "fast/cpu/update.cpp",
        "&& can_fuse(k)",
        "&& (can_fuse(k) || k.boxed)",
        BITS,
    ),
    "the norm's order depends on the vector width": (
        "fast/cpu/loops-inl.h",
        "o.store(add_square(o, k, sum, o.load(grad + i + lane)), sums + lane)",
        "(void)sum, o.store(add_square(o, k, o.load(sums), o.load(grad + i + lane)), sums)",
        BITS,
    ),
    "a long NaN is pushed out of the NaNs": (
        "fast/cpu/loops-inl.h",
        "kFusion.param == Storage::plain, O, WithShortNans<O>",
        "false, O, WithShortNans<O>",
        "Rounding.ANanGradient*",
    ),
    "a CUDA block has the wrong stride": (
        "fast/cuda/update.cuh",
        "chunk += gridDim.x",
        "chunk += blockDim.x",
        GRIDS,
    ),
    "a CUDA batch sums into the first one's places": (
        "fast/cuda/step.cpp",
        "arguments.first_tensor = first;",
        "arguments.first_tensor = 0;",
        GRIDS,
    ),
    "the envelope forbids flushing in a product": (
        PRIMITIVES,
        "L::set(f.underflow) * growth",
        "zero()",
        HONEST,
    ),
    "the envelope forbids a rounded beta in the correction": (
        SCALARS,
        "widened(beta.wide.value_or(beta), 1, u, 0)",
        "Bounds{(beta.lo + beta.hi) / 2, (beta.lo + beta.hi) / 2}",
        HONEST,
    ),
    "the envelope's average is off centre": (
        SCALARS,
        "return {middle, rest, off + slack(2,",
        "return {middle, rest * 1.0001, off + slack(2,",
        "*ContainsTheMpfrResult*",
    ),
    "the envelope is far too wide": (
        "oracle/envelope/budgets.cpp",
        "own(slack(0, u, 1))",
        "own(slack(1, u, 1))",
        "Check.PlainSgd*",
    ),
    "the envelope forgets the rounding of its own doubles": (
        "oracle/envelope/bounds.h",
        "own * own_u",
        "0 * own * own_u",
        "Witness.TheDoubles*",
    ),
    "state can reject the required rivals": (
        "oracle/judge/assess.cpp",
        "kParam = Judge::Evidence::param;",
        "kParam = Judge::Evidence::param_or_state;",
        "Check.AWeightThatNeverMoves*",
    ),
    "the last chunk is dropped": (
        "oracle/trace/chunks.cpp",
        "begin < size;",
        "begin == 0 || begin + kChunkSize <= size;",
        "Check.FindsOneWrongValue*",
    ),
}
IN_CI = (
    "the documents' AMSGrad drops its maximum",
    "the kernel skips its tail",
    "a new gradient is not checked",
    "the envelope is far too wide",
    "state can reject the required rivals",
)


class Copy:
    """Laid out and configured as the checkout is, so that ccache has its unchanged files."""

    def __init__(self, root, folder):
        self.source = folder / "source"
        self.build = self.source / "build/dev"
        shutil.copytree(root, self.source, ignore=shutil.ignore_patterns("build", ".*"))
        options = ["-DTRUESTEP_CUDA=OFF", "-DTRUESTEP_WERROR=OFF"]
        self.must("cmake", "--preset", "dev", "-S", self.source, *options)

    def must(self, *command):
        environment = os.environ | {"CCACHE_BASEDIR": str(self.source)}
        result = subprocess.run(
            command, capture_output=True, text=True, env=environment, check=False
        )
        assert result.returncode == 0, result.stdout + result.stderr

    def run_tests(self, program, pattern):
        jobs = str(min(os.cpu_count(), 8))
        self.must("cmake", "--build", self.build, "--target", program.split("/")[-1], "-j", jobs)
        return subprocess.run(
            [self.build / program, f"--gtest_filter={pattern}", "--gtest_fail_fast"],
            capture_output=True,
            text=True,
            env=os.environ | {"RC_PARAMS": "seed=1 max_success=30 noshrink=1"},
            check=False,
        )


def program_for(file):
    return "tests/fast/fast_tests" if file.startswith("fast/") else "tests/truestep_tests"


@pytest.fixture(scope="module")
def copy(root, tmp_path_factory):
    made = Copy(root, tmp_path_factory.mktemp("mutants"))
    patterns = {}
    for file, _, _, tests in MUTANTS.values():
        patterns.setdefault(program_for(file), set()).add(tests)
    for program, tests in patterns.items():
        unchanged = made.run_tests(program, ":".join(tests))
        assert unchanged.returncode == 0, unchanged.stdout
    return made


def test_every_fault_still_has_its_place(root):
    for fault, (file, old, _, _) in MUTANTS.items():
        assert len(places_of(old, (root / file).read_text())) == 1, fault


@pytest.mark.parametrize("fault", with_a_slice(MUTANTS, *IN_CI))
def test_a_planted_fault_is_caught(copy, fault):
    file, old, new, tests = MUTANTS[fault]
    with planted(copy.source / file, old, new):
        assert "[  FAILED  ]" in copy.run_tests(program_for(file), tests).stdout
