"""What the kit runs. Without a GPU, each part is emulated or skipped."""

import importlib.util
import os
import sys
from pathlib import Path

from kit import readers
from kit.running import Part

ROOT = Path(__file__).parent.parent
_PYTHON = sys.executable, "-B"
_STEP_BENCH = *_PYTHON, ROOT / "bench/gpu_step.py"
_COMPILED = "GPT-2, float32", "GPT-2, bfloat16"
_NO_GPU = "There is no GPU."


def _lacking(*modules: str) -> str:
    absent = [module for module in modules if importlib.util.find_spec(module) is None]
    return f"Python has no {absent[0]}." if absent else ""


def _pytest(name: str, title: str, has_gpu: bool) -> Part:
    file = ROOT / f"tests/frameworks/test_{name}_cuda.py"
    command = *_PYTHON, "-m", "pytest", "-q", "-ra", "--tb=short", "-p", "no:cacheprovider"
    return Part(
        name,
        title,
        (*command, "--noconftest", "-c", os.devnull, "--rootdir", ROOT, file),
        readers.tests if has_gpu else readers.emulated_tests,
        {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        _lacking("torch"),
    )


def _survey(library: str, framework: str, choice: list[str], jobs: int, reports: Path) -> Part:
    command = *_PYTHON, "-m", "truestep.survey", f"--library={library}", f"--jobs={jobs}"
    title = f"Probes of {library}"
    arguments = *command, *choice, f"--reports={reports}"
    return Part(library, title, arguments, readers.survey, why_not=_lacking(framework))


def _memcheck(name: str, *arguments: str, has_gpu: bool) -> Part:
    """The kernels have no shared memory or barriers, which are what the other tools are for."""
    command = "compute-sanitizer", "--tool=memcheck", "--error-exitcode=1", "gpu_test", *arguments
    title = f"compute-sanitizer, on `gpu_test {' '.join(arguments)}`"
    why_not = "" if has_gpu else _NO_GPU
    return Part(f"memcheck-{name}", title, command, readers.sanitizer, why_not=why_not)


def checks(has_gpu: bool, reports: Path) -> list[Part]:
    """These can run side by side. The longest come first."""
    test = "gpu_test" if has_gpu else "gpu_test_on_host"
    cores = len(os.sched_getaffinity(0))
    # JAX compiles for every shape, so Optax gets one dtype; and without a GPU, one optimizer.
    dtypes = ["--dtype=float32", "--dtype=bfloat16", "--dtype=float16"]
    of_torch = ["--gpu", *dtypes] if has_gpu else ["--optimizer=AdamW foreach", "--dtype=float32"]
    of_optax = ["--gpu" if has_gpu else "--optimizer=amsgrad", "--dtype=float32"]
    triton = *_PYTHON, str(ROOT / "examples/triton_adamw.py"), *(["--gpu"] if has_gpu else [])
    return [
        _survey("torch", "torch", of_torch, max(1, cores // 4), reports),
        _survey("optax", "jax", of_optax, max(1, cores // 2), reports),
        Part("triton", "A probe of our Triton AdamW", triton, readers.program,
             why_not=_lacking("torch", "triton")),
        Part("bits", "The kernels' bits, against the CPU's", (test, "bits"), readers.program),
        _memcheck("adamw", "bits", "torch.adamw", has_gpu=has_gpu),
        _memcheck("norm", "bits", "adagrad-scalar", has_gpu=has_gpu),
        _memcheck("graphs", "graphs", has_gpu=has_gpu),
        _pytest("optim", "`truestep.optim` on CUDA tensors", has_gpu),
        _pytest("watch", "`watch` on CUDA tensors", has_gpu),
        Part("graphs", "Replays of a graph", (test, "graphs"), readers.program),
        Part("huge", "A tensor of over 2^31 elements", (test, "huge"), readers.program),
        Part("machine", "The machine", (*_PYTHON, "-m", "kit.machine"), readers.facts),
    ]  # fmt: skip


def warm_ups(has_gpu: bool) -> list[Part]:
    """These fill torch.compile's cache for the timings, and are not reported."""
    command = *_STEP_BENCH, "--compile", "--rounds=1", "--only"
    names = _COMPILED if has_gpu and not _lacking("torch") else ()
    return [Part(f"warm-up-{k}", x, (*command, x), readers.timings) for k, x in enumerate(names)]


def measurements(has_gpu: bool) -> list[Part]:
    """Each needs the device to itself."""
    why_not = "" if has_gpu else _NO_GPU
    on_the_host = () if has_gpu else ("--device=cpu", "--rounds=1", "--only", "400 x 1K, float32")
    ncu = "ncu", "--clock-control=none", "--kernel-name=regex:update_", "--csv", "--page=raw"
    profiler = *ncu, "--print-units=base", f"--metrics={','.join(readers.METRICS)}"
    return [
        Part("kernels", "The kernels beside a copy, on 32M elements", ("gpu_bench",),
             readers.timings, why_not=why_not),
        Part("steps", "AdamW from Python: each ratio is the other's time over ours",
             (*_STEP_BENCH, *on_the_host), readers.timings, why_not=_lacking("torch")),
        Part("profile", "ncu's profile of the update kernels", (*profiler, "gpu_bench", "--once"),
             readers.profile, why_not=why_not),
        Part("compiled", "AdamW from Python, with torch.compile too",
             (*_STEP_BENCH, "--compile", "--only", *_COMPILED), readers.timings,
             why_not=why_not or _lacking("torch")),
    ]  # fmt: skip
