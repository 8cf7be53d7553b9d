"""What the tests of docstrings share, with and without the frameworks."""

import doctest
import inspect
import re
from functools import cached_property
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def public_objects(module, names):
    """Each named object, and the public methods and properties that our classes give it."""
    found = {}
    for name in names:
        one = found[f"{module.__name__}.{name}"] = getattr(module, name)
        for base in reversed(one.__mro__) if inspect.isclass(one) else ():
            if not base.__module__.startswith("truestep"):
                continue
            for key, member in vars(base).items():
                is_code = inspect.isroutine(member) or isinstance(
                    member, property | cached_property
                )
                if is_code and not key.startswith("_"):
                    found[f"{module.__name__}.{name}.{key}"] = member
    return found


def undocumented(objects):
    return [name for name, one in objects.items() if not (one.__doc__ or "").strip()]


def unlisted(page, names):
    listed = re.findall(r"(?m)^\.\. auto\w+:: (\S+)", (ROOT / "docs/api" / page).read_text())
    return sorted(set(names) - set(listed))


def run_examples(objects, **given):
    """Returns how many examples failed, and how many ran. A failure is printed."""
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for text, name in {one.__doc__ or "": name for name, one in objects.items()}.items():
        runner.run(doctest.DocTestParser().get_doctest(text, given, name, None, 0))
    return runner.failures, runner.tries
