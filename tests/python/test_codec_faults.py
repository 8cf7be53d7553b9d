"""A probe of quantised state: each planted fault fails, with its true cause or with none."""

import numpy as np
import pytest
import truestep as ts
from planted_codecs import adamw
from steps import SETTINGS

RULES = ("bitsandbytes.adamw8bit", "torchao.adamw8bit", "torchao.adamw4bit", "torchao.adamwfp8")
SHOWN = ("codes", "values", "hidden")
# Each fault's cause, and the rules under which it is no fault.
FAULTS = {
    "tail scaled by the last 256": ("state/tail-scale", RULES[1:]),
    "stale scale": ("state/stale-scale", ()),
    "stale scale in encoding": ("state/stale-scale-in-encoding", ()),
    "maximum without abs": ("state/scale-without-abs", ()),
    "all codes off by one": ("state/code-offset", ()),
    "rounding down": ("state/code-rounding", ()),
    "one code off once": (None, ()),
    "signed book for v": ("state/book", RULES[3:]),
    "update from quantised moments": ("state/steps-as-stored", ()),
    "unquantised state kept": ("state/not-quantised", ()),
    "grid and nearest swapped": ("state/encoder", RULES[3:]),
    "sign fix-up": ("state/encoder", RULES[:1]),
}


def is_named(rule, fault, shown):
    report = ts.probe(adamw(rule, fault, shown), rule)
    assert report.verdict == "fail", (rule, fault, shown)
    found = [one["id"] for one in report.data["causes"]]
    assert found in ([], [FAULTS[fault][0]]), (rule, fault, shown, report.text)
    return bool(found)


@pytest.mark.parametrize(
    ("rule", "fault", "shown"),
    [
        (RULES[0], "tail scaled by the last 256", "codes"),
        (RULES[2], "stale scale", "hidden"),
        (RULES[3], "rounding down", "values"),
    ],
)
def test_a_fault_is_named(rule, fault, shown):
    assert is_named(rule, fault, shown)


@pytest.mark.bulk
def test_every_fault_fails_and_four_in_five_are_named():
    named = {
        (rule, fault, shown): is_named(rule, fault, shown)
        for rule in RULES
        for fault, (_, harmless_under) in FAULTS.items()
        for shown in SHOWN
        if rule not in harmless_under
    }
    print(len(named), "faults; unknown:", [key for key, known in named.items() if not known])
    assert 5 * sum(named.values()) >= 4 * len(named)


@pytest.mark.sliced
@pytest.mark.parametrize("shown", SHOWN)
@pytest.mark.parametrize("rule", RULES)
def test_an_honest_codec_passes_with_its_hazard(rule, shown):
    report = ts.probe(adamw(rule, "", shown), rule)
    report.assert_ok()
    has_no_zero = rule in (RULES[0], RULES[2])
    hazard = "0 stored as non-zero" if has_no_zero else "v stored as 0"
    assert [one["name"] for one in report.data["hazards"]] == [hazard]


def later_steps(rule, fault="", size=4096):
    """Steps 2 to 5, with codes and scales."""
    random, state, rows = np.random.default_rng(0), {}, []
    param = random.normal(size=size).astype(np.float32) / 64
    grads = random.normal(size=(5, size)).astype(np.float32)
    for t, grad in enumerate(grads, start=1):
        adamw(rule, fault, "codes")(param, grad, state, t, SETTINGS)
        rows.append({key: state[key] for key in ("m", "m_scale", "v", "v_scale")})
        rows[-1]["param"] = param.copy()
    trace = {key: np.stack([row[key] for row in rows]) for key in rows[0]}
    return trace | {"grad": grads[1:], "step": np.arange(2, 6)}


@pytest.mark.parametrize("rule", RULES)
def test_a_recorded_run_with_codes_is_judged_from_its_file(rule, tmp_path):
    trace = later_steps(rule)
    with ts.record(tmp_path / "run.safetensors", rule) as recorder:
        for name, rows in trace.items():
            for row in rows:
                recorder.add({name: row})
    report = ts.check(tmp_path / "run.safetensors")
    assert (report.verdict, report.data["hidden_state"]) == ("pass", [])
    assert ts.check(later_steps(rule, "one code off once"), rule).verdict == "fail"


def test_wrong_blocks_are_not_taken_for_a_limit_on_the_size():
    trace = later_steps(RULES[1])
    trace["m_scale"][1:, 1:] *= np.float32(1.25)
    report = ts.check(trace, RULES[1])
    assert (report.verdict, report.data["causes"]) == ("fail", [])


def test_two_codes_in_a_byte_are_read_high_one_first():
    trace = later_steps(RULES[2])
    for high, low, verdict in (0, 1, "pass"), (1, 0, "fail"):
        packed = {key: 16 * trace[key][:, high::2] + trace[key][:, low::2] for key in "mv"}
        assert ts.check(trace | packed, RULES[2]).verdict == verdict


@pytest.mark.parametrize(
    ("rule", "without", "words"),
    [
        (RULES[1] + " block_size=64", "", "block_size=64 needs"),
        (RULES[1], "m_scale", "m_scale"),
        ("torch.adamw", "", "codec="),
    ],
)
def test_codes_that_cannot_be_read_are_an_error(rule, without, words):
    trace = {key: x for key, x in later_steps(RULES[1]).items() if key != without}
    with pytest.raises(ts.InputError, match=words):
        ts.check(trace, rule)


def test_identify_tells_quantised_state_from_plain():
    assert ts.identify(adamw(RULES[2], "", "hidden")).matches[0].startswith("torchao.adamw4bit ")


def test_diff_does_not_call_a_quantised_rule_the_same():
    [difference] = ts.diff("torch.adamw", RULES[0]).data["differences"]
    assert difference["name"] == "codec"
