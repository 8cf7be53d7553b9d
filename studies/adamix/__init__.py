"""The Adamix paper's experiments, on truestep.optim. See docs/adamix.md."""
