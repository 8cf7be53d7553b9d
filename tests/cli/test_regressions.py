"""Runs each case of tests/regressions/ through the command. DEVELOPERS.md gives the format."""

import re
import tomllib
from collections import Counter
from fractions import Fraction
from pathlib import Path

import ml_dtypes  # noqa: F401 (gives NumPy the name bfloat16)
import numpy as np
import pytest
from reports import causes

FOLDER = Path(__file__).resolve().parents[1] / "regressions"
CASES = [
    case for file in sorted(FOLDER.iterdir()) for case in tomllib.loads(file.read_text())["case"]
]
KINDS = {"false alarm", "empty pass", "missed fault", "wrong cause", "crash", "bad input"}
# What a check may expect. All but the last two are compared with the report's JSON.
EXPECTED = {"verdict", "causes", "outside", "unjudged", "unresolved_tensors", "advice", "error"}


def number(text):
    value = float.fromhex(text) if "x" in text else float(text)
    assert "x" in text or not np.isfinite(value) or Fraction(text) == value, f"{text} is not exact"
    return value


def array(dtype, rows, shape=(-1,)):
    values = np.array([[number(text) for text in row.split()] for row in rows])
    stored = values.astype(dtype)
    assert np.array_equal(stored.astype(float), values, equal_nan=True), f"not exact in {dtype}"
    return stored.reshape(len(rows), *shape)


def require_the_schema(case):
    assert case.keys() - {"arrays", "files"} == {"id", "kind", "mistake", "checks"}
    assert ("arrays" in case) != ("files" in case)
    assert re.fullmatch("[a-z0-9]+(-[a-z0-9]+)*", case["id"])
    assert case["kind"] in KINDS
    assert case["mistake"].strip()
    assert case["checks"]
    for check in case["checks"]:
        assert check.keys() - EXPECTED - {"options"} == {"rule"}
        if "error" in check:
            assert check.keys() & EXPECTED == {"error"}
        else:
            assert "verdict" in check


def test_ids_are_unique():
    assert CASES
    assert [name for name, count in Counter(c["id"] for c in CASES).items() if count > 1] == []


@pytest.fixture
def trace_of(save, tmp_path):
    def write(case):
        if "arrays" in case:
            return save({name: array(**fields) for name, fields in case["arrays"].items()})
        ((name, text),) = case["files"].items()
        path = tmp_path / name
        path.write_bytes(text.encode("latin-1"))
        return tmp_path if path.suffix == ".npy" else path

    return write


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_a_past_failure(truestep, trace_of, case):
    require_the_schema(case)
    trace = trace_of(case)
    for check in case["checks"]:
        rule, options = check["rule"], check.get("options", [])
        if "error" in check:
            message = truestep.error("check", trace, "--rule", rule, *options)
            for part in check["error"], *case.get("files", []):
                assert part in message, case["mistake"]
            continue
        report = truestep.check(trace, rule, *options)
        seen = report | {"causes": causes(report)}
        wanted = {key: check[key] for key in check.keys() & EXPECTED - {"advice"}}
        assert {key: seen[key] for key in wanted} == wanted, case["mistake"]
        assert check.get("advice", "") in report.get("reason", ""), case["mistake"]
        for cause in report["causes"]:
            if "rule" in cause:
                assert truestep.check(trace, cause["rule"], *options)["outside"] == 0
