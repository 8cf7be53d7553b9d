"""Run by torchrun. Each rank writes the reports that it gets, by scenario."""

import copy
import json
import sys
from pathlib import Path
from unittest import mock

import torch
import torch.distributed as dist
import truestep.optim
from processes import end_sharded_rank
from torch.distributed.checkpoint.state_dict import get_state_dict, set_state_dict
from torch.distributed.fsdp import fully_shard
from truestep import watch
from watched_job import ADAM, adamw, network, skipping_its_tail, train


def replicated():
    model = torch.nn.parallel.DistributedDataParallel(network())
    torch.manual_seed(dist.get_rank())
    return model


def sharded():
    model = fully_shard(network(), mesh=dist.init_device_mesh("cpu", (2,)))
    torch.manual_seed(dist.get_rank())
    return model


def watched(model, optimizer):
    with watch(model) as w:
        train(model, optimizer, 3)
    return w


def scenarios(rank):
    model = replicated()
    optimizer = adamw(model)
    with watch(model) as w:
        train(model, optimizer, 3)
        if rank == 0:
            yield "alone", w.report(timeout=0)
        yield "unmerged", w.report(merge=False)
        dist.barrier()
        yield "ddp", w.report()
        train(model, adamw(model) if rank == 1 else optimizer, 1)
        yield "ddp not loaded", w.report()
    with watch(model, every=7) as w:
        train(model, adamw(model), 20)
    yield "later windows", w.report()

    model = sharded()
    optimizer = adamw(model)
    with watch(model) as w:
        train(model, optimizer, 3)
        weights, state = copy.deepcopy(get_state_dict(model, optimizer))
        train(model, optimizer, 1)
        optimizer = adamw(model)
        set_state_dict(model, optimizer, model_state_dict=weights, optim_state_dict=state)
        train(model, optimizer, 1)
        yield "fsdp", w.report()
    with mock.patch.object(ADAM, "adam", skipping_its_tail(ADAM.adam) if rank else ADAM.adam):
        yield "fsdp faulty", watched(model, optimizer).report()
    yield "fsdp ours", watched(model, truestep.optim.AdamW(model.parameters())).report()
    w = watched(model, truestep.optim.AdagradScalar(model.parameters(), lr=0.1))
    yield "fsdp norm", w.report()
    dist.destroy_process_group()
    yield "too late", w.report()


if __name__ == "__main__":
    dist.init_process_group("gloo")
    rank = dist.get_rank()
    reports = {name: report.data for name, report in scenarios(rank)}
    Path(sys.argv[1], f"{rank}.json").write_text(json.dumps(reports))
    end_sharded_rank()
