"""The GPU kit: tests and times truestep on this machine's GPU. See docs/gpu-kit.md."""
