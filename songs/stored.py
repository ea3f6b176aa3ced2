"""The file that holds one imported song."""

import json
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from songs.audience import worded
from songs.errors import BadInput
from songs.files import write_whole
from songs.score import Score

if TYPE_CHECKING:
    from pydantic import TypeAdapter

FORMAT_VERSION = 1


@cache
def _adapter() -> "TypeAdapter[Score]":
    from pydantic import TypeAdapter

    return TypeAdapter(Score)


def score_to_json(score: Score) -> Any:
    return _adapter().dump_python(score, mode="json")


def score_from_json(document: Any) -> Score:
    """Raises ValueError or ArithmeticError for anything but a score."""
    score = _adapter().validate_python(document)
    if not (score.notes and score.bars and score.tempos and score.parts):
        raise ValueError("the score is empty")
    return score


def write_song(
    path: Path, score: Score, grade: int, added_by: str = "", former_titles: tuple[str, ...] = ()
) -> None:
    document = {
        "version": FORMAT_VERSION,
        "grade": grade,
        "added_by": added_by,
        "former_titles": former_titles,
        "score": score_to_json(score),
    }
    try:
        write_whole(path, json.dumps(document, ensure_ascii=False, separators=(",", ":")).encode())
    except OSError as error:
        raise BadInput(
            worded(
                f"Cannot save in {path.parent} ({error.strerror}). Free some space, or set FIPPLE_HOME.",
                "The song could not be saved. Ask the studio's owner to free some space.",
            )
        ) from error


def read_document(path: Path) -> dict[str, Any]:
    try:
        document: dict[str, Any] = json.loads(path.read_bytes())
        newer = document["version"] > FORMAT_VERSION
    except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
        raise damaged(path) from error
    if newer:
        raise BadInput(f"{path} was saved by a newer Fipple. Upgrade to open it.")
    return document


def read_song(path: Path) -> Score:
    document = read_document(path)
    try:
        return score_from_json(document["score"])
    except (ValueError, LookupError, ArithmeticError) as error:
        raise damaged(path) from error


def damaged(path: Path) -> BadInput:
    return BadInput(f"{path} is damaged. Delete it and import the song again.")
