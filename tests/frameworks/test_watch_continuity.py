"""watch across resumes, where every single step is right."""

import pytest
import torch
from reports import causes
from truestep.watching import fingerprints, watch
from watched_job import (
    ADAM,
    adamw,
    checkpoint,
    network,
    reset_counters,
    restore,
    started,
    totals,
    train,
)

NOT_LOADED, COUNTER = "state/not-loaded", "counter/reset"


def found(w):
    report = w.report()
    findings = [(one["verdict"], one["id"], one["watched_step"]) for one in report.data["findings"]]
    assert causes(report) == [cause for verdict, cause, _ in findings if verdict == "fail"]
    return findings


@pytest.mark.parametrize("rebuilt", ["optimizer", "model"])
@pytest.mark.parametrize("steps_lost", [0, 2])
@pytest.mark.parametrize("fault", [None, NOT_LOADED, COUNTER])
def test_a_resume(rebuilt, steps_lost, fault):
    model, optimizer = started()
    with watch(model) as w:
        train(model, optimizer, 4)
        saved = checkpoint(model, optimizer)
        train(model, optimizer, steps_lost)
        if rebuilt == "model":
            model = network(seed=1)
        optimizer = adamw(model)
        restore(saved, model, None if fault == NOT_LOADED else optimizer)
        if fault == COUNTER:
            reset_counters(optimizer)
        train(model, optimizer, 1)
    entry = totals(w.report())
    assert found(w) == ([("fail", fault, 5 + steps_lost)] if fault else [])
    assert (entry["instances"], entry["resumes"]) == (2, fault is None)
    assert entry["sampled_steps"] == 4 - (fault == "counter/reset")
    assert w.report().verdict == ("fail" if fault else "pass")


@pytest.mark.parametrize("saved_at", [0, 2, 5], ids=["start", "before the watch", "watched"])
def test_a_rollback_inside_a_window_is_no_alarm(saved_at):
    model, optimizer = started(0)
    w, saved = None, []
    for step in range(7):
        w = watch(model, every=1) if step == (3 if saved_at else 0) else w
        saved.append(checkpoint(model, optimizer))
        train(model, optimizer, 1)
    restore(saved[saved_at], model, optimizer)
    train(model, optimizer, 2)
    w.close()
    w.report().assert_ok()
    assert ("not seen before" in str(w.report().data["notes"])) == (saved_at == 2)


@pytest.mark.parametrize("is_on_host", [True, False])
def test_a_counter_that_is_reset_between_windows(monkeypatch, is_on_host):
    """An accelerator's copies are read late, and give the same finding."""
    monkeypatch.setattr(fingerprints.Snapshot, "is_on_host", is_on_host)
    model, optimizer = started()
    with watch(model) as w:
        train(model, optimizer, 6)
        optimizer.state[model[2].bias]["step"].zero_()
        train(model, optimizer, 2)
    assert found(w) == [("fail", COUNTER, 7)]
    assert "from 10 to 0 in '2.bias'" in w.report().data["diagnosis"]


def test_a_counter_that_jumps():
    model, optimizer = started()
    with watch(model) as w:
        train(model, optimizer, 4)
        optimizer.state[model[2].bias]["step"] += 5
        train(model, optimizer, 1)
    assert found(w) == [("fail", "counter/moved", 5)]


def test_a_tensor_without_a_gradient_that_decays_all_the_same(monkeypatch):
    model, optimizer = started()
    kernel, frozen = ADAM.adam, model[0].bias.requires_grad_(False)
    monkeypatch.setattr(ADAM, "adam", lambda *a, **k: (kernel(*a, **k), frozen.mul_(0.99)))
    with watch(model) as w:
        train(model, optimizer, 3)
    assert found(w) == [("fail", "gradient/missing-ignored", 1)]


def allocate(model, optimizer, lr=0):
    """A step on zeros, as libraries take to make the state exist."""
    (group,) = optimizer.param_groups
    for param in model.parameters():
        param.grad = torch.zeros_like(param)
    usual, group["lr"] = group["lr"], lr
    optimizer.step()
    group["lr"] = usual


@pytest.mark.parametrize(
    ("kind", "options", "lr", "is_seen", "expected", "verdict"),
    [
        (torch.optim.AdamW, {}, 0, True, None, "inconclusive"),
        (torch.optim.AdamW, {}, 0, True, 0, "fail"),
        (torch.optim.AdamW, {}, 0.01, True, 0, "inconclusive"),
        (torch.optim.AdamW, {}, 0, False, None, "inconclusive"),
        (torch.optim.AdamW, {}, 0, False, 0, "fail"),
        (torch.optim.Adam, {"weight_decay": 0.1}, 0, True, None, "inconclusive"),
        (torch.optim.SGD, {"momentum": 0.9, "weight_decay": 0.1}, 0, True, 0, "fail"),
        (torch.optim.SGD, {"momentum": 0.9}, 0, True, 0, None),
        (torch.optim.RMSprop, {}, 0, False, None, None),
    ],
)
def test_a_step_before_training(kind, options, lr, is_seen, expected, verdict):
    """It is harmless where it leaves zeros, and the rule reads no counter."""
    model = network()
    optimizer = kind(model.parameters(), lr=0.01, **options)
    if not is_seen:
        allocate(model, optimizer, lr)
    with watch(model, expect_step=expected) as w:
        if is_seen:
            allocate(model, optimizer, lr)
        train(model, optimizer, 3)
    assert found(w) == ([(verdict, "state/early-step", 1)] if verdict else [])
    assert w.report().verdict == (verdict or "pass")


@pytest.mark.parametrize("lr", [0, 0.01])
@pytest.mark.parametrize("then", ["load", "clear", "accept"])
def test_a_step_before_training_that_is_undone_or_meant(lr, then):
    saved, model = checkpoint(*started(4)), network()
    optimizer = adamw(model)
    with watch(model) as w:
        allocate(model, optimizer, lr)
        {
            "load": lambda: restore(saved, model, optimizer),
            "clear": optimizer.state.clear,
            "accept": w.accept_state,
        }[then]()
        train(model, optimizer, 3)
    w.report().assert_ok()


def test_a_counter_that_stands_still(monkeypatch):
    kernel = ADAM.adam
    model, optimizer = started()
    monkeypatch.setattr(
        ADAM, "adam", lambda *a, **k: kernel(*a[:5], [step.clone() for step in a[5]], **k)
    )
    with watch(model) as w:
        train(model, optimizer, 3)
    assert found(w) == [("fail", "counter/miscounted", 1)]


def test_momentum_that_is_lost_shows_without_a_counter():
    model = network()
    with watch(model) as w:
        for _ in range(2):
            train(model, torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9), 4)
    assert found(w) == [("fail", NOT_LOADED, 5)]


def test_state_from_another_step_than_the_weights():
    model, optimizer = started()
    with watch(model) as w:
        _, state = checkpoint(model, optimizer)
        train(model, optimizer, 4)
        optimizer.load_state_dict(state)
        train(model, optimizer, 1)
    assert found(w) == [("fail", "state/changed", 5)]


@pytest.mark.parametrize("is_rebuilt", [False, True])
def test_weights_that_go_back_alone_are_noted(is_rebuilt):
    model, optimizer = started()
    with watch(model, every=1) as w:
        saved = checkpoint(model, optimizer)
        train(model, optimizer, 2)
        if is_rebuilt:
            optimizer, state = adamw(model), optimizer.state_dict()
            optimizer.load_state_dict(state)
        restore(saved, model)
        train(model, optimizer, 1)
    w.report().assert_ok()
    assert "something other than the optimizer changed '0.weight'" in w.report().data["notes"][0]


def test_weights_that_are_swapped_for_an_evaluation_and_back_leave_no_trace():
    model, optimizer = started()
    with watch(model) as w:
        train(model, optimizer, 3)
        saved = checkpoint(model, optimizer)
        model.load_state_dict(network(seed=1).state_dict())
        restore(saved, model)
        train(model, optimizer, 1)
    assert (w.report().verdict, w.report().data["notes"]) == ("pass", [])


@pytest.mark.parametrize("change", ["more", "fewer", "another shape", "other groups"])
def test_a_new_optimizer_that_could_not_load_the_old_state_is_noted(change):
    model = network()
    with watch(model) as w:
        train(model, adamw(model[2] if change == "more" else model), 3)
        if change == "another shape":
            model[2] = torch.nn.Linear(29, 5)
        optimizer = adamw(model[2] if change in ("fewer", "other groups") else model)
        if change == "other groups":
            optimizer.add_param_group({"params": model[0].parameters()})
        train(model, optimizer, 3)
    w.report().assert_ok()
    assert "could not have loaded" in w.report().data["notes"][0]


def test_a_tensor_of_another_shape_starts_afresh_in_the_same_optimizer():
    model, optimizer = started()
    with watch(model) as w:
        train(model, optimizer, 3)
        model[2] = torch.nn.Linear(29, 5)
        optimizer.param_groups[0]["params"][2:] = model[2].parameters()
        train(model, optimizer, 3)
    w.report().assert_ok()


def test_a_blank_optimizer_on_unknown_weights_may_be_either():
    model, optimizer = started()
    with watch(model) as w:
        train(model, optimizer, 3)
        model.load_state_dict(network(seed=1).state_dict())
        train(model, adamw(model), 1)
    assert found(w) == [("inconclusive", NOT_LOADED, 4)]


@pytest.mark.parametrize(
    ("loads", "resets", "expected", "kind"),
    [
        (True, False, 4, None),
        (False, False, None, None),
        (False, False, 4, NOT_LOADED),
        (True, False, 7, "counter/unexpected"),
        (True, True, None, COUNTER),
    ],
)
def test_with_no_past_only_an_expected_step_shows_unloaded_state(loads, resets, expected, kind):
    saved, model = checkpoint(*started(4)), network(seed=1)
    optimizer = adamw(model)
    restore(saved, model, optimizer if loads else None)
    if resets:
        reset_counters(optimizer)
    with watch(model, expect_step=expected) as w:
        train(model, optimizer, 3)
    assert found(w) == ([("fail", kind, 1)] if kind else [])
    admits = "whether its state was loaded" in str(w.report().data["not_checked"])
    assert admits == (expected is None)


def test_changes_that_are_announced_pass_once():
    model, optimizer = started()
    with watch(model, every=1) as w:
        train(model, optimizer, 1)
        optimizer.state[model[0].bias]["exp_avg"] *= 0.5
        w.accept_state()
        train(model, optimizer, 1)
        optimizer = adamw(model)
        w.expect_step(0)
        train(model, optimizer, 2)
        w.report().assert_ok()
        optimizer.state.clear()
        train(model, optimizer, 1)
    assert found(w) == [("fail", NOT_LOADED, 5)]


def test_optimizers_that_take_turns_or_differ_in_class_are_no_resume():
    model, first = started()
    second = adamw(model)
    with watch(model) as w:
        for _ in range(3):
            train(model, first, 1)
            train(model, second, 1)
        train(model, torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9), 3)
    w.report().assert_ok()
    assert [entry["steps"] for entry in w.report().data["optimizers"]] == [6, 3]


def test_a_twin_from_the_same_seed_is_not_taken_for_a_resume():
    model, optimizer = started(0)
    with watch(model) as w:
        train(model, optimizer, 3)
        started(3)
    assert w.report().data["optimizers"][0]["steps"] == 3


def test_a_copy_is_let_go_when_the_watched_model_steps_again():
    model, optimizer = started()
    with watch(model) as w:
        train(model, optimizer, 3)
        other = network(seed=1)
        restore(checkpoint(model, optimizer), other)
        others = adamw(other)
        for _ in range(4):
            train(other, others, 1)
            train(model, optimizer, 1)
        train(other, adamw(other), 1)
    w.report().assert_ok()
    assert w.report().data["optimizers"][0]["steps"] == 3 + 1 + 4
    assert "steps of another AdamW" in str(w.report().data["not_checked"])
