"""However NumPy saved the arrays, they give the report that safetensors gives."""

import io
import json
import struct
import zipfile

import ml_dtypes
import numpy as np
import pytest
from traces import RULE, adamw

RULES = RULE, "torch.adam compute=float32"


def npy(array, version=None):
    buffer = io.BytesIO()
    np.lib.format.write_array(buffer, array, version)
    return buffer.getvalue()


def with_header(array, change):
    header, _, data = npy(array, (1, 0))[10:].partition(b"\n")
    header = change(header.strip()) + b"\n"
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + data


def folder(encode):
    def write(path, arrays):
        for name, array in arrays.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / f"{name}.npy").write_bytes(encode(array))

    return write


def npz(save, change=lambda array: array):
    def write(path, arrays):
        with path.open("wb") as file:
            save(file, **{name: change(array) for name, array in arrays.items()})

    return write


def zip64(path, arrays):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(zipfile, "ZIP64_LIMIT", 1)
        npz(np.savez)(path, arrays)
    assert b"PK\x06\x06" in path.read_bytes()


def packed_on_a_mac(path, arrays):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a/", "")
        for name, array in arrays.items():
            archive.writestr(f"{name}.npy", npy(array))
            archive.writestr(f"__MACOSX/{name}/._x.npy", "not an array")


def big_endian(array):
    return array.astype(array.dtype.newbyteorder(">"))


WRITERS = {
    "npz": npz(np.savez),
    "compressed": npz(np.savez_compressed),
    "zip64": zip64,
    "mac": packed_on_a_mac,
    "fortran": npz(np.savez, np.asfortranarray),
    "big-endian": npz(np.savez, big_endian),
    "version 1": folder(lambda array: npy(array, (1, 0))),
    "version 2": folder(lambda array: npy(array, (2, 0))),
    "version 3": folder(lambda array: npy(array, (3, 0))),
    "misaligned": folder(lambda array: with_header(array, lambda h: h.ljust(len(h) // 2 * 2 + 2))),
    "python 2": folder(lambda array: with_header(array, lambda h: h.replace(b"5)", b"5L)"))),
    "double quotes": folder(lambda array: with_header(array, lambda h: h.replace(b"'", b'"'))),
}


def model(dtype):
    shapes = {"a": (3, 5), "scalar": (), "empty": (0, 2)}
    arrays = {
        f"{tensor}/{name}": array
        for tensor, shape in shapes.items()
        for name, array in adamw(shape, dtype=dtype).items()
    }
    return arrays | {"step": np.arange(1, 7, dtype=np.int16)}


@pytest.mark.parametrize(
    ("writer", "dtype"),
    [(writer, np.float32) for writer in WRITERS]
    + [(w, dtype) for w in ("fortran", "big-endian") for dtype in (np.float64, np.float16)],
)
def test_every_form_gives_the_same_report(truestep, save, tmp_path, writer, dtype):
    arrays = model(dtype)
    expected = [truestep.check(save(arrays), rule) for rule in RULES]
    assert [report["verdict"] for report in expected] == ["pass", "fail"]
    WRITERS[writer](tmp_path / "trace", arrays)
    assert [truestep.check(tmp_path / "trace", rule) for rule in RULES] == expected


@pytest.mark.parametrize("writer", ["fortran", "version 1"])
def test_untyped_bytes_need_a_dtype(truestep, save, tmp_path, writer):
    arrays, path = model(ml_dtypes.bfloat16), tmp_path / "trace"
    WRITERS[writer](path, arrays)
    assert "--dtype bfloat16" in truestep.error("check", path, "--rule", RULE)
    for rule in RULES:
        assert truestep.check(path, rule, "--dtype", "bfloat16") == truestep.check(
            save(arrays), rule
        )


def test_a_scalar_is_a_constant_setting_and_text_is_the_rule(truestep, tmp_path):
    path = tmp_path / "trace.npz"
    for lr, verdict in (0.01, "pass"), (0.02, "fail"):
        np.savez(path, **adamw(), lr=lr, rule="torch.adamw weight_decay=0.1", author="me", ok=True)
        assert truestep.check(path)["verdict"] == verdict


def test_a_report_may_lie_in_the_folder_but_replaces_no_array(truestep, tmp_path):
    folder(npy)(tmp_path, {f"layer/{name}": array for name, array in adamw().items()})
    for given in tmp_path, f"{tmp_path}/":
        arguments = "check", given, "--rule", RULE, "--html", tmp_path / "layer/grad.npy"
        assert "is an input" in truestep.error(*arguments)
    assert truestep.check(tmp_path, RULE, "--html", tmp_path / "a.html")["verdict"] == "pass"


def test_a_pickle_is_refused_and_never_loaded(truestep, tmp_path):
    class Marker:
        def __reduce__(self):
            return open, (str(tmp_path / "loaded"), "w")

    np.savez(tmp_path / "trace.npz", **adamw(), extra=np.array([Marker()]))
    message = truestep.error("check", tmp_path / "trace.npz", "--rule", RULE)
    assert "'extra.npy': it holds pickled" in message
    assert not (tmp_path / "loaded").exists()


def test_the_arrays_of_a_file_that_we_write_are_aligned(truestep, tmp_path):
    path = tmp_path / "vectors.safetensors"
    truestep.json("vectors", "--rule", "torch.adamw", "--dtype", "bfloat16", "-o", path)
    content = path.read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:start])
    del header["__metadata__"]
    for name, entry in header.items():
        bits = int(entry["dtype"].lstrip("BFIU"))
        assert (start + entry["data_offsets"][0]) % (bits // 8) == 0, name
