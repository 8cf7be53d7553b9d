"""probe, identify and claims on the real libraries, however the user hands them over."""

import ctypes
import functools
import itertools

import pytest
import torch
import truestep as ts
from _truestep import core
from drivers import jax, keras, optax
from reports import causes

DIALECTS = [
    dialect.name
    for dialect in core.dialects()
    if dialect.is_on_axes and dialect.name.startswith(("torch.", "optax.", "keras."))
]


def constructor(dialect):
    library, name = dialect.split(".")
    module = {"torch": torch.optim, "optax": optax, "keras": keras.optimizers}[library]
    found = [x for key, x in vars(module).items() if key.lower() == name and callable(x)]
    return found[0]


def assert_ran_clean(report, *cases):
    assert report.verdict != "fail", report
    assert report.data["outside"] == 0, report
    assert set(cases) <= {case["id"] for case in report.data["cases"] if case["checked"]}, report


@pytest.mark.parametrize("dialect", [name for name in DIALECTS if name.startswith("torch.")])
def test_each_pytorch_dialect_passes_a_whole_probe(dialect):
    report = ts.probe(constructor(dialect), dialect, state=True)
    report.assert_ok()
    assert_ran_clean(report, "storage/sliced-state", "lists/groups", "resume/other-settings")


# JAX compiles for each shape, so the sweep of sizes is left to the survey.
@pytest.mark.parametrize("dialect", [name for name in DIALECTS if not name.startswith("torch.")])
@pytest.mark.parametrize("case", ["formula/loud", "events/new-lr", "resume/other-settings"])
@pytest.mark.sliced
def test_each_optax_and_keras_dialect(dialect, case):
    report = ts.probe(constructor(dialect), dialect, only=case, state=True)
    assert_ran_clean(report, case)
    assert dialect.endswith(("sgd", "adafactor")) or report.data["hidden_state"] == []


@pytest.mark.parametrize(
    ("subject", "rule"),
    [
        (torch.optim.AdamW, "torch.adamw"),
        (optax.adamw, "optax.adamw"),
        (keras.optimizers.AdamW, "keras.adamw"),
    ],
)
@pytest.mark.parametrize("case", ["long/past-2^16", "huge/2^22"])
def test_each_library_gets_late_steps_and_a_large_tensor(subject, rule, case):
    report = ts.probe(subject, rule, only=case, state=True)
    assert_ran_clean(report, case)
    assert report.data["shown_state"] == ["m", "v"]


@pytest.mark.parametrize("subject", [optax.adamw, keras.optimizers.AdamW])
@pytest.mark.parametrize("case", ["lists/mixed-dtypes", "events/new-eps"])
def test_optax_and_keras_in_other_dtypes(subject, case):
    rule = "optax.adamw" if subject is optax.adamw else "keras.adamw"
    dtypes = {jax.numpy.bfloat16: "compute=bfloat16", torch.float64: ""}
    with jax.enable_x64(False):
        for report in ts.probe(subject, rule, dtypes=dtypes, only=case).by_dtype.values():
            assert_ran_clean(report, case)


def test_one_librarys_optimizer_is_held_to_anothers_rule():
    report = ts.probe(keras.optimizers.Adam, "torch.adam", only="formula")
    assert causes(report) == ["formula/eps-scale"]
    assert_ran_clean(ts.probe(torch.optim.AdamW, "optax.adamw", only="formula"), "formula/loud")
    assert ts.probe(optax.rmsprop, "torch.rmsprop", only="formula").verdict == "fail"


class PassesItOn(torch.optim.AdamW):
    def __init__(self, params, **settings):
        super().__init__(params, **settings)


class ReplacesData(torch.optim.AdamW):
    def step(self):
        for param in self.param_groups[0]["params"]:
            param.data = param.data.clone()
        super().step()


@pytest.mark.parametrize(
    "subject",
    [
        PassesItOn,
        ReplacesData,
        lambda step_size: optax.MultiSteps(optax.adamw(step_size, weight_decay=0.01), 1),
        functools.partial(torch.optim.AdamW, foreach=True),
        lambda params, **settings: torch.optim.AdamW(params, **settings),
        lambda params, lr, weight_decay: torch.optim.AdamW(params, lr, weight_decay=weight_decay),
        lambda learning_rate: optax.chain(
            optax.identity(), optax.adamw(learning_rate, weight_decay=0.01)
        ),
    ],
)
def test_factories_are_told_what_they_can_take(subject):
    assert_ran_clean(ts.probe(subject, "torch.adamw", only="events/new-lr"), "events/new-lr")


def test_a_setting_without_an_argument_is_held_to_the_claim():
    def fixed(params):
        return torch.optim.SGD(params, lr=0.125)

    report = ts.probe(fixed, "torch.sgd lr=0.125")
    report.assert_ok()
    assert "its constructor has no argument for lr" in str(report.data["not_covered"])
    assert ts.probe(fixed, "torch.sgd lr=0.25").verdict == "fail"


def test_a_partials_settings_are_kept():
    ascends = functools.partial(torch.optim.SGD, maximize=True, lr=0.5)
    assert ts.probe(ascends, "torch.sgd lr=0.5").verdict == "fail"
    assert ts.probe(ascends, "torch.sgd lr=0.25 maximize=true").verdict == "fail"
    ts.probe(ascends, "torch.sgd lr=0.5 maximize=true").assert_ok()


@pytest.mark.bulk
def test_an_argument_with_an_unknown_name_is_no_false_alarm():
    def renamed(params, lr, shrink=0.0):
        return torch.optim.AdamW(params, lr, weight_decay=shrink)

    probe = functools.partial(ts.probe, renamed, "torch.adamw")
    assert probe().verdict == "inconclusive"
    assert "its arguments shrink have names" in probe().data["reason"]
    assert probe(options={"shrink": 0.01}).verdict == "pass"
    assert probe(options={"shrink": 0.1}).verdict == "fail"


def test_a_tensor_lr_is_filled_and_a_third_beta_is_kept():
    class Particular(torch.optim.AdamW):
        def __init__(self, params, lr, betas=(0.9, 0.999, 0.75)):
            super().__init__(params, torch.tensor(lr), betas[:2])
            [group] = self.param_groups
            self.rate, group["betas"] = group["lr"], betas

        def step(self):
            [group] = self.param_groups
            betas = group["betas"]
            assert group["lr"] is self.rate
            assert betas[2] == 0.75
            group["betas"] = betas[:2]
            super().step()
            group["betas"] = betas

    report = ts.probe(Particular, "torch.adamw", only="events")
    assert_ran_clean(report, "events/new-lr", "events/new-beta1", "events/new-beta2")


def test_a_default_for_a_setting_that_the_rule_lacks_is_not_overridden():
    def average(params, lr, momentum=0.99):  # here it is beta2
        return torch.optim.RMSprop(params, lr, alpha=momentum)

    report = ts.probe(average, "paper.rmsprop beta2=0.99 eps=1e-8 axis.eps=outside", only="formula")
    assert_ran_clean(report, "formula/loud")
    assert any("momentum" in note for note in report.data["notes"])

    probe = functools.partial(ts.probe, torch.optim.AdamW, "optax.adam", only="formula")
    assert (probe().verdict, probe().data["outside"] > 0) == ("inconclusive", True)
    assert "weight_decay" in probe().data["reason"]
    assert_ran_clean(probe(options={"weight_decay": 0}), "formula/loud")
    assert probe(options={"weight_decay": 0.1}).verdict == "fail"


class Opaque(torch.Tensor):
    def numpy(self):
        raise RuntimeError("not for subclasses")


def in_codes(tensor):
    wrapper = tensor.as_subclass(Opaque)
    wrapper.codes = tensor.to(torch.int8)
    return wrapper


@pytest.mark.parametrize("state", [None, False])
@pytest.mark.parametrize(
    ("stored", "word"),
    [
        (in_codes, "int8"),
        (lambda tensor: tensor.as_subclass(Opaque), "Opaque"),
        (lambda tensor: tensor.to(torch.float8_e4m3fn), "float8_e4m3fn"),
    ],
)
def test_state_that_is_quantised_or_unreadable_in_large_tensors_is_named(stored, word, state):
    class Lossy(torch.optim.SGD):
        def step(self):
            for own in self.state.values():
                own["momentum_buffer"] = own["momentum_buffer"].float().as_subclass(torch.Tensor)
            super().step()
            for x, own in self.state.items():
                if x.numel() >= 4096:
                    own["momentum_buffer"] = stored(own["momentum_buffer"].round())

    report = ts.probe(Lossy, "torch.sgd momentum=0.9", only="sizes/powers-of-two", state=state)
    assert (report.verdict, report.data["outside"]) == ("inconclusive", 0)
    assert word in report.data["reason"]


def test_quantised_state_is_found_deep_in_an_optax_state():
    def coded(learning_rate):
        def update(grads, state, params):
            codes = [(16 * g).astype("int8") for g in grads]
            return [-learning_rate * code / 16 for code in codes], {"codes": codes}

        return optax.GradientTransformation(lambda params: {}, update)

    report = ts.probe(coded, "optax.sgd", only="formula")
    assert (report.verdict, "int8" in report.data["reason"]) == ("inconclusive", True)


def test_a_wrapper_needs_only_an_optimizers_methods():
    class Wrapper:
        def __init__(self, params, lr):
            inner = torch.optim.SGD(params, lr)
            self.step, self.inner = inner.step, inner
            self.state_dict, self.load_state_dict = inner.state_dict, inner.load_state_dict

        param_groups = property(lambda self: self.inner.param_groups)

    ts.probe(Wrapper, "torch.sgd").assert_ok()


def test_a_code_path_in_the_rule_is_taken_and_fused_steps_are_scaled():
    report = ts.probe(torch.optim.AdamW, "torch.adamw fused=True", only="events")
    assert_ran_clean(report, "events/overflow")


def test_a_refusal_of_odd_tensors_is_not_a_fault():
    class Strict(torch.optim.SGD):
        def step(self):
            assert all(x.is_contiguous() for group in self.param_groups for x in group["params"])
            super().step()

    report = ts.probe(Strict, "torch.sgd")
    report.assert_ok()
    assert "storage/sliced-param" in [case["id"] for case in report.data["not_covered"]]


@pytest.mark.sliced
@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        (torch.optim.RMSprop, "torch.rmsprop lr=1e-2 beta2=0.99 eps=1e-8"),
        (optax.adamw(3e-4, b2=0.95, weight_decay=0.1), "lr=0.0003 beta1=0.9 beta2=0.95 eps=1e-8"),
        (keras.optimizers.Adam, "keras.adam lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-7"),
    ],
)
def test_identify_finds_an_optimizers_own_settings(subject, expected):
    assert any(expected in rule for rule in ts.identify(subject).matches)


@pytest.mark.parametrize("dialect", ["torch.sgd", "optax.sgd", "keras.sgd"])
def test_claims_run_on_each_library(dialect):
    ts.claims(constructor(dialect), dialect, ids="gd-descent", cases=5).assert_ok()


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_tensors_of_each_library_make_a_trace(tmp_path, dtype):
    x = torch.nn.Parameter(torch.linspace(-1, 1, 40, dtype=dtype))
    optimizer = torch.optim.AdamW([x], lr=0.1, fused=True)
    with ts.record(tmp_path / "run.safetensors", "torch.adamw lr=0.1 compute=float32") as trace:
        trace.add(param=x)
        for _ in range(5):
            x.grad = x.detach() ** 3
            optimizer.step()
            on_jax = jax.numpy.asarray(x.grad.float()).astype(str(dtype).removeprefix("torch."))
            trace.add(param=x, grad=keras.Variable(on_jax, dtype=on_jax.dtype.name))
    ts.check(tmp_path / "run.safetensors").assert_ok()


def test_the_reference_takes_a_tensor_of_integers_as_written():
    odd = 2**60 + 1
    assert ts.Reference("paper.gd lr=1", torch.tensor([odd])).digits() == [str(odd)]


@pytest.mark.parametrize(
    ("subject", "arguments", "message"),
    [
        (torch.optim.SGD([torch.zeros(1)]), {}, "give the class SGD"),
        (torch.optim.AdamW, {"options": {"lr": 0.1}}, "lr is a setting: put it in the rule"),
        (torch.optim.AdamW, {"options": {"fuzed": True}}, "unexpected keyword argument 'fuzed'"),
        (lambda params: params, {}, "returns a list, not an optimizer"),
        (optax.adamw, {"device": "tpu"}, "JAX cannot use the device 'tpu'"),
    ],
)
def test_bad_input_names_its_cause(subject, arguments, message):
    with pytest.raises(ts.InputError, match=message):
        ts.probe(subject, "torch.adamw", **arguments)


def test_a_slip_is_named_in_a_subclass_that_ignores_its_options():
    class Mine(torch.optim.AdamW):
        @torch.no_grad()
        def step(self, closure=None):
            [group] = self.param_groups
            (beta1, beta2), [param] = group["betas"], group["params"]
            own = self.state[param]
            t = own["step"] = own.get("step", 0) + 1
            m = own["m"] = beta1 * own.get("m", 0) + (1 - beta1) * param.grad
            v = own["v"] = beta2 * own.get("v", 0) + (1 - beta2) * param.grad**2
            h = v.sqrt() / (1 - beta2**t) + group["eps"]
            param -= group["lr"] * (m / (1 - beta1**t) / h + group["weight_decay"] * param)

    found = [cause["id"] for cause in ts.probe(Mine, "torch.adamw", only="options").causes]
    assert found == ["formula/root", "formula/option", "formula/option"]


def test_an_option_that_is_read_from_the_constructor_fails_a_resume():
    class Stale(torch.optim.SGD):
        def step(self):
            self.param_groups[0]["maximize"] = self.defaults["maximize"]
            super().step()

    assert ts.probe(Stale, "torch.sgd", only="resume").verdict == "fail"


def test_state_that_a_load_drops_is_not_blamed_on_its_layout():
    class Drops(torch.optim.RMSprop):
        def load_state_dict(self, saved):
            super().load_state_dict(saved)
            for state in self.state.values():
                del state["square_avg"]

        def step(self):
            for param, state in self.state.items():
                state.setdefault("square_avg", torch.zeros_like(param))
            super().step()

    assert ts.probe(Drops, "torch.rmsprop", only="storage").data["outside"] == 0
    assert ts.probe(Drops, "torch.rmsprop", only="resume").verdict == "fail"


def test_a_loop_that_ends_at_a_tensor_without_a_gradient_fails():
    class Breaks(torch.optim.SGD):
        def step(self):
            group = self.param_groups[0]
            for param in itertools.takewhile(lambda one: one.grad is not None, group["params"]):
                param.data -= group["lr"] * param.grad

    report = ts.probe(Breaks, "torch.sgd", only="events")
    assert report.data["first_failure"] == "events/one-gradient-missing"


def test_undeclared_16_bit_rounding_is_not_blamed_beside_a_fault():
    class AlwaysDescending(torch.optim.SGD):
        def step(self):
            for group in self.param_groups:
                group["maximize"] = False
            super().step()

    rule = "torch.sgd lr=0.1 momentum=0.9 weight_decay=0.1"
    report = ts.probe(AlwaysDescending, rule, dtypes=["bfloat16"], only="options")
    assert report.verdict == "fail"
    assert report.data["first_failure"] == "options/maximize", report


def test_a_write_past_the_optimizers_own_state_is_found_before_it_does_harm():
    class Overruns(torch.optim.Adagrad):
        def step(self):
            super().step()
            for state in self.state.values():
                end = state["sum"].data_ptr() + state["sum"].nbytes
                ctypes.memset(end, 0, 4)

    report = ts.probe(Overruns, "torch.adagrad")
    assert causes(report) == ["memory/out-of-bounds"], report
    assert "past the end of its state sum" in report.diagnosis
    assert [case["id"] for case in report.data["cases"] if case["checked"]] == ["formula/given"]
