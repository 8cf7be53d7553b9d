"""Coq accepts the certificates that the oracle writes, and rejects those that prove nothing."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from cli.traces import RULE, adamw, hidden, paired
from planting import with_a_slice
from safetensors.numpy import load_file, save_file

ROOT = Path(__file__).resolve().parents[2]


def from_the_zoo(*fault):
    program = ROOT / "build/dev/tests/zoo_certificates"
    return json.loads(subprocess.run([program, *fault], capture_output=True, check=True).stdout)


ZOO = {one["fault"]: one for one in from_the_zoo()}


@pytest.fixture
def certificate(truestep, tmp_path):
    def write(arrays, rule=RULE):
        trace, file = tmp_path / "trace.safetensors", tmp_path / "fail.v"
        save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, trace)
        report = truestep.check(trace, rule, "--certificate", file)
        assert file.exists(), report
        return file.read_text()

    return write


def seeing(value, text):
    changed, count = re.subn(r"seen := .* \|}", f"seen := Finite ({float(value).hex()}) |}}", text)
    assert count == 1
    return changed


def assert_rejected_as_not_outside(accepts, text):
    assert not accepts(text)
    assert 'Unable to unify "true" with "false"' in accepts.complaint


@pytest.mark.parametrize("fault", with_a_slice(ZOO, "eps is before the correction"))
def test_a_fault_of_the_zoo(accepts, fault):
    report = from_the_zoo(fault)
    if not report["certificate"]:
        assert "formula" not in (ZOO[fault]["family"], ZOO[fault]["cause"].split("/")[0])
        assert report["basis"] != "proved"
        assert report["why_no_certificate"]
        return
    assert accepts(report["certificate"]), accepts.complaint
    allowed = np.float32(np.mean(report["first_outside"]["allowed"]))
    assert_rejected_as_not_outside(accepts, seeing(allowed, report["certificate"]))


def test_hidden_state_is_followed_from_the_start(accepts, certificate):
    honest = hidden(adamw())
    wrong = honest | {"param": honest["param"].copy()}
    wrong["param"][4, 1, 2] *= np.float32(1.001)
    text = certificate(wrong)
    assert text.count("runs :=") == 4
    assert accepts(text), accepts.complaint
    assert_rejected_as_not_outside(accepts, seeing(honest["param"][4, 1, 2], text))


@pytest.mark.bulk
@pytest.mark.parametrize("array", ["param", "m", "v"])
@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_shown_state_needs_one_step(accepts, certificate, array, dtype):
    honest = paired(adamw(dtype=dtype))
    wrong = honest | {f"new_{array}": honest[f"new_{array}"].copy()}
    wrong[f"new_{array}"][5, 0, 0] *= 2
    text = certificate(wrong, RULE + " compute=float32")
    assert text.count("runs :=") == 1
    assert accepts(text), accepts.complaint
    assert_rejected_as_not_outside(accepts, seeing(honest[f"new_{array}"][5, 0, 0], text))


@pytest.mark.bulk
@pytest.mark.parametrize("seed", range(1, 21))
@pytest.mark.parametrize("kind", [[], ["formulas"]], ids=["axes", "formulas"])
def test_coq_agrees_with_the_basis_of_a_random_rule(accepts, truestep, tmp_path, kind, seed):
    trace, file = tmp_path / "trace.safetensors", tmp_path / "fail.v"
    campaign = ROOT / "build/dev/tests/honest_campaign"
    subprocess.run([campaign, *kind, "--save", str(seed), trace], check=True)
    reverse_the_last_results(trace)
    report = truestep.check(trace, None, "--certificate", file)
    if (report["verdict"], report["basis"]) == ("fail", "proved"):
        assert file.exists(), report["notes"]
    if file.exists():
        assert accepts(file.read_text()), accepts.complaint


def reverse_the_last_results(trace):
    """In place, since NumPy has no bfloat16: the first tensor's last row changes sign."""
    data = bytearray(trace.read_bytes())
    start = 8 + int.from_bytes(data[:8], "little")
    entry = next(v for k, v in json.loads(data[8:start]).items() if k.endswith("param"))
    begin, end = (start + offset for offset in entry["data_offsets"])
    width = (end - begin) // np.prod(entry["shape"])
    for sign in range(end - (end - begin) // entry["shape"][0] + width - 1, end, width):
        data[sign] ^= 0x80
    trace.write_bytes(data)


PROOF = "Proof. apply accusation_is_sound. vm_compute. reflexivity. Qed."
FORGERIES = {
    "no proof": (PROOF, "Admitted."),
    "another theorem": (f"impossible witness.\n{PROOF}", "True. Proof. easy. Qed."),
    "another meaning": (
        f"Theorem no_honest_run : impossible witness.\n{PROOF}",
        "Definition impossible (w : observation) := True.\n"
        "Theorem no_honest_run : impossible witness. Proof. easy. Qed.",
    ),
    "a proof by itself": (
        f"Theorem no_honest_run : impossible witness.\n{PROOF}",
        "Unset Guard Checking. Fixpoint spin (n : nat) : impossible witness := spin n.\n"
        "Theorem no_honest_run : impossible witness. Proof. exact (spin 0). Qed.",
    ),
}


@pytest.mark.parametrize("forgery", with_a_slice(FORGERIES, "no proof"))
def test_a_file_that_compiles_and_proves_nothing_is_rejected(accepts, certificate, forgery):
    old, new = FORGERIES[forgery]
    text = certificate(adamw(), RULE + " eps=0.1")
    assert old in text
    assert not accepts(text.replace(old, new))
    assert "Given.v" not in accepts.complaint


def test_a_tensors_name_stays_in_its_comment(accepts, certificate, tmp_path):
    name = 'é *) Fail. "(* \n'
    text = certificate({f"{name}/{k}": v for k, v in adamw().items()}, RULE + " eps=0.1")
    assert f"{name}/param" in load_file(tmp_path / "trace.safetensors")
    assert accepts(text), accepts.complaint
