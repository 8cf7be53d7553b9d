"""`resumed_at`: a watch that has seen nothing of the job before its checkpoint."""

import functools
import json

import optimi
import pytest
import schedulefree
import timm.optim
import torch
from truestep import InputError, optim, watch
from truestep.watching.checksums import checksum
from watched_job import adamw, checkpoint, found_in, network, restore, totals, train

LOST, STALE = ("fail", "state/not-loaded"), ("fail", "state/changed")
UNSURE = "inconclusive", "counter/unexpected"
OTHER_WEIGHTS, EARLIER = ("inconclusive", "state/other-weights"), "state/earlier-finding"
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
        train(model, optimizer, steps)
    return checkpoint(model, optimizer), json.loads(json.dumps(w.resume_info(job_step, optimizer)))


def resumed(kind, state, resumed_at, edit=lambda _: None, **options):
    model = network()
    optimizer = kind(model.parameters(), lr=0.01)
    restore(state, model, optimizer if state[1] else None)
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
    assert found_in(resumed(kind, (state[0], None), at)) == [LOST] * (name != "sgd")
    report = resumed(kind, (state[0], stale[1]), at)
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


def test_weights_that_are_not_the_checkpoints():
    (state, info), (stale, _) = saved(torch.optim.AdamW, 4), saved(torch.optim.AdamW, 2)
    assert found_in(resumed(torch.optim.AdamW, (stale[0], state[1]), info)) == [OTHER_WEIGHTS]
    report = resumed(torch.optim.AdamW, (stale[0], state[1]), 4)
    assert report.ok
    assert "(schedule, settings, state values, weights)" in " ".join(str(report).split())


def test_weights_that_are_overwritten_after_the_load():
    (state, info), model = saved(torch.optim.AdamW, 4), network()
    restore(state, model, optimizer := adamw(model))
    with watch(model, resumed_at=info) as w:
        model[0].reset_parameters()
        train(model, optimizer, 3)
    assert found_in(w.report()) == [OTHER_WEIGHTS]
    assert "were loaded, and something changed them" in w.report().diagnosis


def test_what_no_entry_covers_is_named():
    (state, info), model = saved(torch.optim.AdamW, 4), network()
    restore(state, model, optimizer := adamw(model))
    model.register_buffer("mean", torch.zeros(1))
    model.register_parameter("table", torch.nn.Parameter(torch.zeros(1), requires_grad=False))
    with watch(model, resumed_at=info) as w:
        train(model, optimizer, 3)
    unchecked = w.report().data["unchecked_in_the_resume"]
    assert unchecked == ["buffers", "frozen weights", "schedule"]


def test_settings_that_change_and_tensors_that_freeze_are_told_and_pass():
    (state, info), model = saved(torch.optim.AdamW, 4), network()
    restore(state, model, optimizer := adamw(model))
    optimizer.param_groups[0]["lr"] = 0.05
    model[0].bias.requires_grad_(False)
    with watch(model, resumed_at=info) as w:
        train(model, optimizer, 3)
    assert w.report().ok
    assert w.report().data["changed_at_the_resume"] == [
        "in AdamW (torch.adamw), lr went from 0.01 to 0.05, it trains 1 tensor fewer"
    ]
    assert resumed(torch.optim.AdamW, state, info).data["changed_at_the_resume"] == []


@pytest.mark.parametrize(("lost", "found"), [("weight", OTHER_WEIGHTS), ("exp_avg", STALE)])
def test_one_element_that_is_lost_shows(lost, found):
    state, info = saved(torch.optim.AdamW, 4)
    (state[0]["0.weight"] if lost == "weight" else state[1]["state"][0][lost])[1, 0] = 0
    assert found_in(resumed(torch.optim.AdamW, state, info)) == [found]


def test_a_checksum_is_of_the_values_alone():
    large = torch.randn(3, 1 << 21).bfloat16()
    assert checksum(large) == checksum(large.double().t().contiguous())
    assert checksum(large) == large.float().view(torch.int32).sum()


def test_a_counter_that_is_lost_with_the_groups():
    state, info = saved(optimi.AdamW, 4)
    state[1]["param_groups"] = optimi.AdamW(network().parameters(), 0.01).state_dict()[
        "param_groups"
    ]
    assert ("fail", "counter/reset") in found_in(resumed(optimi.AdamW, state, info))


def test_the_entry_of_a_wrapper_describes_the_optimizer_inside():
    def wrapped(parameters, lr):
        return timm.optim.Lookahead(torch.optim.AdamW(parameters, lr))

    (state, info), (stale, _) = saved(wrapped, 4), saved(wrapped, 2)
    assert found_in(resumed(wrapped, state, info)) == []
    assert found_in(resumed(wrapped, (stale[0], state[1]), info)) == [OTHER_WEIGHTS]


def test_state_that_loading_casts_to_the_dtype_of_the_weights():
    model = network().bfloat16()
    with watch(model) as w:
        train(model, optimizer := torch.optim.NAdam(model.parameters()), 2)
    info = w.resume_info(2, optimizer)
    restore(checkpoint(model, optimizer), model, optimizer)
    with watch(model, resumed_at=info) as w:
        train(model, optimizer, 1)
    assert ("fail", "state/cast-on-load") in found_in(w.report())


@pytest.mark.parametrize(
    ("watches_first", "loses_groups", "found"),
    [
        (False, False, []),
        (True, False, [OTHER_WEIGHTS]),
        (False, True, [("fail", "counter/reset")]),
    ],
)
def test_a_schedule_free_resume(watches_first, loses_groups, found):
    def job():
        return (model := network()), schedulefree.AdamWScheduleFree(model.parameters(), lr=0.01)

    (first := job())[1].train()
    with watch(first[0]) as w:
        train(*first, 4)
    first[1].eval()
    (weights, state), info, second = checkpoint(*first), w.resume_info(4, first[1]), job()
    if loses_groups:
        state["param_groups"] = second[1].state_dict()["param_groups"]
    if not watches_first:
        restore((weights, state), *second)
    with watch(second[0], resumed_at=info) as w:
        restore((weights, state), *second)
        second[1].train()
        train(*second, 3)
    assert found_in(w.report()) == found
    assert not watches_first or "Start the watch after" in " ".join(str(w.report()).split())


@pytest.mark.parametrize("watches_first", [True, False])
def test_a_forward_pass_may_move_the_weights_and_a_load_may_follow_the_watch(watches_first):
    def embedding():
        torch.manual_seed(0)
        model = torch.nn.Embedding(3, 5, max_norm=None if watches_first else 0.5)
        return model, adamw(model)

    def step(model, optimizer):
        optimizer.zero_grad()
        (model(torch.arange(3)) * -model.weight.detach()).sum().backward()
        optimizer.step()

    with watch((job := embedding())[0]) as w:
        step(*job)
        step(*job)
    state, info, job = checkpoint(*job), w.resume_info(2, job[1]), embedding()
    if not watches_first:
        restore(state, *job)
    with watch(job[0], resumed_at=info) as w:
        restore(state, *job)
        for _ in range(3):
            step(*job)
    w.report().assert_ok()


def test_parameters_in_another_order_get_each_others_state():
    def job(order):
        torch.manual_seed(0)
        model = torch.nn.Sequential(*(torch.nn.Linear(37, 37, bias=False) for _ in range(2)))
        return model, torch.optim.AdamW(list(model.parameters())[::order])

    with watch((first := job(1))[0]) as w:
        train(*first, 2)
    restore(checkpoint(*first), *(second := job(-1)))
    with watch(second[0], resumed_at=w.resume_info(2, first[1])) as w:
        train(*second, 1)
    assert found_in(w.report()) == [STALE]
    assert "each other's" in w.report().diagnosis


@pytest.mark.parametrize("steps", [0, 2])
@pytest.mark.parametrize("allow", [[], [LOST[1]]])
def test_a_checkpoint_saved_after_a_loss_of_state_does_not_hide_it(steps, allow):
    (state, info), model = saved(torch.optim.AdamW, 4), network()
    restore(state, model)
    with watch(model, resumed_at=info, allow=allow) as w:
        train(model, optimizer := adamw(model), steps)
    later = checkpoint(model, optimizer), w.resume_info(4 + steps, optimizer)
    found = [LOST] if steps == 0 else [("fail", EARLIER)] * (not allow)
    assert found_in(resumed(torch.optim.AdamW, *later)) == found
    resumed(torch.optim.AdamW, *later, allow=[LOST[1]]).assert_ok()


def test_a_loop_can_stop_at_a_failure_and_only_at_one():
    state, info = saved(torch.optim.AdamW, 4)
    restore(state, model := network())
    with (
        watch(model, resumed_at=info) as strict,
        watch(model, resumed_at=info, allow=[LOST[1]]) as lenient,
    ):
        strict.raise_on_failure()
        train(model, adamw(model), 1)
        lenient.raise_on_failure()
        with pytest.raises(AssertionError, match=LOST[1]):
            strict.raise_on_failure()


def test_a_loop_can_stop_at_a_doubt_too():
    (state, info), model = saved(torch.optim.AdamW, 4), network()
    (optimizer := adamw(model)).load_state_dict(state[1])
    with watch(model, resumed_at=info) as w:
        train(model, optimizer, 1)
        w.raise_on_failure()
        with pytest.raises(AssertionError, match="state/other-weights"):
            w.raise_on_failure(or_doubt=True)


@pytest.mark.parametrize("is_loaded", [True, False])
@pytest.mark.parametrize("is_shown", [True, False])
def test_a_plain_loops_scheduler(is_loaded, is_shown):
    def job(steps, state=None):
        model = network()
        optimizer = adamw(model)
        scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: 1 / (1 + step))
        shown = scheduler if is_shown else None
        if state:
            restore(state[0], model, optimizer)
        with watch(model, scheduler=shown, resumed_at=state[2] if state else 0) as w:
            if state and is_loaded:
                scheduler.load_state_dict(state[1])
            for _ in range(steps):
                train(model, optimizer, 1)
                scheduler.step()
        info = json.loads(json.dumps(w.resume_info(steps, optimizer)))
        return w.report(), (checkpoint(model, optimizer), scheduler.state_dict(), info)

    report, _ = job(3, job(4)[1])
    lost = is_shown and not is_loaded
    assert found_in(report) == [("fail", "setting/schedule-not-loaded")] * lost
    assert ("scheduler=" in str(report)) == (not is_shown)


@pytest.mark.parametrize("is_left_behind", [True, False])
def test_a_scheduler_that_is_left_on_a_replaced_optimizer(is_left_behind):
    (state, info), model = saved(torch.optim.AdamW, 4), network()
    optimizer = adamw(model)
    driven = adamw(model) if is_left_behind else optimizer
    scheduler = torch.optim.lr_scheduler.ConstantLR(driven, 1)
    restore(state, model, optimizer)
    scheduler.last_epoch = 4
    with watch(model, scheduler=scheduler, resumed_at=info) as w:
        train(model, optimizer, 3)
    stray = "inconclusive", "setting/schedule-not-loaded"
    assert found_in(w.report()) == [stray] * is_left_behind


@pytest.mark.parametrize("mistake", [None, "built after the load"])
@pytest.mark.parametrize("loads_first", [True, False])
def test_a_loop_that_steps_its_scheduler_first(mistake, loads_first):
    def schedule(optimizer):
        return torch.optim.lr_scheduler.LinearLR(optimizer, 0.1, total_iters=9)

    model = network()
    scheduler = schedule(optimizer := adamw(model))
    with watch(model, scheduler=scheduler) as w:
        train(model, optimizer, 2)
        scheduler.step()
    state, position = checkpoint(model, optimizer), scheduler.state_dict()
    info = w.resume_info(2, optimizer)

    scheduler = schedule(optimizer := adamw(model := network()))
    restore(state, model, optimizer)
    scheduler = schedule(optimizer) if mistake else scheduler
    if loads_first:
        scheduler.load_state_dict(position)
    with watch(model, scheduler=scheduler, resumed_at=info) as w:
        scheduler.load_state_dict(position)
        if not mistake:
            scheduler.step()
        train(model, optimizer, 3)
    assert found_in(w.report()) == [("inconclusive", "setting/schedule-not-loaded")] * bool(mistake)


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
