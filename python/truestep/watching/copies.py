"""Copies parts of live tensors without waiting for their device."""

from typing import Any, NamedTuple

import torch


def local(tensor: torch.Tensor) -> torch.Tensor:
    """This rank's real numbers: a DTensor's shard, and a complex tensor's pairs."""
    tensor = getattr(tensor, "_local_tensor", tensor)
    return torch.view_as_real(tensor) if tensor.is_complex() else tensor


class _Lane:
    """Vectors of one dtype on one device, which one operation copies."""

    def __init__(self) -> None:
        self.views: list[torch.Tensor] = []
        self.size = 0
        self.joined: Any = None
        self.doubles: bytes | None = None


class Part(NamedTuple):
    """A vector in a sealed batch. Reading the first of a lane waits for the device."""

    lane: _Lane
    start: int
    stop: int

    def tensor(self) -> torch.Tensor:
        self.lane.joined = self.lane.joined.cpu()
        return self.lane.joined[self.start : self.stop]

    def doubles(self) -> bytes:
        """Equal for equal values, whatever their dtype."""
        lane = self.lane
        if lane.doubles is None:
            lane.doubles = lane.joined.cpu().double().numpy().tobytes()
        return lane.doubles[8 * self.start : 8 * self.stop]


class Batch:
    def __init__(self) -> None:
        self._lanes: dict[tuple[torch.device, torch.dtype], _Lane] = {}

    def add(self, vector: torch.Tensor) -> Part:
        key = vector.device, vector.dtype
        lane = self._lanes.get(key) or self._lanes.setdefault(key, _Lane())
        lane.views.append(vector)
        start = lane.size
        lane.size += vector.numel()
        return Part(lane, start, lane.size)

    def seal(self) -> None:
        """Takes the copy, and lets go of the tensors."""
        for lane in self._lanes.values():
            lane.joined, lane.views = torch.cat(lane.views), []
