"""Each container gives the report that safetensors gives, or says what is wrong with it."""

import json
import os
import random
import struct

import ml_dtypes
import numpy as np
import pytest
from traces import RULE, adamw, csv_lines, hidden


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.float16, ml_dtypes.bfloat16])
@pytest.mark.parametrize("writer", ["npz", "compressed", "folder", "fortran"])
def test_numpy_files(truestep, save, tmp_path, writer, dtype):
    arrays = {f"a/{name}": array for name, array in adamw(dtype=dtype).items()}
    arrays["step"] = np.arange(1, 7, dtype=np.int16)
    rules = RULE, "torch.adam compute=float32"
    expected = [truestep.check(save(arrays), rule) for rule in rules]
    path = tmp_path / "trace.npz"
    if writer == "folder":
        path = tmp_path / "trace"
        (path / "a").mkdir(parents=True)
        for name, array in arrays.items():
            np.save(path / name, array)
    elif writer == "fortran":
        np.savez(path, **{name: np.asfortranarray(array) for name, array in arrays.items()})
    else:
        (np.savez if writer == "npz" else np.savez_compressed)(path, **arrays)
    assert [truestep.check(path, rule) for rule in rules] == expected


def test_big_endian_numpy_files(truestep, tmp_path):
    arrays = {name: array.astype(">f4") for name, array in adamw().items()}
    np.savez(tmp_path / "trace.npz", step=np.arange(1, 7).astype(">i4"), **arrays)
    assert truestep.check(tmp_path / "trace.npz", RULE)["verdict"] == "pass"


@pytest.mark.parametrize(
    "write",
    [
        "\n".join,
        lambda lines: "\ufeff" + "\r\n".join(lines) + "\r\n\r\n",
        lambda lines: "\n".join(line.replace(",", ";") for line in lines),
        lambda lines: "\n".join(line.replace(",", "\t") for line in lines),
        lambda lines: "\n".join('"' + line.replace(",", '", "') + '"' for line in lines),
        lambda lines: "\n".join(["# a comment", lines[0].upper(), *reversed(lines[1:])]),
        lambda lines: "\n".join(f"{i or ''},{line}" for i, line in enumerate(lines)),
        lambda lines: "\n".join([lines[0] + ",lr"] + [line + ",0.01" for line in lines[1:]]),
    ],
)
def test_csv_as_people_write_it(truestep, tmp_path, write):
    path = tmp_path / "trace.csv"
    path.write_bytes(write(csv_lines(adamw())).encode())
    report = truestep.check(path, RULE)
    assert (report["verdict"], report["checked"], report["shown_state"]) == ("pass", 90, ["m", "v"])


@pytest.mark.parametrize(
    ("dtype", "spell", "arguments"),
    [
        (np.float32, str, []),
        (np.float32, lambda value: f"{value:.18e}", []),
        (np.float64, str, []),
        (np.float16, str, ["--dtype", "float16"]),
        (ml_dtypes.bfloat16, lambda value: repr(float(value)), ["--dtype", "bfloat16"]),
    ],
)
def test_csv_decimals_stand_for_their_format(truestep, tmp_path, dtype, spell, arguments):
    path = tmp_path / "trace.csv"
    path.write_text("\n".join(csv_lines(adamw(dtype=dtype), spell)))
    report = truestep.check(path, RULE, *arguments)
    assert report["verdict"] == "pass"
    assert f" {np.dtype(dtype).name} storage" in report["arithmetic"]


def test_csv_with_too_few_digits_says_so(truestep, tmp_path):
    path = tmp_path / "trace.csv"
    path.write_text("\n".join(csv_lines(adamw(), lambda value: f"{value:g}")))
    report = truestep.check(path, RULE)
    assert any("at most 6 significant digits" in note for note in report["notes"])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda lines: lines[:1], "no rows"),
        (lambda lines: lines[:-1], "no row for step 6 and index 14"),
        (lambda lines: [*lines, lines[3]], "line 92: this step and index have appeared"),
        (lambda lines: [*lines, "7,0,1"], "line 92: it has 3 cells"),
        (lambda lines: [*lines, "7,0,1,,1"], "line 92: '' in column 'new_param'"),
        (lambda lines: [*lines, '7,0,"1,5",1,1'], "decimal point"),
        (lambda lines: [*lines, "7.5,0,1,1,1"], "step must be a whole number"),
        (lambda lines: [lines[0].replace("index", "i"), *lines[1:]], "no column index"),
        (lambda lines: [lines[0].replace("grad", "param"), *lines[1:]], "appears twice"),
    ],
)
def test_malformed_csv(truestep, tmp_path, change, cause):
    path = tmp_path / "trace.csv"
    path.write_text("\n".join(change(csv_lines(hidden(adamw())))))
    assert cause in truestep.error("check", path, "--rule", RULE)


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
