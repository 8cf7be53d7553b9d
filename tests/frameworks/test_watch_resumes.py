"""`resumed_at`: a watch that has seen nothing of the job before its checkpoint."""

import functools
import json

import pytest
import torch
from truestep import InputError, optim, watch
from watched_job import adamw, checkpoint, found_in, network, restore, totals, train

LOST, STALE = ("fail", "state/not-loaded"), ("fail", "state/changed")
UNSURE = "inconclusive", "counter/unexpected"
KINDS = {
    "adamw": torch.optim.AdamW,
    "adagrad": functools.partial(torch.optim.Adagrad, initial_accumulator_value=0.1),
    "momentum": functools.partial(torch.optim.SGD, momentum=0.9),
    "lion": optim.Lion,
    "sgd": torch.optim.SGD,
}


def saved(kind, steps, job_step=4):
    model = network()
    optimizer = kind(model.parameters(), lr=0.01)
    with watch(model, every=1000) as w:
        pass
    train(model, optimizer, steps)
    return checkpoint(model, optimizer), json.loads(json.dumps(w.resume_info(job_step, optimizer)))


def resumed(kind, state, resumed_at, edit=lambda _: None, **options):
    model = network()
    optimizer = kind(model.parameters(), lr=0.01)
    if state is not None:
        restore(state, model, optimizer)
    edit(optimizer)
    with watch(model, resumed_at=resumed_at, **options) as w:
        train(model, optimizer, 3)
    return w.report()


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("has_info", [True, False])
def test_right_missing_and_stale_state(name, has_info):
    kind = KINDS[name]
    (state, info), (stale, _) = saved(kind, 4), saved(kind, 2)
    at = info if has_info else 4
    resumed(kind, state, at).assert_ok()
    assert found_in(resumed(kind, None, at)) == [LOST] * (name != "sgd")
    report = resumed(kind, stale, at)
    counts = any("step" in one for one in state[1]["state"].values())
    if name != "sgd" and (has_info or counts):
        assert found_in(report) == [STALE if has_info else UNSURE]
    else:  # only the info can say that the resume is correct
        assert (found_in(report), totals(report)["resumes"]) == ([], has_info)


@pytest.mark.parametrize("steps", [0, 3])
def test_only_the_info_tells_skipped_steps_from_stale_state(steps):
    state, info = saved(torch.optim.AdamW, steps)
    resumed(torch.optim.AdamW, state, info).assert_ok()
    assert not resumed(torch.optim.AdamW, state, 4)
    resumed(torch.optim.AdamW, state, 4, expect_step=steps).assert_ok()


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda states: states.popitem(), "state/not-loaded"),
        (lambda states: [one["step"].zero_() for one in states.values()], "counter/reset"),
        (lambda states: [one["step"].add_(1) for one in states.values()], "counter/moved"),
        (lambda states: [one["exp_avg"].zero_() for one in states.values()], "state/changed"),
    ],
)
def test_state_that_was_loaded_in_part(edit, cause):
    state, info = saved(torch.optim.AdamW, 4)
    report = resumed(torch.optim.AdamW, state, info, lambda optimizer: edit(optimizer.state))
    assert found_in(report) == [("fail", cause)]


def test_a_compiled_model_has_the_same_tensors():
    state, info = saved(torch.optim.AdamW, 3)
    model = network()
    restore(state, model, optimizer := adamw(model))
    with watch(torch.nn.ModuleDict({"_orig_mod": model}), resumed_at=info) as w:
        train(model, optimizer, 3)
    w.report().assert_ok()


def test_an_optimizer_that_joins_a_resumed_job_is_no_failure():
    (state, _), model, other = saved(torch.optim.AdamW, 4), network(), network(1)
    restore(state, model, optimizer := adamw(model))
    with watch(torch.nn.ModuleList([model, other]), resumed_at=4) as w:
        train(model, optimizer, 3)
        train(other, adamw(other), 3)
    assert found_in(w.report()) == [("inconclusive", "state/not-loaded")]


@pytest.mark.parametrize("resumed_at", [-1, 2.5, "4", {"step": 4}, {"optimizers": [1]}])
def test_what_is_no_step(resumed_at):
    with pytest.raises(InputError, match="resumed_at"):
        watch(network(), resumed_at=resumed_at)
