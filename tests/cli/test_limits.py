"""Memory, disks and interruptions. The sanitizers skip this file, since they need much memory."""

import io
import os
import pty
import resource
import struct
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from traces import RULE, adamw, csv_lines, hidden

pytestmark = pytest.mark.long
MIB = 2**20


def limit(kind, amount):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (amount, amount))}


def header_of(shape):
    buffer = io.BytesIO()
    about = {"descr": "<f4", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(buffer, about)
    return buffer.getvalue()


def zeros_under(shape, mebibytes, declared=None):
    def write(path):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            with archive.open("param.npy", "w") as entry:
                entry.write(header_of(shape))
                for _ in range(mebibytes):
                    entry.write(bytes(MIB))
            if declared:
                archive.getinfo("param.npy").file_size = declared

    return write


def json_header(text):
    return lambda path: path.write_bytes(struct.pack("<Q", len(text())) + text())


def lines(text):
    return lambda path: path.write_text("step,index,param,grad,new_param\n" + text())


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (zeros_under((2**38,), 1, declared=2**40 + 128), "would unpack to more than 256 MiB"),
        (zeros_under((4,), 64), "needs 16 bytes"),
        (zeros_under((4,), 64, declared=128 + 16), "it is damaged"),
        (zeros_under((2**40,), 0), "may have been cut short"),
        (json_header(lambda: b'{"a":[' + b"0," * 30 * MIB + b"0]}"), "two million values"),
        (lines(lambda: "1" * 30 * MIB), "line 2: it is longer than 16 MiB"),
        (lines(lambda: "1," * 7 * MIB), "line 2: it has 257 cells"),
        (lines(lambda: "".join(f"{i},{i},1,1,1\n" for i in range(200_000))), "no row for step 0"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_would_grow_is_refused_within_caps(truestep, tmp_path, write, cause):
    def capped():
        resource.setrlimit(resource.RLIMIT_AS, (256 * MIB, 256 * MIB))
        resource.setrlimit(resource.RLIMIT_FSIZE, (16 * MIB, 16 * MIB))

    write(tmp_path / "trace")
    result = truestep("check", tmp_path / "trace", "--rule", RULE, preexec_fn=capped)
    assert result.returncode == 2, result.stderr
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lambda: "1 1:1\n" + "1\n" * 30 * MIB, "keep fewer rows"),
        (lambda: "1" + " 1:0x1p-1074" * MIB, "index 1 appears twice"),
        (lambda: f"1 1:0.{'1' * 1990}\n" + "1 1:1\n" * MIB, "2 GiB of memory"),
        (lambda: f"1 100000:0.{'1' * 1990}\n", "2 GiB of memory"),
    ],
    ids=["short rows", "long hexadecimals", "one long number among many", "and a high index"],
)
def test_data_that_would_outgrow_memory_are_refused(truestep, tmp_path, text, cause):
    (tmp_path / "data").write_text(text())
    command = "solve", "--rule", "torch.adam", "--problem", "least-squares", "--data"
    result = truestep(*command, tmp_path / "data", **limit(resource.RLIMIT_AS, 3 * 10**9))
    assert (result.returncode, cause in result.stderr) == (2, True), result.stderr


def peak_bytes(*command):
    """From a small process, since a child's count starts at its parent's size."""
    measure = (
        "import os, sys; _, code, used = os.wait4(os.spawnv(1, sys.argv[1], sys.argv[1:]), 0);"
        "print(code, used.ru_maxrss)"
    )
    output = subprocess.check_output([sys.executable, "-SIc", measure, *map(str, command)])
    code, kibibytes = map(int, output.splitlines()[-1].split())
    assert code == 0
    return 1024 * kibibytes


@pytest.mark.parametrize("form", ["safetensors", "compressed", "fortran", "csv"])
def test_memory_does_not_grow_with_the_steps(truestep, save, tmp_path, form):
    """By less than half of the added arrays, which any reader that held them would exceed."""
    peaks, sizes, path = [], [], tmp_path / "trace.npz"
    for steps in 40, 400:
        arrays = hidden(adamw((2048 if form == "csv" else 16384,), steps))
        if form == "safetensors":
            path = save(arrays)
        elif form == "csv":
            path.with_suffix(".csv").write_text("\n".join(csv_lines(arrays)))
            path = path.with_suffix(".csv")
        elif form == "fortran":
            np.savez(path, **{name: np.asfortranarray(a) for name, a in arrays.items()})
        else:
            np.savez_compressed(path, **arrays)
        peaks.append(peak_bytes(truestep.path, "check", path, "--rule", RULE))
        sizes.append(sum(array.nbytes for array in arrays.values()))
    assert peaks[1] - peaks[0] < (sizes[1] - sizes[0]) / 2


@pytest.mark.parametrize(
    ("option", "name"), [("--html", "a.html"), ("--junit", "a.xml"), ("--save", "a.safetensors")]
)
def test_an_output_that_does_not_fit_leaves_the_old_one(truestep, save, tmp_path, option, name):
    trace, output = save(adamw()), tmp_path / name
    output.write_text("old")
    arguments = "check", trace, "--rule", "torch.adam", option, output
    result = truestep(*arguments, **limit(resource.RLIMIT_FSIZE, 100))
    assert (result.returncode, "cannot write" in result.stderr) == (2, True)
    assert output.read_text() == "old"
    assert set(tmp_path.iterdir()) == {trace, output}


def test_a_full_temporary_folder_is_named(truestep, tmp_path):
    np.savez(tmp_path / "trace.npz", **adamw())
    result = truestep("check", tmp_path / "trace.npz", **limit(resource.RLIMIT_FSIZE, 100))
    assert (result.returncode, "set TMPDIR" in result.stderr) == (2, True)


def test_a_long_check_shows_progress_on_a_terminal(truestep, tmp_path):
    """The arrays are holes in their files, and far too long to finish."""
    for name, steps in ("param", 101), ("grad", 100):
        with (tmp_path / f"{name}.npy").open("wb") as file:
            file.write(header_of((steps, 2**28)))
            file.truncate(file.tell() + steps * 2**30)
    screen, stream = pty.openpty()
    command = truestep.path, "check", tmp_path, "--rule", RULE
    with subprocess.Popen(command, stderr=stream) as process:
        os.close(stream)
        try:
            shown = os.read(screen, 100)
        finally:
            process.kill()
    os.close(screen)
    assert b"] judging the steps" in shown
