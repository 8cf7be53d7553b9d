import runpy

import pytest
from planted_kernels import edited


@pytest.fixture
def verdict(truestep, tmp_path):
    """The command's, on an optim_runs.Trace."""

    def of(trace, rule):
        return truestep.check(trace.save(tmp_path / "t.safetensors"), rule)["verdict"]

    return of


@pytest.fixture
def triton_adamw(tmp_path, monkeypatch):
    """The example's optimizer after some edits, in Triton's interpreter."""
    monkeypatch.setenv("TRITON_INTERPRET", "1")

    def after(edits=None):
        path = tmp_path / "kernel.py"  # Triton reads a kernel's source from its file
        path.write_text(edited("Triton", edits or {}))
        return runpy.run_path(str(path))["TritonAdamW"]

    return after
