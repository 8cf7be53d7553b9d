"""The exceptions, which the compiled core raises too."""


class InputError(ValueError):
    """A rule, file or argument is wrong. The message names the cause.

    It is a `ValueError`, and stands for the command's exit code 2.

    Example:
        >>> import truestep
        >>> truestep.Reference("torch.adamw lr=fast", [1.0])
        Traceback (most recent call last):
        truestep.errors.InputError: ...fast...
    """


class Unsupported(InputError):
    """The request is well formed, but this optimizer or kernel does not cover it.

    It is an `InputError`. For example, `truestep.optim` raises it for `differentiable=True`.
    """


class SubjectFailure(RuntimeError):
    """The optimizer under test crashed or answered nonsense, where no report can say so.

    A probe reports a crash as a failure instead of raising this.
    """
