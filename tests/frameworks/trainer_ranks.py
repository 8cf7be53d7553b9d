"""A run, a right resume and a wrong one, on two ranks: under torchrun, or else spawned."""

import json
import os
import sys
from pathlib import Path

import torch.distributed as dist
from lightning.pytorch.callbacks import ModelCheckpoint
from trainer_jobs import SAVED, STEPS, Module, edited, hf_trainer, lightning_trainer, loader
from truestep.callbacks import LightningWatch, TrainerWatch


def with_the_trainer(folder, rank):
    watch, checkpoint = TrainerWatch(), folder / f"checkpoint-{SAVED}"
    hf_trainer(folder, [watch], ddp_backend="gloo").train()
    hf_trainer(folder / "out", [watch], ddp_backend="gloo").train(str(checkpoint))
    if rank == 0:
        (checkpoint / "optimizer.pt").unlink()
    dist.barrier()
    hf_trainer(folder / "out", [watch], ddp_backend="gloo").train(str(checkpoint))
    return watch.reports


def with_lightning(folder, strategy, rank):
    watch, path = LightningWatch(), folder / "first.ckpt"

    def fit(batches, ckpt_path, *more):
        options = {"devices": 2, "strategy": strategy, "enable_checkpointing": bool(more)}
        trainer = lightning_trainer(folder, [watch, *more], batches, **options)
        trainer.fit(Module(), loader(), ckpt_path=ckpt_path)

    fit(STEPS, None, ModelCheckpoint(folder, "first"))
    fit(2 * STEPS, path)
    if rank == 0:
        edited(path, optimizer_states=[])
    if dist.is_initialized():
        dist.barrier()
    fit(2 * STEPS, path.with_suffix(".edited"))
    return watch.reports


if __name__ == "__main__":
    folder, name = Path(sys.argv[1]), os.environ.get("RANK", "parent")
    if name == "parent":
        reports = with_lightning(folder, "ddp_spawn", 0)
    else:
        reports = with_the_trainer(folder, int(name)) + with_lightning(folder, "ddp", int(name))
    (folder / f"{name}.json").write_text(json.dumps([report.data for report in reports]))
