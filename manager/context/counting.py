"""Tells a teacher how the page's bar numbers, which it is to say, stand to those that functions take."""

import prompts
from songs.bar_names import BarNames

_MOST_STRETCHES = 24


def counting_in_words(names: BarNames) -> list[str]:
    """Nothing, where the two are the same."""
    if not names.differ:
        return []
    stretches = [
        f"{name} = {first}" if first == last else f"{name} = {first}-{last}"
        for name, first, last in names.key()
    ]
    if stretches[_MOST_STRETCHES:]:
        stretches[_MOST_STRETCHES:] = ["…"]
    return [prompts.message("counting", stretches="; ".join(stretches))]


def as_argument(bar: int, names: BarNames) -> str:
    """For a bar that the teacher is to give in its next call."""
    label = names.label(bar)
    return label if label == str(bar) else f"{label} (in a call, {bar})"
