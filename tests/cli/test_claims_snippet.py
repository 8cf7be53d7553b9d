"""The C++ in docs/claims.md is part of an example, which the unit tests build and run."""

import re
import textwrap


def test_the_snippets_are_in_the_example(root):
    blocks = re.findall(r"```cpp\n(.*?)```", (root / "docs/claims.md").read_text(), re.DOTALL)
    example = (root / "examples/claims_in_gtest.cpp").read_text()
    assert blocks
    for block in blocks:
        assert textwrap.indent(block, "  ") in example
