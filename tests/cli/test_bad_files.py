"""A damaged file gets a message that says what is wrong with it."""

import gzip
import json
import os
import pickle
import random
import struct

import numpy as np
import pytest
from traces import RULE, adamw, hidden


def safetensors_bytes(header, data=b"\0" * 8):
    text = (header if isinstance(header, str) else json.dumps(header)).encode()
    return struct.pack("<Q", len(text)) + text + data


def entry(**changes):
    return {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]} | changes


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"some text that is no trace", "not a safetensors"),
        (struct.pack("<Q", 999) + b"{}", "ends too soon"),
        (safetensors_bytes("{oops"), "not valid JSON"),
        (safetensors_bytes('{"a":' + "[" * 100_000), "nested too deeply"),
        (safetensors_bytes('{"a": {}, "a": {}}'), "'a' twice"),
        (safetensors_bytes({"a": 3}), "no dtype"),
        (safetensors_bytes({"a": entry()}, b"\0" * 7), "ends too soon"),
        (safetensors_bytes({"a": entry()}, b"\0" * 9), "bytes after"),
        (safetensors_bytes({"a": entry(), "b": entry()}), "overlap"),
        (safetensors_bytes({"a": entry(shape=[3])}), "needs 12 bytes"),
        (safetensors_bytes({"a": entry(shape=[-2])}), "whole numbers"),
        (safetensors_bytes({"a": entry(shape=[2**62, 2**62])}), "too large"),
        (safetensors_bytes({"a": entry(data_offsets=[8, 0])}), "a start and an end"),
        (safetensors_bytes({"a": entry(), "__metadata__": {"rule": 1}}), "names to text"),
        (safetensors_bytes({"a": entry(shape=[1] * 65)}), "more than 64 axes"),
        (struct.pack("<Q", 2**31) + b"{}", "claims more than 100 MB"),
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


def npy_bytes(header, version=1):
    return b"\x93NUMPY" + struct.pack("<BBH", version, 0, len(header)) + header.encode() + bytes(8)


NPY = "{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (npy_bytes(NPY)[:-1], "needs 8 bytes, but there are 7"),
        (npy_bytes(NPY) * 2, "needs 8 bytes, but there are"),
        (npy_bytes(NPY)[:20], "ends too soon"),
        (npy_bytes(NPY, 4), "version is 4"),
        (npy_bytes(NPY, 2), "claims more than 1 MiB"),
        (npy_bytes(NPY.replace("2,", "-2,")), "the shape '-2,'"),
        (npy_bytes(NPY.replace("2,", "2,,")), "the shape '2,,'"),
        (npy_bytes(NPY.replace("2,", f"{2**62}, 4")), "too large"),
        (npy_bytes(NPY.replace("False", "1")), "neither True nor False"),
        (npy_bytes(NPY.replace("descr", "type")), "has no descr"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_malformed_npy_files(truestep, tmp_path, content, cause):
    (tmp_path / "grad.npy").write_bytes(content)
    message = truestep.error("check", tmp_path, "--rule", RULE)
    assert cause in message
    assert "in 'grad.npy'" in message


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
