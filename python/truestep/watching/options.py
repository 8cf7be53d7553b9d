"""The options that `watch` and the callbacks share, checked."""

import re
from typing import NamedTuple

from truestep.arguments import ids_from, rule_from, whole_number
from truestep.errors import InputError
from truestep.watching.findings import DOUBTFUL_STEP, WRONG_STEP
from truestep.watching.group_settings import stated_in
from truestep.watching.spec import Declared


class Options(NamedTuple):
    rule: Declared | None
    every: int
    state: bool | None
    allow: frozenset[str]
    expect_step: int | None


def _ids_from(allow: object) -> frozenset[str]:
    ids = [] if allow is None else ids_from(allow)
    for one in ids:
        if one in (WRONG_STEP, DOUBTFUL_STEP):
            raise InputError(f"allowing {one!r} would hide any new wrong step; allow its cause")
        if not re.fullmatch(r"[a-z]+/[\w.-]+", one):
            raise InputError(f"allow takes ids such as 'state/not-loaded', and {one!r} is not one")
    return frozenset(ids)


def options_from(
    rule: object, every: object, state: object, allow: object, expect_step: object
) -> Options:
    if not isinstance(state, bool | None):
        raise InputError(f"state must be True, False or None, but it is {state!r}")
    return Options(
        None if rule is None else Declared(rule_from(rule), stated_in(str(rule))),
        whole_number("every", every, 1),
        state,
        _ids_from(allow),
        None if expect_step is None else whole_number("expect_step", expect_step, 0),
    )
