"""What the tests of docstrings share, with and without the frameworks."""

import doctest
import inspect
import re
from functools import cached_property
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROPERTIES = property, cached_property


def public_objects(module, names):
    """Each named object, and the public methods and properties that our classes add to it. A hook
    that a framework defines and calls is not ours to describe."""
    found = {}
    for name in names:
        one = found[f"{module.__name__}.{name}"] = getattr(module, name)
        bases = one.__mro__ if inspect.isclass(one) else ()
        ours = [base for base in bases if base.__module__.startswith("truestep")]
        foreign = {key for base in bases if base not in ours for key in vars(base)}
        for base in reversed(ours):
            for key, member in vars(base).items():
                is_code = inspect.isroutine(member) or isinstance(member, PROPERTIES)
                is_a_hook = key in foreign and not member.__doc__
                if is_code and not key.startswith("_") and not is_a_hook:
                    found[f"{module.__name__}.{name}.{key}"] = member
    return found


def undocumented(objects):
    return [name for name, one in objects.items() if not (one.__doc__ or "").strip()]


def unlisted(page, names):
    listed = re.findall(r"(?m)^\.\. auto\w+:: (\S+)", (ROOT / "docs/api" / page).read_text())
    return sorted(set(names) - set(listed))


def run_examples(objects):
    """Returns how many examples failed, and how many ran. A failure is printed. An example that
    imports nothing is a fragment of the reader's program, and is not run."""
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for text, name in {one.__doc__ or "": name for name, one in objects.items()}.items():
        if re.search(r">>> (import|from) ", text):
            runner.run(doctest.DocTestParser().get_doctest(text, {}, name, None, 0))
    return runner.failures, runner.tries
