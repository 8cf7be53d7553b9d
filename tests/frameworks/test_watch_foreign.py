"""watch on optimizers from elsewhere, which name and store things in their own ways."""

import pytest
import torch
from reports import causes
from truestep import watch
from watched_job import checkpoint, network, restore, started, totals, train

USUAL = ("beta1", "beta2", "eps", "weight_decay")


class Foreign(torch.optim.Optimizer):
    """AdamW, with none of PyTorch's defaults."""

    def __init__(self, params, names=USUAL, corrected=False, fault=None, first=0):
        settings = dict(zip(names, (0.8, 0.95, 1e-4, 0.2), strict=True))
        super().__init__(params, {"lr": 0.01} | settings)
        self.names, self.corrected, self.fault, self.first = names, corrected, fault, first

    @torch.no_grad()
    def step(self):
        (group,) = self.param_groups
        b1, b2, eps, decay = (group[name] for name in self.names)
        b2 = b1 if self.fault == "beta2" else b2
        lr = group["lr"] * (2 if self.fault == "lr" else 1)
        for p in group["params"]:
            state = self.state[p]
            state["step"] = state.get("step", self.first) + 1
            t = state["step"] - self.first
            moments = []
            for key, beta, value in ("exp_avg", b1, p.grad), ("exp_avg_sq", b2, p.grad**2):
                old = state.get(key, 0) * (1 - beta ** (t - 1) if self.corrected else 1)
                new = beta * old + (1 - beta) * value
                if self.fault == "tail" and p.numel() > 500:
                    new.view(-1)[-1] = 0
                moments.append(new / (1 - beta**t))
                state[key] = moments[-1] if self.corrected else new
            p.mul_(1 - lr * decay).sub_(lr * moments[0] / (moments[1].sqrt() + eps))


def report_of(options, unwatched=0, rule="torch.adamw", **arguments):
    model = network()
    optimizer = Foreign(model.parameters(), **options)
    train(model, optimizer, unwatched)
    with watch(model, rule=rule, every=3, **arguments) as w:
        train(model, optimizer, 6)
    return w.report()


@pytest.mark.parametrize(
    ("options", "unwatched"),
    [({"corrected": True}, 0), ({"corrected": True}, 4), ({"first": 1}, 0)],
)
def test_state_with_another_meaning_is_inconclusive(options, unwatched):
    report = report_of(options, unwatched)
    assert report.verdict == "inconclusive"
    assert "state=True" in report.data["findings"][0]["next"]


@pytest.mark.parametrize(("state", "verdict"), [(True, "fail"), (False, "pass")])
def test_the_user_may_say_what_the_state_means(state, verdict):
    assert report_of({"corrected": True}, state=state).verdict == verdict


@pytest.mark.parametrize(
    ("fault", "corrected", "unwatched"),
    [("beta2", False, 0), ("lr", True, 0), ("lr", False, 4), ("tail", False, 4)],
)
def test_a_faulty_kernel_fails_whatever_its_state_means(fault, corrected, unwatched):
    assert report_of({"fault": fault, "corrected": corrected}, unwatched).verdict == "fail"


def test_state_that_has_followed_the_rule_is_held_to_it():
    model = network()
    optimizer = Foreign(model.parameters())
    with watch(model, rule="torch.adamw", every=3) as w:
        train(model, optimizer, 3)
        optimizer.fault = "beta2"
        train(model, optimizer, 3)
    assert w.report().verdict == "fail"


@pytest.mark.parametrize(
    "names", [("b1", "b2", "eps", "wd"), ("beta_1", "beta_2", "epsilon", "weight_decay")]
)
def test_other_libraries_names_for_the_settings(names):
    report_of({"names": names}).assert_ok()


def test_a_setting_that_nothing_gives_leaves_a_failure_open():
    options = {"names": ("beta1", "beta2", "eps", "shrink")}
    report = report_of(options)
    assert report.verdict == "inconclusive"
    assert "default was assumed for weight_decay" in report.data["diagnosis"]
    report_of(options, rule="torch.adamw weight_decay=0.2").assert_ok()
    assert report_of(options, rule="torch.adamw weight_decay=0.01").verdict == "fail"


@pytest.mark.parametrize(
    ("stated", "noted"),
    [
        ("weight_decay=0.01", True),
        ("betas=0.9,0.999", True),
        ("weight_decay=0.5", False),
        ("", False),
    ],
)
def test_a_stated_setting_that_the_group_overrides_is_noted(stated, noted):
    model, optimizer = started(weight_decay=0.5, betas=(0.8, 0.9))
    with watch(model, rule=f"torch.adamw {stated}") as w:
        train(model, optimizer, 3)
    assert ("came from its groups" in str(w.report().data["notes"])) == noted


class Codes(torch.Tensor):
    """It looks like float32, and supports no operation."""

    @staticmethod
    def __new__(cls, codes):
        return torch.Tensor._make_wrapper_subclass(cls, codes.shape, dtype=torch.float32)

    def __init__(self, codes):
        self.codes = codes

    @classmethod
    def __torch_dispatch__(cls, *_):
        raise NotImplementedError


# How to store 8-bit codes, how to get them back, and under which name.
PACKINGS = {
    "int8": (lambda codes: codes, lambda held: held, "exp_avg"),
    "another name": (lambda codes: codes, lambda held: held, "state1"),
    "float8": (lambda codes: codes.to(torch.float8_e4m3fn), lambda held: held, "exp_avg"),
    "a subclass": (Codes, lambda held: held.codes, "exp_avg"),
    "a dict": (lambda codes: {"codes": codes}, lambda held: held["codes"], "exp_avg"),
}


class Quantised(Foreign):
    """Between steps, the first moment of the largest tensor is in 8 bits."""

    def __init__(self, params, packing, **options):
        super().__init__(params, **options)
        self.pack, self.unpack, self.key = PACKINGS[packing]

    def step(self):
        state = self.state[self.param_groups[0]["params"][0]]
        if state:
            state["exp_avg"] = self.unpack(state.pop(self.key)).float() * state["scale"]
        super().step()
        state["scale"] = state["exp_avg"].abs().max() / 127
        state[self.key] = self.pack((state.pop("exp_avg") / state["scale"]).round().to(torch.int8))


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize("state", [None, True, False])
def test_quantised_state_is_inconclusive_and_the_other_tensors_are_judged(packing, state):
    model = network()
    with watch(model, rule="torch.adamw", state=state) as w:
        train(model, Quantised(model.parameters(), packing), 3)
    report = w.report()
    assert (report.verdict, report.data["findings"]) == ("inconclusive", [])
    assert totals(report)["unresolved_tensors"] == ["0.weight"]
    assert "quantised" in report.data["reason"]


def test_quantised_state_hides_no_fault_elsewhere():
    model = network()
    with watch(model, rule="torch.adamw") as w:
        train(model, Quantised(model.parameters(), "int8", fault="lr"), 3)
    assert w.report().verdict == "fail"


@pytest.mark.parametrize(("loads", "verdict"), [(True, "inconclusive"), (False, "fail")])
def test_a_checkpoint_that_quantises_again_is_told_from_one_that_is_not_loaded(loads, verdict):
    model = network()
    with watch(model) as w:
        train(model, optimizer := Quantised(model.parameters(), "a dict"), 3)
        saved, optimizer = checkpoint(model, optimizer), Quantised(model.parameters(), "a dict")
        if loads:
            restore(saved, model, optimizer)
            optimizer.state[model[0].weight]["scale"] *= 1.01
        train(model, optimizer, 1)
    assert w.report().verdict == verdict


class Descent(torch.optim.Optimizer):
    """With `momentum`, it keeps its buffer under a name that is not known."""

    def __init__(self, params, momentum=0):
        super().__init__(params, {"lr": 0.1, "momentum": momentum})

    @torch.no_grad()
    def step(self):
        (group,) = self.param_groups
        for p in group["params"]:
            way = p.grad
            if group["momentum"]:
                way = self.state[p]["way"] = group["momentum"] * self.state[p].get("way", 0) + way
            p -= group["lr"] * way


def test_the_rules_state_under_an_unknown_name_must_still_carry_on():
    model = network()
    with watch(model, rule="torch.sgd") as w:
        for _ in range(2):
            train(model, Descent(model.parameters(), momentum=0.9), 3)
    assert (w.report().verdict, causes(w.report())) == ("fail", ["state/not-loaded"])


@pytest.mark.parametrize(
    ("kind", "rule"),
    [
        (torch.optim.AdamW, None),
        (torch.optim.SGD, None),
        (Foreign, "torch.adamw"),
        (Descent, "torch.sgd"),
    ],
)
def test_a_wrapper_may_keep_its_own_things_in_the_state_and_the_groups(kind, rule):
    model = network()
    optimizer = kind(model.parameters())
    optimizer.param_groups[0]["alpha"] = 0.5
    with watch(model, rule=rule, every=3) as w:
        for _ in range(3):
            train(model, optimizer, 2)
            for p in model.parameters():  # Lookahead
                slow = optimizer.state[p].setdefault("slow", p.detach().clone())
                p.data.copy_(slow.lerp_(p.data, 0.5))
    w.report().assert_ok()
    assert "slow in its state, which the rule does not use" in str(w.report().data["not_checked"])


class HandWritten(torch.optim.Optimizer):
    """Adam, from a class that truestep does not know."""

    def __init__(self, params, counter="step"):
        super().__init__(params, {"lr": 0.01, "betas": (0.9, 0.99)})
        self.counter = counter

    @torch.no_grad()
    def step(self):
        (group,) = self.param_groups
        b1, b2 = group["betas"]
        for p in group["params"]:
            state = self.state[p]
            t = state[self.counter] = state.get(self.counter, 0) + 1
            m = state["m"] = b1 * state.get("m", 0) + (1 - b1) * p.grad
            v = state["v"] = b2 * state.get("v", 0) + (1 - b2) * p.grad**2
            p -= group["lr"] * (m / (1 - b1**t)) / ((v / (1 - b2**t)).sqrt() + 1e-8)


@pytest.mark.parametrize(
    ("rule", "counter", "verdict", "words"),
    [
        ("torch.adam", "step", "pass", "every sampled step"),
        ("paper.adam eps=1e-8", "step", "fail", "wrong step"),
        (None, "step", "inconclusive", "does not say what it computes"),
        ("torch.adam", "clock", "inconclusive", "has no 'step'"),
    ],
)
def test_an_optimizer_from_elsewhere(rule, counter, verdict, words):
    model = network()
    optimizer = HandWritten(model.parameters(), counter)
    train(model, optimizer, 2)
    with watch(optimizer=optimizer, rule=rule) as w:
        train(model, optimizer, 3)
    assert w.report().verdict == verdict
    assert words in w.report().data["reason"]


@pytest.mark.parametrize(("rule", "verdict"), [(None, "inconclusive"), ("torch.adamw", "fail")])
def test_a_subclass_with_its_own_step_fails_only_a_rule_that_was_given(rule, verdict):
    class Shrinking(torch.optim.AdamW):
        def step(self):
            super().step()
            self.param_groups[0]["params"][0].data *= 0.999

    model, _ = started(1)
    with watch(model, rule=rule) as w:
        train(model, Shrinking(model.parameters()), 3)
    assert (w.report().verdict, totals(w.report())["steps"]) == (verdict, 3)


def test_an_optimizer_that_steps_another_is_seen_through():
    class Wrapper(torch.optim.Optimizer):
        def __init__(self, inner):
            super().__init__(inner.param_groups, {})
            self.inner = inner

        def step(self):
            self.inner.step()

    model, optimizer = started()
    with watch(model) as w:
        train(model, Wrapper(optimizer), 3)
    w.report().assert_ok()
    assert (totals(w.report())["optimizer"], len(w.report().data["notes"])) == (
        "AdamW (torch.adamw)",
        1,
    )
