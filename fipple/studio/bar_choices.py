"""The bars of a song, as a page offers them to be chosen."""

from typing import Any

from songs.score import Score


def bar_choices(song: Score) -> dict[str, Any]:
    """With no labels, a bar's number is as good as its name."""
    names = song.bar_names
    return {
        "whole": [song.whole.first_bar, song.whole.last_bar],
        "labels": [names.label(bar.number) for bar in song.bars] if names.differ else [],
    }
