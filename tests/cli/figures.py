"""Comparison with a figure that was computed apart from this code."""

from decimal import Decimal


def rounds_to(value, figure):
    """Whether `value` gives the decimal `figure`, at as many digits as that has."""
    return Decimal(value).quantize(Decimal(figure)) == Decimal(figure)
