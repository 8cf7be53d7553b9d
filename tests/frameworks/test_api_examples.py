"""As tests/python/test_docstrings.py, for the names and the examples that need a framework."""

import pytest
import truestep as ts
import truestep.callbacks
import truestep.optim
import truestep.watching
from docstrings import public_objects, run_examples, undocumented, unlisted

MODULES = {"optim.rst": ts.optim, "callbacks.rst": ts.callbacks}


@pytest.fixture(scope="module")
def public():
    found = public_objects(ts, ts.__all__)
    for module in [*MODULES.values(), ts.watching]:
        found |= {module.__name__: module} | public_objects(module, module.__all__)
    return found


def test_every_public_name_has_a_docstring(public):
    assert undocumented(public) == []


@pytest.mark.parametrize("page", MODULES)
def test_every_public_name_is_in_the_reference(page):
    assert unlisted(page, MODULES[page].__all__) == []


def test_the_examples_hold(public, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, ran = run_examples(public)
    assert failed == 0 < ran
