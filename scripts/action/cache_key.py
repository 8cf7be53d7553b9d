"""Prints the step's outputs: a key for the wheel of this source on this system, and its folder."""

import hashlib
import os
import platform
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NOT_SOURCE = {".git", "build", "__pycache__"}


def source_digest() -> str:
    """From the files themselves, since a downloaded action has no git history."""
    digest = hashlib.sha256()
    for folder, folders, files in os.walk(ROOT):
        folders[:] = sorted(set(folders) - NOT_SOURCE)
        for name in sorted(set(files) - NOT_SOURCE):
            path = Path(folder, name)
            digest.update(
                bytes(path.relative_to(ROOT)) + hashlib.sha256(path.read_bytes()).digest()
            )
    return digest.hexdigest()[:32]


if __name__ == "__main__":
    system = sys.implementation.cache_tag, platform.machine(), *platform.libc_ver()
    key = "-".join(["truestep", *system, source_digest()])
    print(f"key={key}\nfolder={Path(os.environ['RUNNER_TEMP'], key)}")
