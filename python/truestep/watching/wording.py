"""Phrases that the findings and the report share."""

#: Why a failure is left open; each follows its diagnosis.
RULE_ASSUMED = (
    ". The rule was assumed from a base class, but this class has a step of its own; "
    "give rule= to hold it to one"
)
OTHER_MEANING = (
    ". But this class may mean something else by its state, such as moments corrected for bias, "
    "and nothing else was shown to be wrong. state=True requires the rule's state, and "
    "state=False judges the weights alone, from step 1"
)


def opaque_state(parts: str) -> str:
    return f"the rule has no codec for these quantised or packed values: {parts}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def some(names: list[str]) -> str:
    more = len(names) - 1
    return f"'{names[0]}'" + (f" and {counted(more, 'more tensor')}" if more else "")
