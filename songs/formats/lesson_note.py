"""A lesson as a Markdown note: its properties between --- lines, and its music in an abc block."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from songs.audience import worded
from songs.bar_names import SPAN, BarNames
from songs.errors import BadInput
from songs.files import read_text
from songs.formats.abc import read_tune, split_book
from songs.score import Score, Segment
from songs.titles import known_by_title

FORMAT_VERSION = 1
_PROPERTIES = re.compile(r"\s*---[ \t]*\n(.{0,20000}?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_IDENTITY = re.compile(r"[0-9a-f]{16}")
_OPENING = re.compile(r"^ {0,3}(```+|~~~+)[ \t]*(?:music-)?abc[ \t]*$", re.MULTILINE)


def properties_of(text: str) -> dict[str, Any]:
    import yaml

    try:
        properties = yaml.safe_load(found[1]) if (found := _PROPERTIES.match(text)) else None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise BadInput(
            "The properties at its top are not valid YAML. Correct them, or make the plan again."
        ) from error
    if not isinstance(properties, dict):
        return {}
    if isinstance(version := properties.get("fipple_lesson"), int) and version > FORMAT_VERSION:
        raise BadInput("It was written by a newer Fipple. Upgrade to open it.")
    return properties


def abc_in(text: str) -> str | None:
    """The first block, on the lines that it has in the note."""
    if not (opening := _OPENING.search(text)):
        return None
    block = re.split(rf"(?m)^ {{0,3}}{opening[1]}", text[opening.end() :], maxsplit=1)[0]
    return "\n" * text.count("\n", 0, opening.end()) + block


def title_of_piece(title: str) -> str:
    """A lesson's bars have a title of their own, which begins with that of the piece."""
    return re.sub(rf" \({SPAN}\)$", "", title)


def read_lesson_note(path: Path) -> Score:
    return lesson_in(read_text(path), path.stem)


def lesson_in(text: str, name: str) -> Score:
    properties = properties_of(text)
    first_bar = properties.get("first_bar")
    if (abc := abc_in(text)) is None:
        raise BadInput(
            worded(
                "This note has no abc block. Choose a lesson that fipple plan wrote.",
                "It has no music in it. Upload MusicXML, MIDI or ABC.",
            )
        )
    score = read_tune(split_book(abc)[0], name)
    if not isinstance(first_bar, int) or not 0 <= first_bar < 100_000:
        return score
    named = _IDENTITY.fullmatch(str(properties.get("piece_id")))
    names = BarNames.from_json(properties.get("bar_names"))
    score = replace(
        score,
        title=f"{score.title} ({names.span(Segment(first_bar, first_bar + len(score.bars) - 1))})",
        identity=named[0] if named else known_by_title(score.title),
    )
    return replace(
        score,
        bars=tuple(
            replace(bar, number=n, printed=names.number(n) if names.differ else "")
            for n, bar in enumerate(score.bars, first_bar)
        ),
    )
