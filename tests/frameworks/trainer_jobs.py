"""Tiny jobs under the Hugging Face Trainer and Lightning. As a script, it saves a checkpoint of
each, for another process to resume."""

import functools
import os
import sys
from pathlib import Path

import torch
from torch import nn
from truestep import callbacks
from watched_job import loss_of, network

os.environ["HF_HUB_OFFLINE"] = "1"

import accelerate
import lightning.pytorch
import pytorch_lightning
import transformers

STEPS, SAVED = 8, 4
TOKENS = torch.randint(32, (64, 8), generator=torch.Generator().manual_seed(0))
PACKAGES = {"lightning": lightning.pytorch, "pytorch_lightning": pytorch_lightning}


def tiny_gpt2():
    torch.manual_seed(0)
    sizes = {"vocab_size": 32, "n_positions": 8, "n_embd": 8, "n_layer": 1, "n_head": 1}
    config = transformers.GPT2Config(**sizes, bos_token_id=0, eos_token_id=0)
    return transformers.GPT2LMHeadModel(config)


def hf_trainer(folder, watches, *, model=None, optimizer=None, overflows=None, **arguments):
    """With `overflows`, a GradScaler skips those steps."""

    class Trainer(transformers.Trainer):
        def compute_loss(self, *given, **options):
            loss = super().compute_loss(*given, **options)
            return loss * torch.inf if self.state.global_step in (overflows or ()) else loss

    accelerate.state.AcceleratorState._reset_state(reset_partial_state=True)
    model = model or tiny_gpt2()
    usual = {"max_steps": STEPS, "save_steps": 2, "warmup_steps": 2, "learning_rate": 0.01}
    usual |= {"per_device_train_batch_size": 2, "use_cpu": True, "disable_tqdm": True}
    data = [{"input_ids": row, "labels": row} for row in TOKENS]
    trainer = Trainer(
        model,
        transformers.TrainingArguments(str(folder), **usual | arguments),
        train_dataset=data,
        eval_dataset=data[:2],
        optimizers=(optimizer and optimizer(model.parameters(), lr=0.01), None),
        callbacks=list(watches),
    )
    if overflows is not None:  # Accelerate makes one only for a GPU
        accelerator = trainer.accelerator
        accelerator.scaler, accelerator.native_amp = torch.amp.GradScaler("cpu"), True
        accelerator.state._mixed_precision = "fp16"
    return trainer


class Learner:
    """With `second_from`, another optimizer steps a second network from that batch on."""

    def __init__(self, optimizer=torch.optim.AdamW, overflows=(), second_from=None, crash_at=None):
        super().__init__()
        self.nets = nn.ModuleList(network(seed) for seed in range(1 + (second_from is not None)))
        self.kind, self.overflows = optimizer, overflows
        self.second_from, self.crash_at = second_from, crash_at
        self.automatic_optimization = second_from is None
        self.lr = 0.01

    def training_step(self, *_):
        batch = self.trainer.fit_loop.total_batch_idx
        if batch == self.crash_at:
            raise ZeroDivisionError
        if self.automatic_optimization:
            return loss_of(self.nets[0]) * (torch.inf if batch in self.overflows else 1)
        pairs = list(zip(self.nets, self.optimizers(), strict=True))
        for net, optimizer in pairs[: 1 + (batch >= self.second_from)]:
            optimizer.zero_grad()
            self.manual_backward(loss_of(net))
            optimizer.step()
        return None

    def configure_optimizers(self):
        optimizers = [self.kind(net.parameters(), lr=self.lr) for net in self.nets]
        if not self.automatic_optimization:
            return optimizers
        warm_up = torch.optim.lr_scheduler.LinearLR(optimizers[0], 0.1, total_iters=STEPS)
        return optimizers, [{"scheduler": warm_up, "interval": "step"}]


class Module(Learner, lightning.pytorch.LightningModule):
    pass


class ModuleOfTheOlderName(Learner, pytorch_lightning.LightningModule):
    pass


def lightning_trainer(folder, watches, batches, package="lightning", scales=False, **arguments):
    """An epoch is two batches."""
    library = PACKAGES[package]
    if scales:
        scaler = torch.amp.GradScaler("cpu")
        arguments["plugins"] = [library.plugins.MixedPrecision("16-mixed", "cpu", scaler)]
    quiet = ("logger", "enable_checkpointing", "enable_progress_bar", "enable_model_summary")
    trainer = library.Trainer(
        accelerator="cpu",
        default_root_dir=folder,
        max_epochs=batches // 2,
        callbacks=list(watches),
        **dict.fromkeys(quiet, False) | arguments,
    )
    return trainer


def loader():
    return torch.utils.data.DataLoader([0, 1])


def fit(folder, watches, batches, ckpt_path=None, module=None, package="lightning", **arguments):
    """`module` has the arguments of a Learner. Returns the checkpoint of the end."""
    module = module or {}
    scales = "overflows" in module
    trainer = lightning_trainer(folder, watches, batches, package, scales, **arguments)
    kind = Module if package == "lightning" else ModuleOfTheOlderName
    trainer.fit(kind(**module), loader(), ckpt_path=ckpt_path)
    trainer.save_checkpoint(path := Path(folder, f"{package}-{batches}.ckpt"))
    return path


def edited(path, **entries):
    """A copy of a Lightning checkpoint. None removes an entry."""
    checkpoint = {k: v for k, v in (torch.load(path) | entries).items() if v is not None}
    torch.save(checkpoint, copy := Path(path).with_suffix(".edited"))
    return copy


momentum_sgd = functools.partial(torch.optim.SGD, momentum=0.9)

if __name__ == "__main__":
    hf_trainer(sys.argv[1], [callbacks.TrainerWatch()]).train()
    for name in PACKAGES:
        for batches in (2, SAVED):
            fit(sys.argv[1], [callbacks.LightningWatch()], batches, package=name)
