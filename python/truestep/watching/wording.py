"""Phrases that the findings and the report share."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def some(names: list[str]) -> str:
    more = len(names) - 1
    return f"'{names[0]}'" + (f" and {counted(more, 'more tensor')}" if more else "")
