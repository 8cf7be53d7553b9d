"""Lets `identify` find out which shapes an optimizer takes."""

from collections.abc import Sequence
from typing import Any

from truestep.errors import InputError, SubjectFailure, Unsupported
from truestep.subjects.base import Subject, Told


class RefusingShapes:
    """The same subject, except that an exception in a run's first step only refuses that run."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self.first_error: Exception | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._subject, name)

    def answer(self, turns: Sequence[tuple[int, Told, bool]], scale: float, overflow: bool) -> None:
        try:
            self._subject.answer(turns, scale, overflow)
        except (InputError, SubjectFailure) as error:
            if turns[0][0] > 1:
                raise
            self.first_error = self.first_error or error
            raise Unsupported(str(error)) from error
