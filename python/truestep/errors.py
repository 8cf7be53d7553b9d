"""The exceptions, which the compiled core raises too."""


class InputError(ValueError):
    """A rule, file or argument is wrong. The message names the cause."""


class Unsupported(InputError):
    """The request is well formed, but this subject or kernel does not cover it."""


class SubjectFailure(RuntimeError):
    """The subject crashed or answered nonsense, where no report can say so."""
