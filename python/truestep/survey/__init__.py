"""Probes the optimizers of each installed library: python -m truestep.survey."""
