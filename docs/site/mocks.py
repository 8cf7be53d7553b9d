"""Lets autodoc read the package while the compiled core and the frameworks are only mocks."""

from typing import Any, Union

from sphinx.application import Sphinx
from sphinx.ext.autodoc._dynamic._mock import _MockObject
from sphinx.util.inspect import signature, stringify_signature


def own_signature(app: Sphinx, kind: str, name: str, one: Any, *_: Any) -> tuple[str, str] | None:
    """A class with a mock for a base would show the mock's `*args, **kwargs`."""
    if kind != "class" or not issubclass(one, _MockObject):
        return None
    arguments = signature(one.__init__, bound_method=True)
    return stringify_signature(arguments, show_annotation=False, show_return_annotation=False), ""


def setup(app: Sphinx) -> None:
    # For annotations such as `float | torch.Tensor`
    _MockObject.__or__ = lambda one, other: Union[one, other]  # noqa: UP007
    _MockObject.__ror__ = lambda one, other: Union[other, one]  # noqa: UP007
    app.connect("autodoc-process-signature", own_signature)
