import pytest


@pytest.fixture
def verdict(truestep, tmp_path):
    """The command's, on an optim_runs.Trace."""

    def of(trace, rule):
        return truestep.check(trace.save(tmp_path / "t.safetensors"), rule)["verdict"]

    return of
