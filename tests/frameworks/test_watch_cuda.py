"""The watch on a GPU, and under a CUDA graph. The GPU kit runs this file too."""

import pytest
import torch
import truestep
import truestep.optim
from truestep.watching import watcher
from watched_job import ADAM, adamw, loss_of, network, skipping_its_tail, totals, train

needs_a_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
PATHS = [{}, {"foreach": False}, {"fused": True}, {"capturable": True}]


def weights_of(model):
    return [param.tolist() for param in model.parameters()]


@needs_a_gpu
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("options", PATHS, ids=str)
@pytest.mark.parametrize("module", [torch.optim, truestep.optim], ids=["torch", "truestep"])
def test_an_honest_job_passes_and_is_not_changed(module, options, dtype):
    def trained(model):
        train(model, module.AdamW(model.parameters(), lr=0.01, **options), 45)
        return weights_of(model)

    expected = trained(network().to("cuda", dtype))
    model = network().to("cuda", dtype)
    with truestep.watch(model, every=40) as watch:
        assert trained(model) == expected
    watch.report().assert_ok()
    assert totals(watch.report())["steps"] == 45


@needs_a_gpu
@pytest.mark.parametrize("module", [torch.optim, truestep.optim], ids=["torch", "truestep"])
def test_steps_that_gradscaler_skips_on_the_device_are_counted(module):
    model = network().cuda()
    optimizer = module.AdamW(model.parameters(), lr=0.01, fused=True)
    scaler = torch.amp.GradScaler()
    with truestep.watch(model, every=1) as watch:
        for t in range(9):
            optimizer.zero_grad()
            scaler.scale(loss_of(model) * (float("inf") if t in (0, 4) else 1)).backward()
            scaler.step(optimizer)
            scaler.update()
    watch.report().assert_ok()
    assert totals(watch.report())["skipped_steps"] == 2


@needs_a_gpu
def test_a_planted_fault_is_found(monkeypatch):
    monkeypatch.setattr(ADAM, "_fused_adam", skipping_its_tail(ADAM._fused_adam))
    model = network().cuda()
    with truestep.watch(model) as watch:
        train(model, adamw(model, fused=True), 4)
    assert watch.report().verdict == "fail"
    assert watch.report().data["first_outside"]["index"] == [28, 36]


def assert_it_admits_the_graph(report):
    assert report.verdict == "inconclusive"
    assert [finding["kind"] for finding in report.data["findings"]] == ["captured"]
    assert (totals(report)["steps"], totals(report)["outside"]) == (5, 0)


@needs_a_gpu
@pytest.mark.parametrize("module", [torch.optim, truestep.optim], ids=["torch", "truestep"])
def test_a_capture_survives_and_its_replays_raise_no_alarm(module):
    def trained(model):
        optimizer = module.AdamW(model.parameters(), lr=0.01, capturable=True)
        train(model, optimizer, 5)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            optimizer.step()
        for _ in range(3):
            graph.replay()
        train(model, optimizer, 2)
        return weights_of(model)

    expected = trained(network().cuda())
    model = network().cuda()
    with truestep.watch(model, every=1) as watch:
        assert trained(model) == expected
    assert_it_admits_the_graph(watch.report())


def test_a_capture_ends_the_watch_of_its_own_optimizer_alone(monkeypatch):
    model, other = network(), network(1)
    optimizer = adamw(model)
    with truestep.watch(model, every=1) as watch:
        train(model, optimizer, 5)
        with monkeypatch.context() as patch:
            patch.setattr(watcher, "is_capturing", lambda: True)
            train(other, adamw(other), 1)
            watch.report().assert_ok()
            train(model, optimizer, 3)
        train(model, optimizer, 2)
    assert_it_admits_the_graph(watch.report())
