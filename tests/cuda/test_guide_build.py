"""The command of docs/kernel-guide.md builds the CUDA example for a GPU."""

import ctypes
import subprocess

from planted_kernels import build_command


class Subject(ctypes.Structure):
    _fields_ = (("abi", ctypes.c_uint32), ("name", ctypes.c_char_p))


def test_nvcc_builds_a_library_that_loads(root, nvcc, tmp_path):
    for folder in "oracle", "examples":
        (tmp_path / folder).symlink_to(root / folder)
    subprocess.run([nvcc, *build_command("nvcc")[1:]], cwd=tmp_path, check=True)
    get_subject = ctypes.CDLL(tmp_path / "mine.so").truestep_get_subject
    get_subject.restype = ctypes.POINTER(Subject)
    assert get_subject().contents.name.endswith(b"GPU")
