"""What a step reuses from the last one must never show."""

import copy
import gc
import weakref

import pytest
import torch
from optim_runs import bits, give_gradients, make, params_of, run


def negated(tensor):
    tensor.data = tensor.data._neg_view()


def replace_the_last_option(group):
    del group["unused"]
    group["master_weights"] = True


CHANGES = {
    "lr": lambda group, state: group.update(lr=0.03),
    "lr to a tensor": lambda group, state: group.update(lr=torch.tensor(0.25)),
    "betas": lambda group, state: group.update(betas=(0.5, 0.75)),
    "a switch": lambda group, state: group.update(maximize=True),
    "a new option": lambda group, state: group.update(rounding="stochastic"),
    "a key but no value": lambda group, state: replace_the_last_option(group),
    "the order": lambda group, state: group["params"].reverse(),
    "a count": lambda group, state: state["step"].add_(5),
    "a state's memory": lambda group, state: state.update(exp_avg=state["exp_avg"] * 2),
    "a state's sign": lambda group, state: negated(state["exp_avg"]),
    "a parameter's sign": lambda group, state: negated(group["params"][0]),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_between_steps_acts_as_on_an_optimizer_that_reuses_nothing(change):
    def result(reuses):
        params = [torch.nn.Parameter(torch.ones(n, dtype=torch.bfloat16)) for n in (70, 5)]
        optimizer = make("AdamW", params)
        optimizer.param_groups[0]["unused"] = True
        run(optimizer)
        CHANGES[change](optimizer.param_groups[0], optimizer.state[params[0]])
        if not reuses:
            del optimizer._stepper
        return bits(run(optimizer, [4, 5]))

    assert result(True) == result(False)


@pytest.mark.parametrize("betas", [[0.5, 0.75], (torch.tensor(0.5), torch.tensor(0.75))])
def test_a_setting_that_changes_in_place_is_seen(betas):
    expected = run(make("AdamW", betas=(0.5, 0.75)))
    expected.param_groups[0]["betas"] = 0.25, 0.75
    optimizer = run(make("AdamW", betas=copy.deepcopy(betas)))
    own = optimizer.param_groups[0]["betas"]
    own.__setitem__(0, 0.25) if isinstance(own, list) else own[0].fill_(0.25)
    assert bits(run(optimizer, [4])) == bits(run(expected, [4]))


def test_no_gradient_or_replaced_state_is_kept_alive():
    optimizer = run(make("AdamW"))
    param = params_of(optimizer)[0]
    dropped = weakref.ref(param.grad), weakref.ref(optimizer.state[param].pop("exp_avg"))
    optimizer.zero_grad()
    gc.collect()
    assert [tensor() for tensor in dropped] == [None, None]


def test_a_copy_of_the_attributes_steps_as_the_original_does():
    optimizer = run(make("AdamW"))
    twin = object.__new__(type(optimizer))
    vars(twin).update(copy.deepcopy(vars(optimizer)))
    for one in optimizer, twin:
        give_gradients(params_of(one), 4)
        one.step()
    assert bits(twin) == bits(optimizer)
