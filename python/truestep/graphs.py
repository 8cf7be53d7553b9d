"""CUDA graphs, which truestep.optim and the watch must not break."""

import torch


def is_capturing() -> bool:
    """Whether a graph is recording the current stream, so that nothing may wait for the device."""
    return bool(torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing())
