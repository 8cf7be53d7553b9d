"""probe and identify on NumPy step functions."""

import numpy as np
import pytest
import truestep as ts
from reports import causes
from steps import adamw, counts_from_two


def test_a_right_step_passes_in_each_dtype(tmp_path):
    report = ts.probe(adamw, "torch.adamw", dtypes=[np.float32, "float64"])
    assert [part.verdict for part in report.by_dtype.values()] == ["pass", "pass"]
    assert report.data["shown_state"] == ["m", "v"]
    assert "== float64\npass" in str(report)
    report.save(tmp_path / "report.xml")
    assert 'name="float64/' in (tmp_path / "report.xml").read_text()


def test_one_wrong_dtype_fails_the_whole():
    def wrong_in_float64(param, grad, state, t, settings):
        adamw(param, grad, state, t + (param.dtype == np.float64), settings)

    report = ts.probe(wrong_in_float64, "torch.adamw", dtypes=["float32", "float64"], state=False)
    assert [part.verdict for part in report.by_dtype.values()] == ["pass", "fail"]
    assert report.verdict == "fail"


def test_a_dtype_can_have_its_own_profile():
    def widened(param, grad, state, t, settings):
        wide = param.astype(np.float32)
        adamw(wide, grad.astype(np.float32), state, t, settings)
        param[...] = wide

    dtypes = {"float32": "", "float16": "compute=float32 state=float32"}
    ts.probe(widened, "torch.adamw", dtypes=dtypes).assert_ok()


def test_a_fault_is_diagnosed_and_its_case_replays(tmp_path):
    report = ts.probe(counts_from_two, "torch.adamw", seed=7)
    assert causes(report) == ["counter/offset"]
    again = ts.probe(counts_from_two, "torch.adamw", seed=7, only=report.data["first_failure"])
    assert again.data["first_outside"] == report.data["first_outside"]
    report.save(tmp_path / "case.safetensors")
    assert ts.check(tmp_path / "case.safetensors").verdict == "fail"


def test_state_with_another_meaning_is_no_false_alarm():
    def keeps_m_doubled(param, grad, state, t, settings):
        state["m"] = state.get("m", 0) / 2
        adamw(param, grad, state, t, settings)
        state["m"] *= 2

    verdicts = [
        ts.probe(keeps_m_doubled, "torch.adamw", state=on).verdict for on in (None, True, False)
    ]
    assert verdicts == ["inconclusive", "fail", "pass"]


def ids(report, key):
    return [case["id"] for case in report.data[key]]


def failed_cases(report):
    return [case["id"] for case in report.data["cases"] if "failure" in case]


@pytest.mark.parametrize("state", [None, False])
@pytest.mark.parametrize("count", [lambda t: t % 2**16, lambda t: min(t, 2**15 - 1)])
def test_a_16_bit_counter_fails_in_a_few_steps(count, state, tmp_path):
    def counts(param, grad, state, t, settings):
        adamw(param, grad, state, count(t), settings)

    report = ts.probe(counts, "torch.adamw", state=state)
    assert (report.verdict, failed_cases(report)) == ("fail", ["long/past-2^16"])
    assert report.data["first_outside"]["step"] >= 2**16 - 1
    report.save(tmp_path / "case.safetensors")
    assert ts.check(tmp_path / "case.safetensors").verdict == "fail"


def test_a_subject_that_counts_for_itself_is_not_held_to_a_jump():
    def ignores_t(param, grad, state, t, settings):
        state["calls"] = state.get("calls", 0) + 1
        adamw(param, grad, state, state["calls"], settings)

    def insists(param, grad, state, t, settings):
        ignores_t(param, grad, state, t, settings)
        assert t == state["calls"]

    for subject in ignores_t, insists:
        report = ts.probe(subject, "torch.adamw")
        assert report.verdict == "pass"
        assert "long/past-2^16" in ids(report, "not_covered")


@pytest.mark.parametrize("array", ["param", "v"])
def test_the_end_of_a_large_tensor_is_judged(array):
    def stops_short(param, grad, state, t, settings):
        adamw(param, grad, state, t, settings)
        (state | {"param": param})[array].reshape(-1)[2**22 :] = 0

    report = ts.probe(stops_short, "torch.adamw")
    assert (report.verdict, failed_cases(report)) == ("fail", ["huge/2^22"])


@pytest.mark.parametrize("state", [None, True, False])
def test_state_that_is_quantised_above_some_size_is_inconclusive(state):
    def quantises(param, grad, state, t, settings):
        if "packed" in state:
            codes, scale = state["packed"]
            state["m"] = codes * scale
        adamw(param, grad, state, t, settings)
        if param.size > 5000:
            scale = np.abs(state["m"]).max() / 127
            state["packed"] = np.round(state.pop("m") / scale).astype(np.int8), scale

    report = ts.probe(quantises, "torch.adamw", state=state)
    assert (report.verdict, report.data["outside"]) == ("inconclusive", 0)
    assert "int8" in report.data["reason"]
    assert "sizes/large" in ids(report, "not_covered")


def test_masks_and_counts_are_not_taken_for_quantised_state():
    def keeps_statistics(param, grad, state, t, settings):
        adamw(param, grad, state, t, settings)
        state["agrees"] = state["m"] * grad > 0
        state["agreed"] = state.get("agreed", 0) + state["agrees"].astype(np.int32)

    ts.probe(keeps_statistics, "torch.adamw").assert_ok()


def test_writes_outside_the_parameter_are_found():
    def overruns(param, grad, state, t, settings):
        adamw(param, grad, state, t, settings)
        np.lib.stride_tricks.as_strided(param.reshape(-1), [param.size + 1])[-1] = 0

    def clears_the_gradient(param, grad, state, t, settings):
        adamw(param, grad, state, t, settings)
        grad[...] = 0

    assert causes(ts.probe(overruns, "torch.adamw")) == ["memory/out-of-bounds"]
    assert causes(ts.probe(clears_the_gradient, "torch.adamw")) == ["gradient/overwritten"]
    assert ts.probe(clears_the_gradient, "torch.adamw", writes_gradient=True)


@pytest.mark.parametrize(
    ("error", "verdict"), [(ZeroDivisionError, "fail"), (NotImplementedError, "pass")]
)
def test_an_exception_fails_its_case_unless_it_is_a_refusal(error, verdict):
    def only_vectors(param, grad, state, t, settings):
        if param.ndim > 2:
            raise error("too many axes")
        adamw(param, grad, state, t, settings)

    report = ts.probe(only_vectors, "torch.adamw")
    assert report.verdict == verdict
    assert f"{error.__name__}: too many axes" in str(report.data)
    assert "long/2200-steps" in [case["id"] for case in report.data["cases"]]


def test_a_step_that_never_runs_keeps_its_traceback():
    def misspelt(param, grad, state, t, settings):
        param -= settings["rate"] * grad

    with pytest.raises(ts.InputError, match="first step: KeyError: 'rate'") as raised:
        ts.probe(misspelt, "torch.sgd")
    assert isinstance(raised.value.__cause__, KeyError)


@pytest.mark.parametrize(
    ("subject", "arguments", "message"),
    [
        (lambda x, g, state, t, s: x - s["lr"] * g, {}, "update it in place"),
        (None, {}, "a subject is .* not None"),
        (lambda: 3, {}, "returns an object of type int"),
        ("gpu", {}, "reference"),
        ("cpu", {"options": {"fused": True}}, "takes no options"),
        (adamw, {"dtypes": []}, "dtypes is empty"),
        (adamw, {"dtypes": ["float8"]}, "float8"),
        (adamw, {"device": "cuda"}, "cannot have a device"),
        (adamw, {"seed": -1}, "seed must be a whole number"),
        (adamw, {"seed": np.array(1.5)}, "seed must be a whole number"),
        (adamw, {"only": "size"}, "did you mean sizes"),
        (adamw, {"options": ["fused"]}, "options is a dict"),
    ],
)
def test_bad_input_names_its_cause(subject, arguments, message):
    with pytest.raises(ts.InputError, match=message):
        ts.probe(subject, "torch.adamw", **arguments)


def test_a_built_in_subject_gets_the_commands_report(truestep):
    expected = truestep.json("probe", "--rule", "paper.adamix", "--builtin", "cpu")
    assert ts.probe("cpu", "paper.adamix").data == expected


def test_identify_finds_a_step_functions_rule():
    assert ts.identify(adamw).matches[0].startswith("torch.adamw ")


def test_state_that_is_wrong_at_the_last_element_alone_is_read_and_named():
    def loses_the_last(param, grad, state, t, settings):
        adamw(param, grad, state, t, settings)
        state["m"].reshape(-1)[-1] = 0

    report = ts.probe(loses_the_last, "torch.adamw")
    assert [cause["id"] for cause in report.causes] == ["index/last-element"]
    assert report.data["first_outside"]["array"] == "m"


def test_odd_lengths_alone_do_not_blame_a_vector_width():
    def spoils_the_last(param, grad, state, t, settings):
        adamw(param, grad, state, t, settings)
        param.reshape(-1)[-1] += 1

    report = ts.probe(spoils_the_last, "torch.adamw", only="formula")
    assert [cause["id"] for cause in report.causes] == ["index/last-element"]
