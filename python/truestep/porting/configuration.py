"""What is read from a live optimizer: a rule for each group of its tensors."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from _truestep import core


class Group(NamedTuple):
    rule: str
    ranks: Sequence[int] = ()  # how many axes its tensors have, in order, each number once


@dataclass
class Configuration:
    groups: list[Group]
    notes: list[str] = field(default_factory=list)
    is_fitted: bool = False  # to sample runs, and not read from the optimizer

    def with_words(self, words: str) -> "Configuration":
        if not words:
            return self
        return replace(self, groups=[Group(f"{x.rule}\n{words}", x.ranks) for x in self.groups])


def without_decay(rule: str) -> str:
    words = str(core.Rule(rule)).split()
    return " ".join("weight_decay=0.0" if x.startswith("weight_decay=") else x for x in words)


def simplest(groups: list[Group]) -> list[Group]:
    """One rule, if the groups are all alike or only spare the tensors of low rank from decay."""
    ranks: dict[str, set[int]] = {}
    for group in groups:
        ranks.setdefault(str(core.Rule(group.rule)), set()).update(group.ranks)
    if len(ranks) == 1:
        return [Group(groups[0].rule)]
    if len(ranks) == 2 and all(ranks.values()):
        low, high = sorted(ranks, key=lambda rule: max(ranks[rule]))
        if max(ranks[low]) < min(ranks[high]) and low == without_decay(high):
            least = max(max(ranks[low]) + 1, min(2, *ranks[high]))
            return [Group(f"{high} decay_min_rank={least}")]
    return groups
