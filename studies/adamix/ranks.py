"""The device, and the processes that train one model together under torchrun."""

import os
import platform
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import torch
from torch import distributed
from truestep import InputError

from .models import Model

Value = TypeVar("Value")


@dataclass(frozen=True)
class Ranks:
    device: torch.device
    rank: int = 0
    count: int = 1

    def replicated(self, model: Model) -> torch.nn.Module:
        if self.count == 1:
            return model
        return torch.nn.parallel.DistributedDataParallel(
            model, find_unused_parameters=model.skips_parameters
        )

    def share_buffers(self, model: Model) -> None:
        """Each rank's batch norms have seen their own last batch. The first rank's count."""
        if self.count > 1:
            for buffer in model.buffers():
                distributed.broadcast(buffer, src=0)

    def sum(self, values: torch.Tensor) -> torch.Tensor:
        if self.count > 1:
            distributed.all_reduce(values)
        return values

    def from_first(self, value: Value | None) -> Value | None:
        """The first rank's. It alone uses the study's folder, so nodes need not share a disk."""
        box = [value]
        if self.count > 1:
            distributed.broadcast_object_list(box, src=0)
        return box[0]

    def clock(self) -> float:
        """Seconds, once the device has done what it was given."""
        if self.device.type == "cuda":
            torch.cuda.synchronize(self.device)
        return time.perf_counter()

    def describe(self) -> str:
        if self.device.type == "cuda":
            name = torch.cuda.get_device_name(self.device)
        else:
            model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
            name = f"{model[1] if model else platform.machine()}, threads={torch.get_num_threads()}"
        return f"{name}, ranks={self.count}, PyTorch {torch.__version__}"


@contextmanager
def joined(kind: str | None) -> Iterator[Ranks]:
    kind = kind or ("cuda" if torch.cuda.is_available() else "cpu")
    device = torch.device("cpu")
    if kind == "cuda":
        index = int(os.environ.get("LOCAL_RANK", 0))
        if index >= torch.cuda.device_count():
            raise InputError(f"PyTorch sees {torch.cuda.device_count()} GPUs, so no cuda:{index}")
        device = torch.device("cuda", index)
        torch.cuda.set_device(device)
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Ranks(device)
        return
    distributed.init_process_group("nccl" if kind == "cuda" else "gloo")
    try:
        yield Ranks(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
