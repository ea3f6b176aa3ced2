"""A folder of your own prompts. For the command line, set FIPPLE_PROMPTS to it."""

from collections.abc import Iterator
from pathlib import Path

import fipple


def teacher(situation: fipple.Situation) -> Iterator[fipple.Call]:
    """It stands in for a model, and shows what one would be told."""
    print(situation.news)
    if situation.heard:
        yield fipple.Call("StartSession", {"begin": 1, "end": 2})


folder = Path(__file__).with_name("own_prompts")
fipple.run_workshop("twinkle", teacher=teacher, player=lambda notes: notes, prompts=folder, says=["Ready"])
