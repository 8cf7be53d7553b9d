"""torch.save's containers, written without PyTorch. tests/frameworks runs the lines they get."""

import pickle
import zipfile
from pathlib import Path

import pytest

RULE = "torch.sgd lr=0.5"
TRACE = {"param": [1.0, 0.75], "grad": [0.5]}


def write_zip(path, content):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("run/data.pkl", pickle.dumps(content, 2))


def write_legacy(path, content):
    parts = 0x1950A86A20F9469CFC6C, 1001, {"little_endian": True, "protocol_version": 1001}, content
    path.write_bytes(b"".join(pickle.dumps(part, 2) for part in parts))


class Marker:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("write", [write_zip, write_legacy])
def test_it_is_named_and_never_unpickled(truestep, tmp_path, write):
    path = tmp_path / "run.npz"
    write(path, TRACE | {"extra": Marker(tmp_path / "unpickled")})
    assert f"weights_only=True), '{RULE}'))" in truestep.error("check", path, "--rule", RULE)
    assert "truestep.identify(torch.load(" in truestep.error("identify", path)
    assert not (tmp_path / "unpickled").exists()


@pytest.mark.parametrize("write", [write_zip, write_legacy])
def test_one_that_is_cut_short_is_bad_input(truestep, tmp_path, write):
    path = tmp_path / "run.pt"
    write(path, TRACE)
    whole = path.read_bytes()
    for length in 15, 40, len(whole) - 30:
        path.write_bytes(whole[:length])
        assert "torch.save" in truestep.error("check", path, "--rule", RULE)


def test_results_are_to_be_saved_again(truestep, save, tmp_path):
    write_zip(tmp_path / "results.pt", {"new_param": [0.75]})
    message = truestep.error("check", save(TRACE), "--outputs", tmp_path / "results.pt")
    assert "results.pt" in message
    assert "safetensors.torch.save_file" in message
