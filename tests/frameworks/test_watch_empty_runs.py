"""watch on runs that stop training, or stop being judged, after a healthy start."""

import copy

import pytest
import torch
from torch import nn
from truestep import watch
from watched_job import adamw, loss_of, network, started, train


def assign(model):
    model.load_state_dict(copy.deepcopy(model.state_dict()), assign=True)


def new_head(model):
    model[2] = nn.Linear(29, 3)


@pytest.mark.parametrize("replace", [assign, new_head])
@pytest.mark.parametrize("clears", ["to None", "to zero", "the model's"])
def test_an_optimizer_whose_tensors_have_left_the_model(replace, clears):
    model, optimizer = started()
    with watch(model) as w:
        for step in range(6):
            if step == 4:
                replace(model)
            loss_of(model).backward()
            optimizer.step()
            (model if clears == "the model's" else optimizer).zero_grad(clears != "to zero")
    assert w.report().verdict == "inconclusive"
    assert "still holds the old tensors" in w.report().data["reason"]


def test_tensors_that_are_replaced_after_training_or_get_an_optimizer_are_no_alarm():
    model, optimizer = started()
    with watch(model) as w:
        train(model, optimizer, 3)
        new_head(model)
        second = torch.optim.SGD(model[2].parameters(), lr=0.1)
        for _ in range(3):
            train(model, optimizer, 1)
            second.step()
        w.report().assert_ok()
        assign(model)
    w.report().assert_ok()


def test_steps_without_any_gradient():
    model, optimizer = started()

    def idle(steps):
        optimizer.zero_grad()
        for _ in range(steps):
            optimizer.step()

    with watch(model) as w:
        train(model, optimizer, 3)
        idle(2)
        assert "training has stopped" in w.report().data["reason"]
        train(model, optimizer, 1)
        w.report().assert_ok()
        assert "2 steps with no gradient" in str(w.report().data["not_checked"])
        idle(9)
        train(model, optimizer, 1)
    assert (w.report().verdict, "most steps" in w.report().data["reason"]) == ("inconclusive", True)


def test_one_optimizer_may_rest_while_another_works():
    model, other = network(), network(seed=1)
    body, head, others = adamw(model[0]), adamw(model[2]), adamw(other)
    with watch(model) as w:
        for step in range(9):
            model[2].requires_grad_(step < 3).zero_grad()
            train(model, body, 1)
            head.step()
            others.step()
    w.report().assert_ok()


@pytest.mark.parametrize("where", ["weights", "state", "one sampled element"])
def test_a_run_that_becomes_nan(where):
    model, optimizer = started()
    with watch(model, every=3 if where == "one sampled element" else 100) as w:
        train(model, optimizer, 6)
        if where == "one sampled element":
            model[0].weight.register_hook(
                lambda g: g.put(torch.tensor(-2), torch.tensor(torch.nan))
            )
        elif where == "weights":
            model[2].bias.data.fill_(torch.nan)
        else:
            optimizer.state[model[2].bias]["exp_avg"].fill_(torch.nan)
            w.accept_state()
        train(model, optimizer, 1)
    (finding,) = w.report().data["findings"]
    assert (w.report().verdict, finding["kind"]) == ("inconclusive", "not a number")


def test_a_run_that_is_mostly_unjudged():
    model, optimizer = started()
    with watch(model, every=3) as w:
        train(model, optimizer, 3)
        for _ in range(6):
            for param in model.parameters():
                param.grad.fill_(torch.finfo().max ** 0.75)  # its square overflows
            optimizer.step()
    assert w.report().verdict == "inconclusive"
    assert "cannot be judged" in w.report().data["reason"]
