"""watch on runs that stop training, or stop being judged, after a healthy start."""

import copy

import pytest
import torch
from torch import nn
from truestep import watch
from watched_job import adamw, loss_of, network, started, totals, train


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


def test_one_small_tensor_that_was_never_judged_is_no_pass():
    model = nn.ModuleList([network(), nn.Embedding(3, 2, sparse=True)])
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    with watch(model) as w:
        for _ in range(3):
            optimizer.zero_grad()
            (loss_of(model[0]) + model[1](torch.tensor(1)).sum()).backward()
            optimizer.step()
    assert w.report().verdict == "inconclusive"
    assert totals(w.report())["unresolved_tensors"] == ["1.weight"]


@pytest.mark.parametrize("scale", [1e-20, 0])
def test_a_tensor_whose_gradient_does_no_work_until_later(scale):
    """Weight decay moves it all the same. It is listed, as one without a gradient is."""
    model = network()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, weight_decay=0.1)
    with watch(model) as w:
        with model[2].bias.register_hook(lambda grad: grad * scale):
            train(model, optimizer, 3)
        report = w.report()
        assert (report.verdict, totals(report)["unresolved_tensors"]) == ("pass", ["2.bias"])
        assert report.data["reason"].endswith("no visible work in 1 tensor")
        assert "'2.bias'" in report.data["not_checked"][0]
        train(model, optimizer, 6)
    assert (w.report().verdict, totals(w.report())["unresolved_tensors"]) == ("pass", [])


def test_tensors_that_work_in_different_windows_add_up_to_a_pass():
    model = network()
    with watch(model, every=3) as w:
        for quiet in model[0].bias, model[2].bias:
            with quiet.register_hook(lambda grad: grad * 1e-20):
                train(model, torch.optim.SGD(model.parameters(), lr=0.1), 3)
            left_out = totals(w.report())["unresolved_tensors"]
            assert left_out == ([] if quiet is model[2].bias else ["0.bias"])


@pytest.mark.parametrize(("frozen", "verdict"), [(1, "pass"), (3, "inconclusive")])
def test_a_group_at_lr_0_is_left_out_unless_it_is_most_of_the_model(frozen, verdict):
    model = network()
    params = sorted(model.parameters(), key=torch.numel)
    still, moving = (params[:1], params[1:]) if frozen == 1 else (params[1:], params[:1])
    groups = [{"params": still, "lr": 0}, {"params": moving}]
    with watch(model) as w:
        train(model, torch.optim.AdamW(groups), 3)
    assert (w.report().verdict, len(totals(w.report())["unresolved_tensors"])) == (verdict, frozen)


def test_zero_gradients_everywhere_are_no_pass():
    model, _ = started()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, weight_decay=0.1)
    with watch(model) as w:
        for _ in range(5):
            optimizer.zero_grad(set_to_none=False)
            optimizer.step()
    assert (w.report().verdict, len(totals(w.report())["unresolved_tensors"])) == (
        "inconclusive",
        4,
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_the_one_row_of_an_embedding_that_has_a_gradient_is_found(sign):
    table = nn.Embedding(1000, 8)
    optimizer = adamw(table)
    with watch(table) as w:
        for _ in range(3):
            optimizer.zero_grad()
            (sign * table(torch.tensor(500))).sum().backward()
            optimizer.step()
    w.report().assert_ok()


def test_an_empty_tensor_needs_no_judging():
    params = nn.ParameterList([torch.ones(5), torch.ones(0)])
    optimizer = adamw(params)
    with watch(params) as w:
        sum(param.sum() for param in params).backward()
        optimizer.step()
    w.report().assert_ok()


def test_a_pass_names_its_hazards_in_the_first_line():
    params = nn.ParameterList([torch.tensor([1e-3] * 10 + [1.0] * 30, dtype=torch.bfloat16)])
    optimizer = adamw(params, lr=1e-3, fused=True)
    with watch(params) as w:
        params[0].sum().backward()
        for _ in range(3):
            optimizer.step()
    report = w.report()
    report.assert_ok()
    assert report.data["hazards"][0]["name"] in str(report).splitlines()[0]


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
