"""What the subjects of PyTorch, Optax and Keras share: a constructor that is told the settings."""

from collections.abc import Callable, Set
from typing import Any

from truestep.errors import InputError, Unsupported
from truestep.subjects.base import Setup, Subject, first_line
from truestep.subjects.spelling import Spelling


class Constructed(Subject):
    def __init__(
        self,
        maker: Callable[..., Any],
        setup: Setup,
        abilities: Set[str] = frozenset(),
        skipped: int = 0,
    ) -> None:
        """The constructor's first `skipped` arguments are not settings."""
        self._spelling = Spelling(maker, setup, skipped)
        common = {"tensor_lists", "mixed_dtypes", "checkpoints"}
        super().__init__(maker, setup, {*common, *abilities, *self._spelling.abilities})
        self.fixed, self.doubt = self._spelling.fixed, self._spelling.doubt
        self.notes += self._spelling.notes
        if setup.rule is None:
            self.supplied_lr = next(iter(self._spelling.arguments({}).values()), None)

    @property
    def _has_float64(self) -> bool:
        return any(tensor.param.dtype == "float64" for tensor in self._tensors)

    def _construct(self, *positional: Any, **arguments: Any) -> Any:
        """A constructor may refuse settings, unless they are the user's own."""
        try:
            return self._maker(*positional, **arguments)
        except Exception as error:
            if self._has_worked:
                raise Unsupported(f"its constructor refuses ({first_line(error)})") from error
            listed = ", ".join(f"{key}={value!r}" for key, value in arguments.items())
            raise InputError(
                f"{self.name} cannot be built with {listed or 'no settings'}: {first_line(error)}"
            ) from error
