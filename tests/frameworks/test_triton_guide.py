"""What docs/kernel-guide.md says of the Triton example."""

import pytest
import truestep as ts
from planted_kernels import bugs_in
from reports import causes

each_bug = pytest.mark.parametrize(("edits", "family", "cause"), bugs_in("Triton"))


@pytest.mark.sliced
@each_bug
def test_a_bug_has_the_cause_in_the_table(triton_adamw, edits, family, cause):
    assert cause in causes(ts.probe(triton_adamw(edits), "torch.adamw", only=family))


@pytest.mark.bulk
@each_bug
def test_a_whole_probe_fails_on_a_bug(triton_adamw, edits, family, cause):
    assert ts.probe(triton_adamw(edits), "torch.adamw").verdict == "fail"


def test_the_example_has_no_such_bug(triton_adamw):
    report = ts.probe(triton_adamw(), "torch.adamw", only="formula/loud").data
    assert report["checked"] > report["outside"] == 0


@pytest.mark.bulk
def test_the_interpreter_truncates_to_bfloat16(triton_adamw):
    def probe(more):
        rule = f"torch.adamw compute=float32 {more}"
        return ts.probe(triton_adamw(), rule, dtypes=["bfloat16"], only="formula")

    assert causes(probe("")) == ["arithmetic/truncation"]
    assert probe("rounding=truncate").data["outside"] == 0


@pytest.mark.bulk
def test_float16_passes_with_a_hazard_under_the_gpus_profile(triton_adamw):
    rule = "torch.adamw compute=float32 approximate=2"
    report = ts.probe(triton_adamw(), rule, dtypes=["float16"])
    report.assert_ok()
    assert "underflowing v" in [hazard["name"] for hazard in report.data["hazards"]]
