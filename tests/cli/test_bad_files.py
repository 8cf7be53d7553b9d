"""A file that is no trace gets a message that says what it is. More are in tests/regressions/."""

import gzip
import json
import os
import pickle
import random
import struct

import numpy as np
import pytest
from traces import RULE, adamw, hidden


def safetensors_bytes(header):
    return struct.pack("<Q", len(header)) + header.encode()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"some text that is no trace", "not a safetensors"),
        (safetensors_bytes('{"a":' + "[" * 100_000), "nested too deeply"),
        (gzip.compress(b"step"), "gunzip"),
        (pickle.dumps({"param": [1.0]}), "a pickle, which is never loaded"),
        (b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        (b"PK\x03\x04 and nothing more", "not a readable .npz"),
        (b"\x93NUMPY\x01\x00", "give the folder"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_malformed_files(truestep, tmp_path, content, cause):
    path = tmp_path / "trace.safetensors"
    path.write_bytes(content)
    message = truestep.error("check", path, "--rule", RULE)
    assert cause in message
    assert str(path) in message


def test_what_is_not_a_file(truestep, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "No such file" in truestep.error("check", tmp_path / "none", "--rule", RULE)
    assert "not a regular file" in truestep.error("check", tmp_path / "pipe", "--rule", RULE)
    assert "no .npy files" in truestep.error("check", tmp_path, "--rule", RULE)


@pytest.mark.parametrize("container", ["safetensors", "npy", "npz"])
def test_damage_never_crashes(truestep, save, tmp_path, container):
    arrays = hidden(adamw((2,), steps=2))
    trace = damaged = save(arrays)
    if container == "npz":
        trace = damaged = tmp_path / "trace.npz"
        np.savez_compressed(trace, **arrays)
    if container == "npy":
        trace, damaged = tmp_path, tmp_path / "grad.npy"
        for name, array in arrays.items():
            np.save(tmp_path / name, array)
    original = damaged.read_bytes()
    for seed in range(80):
        dice = random.Random(seed)
        content = bytearray(original)
        content[dice.randrange(len(content))] = dice.choice(b"\0\xff09-,'\"(){}[]")
        damaged.write_bytes(content[: dice.randrange(len(content))] if seed % 4 == 0 else content)
        result = truestep("check", trace, "--rule", RULE, "--json")
        assert result.returncode in (0, 1, 2, 3), f"seed {seed}: {result.stderr}"
        assert json.loads(result.stdout)
