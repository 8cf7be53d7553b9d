import re
from contextlib import contextmanager

import pytest


def with_a_slice(faults, *in_ci):
    """All of the faults as parameters. Those that are not named are left to ./test --long."""
    assert set(in_ci) <= set(faults)
    return [pytest.param(x, marks=() if x in in_ci else pytest.mark.bulk) for x in faults]


def places_of(old, text):
    """However it is wrapped."""
    return list(re.finditer(r"\s*".join(map(re.escape, old.split())), text))


@contextmanager
def planted(path, old, new):
    """Replaces the one occurrence of `old`, and then restores the file."""
    original = path.read_text()
    (place,) = places_of(old, original)
    try:
        path.write_text(original[: place.start()] + new + original[place.end() :])
        yield
    finally:
        path.write_text(original)
