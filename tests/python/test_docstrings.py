"""Every public name is in the API reference with a docstring, and the examples there hold."""

from types import ModuleType

import truestep as ts
from docstrings import public_objects, run_examples, undocumented, unlisted

PUBLIC = public_objects(ts, ts.__all__)


def test_every_public_name_has_a_docstring():
    assert undocumented(PUBLIC) == []


def test_every_public_name_is_in_the_reference():
    assert unlisted("python.rst", [*ts.__all__, "watch"]) == []


def test_the_examples_hold(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frameworks = "import torch", "import optax", "import keras"  # tests/frameworks runs those
    plain = {
        k: one for k, one in PUBLIC.items() if not any(map(str(one.__doc__).count, frameworks))
    }
    failed, ran = run_examples(plain)
    assert failed == 0 < ran


def test_a_missing_docstring_and_a_wrong_example_are_found():
    class Planted:
        """>>> import math
        >>> math.floor(2.5)
        3"""

        __module__ = "truestep.planted"

        @property
        def bare(self):
            return 1

    module = ModuleType("planted")
    module.Planted = Planted
    objects = public_objects(module, ["Planted"])
    assert undocumented(objects) == ["planted.Planted.bare"]
    assert run_examples(objects) == (1, 2)
    assert unlisted("python.rst", ["Planted", "probe"]) == ["Planted"]
