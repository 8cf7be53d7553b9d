"""When watch samples."""

import pytest
import torch
from truestep import watch
from truestep.watching.pieces import Placement, whole_piece
from truestep.watching.schedule import is_in_a_window
from watched_job import ADAM, started, totals, train


@pytest.mark.parametrize("every", [4, 10, 64, 100])
def test_every_phase_of_every_period_is_sampled_at_the_cost_that_was_asked_for(every):
    blocks = 1500
    sampled = [step for step in range(blocks * every) if is_in_a_window(step, every)]
    assert sampled[:3] == [0, 1, 2]
    assert 2 * blocks < len(sampled) <= 3 * blocks
    for period in *range(1, 130), every * 2, every * 3:
        assert len({step % period for step in sampled}) == period


def test_each_place_is_sampled_at_each_phase():
    param = torch.zeros(6 * 256)
    whole = whole_piece("x", param)
    steps = [step for step in range(10_000) if is_in_a_window(step, 10)]
    seen = {
        (step % 10, Placement(step // 10, set(), {"x"}).pieces(whole, param, None)[0].start)
        for step in steps
    }
    assert len(seen) == 10 * 5


@pytest.mark.parametrize("period", [5, 10])
def test_a_fault_whose_period_divides_every_is_found(monkeypatch, period):
    kernel = ADAM.adam

    def stalls(*arguments, **options):
        is_due = (arguments[5][0] + 1) % period == 0
        kernel(*arguments, **options | ({"lr": 0.0} if is_due else {}))

    model, optimizer = started(0)
    monkeypatch.setattr(ADAM, "adam", stalls)
    with watch(model, every=10) as w:
        train(model, optimizer, 60)
    assert w.report().verdict == "fail"
    assert w.report().data["first_outside"]["step"] % period == 0
    assert totals(w.report())["sampled_steps"] <= 18
