"""Which of an optimizer's state is which of the rule's."""

from collections.abc import Sequence
from typing import Any

from _truestep import core

# PyTorch's names. momentum_buffer is left out: its sign and scale differ between libraries.
_USUAL = {
    "m": {"exp_avg"},
    "v": {"exp_avg_sq", "square_avg"},
    "vmax": {"max_exp_avg_sq"},
    "v_max": {"max_exp_avg_sq"},
}


def entries_for(
    slot: str, entries: Sequence[tuple[str, Any]], rule: core.Rule
) -> list[tuple[str, Any]]:
    """Those with the rule's own name for the slot, or else with a usual name of plain meaning."""
    dialect = rule.dialect
    own = [entry for entry in entries if dialect.slot_named(entry[0]) == slot]
    if own or rule.codec:  # codes under another name may be from another book
        return own
    if slot == "v" and "n" in rule.slots:  # Adan's squares are n, and its v averages differences
        return own
    usual = _USUAL.get(slot, ())
    return [(name, x) for name, x in entries if name in usual and not dialect.slot_named(name)]
