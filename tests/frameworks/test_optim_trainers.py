"""Changing only the import, a model trains as with torch.optim under the usual trainers.

The last bits of a step may differ, and training would amplify that. So each run is watched, which
holds every step to the rule on the gradient that it was given, and the two runs must agree exactly
in what the trainer does: which steps it takes, and at which lr.
"""

import contextlib
import os

import pytest
import torch
import truestep
from truestep import optim

os.environ["HF_HUB_OFFLINE"] = "1"

STEPS, OVERFLOW, RESUME, CLIP = 6, 2, 4, 2.0**-6
PRECISIONS = "no", "bf16", "fp16"
TOKENS = torch.randint(32, (2 * STEPS, 8), generator=torch.Generator().manual_seed(0))


class Job:
    """What one library's AdamW is given, and does."""

    def __init__(self, library, precision, folder):
        self.library, self.precision, self.folder = library, precision, folder
        self.steps, self.norms, self.watches = [], [], contextlib.ExitStack()
        self.reports = []

    def optimizer_for(self, model):
        optimizer = self.library.AdamW(model.parameters(), lr=0.01)
        optimizer.register_step_post_hook(self._record)
        self.reports.append(self.watches.enter_context(truestep.watch(model, every=1)).report)
        self.model = model
        return optimizer, torch.optim.lr_scheduler.LambdaLR(optimizer, lambda t: 1 / (1 + t))

    def _record(self, optimizer, *_):
        group = optimizer.param_groups[0]
        self.steps.append((optimizer.state[group["params"][0]]["step"].item(), group["lr"]))
        self.norms.append(torch.cat([p.grad.flatten() for p in group["params"]]).norm().item())

    def spoiled(self, loss, batch_number):
        return loss * torch.inf if self.precision == "fp16" and batch_number == OVERFLOW else loss

    def scaler(self):
        return torch.amp.GradScaler("cpu", init_scale=256)

    def give_a_scaler(self, accelerator):
        """Accelerate makes one only for a GPU."""
        if self.precision == "fp16":
            accelerator.scaler, accelerator.native_amp = self.scaler(), True
            accelerator.state._mixed_precision = "fp16"


def small_model():
    torch.manual_seed(0)
    return torch.nn.Sequential(torch.nn.Embedding(32, 8), torch.nn.Linear(8, 32))


def loss_of(model, tokens):
    return torch.nn.functional.cross_entropy(model(tokens).float().mT, tokens.roll(1, 1))


def forget_accelerates_state():
    import accelerate

    accelerate.state.AcceleratorState._reset_state(reset_partial_state=True)


def with_accelerate(job, first, last):
    import accelerate

    forget_accelerates_state()
    mixed = "bf16" if job.precision == "bf16" else "no"
    accelerator = accelerate.Accelerator(cpu=True, mixed_precision=mixed)
    job.give_a_scaler(accelerator)
    model = small_model()
    model, optimizer, schedule = accelerator.prepare(model, *job.optimizer_for(model))
    if first:
        accelerator.load_state(job.folder)
    for t in range(first, last):
        accelerator.backward(job.spoiled(loss_of(model, TOKENS[2 * t : 2 * t + 2]), t))
        accelerator.clip_grad_norm_(model.parameters(), CLIP)
        optimizer.step()
        assert optimizer.step_was_skipped == (job.precision == "fp16" and t == OVERFLOW)
        schedule.step()
        optimizer.zero_grad()
    accelerator.save_state(job.folder)


def with_lightning(job, first, last):
    import lightning
    from lightning.pytorch.plugins import MixedPrecision

    class Module(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.net = small_model()

        def training_step(self, *_):
            t = self.current_epoch
            return job.spoiled(loss_of(self.net, TOKENS[2 * t : 2 * t + 2]), t)

        def configure_optimizers(self):
            optimizer, schedule = job.optimizer_for(self.net)
            return [optimizer], [schedule]

    plugins = {
        "no": [],
        "bf16": [MixedPrecision("bf16-mixed", "cpu")],
        "fp16": [MixedPrecision("16-mixed", "cpu", job.scaler())],
    }
    trainer = lightning.Trainer(
        accelerator="cpu",
        max_epochs=last,
        gradient_clip_val=CLIP,
        plugins=plugins[job.precision],
        barebones=True,
    )
    checkpoint = job.folder / "lightning.ckpt"
    trainer.fit(Module(), torch.utils.data.DataLoader([0]), ckpt_path=checkpoint if first else None)
    trainer.save_checkpoint(checkpoint)


def with_the_hugging_face_trainer(job, first, last):
    import transformers

    class Trainer(transformers.Trainer):
        def compute_loss(self, *arguments, **options):
            return job.spoiled(super().compute_loss(*arguments, **options), self.state.global_step)

    class Stop(transformers.TrainerCallback):
        def on_step_end(self, args, state, control, **_):
            control.should_training_stop = control.should_save = state.global_step == last

    forget_accelerates_state()
    torch.manual_seed(0)
    sizes = {"vocab_size": 32, "n_positions": 8, "n_embd": 8, "n_layer": 1, "n_head": 1}
    config = transformers.GPT2Config(**sizes, bos_token_id=0, eos_token_id=0)
    transformers.GPT2LMHeadModel(config).save_pretrained(job.folder / "pretrained")
    model = transformers.GPT2LMHeadModel.from_pretrained(job.folder / "pretrained")
    arguments = transformers.TrainingArguments(
        job.folder,
        use_cpu=True,
        bf16=job.precision == "bf16",
        max_steps=STEPS,
        per_device_train_batch_size=2,
        max_grad_norm=CLIP,
        disable_tqdm=True,
    )
    data = [{"input_ids": row, "labels": row} for row in TOKENS]
    optimizers = job.optimizer_for(model)
    trainer = Trainer(model, arguments, train_dataset=data, optimizers=optimizers, callbacks=[Stop])
    job.give_a_scaler(trainer.accelerator)
    trainer.train(resume_from_checkpoint=first > 0)


def trained(trainer, library, precision, folder, stops):
    folder.mkdir()
    job = Job(library, precision, folder)
    for first, last in zip((0, *stops), stops, strict=False):
        with job.watches:
            trainer(job, first, last)
            job.reports[-1]().assert_ok()
    return job


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize(
    "trainer", [with_accelerate, with_lightning, with_the_hugging_face_trainer]
)
def test_it_trains_as_pytorch_does(trainer, precision, tmp_path):
    theirs = trained(trainer, torch.optim, precision, tmp_path / "theirs", (RESUME, STEPS))
    ours = trained(trainer, optim, precision, tmp_path / "ours", (RESUME, STEPS))
    unbroken = trained(trainer, optim, precision, tmp_path / "unbroken", (STEPS,))
    assert ours.steps == theirs.steps
    assert [count for count, _ in ours.steps] == [*range(1, STEPS + (precision != "fp16"))]
    assert ours.norms[0] == theirs.norms[0]  # the first gradient owes nothing to an optimizer
    assert all(CLIP / 2 < norm < CLIP * 2 for norm in ours.norms)  # clipped, and not scaled
    assert all(map(torch.equal, ours.model.parameters(), unbroken.model.parameters()))
