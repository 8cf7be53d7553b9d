"""Faults that only a whole optimizer can have, planted in a torch.optim class."""

import functools

import planted
import pytest
import torch
import truestep as ts
from reports import causes

STOCHASTIC = {"bfloat16": "compute=float32 state=float32 rounding=stochastic"}
# The fault, the case that must show it, and its cause.
FAULTS = [
    ("amsgrad accepted and unused", "options/amsgrad", "formula/max"),
    ("unscaled twice", "options/grad-scale", "gradient/unscaled-twice"),
    ("overflow flag dropped without a scale", "events/overflow", "gradient/overflow-ignored"),
    ("overflow flag dropped with a scale", "events/scaled-overflow", "gradient/overflow-ignored"),
    ("param strides ignored", "storage/transposed-param", "layout/parameter-strides"),
    ("grad strides ignored", "storage/transposed-grad", "layout/gradient-strides"),
    ("state strides ignored", "storage/transposed-state", "layout/state-strides"),
    ("alignment assumed", "storage/misaligned-param", "memory/out-of-bounds"),
    ("gradient overwritten", "formula/given", "gradient/overwritten"),
    ("a trailing empty tensor cancels", "lists/empty-last", "formula/skipped-update"),
    ("counter advanced per tensor", "lists/three", "state/shared-between-tensors"),
    ("only the first dtype", "lists/mixed-dtypes", "formula/skipped-update"),
    ("one group serves all", "lists/groups", "setting/first-group"),
    ("16-bit counter", "long/2200-steps", "counter/saturates"),
    ("one counter serves the group", "events/one-gradient-missing", "counter/counts-skipped"),
    ("no-op after an empty step", "events/all-gradients-missing", "formula/skipped-update"),
    ("settings read at construction", "events/new-lr", "setting/all-stale"),
    ("stale cached powers", "resume/other-settings", "state/resume"),
    ("state cast down on load", "resume/other-settings", "state/cast-on-load"),
    ("counter not loaded", "resume/other-settings", "counter/not-loaded"),
]
# Faults on paths that no other case takes.
LONE_FAULTS = [
    ("overflow flag dropped without a scale", "events/overflow"),
    ("overflow flag dropped with a scale", "events/scaled-overflow"),
    ("sparse gradients skipped", "storage/sparse-gradient"),
    ("the counter wraps around", "long/past-2^16"),
    ("the counter passes through the default dtype", "long/default-dtype"),
    ("large tensors skipped", "huge/2^22"),
]


def not_covered(report):
    return {case["id"] for case in report.data["not_covered"]}


def failed_cases(report):
    return [case["id"] for case in report.data["cases"] if "failure" in case]


def test_without_a_fault_it_passes_every_family():
    report = ts.probe(planted.AdamW, "torch.adamw")
    report.assert_ok()
    ran = {case["id"] for case in report.data["cases"]}
    assert {case for _, case, _ in FAULTS} | {case for _, case in LONE_FAULTS} <= ran
    assert "16-bit default dtype" not in [hazard["name"] for hazard in report.data["hazards"]]


@pytest.mark.parametrize(("fault", "case", "cause"), FAULTS)
def test_a_fault_is_caught(fault, case, cause):
    family = case.partition("/")[0]
    report = ts.probe(planted.AdamW, "torch.adamw", options={"fault": fault}, only=family)
    assert report.verdict == "fail"
    assert case in failed_cases(report)
    assert cause in causes(report), report


@pytest.mark.parametrize(("fault", "case"), LONE_FAULTS)
def test_a_fault_on_a_rare_path_fails_its_own_case_alone(fault, case):
    family = case.partition("/")[0]
    report = ts.probe(planted.AdamW, "torch.adamw", options={"fault": fault}, only=family)
    sparse_rows = ["storage/sparse-rows"] if case == "storage/sparse-gradient" else []
    assert (report.verdict, failed_cases(report)) == ("fail", [case, *sparse_rows])
    assert torch.get_default_dtype() == torch.float32


def test_a_counter_that_is_made_in_the_default_dtype_is_a_hazard():
    class Counts(planted.AdamW):
        def count(self, state):
            return int(state.setdefault("step", torch.tensor(0.0)).add_(1))

    report = ts.probe(Counts, "torch.adamw", only="long")
    assert failed_cases(report) == []
    assert [hazard["name"] for hazard in report.data["hazards"]] == ["16-bit default dtype"]


def test_a_count_that_cannot_be_set_is_listed_as_not_covered():
    class CountsAside(planted.AdamW):
        def count(self, state):
            return self.calls

    report = ts.probe(CountsAside, "torch.adamw", only="long/past-2^16")
    assert (report.data["checked"], not_covered(report)) == (0, {"long/past-2^16"})


def test_a_sparse_gradient_that_lacks_rows_is_held_to_the_dense_step():
    class Misplaces(torch.optim.SGD):
        def step(self):
            [x] = self.param_groups[0]["params"]
            if x.grad.is_sparse:  # as if the rows that it has were the first ones
                rows = x.grad.values()
                x.grad = torch.cat([rows, x.new_zeros(len(x) - len(rows), x.shape[1])])
            super().step()

    report = ts.probe(Misplaces, "torch.sgd", only="storage")
    assert (failed_cases(report), causes(report)) == (["storage/sparse-rows"], [])
    sparse = {"storage/sparse-gradient", "storage/sparse-rows"}
    for subject, rule, left_out in [
        (torch.optim.SGD, "torch.sgd momentum=0.9", set()),
        (torch.optim.Adagrad, "torch.adagrad", set()),
        (planted.AdamW, "torch.adamw", set()),
        (torch.optim.AdamW, "torch.adamw", sparse),
    ]:
        report = ts.probe(subject, rule, only="storage")
        assert (failed_cases(report), not_covered(report) & sparse) == ([], left_out)


@pytest.mark.parametrize("fault", ["state cast down on load", "counter not loaded"])
def test_a_lossy_load_is_blamed_on_the_resume_alone(fault):
    dtypes = {"bfloat16": "compute=float32"}  # its float32 state is known only by being shown
    report = ts.probe(planted.AdamW, "torch.adamw", dtypes=dtypes, options={"fault": fault})
    assert failed_cases(report) == ["resume/other-settings"]


@pytest.mark.parametrize(
    ("fault", "ids"),
    [
        (None, []),
        ("the same noise for every tensor", ["arithmetic/shared-noise"]),
        ("decay outside the stochastic rounding", ["arithmetic/biased-rounding"]),
    ],
)
def test_stochastic_rounding(fault, ids):
    options = {"fault": fault, "noise": torch.Generator().manual_seed(0)}
    report = ts.probe(
        planted.AdamW, "torch.adamw", dtypes=STOCHASTIC, options=options, only="rounding"
    )
    assert report.data["checked"] > 0
    assert (report.verdict == "fail") == (fault is not None)
    assert causes(report) == ids


def test_an_undeclared_profile_is_found_and_named():
    options = {"noise": torch.Generator().manual_seed(0)}
    report = ts.probe(planted.AdamW, "torch.adamw", dtypes="bfloat16", options=options)
    report.assert_ok()
    assert report.data["rule"].endswith(" state=float32 rounding=stochastic")
    assert "rounding=stochastic" in report.data["reason"]
    assert "rounding/twins" in [case["id"] for case in report.data["cases"]]


def test_stock_adamw_passes_in_bfloat16_unless_it_declares_more():
    probe = functools.partial(ts.probe, torch.optim.AdamW, dtypes="bfloat16")
    report = probe("torch.adamw")
    report.assert_ok()
    assert report.data["rule"].endswith(" compute=bfloat16 scalars=float32")
    assert probe("torch.adamw compute=float32", only="range/realistic").verdict == "fail"


def test_a_profile_that_hides_the_users_own_steps_gives_no_pass():
    class RoundsBeta2(planted.AdamW):
        def update(self, param, group):  # 0.999 becomes 1, and the loud value hardly changes
            beta1, beta2 = group["betas"]
            rounded = torch.tensor(beta2).bfloat16().item()
            super().update(param, group | {"betas": (beta1, rounded)})

    assert ts.probe(RoundsBeta2, "torch.adamw", dtypes="bfloat16").verdict != "pass"


def test_tuning_on_live_data_is_caught():
    class Tunes(planted.AdamW):
        is_tuned = False

        def step(self):
            for _ in range(1 if Tunes.is_tuned else 3):
                super().step()
            Tunes.is_tuned = True

    assert causes(ts.probe(Tunes, "torch.adamw", only="formula")) == ["memory/first-run"]


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_a_device_has_its_own_copy_with_the_same_layout_and_guards(device):
    if device == "cuda" and not torch.cuda.is_available():
        with pytest.raises(ts.InputError, match="cannot use the device 'cuda'"):
            ts.probe(planted.AdamW, "torch.adamw", device=device)
        return
    probe = functools.partial(ts.probe, planted.AdamW, "torch.adamw", device=device, only="storage")
    assert failed_cases(probe()) == []
    assert "memory/out-of-bounds" in causes(probe(options={"fault": "alignment assumed"}))
    assert causes(probe(options={"fault": "grad strides ignored"})) == ["layout/gradient-strides"]


def test_a_32_bit_size_is_caught_on_a_huge_tensor():
    class Ends(torch.optim.Optimizer):
        """SGD on the parts that the case fills, so that the rest needs no memory."""

        def __init__(self, params, lr, limit):
            super().__init__(params, {"lr": lr})
            self.limit = limit

        def step(self):
            [group] = self.param_groups
            [x] = group["params"]
            for start in {0, max(0, len(x) - 8192)}:
                part = slice(start, min(start + 8192, self.limit))
                x.data[part] -= group["lr"] * x.grad[part]

    for limit, failures in (2**32, []), (2**31, ["huge/2^31"]):
        report = ts.probe(Ends, "paper.gd", options={"limit": limit}, huge=True, only="huge")
        assert report.data["checked"] > 0
        assert failed_cases(report) == failures
