"""The code that `diff` writes, run in the libraries that tests/frameworks does not have."""

import pytest
from _truestep import core
from ported import OF_LATER_RELEASES, assert_code_runs, assert_signature_is_the_librarys, rules_of

RULES = [*rules_of("bitsandbytes", "torchao", "deepspeed", "mlx", "tinygrad"), *OF_LATER_RELEASES]


@pytest.mark.parametrize("name", [x for x in RULES if core.Rule(x).dialect.tested])
def test_the_code_builds_the_rule(name):
    assert_code_runs(name)


@pytest.mark.parametrize("name", RULES)
def test_the_arguments_are_the_librarys(name):
    assert_signature_is_the_librarys(name)
