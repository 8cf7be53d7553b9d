import re
from contextlib import contextmanager


@contextmanager
def planted(path, old, new):
    """Replaces the one occurrence of `old`, however it is wrapped, and then restores the file."""
    original = path.read_text()
    mutated, count = re.subn(r"\s*".join(map(re.escape, old.split())), lambda _: new, original)
    assert count == 1
    try:
        path.write_text(mutated)
        yield
    finally:
        path.write_text(original)
