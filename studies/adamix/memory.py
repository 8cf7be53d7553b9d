"""Tells a lack of memory from other errors. On a CPU, PyTorch has no class for it."""

import torch


def is_out_of_memory(error: BaseException) -> bool:
    if isinstance(error, MemoryError | torch.OutOfMemoryError):
        return True
    signs = "DefaultCPUAllocator", "std::bad_alloc"
    return isinstance(error, RuntimeError) and any(sign in str(error) for sign in signs)
