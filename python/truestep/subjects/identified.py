"""A subject as `identify` runs it: on shapes that it may not take, and with its own settings."""

from collections.abc import Sequence
from typing import Any

from _truestep import core

from truestep.errors import InputError, SubjectFailure, Unsupported
from truestep.subjects.base import Subject, Told


class Identified:
    def __init__(self, subject: Subject) -> None:
        subject.abilities.discard("shows_state")
        self._subject = subject
        self.first_error: Exception | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._subject, name)

    def start(self, rule: core.Rule, tensors: list[core.Placed]) -> None:
        self._lr = rule.settings["lr"]
        self._subject.start(rule, tensors)

    def answer(self, turns: Sequence[tuple[int, Told, bool]], *request: Any) -> str:
        t, told, _ = turns[0]
        if told["lr"] != self._lr and not self._subject.tells_settings:
            self._subject.scale_own_lr(told["lr"] / self._lr)
            self._lr = told["lr"]
        try:
            return self._subject.answer(turns, *request)
        except (InputError, SubjectFailure) as error:
            if getattr(self._subject, "unmodelled", "") and error.__cause__ is None:
                return ""  # the step was taken, and leaving out its run would hide the quantisation
            if t > 1:
                raise
            self.first_error = self.first_error or error
            raise Unsupported(str(error)) from error  # it does not take this shape
