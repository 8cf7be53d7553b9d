"""state_dicts, between truestep.optim's classes and PyTorch's."""

import copy
import io
import pickle

import pytest
import torch
from optim_runs import CASES, IN_PYTORCH, Trace, bits, bits_of, new_params, params_of, run
from truestep import optim
from truestep.errors import InputError


def through_a_file(state_dict):
    file = io.BytesIO()
    torch.save(state_dict, file)
    file.seek(0)
    return torch.load(file, weights_only=True)


def resumed(optimizer, cls, **arguments):
    """On copies of the parameters."""
    params = [torch.nn.Parameter(param.detach().clone()) for param in params_of(optimizer)]
    new = cls(params, **arguments)
    new.load_state_dict(through_a_file(optimizer.state_dict()))
    return new


@pytest.mark.parametrize(
    ("dtype", "storage"),
    [
        (torch.float32, {}),
        (torch.float32, {"state_dtype": torch.bfloat16, "rounding": "stochastic", "seed": 3}),
        (torch.bfloat16, {"state_dtype": torch.float32, "master_weights": True}),
        (torch.bfloat16, {}),
        (torch.float16, {}),
    ],
    ids=["plain", "narrow", "wide", "bfloat16", "float16"],
)
@pytest.mark.parametrize("name", CASES)
def test_a_run_resumes_bit_for_bit_in_an_optimizer_with_other_settings(name, dtype, storage):
    cls = getattr(optim, name)
    first = run(cls(new_params(dtype), **CASES[name], **storage))
    second = resumed(first, cls, lr=7)
    assert bits(run(second, [4, 5])) == bits(run(first, [4, 5]))


@pytest.mark.parametrize(
    "libraries", [(optim, torch.optim), (torch.optim, optim)], ids=["to", "from"]
)
@pytest.mark.parametrize("name", IN_PYTORCH)
def test_a_run_passes_to_and_from_pytorch(truestep, tmp_path, name, libraries):
    params = new_params()
    first = getattr(libraries[0], name)(params, **CASES[name])
    trace = Trace(params).run(first, [1, 2, 3])
    second = getattr(libraries[1], name)(params)
    second.load_state_dict(through_a_file(first.state_dict()))
    assert bits(second) == bits(first)
    file = trace.run(second, [4, 5, 6]).save(tmp_path / "run.safetensors")
    ours = first if libraries[0] is optim else second
    assert truestep.check(file, ours.rule(ours.param_groups[0]))["verdict"] == "pass"


def test_a_fused_checkpoint_loads():
    theirs = run(torch.optim.AdamW(new_params(), fused=True))
    ours = resumed(theirs, optim.AdamW)
    assert bits(ours) == bits(theirs)
    assert run(ours, [4]).state_dict()["state"][0]["step"] == 4


def test_float32_state_is_not_rounded_for_16_bit_parameters():
    theirs = run(torch.optim.AdamW(new_params()))
    ours = optim.AdamW(new_params(torch.bfloat16))
    ours.load_state_dict(theirs.state_dict())
    for found, expected in zip(bits(ours), bits(theirs), strict=True):
        assert found | {"param": None} == expected | {"param": None}
    assert "state=float32" in run(ours).rule(ours.param_groups[0])


def test_bfloat16_state_comes_back_from_pytorch_unchanged():
    ours = run(optim.AdamW(new_params(), state_dtype=torch.bfloat16, seed=1))
    assert bits(resumed(resumed(ours, torch.optim.AdamW), optim.AdamW)) == bits(ours)


def test_a_state_dtype_that_was_asked_for_outlasts_pytorchs_checkpoint():
    theirs = run(torch.optim.AdamW(new_params()))
    ours = resumed(theirs, optim.AdamW, state_dtype=torch.bfloat16)
    saved, loaded = (x.state_dict()["state"][0]["exp_avg"] for x in (theirs, ours))
    assert bits_of(loaded) == bits_of(saved.bfloat16())


def test_a_master_that_pytorch_left_behind_is_not_used():
    ours = run(optim.AdamW(new_params(torch.bfloat16), lr=0.1, master_weights=True))
    back = resumed(run(resumed(ours, torch.optim.AdamW)), optim.AdamW)
    before = [tensor["param"] for tensor in bits(back)]
    back.param_groups[0]["lr"] = 0
    assert [tensor["param"] for tensor in bits(run(back))] == before


def test_float64_state_is_not_rounded_in_silence():
    with pytest.warns(UserWarning, match="float64 state is rounded"):
        optim.Adam(new_params()).load_state_dict(
            run(torch.optim.Adam(new_params(torch.float64))).state_dict()
        )


def test_an_old_checkpoint_has_ints_for_counts_and_fewer_keys():
    first = run(optim.AdamW(new_params()))
    saved = through_a_file(first.state_dict())
    for state in saved["state"].values():
        state["step"] = int(state["step"])
    kept = "params", "lr", "betas", "eps", "weight_decay", "amsgrad"
    saved["param_groups"] = [{key: saved["param_groups"][0][key] for key in kept}]
    second = optim.AdamW(copy.deepcopy(params_of(first)), maximize=True)
    second.load_state_dict(saved)
    assert bits(run(second, [4])) == bits(run(first, [4]))


def test_the_count_goes_on_past_float32s_last_odd_number():
    optimizer = run(optim.AdamW(new_params()))
    state = optimizer.state[params_of(optimizer)[0]]
    state["step"].fill_(2**24 - 1)
    run(optimizer, [1, 2, 3, 4])
    assert state["step"].item() == 2**24 + 3


def test_loading_copies_the_state_and_runs_the_hooks():
    source = run(optim.AdamW(new_params()))
    before = bits(source)
    optimizer, seen = optim.AdamW(new_params()), []
    optimizer.register_load_state_dict_pre_hook(lambda _, given: seen.append(len(given["state"])))
    optimizer.register_load_state_dict_post_hook(lambda loaded: seen.append(len(loaded.state)))
    optimizer.load_state_dict(source.state_dict())
    run(optimizer)
    assert seen == [3, 3]
    assert bits(source) == before


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_an_optimizer_can_be_copied_and_pickled(duplicate):
    first = run(optim.Adamix(new_params(torch.bfloat16), lr=0.1, rounding="stochastic"))
    second = duplicate(first)
    assert bits(run(second, [4])) == bits(run(first, [4]))


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda d: d.pop("state"), "has the keys 'state' and 'param_groups'"),
        (lambda d: d["param_groups"][0]["params"].pop(), r"have \[2\] parameters"),
        (lambda d: d["param_groups"][0].pop("betas"), "no 'betas': is it another class's"),
        (lambda d: d["param_groups"][0].update(lr=-1), "lr"),
        (lambda d: d["state"][1].update(exp_avg=torch.ones(5)), "exp_avg of parameter 1 has shape"),
        (lambda d: d["state"][1].update(exp_avg=[1.0]), "is a list, not a tensor"),
        (lambda d: d["state"][1].update(exp_avg=torch.ones(67).byte()), "is torch.uint8"),
        (lambda d: d["state"][2].update(step=1.5), "step count of parameter 2 is 1.5"),
    ],
)
def test_a_bad_checkpoint_is_refused_and_changes_nothing(spoil, words):
    saved = through_a_file(run(torch.optim.AdamW(new_params(), lr=0.5)).state_dict())
    spoil(saved)
    optimizer = run(optim.AdamW(new_params()), [1])
    before = bits(optimizer), optimizer.state_dict()["param_groups"]
    with pytest.raises(InputError, match=words):
        optimizer.load_state_dict(saved)
    assert (bits(optimizer), optimizer.state_dict()["param_groups"]) == before


@pytest.mark.parametrize(("version", "cases"), [(1, 9), (2, 3)])
def test_a_stored_checkpoint_goes_on_with_the_same_bits(root, version, cases):
    stored = torch.load(root / f"tests/stored/checkpoints-{version}.pt")
    assert len(stored) == cases
    for case in stored:
        param = case["param"].clone().requires_grad_()
        optimizer = getattr(optim, case["class"])([param])
        optimizer.load_state_dict(case["state_dict"])
        param.grad = case["grad"]
        optimizer.step()
        assert torch.equal(param, case["next"]), case["class"]
