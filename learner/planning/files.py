"""A plan as Markdown files, one for each lesson. A file that somebody has edited is never written over."""

import hashlib
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import Any

from learner.planning.matching import SAME_PIECE, Matcher
from learner.planning.plan import Plan, PlanLesson, slug
from songs.errors import BadInput
from songs.files import read_text, write_whole
from songs.formats.lesson_note import FORMAT_VERSION, properties_of, title_of_piece
from songs.notation.abc import as_abc
from songs.outputs import Tell, set_aside, write_output

LESSON_FILES = "[0-9]*-*.md"
_CORRECTED_PIECE = 0.85
_SEAL = re.compile(r"^checksum: (\w+)\n", re.MULTILINE)
_UNCONFIRMED = (
    "> [!warning] Unconfirmed\n"
    "> A model read these notes from a picture, and nobody has checked them against the page yet."
)


def folder_for(plan: Plan, plans: Path) -> Path:
    """Another piece of the same title keeps its folder."""
    usual = plans / plan.folder_name
    its_own = plans / f"{plan.folder_name}-{hashlib.sha256(plan.name.encode()).hexdigest()[:6]}"
    lessons = _lessons_in(usual).values()
    named = {properties["piece_id"] for _, properties in lessons if "piece_id" in properties}
    is_free = plan.score.piece in named or (not named and _share_of(plan, lessons) >= SAME_PIECE)
    return usual if is_free and not its_own.exists() else its_own


def write_plan(plan: Plan, folder: Path, tell: Tell = lambda _: None, private: bool = True) -> list[Path]:
    """Untouched lessons from an earlier plan of this piece make way for the new ones."""
    width = max(2, len(str(len(plan.lessons))))
    paths = [
        folder / f"{number:0{width}}-{slug(plan.heading(n))}.md" for number, n in enumerate(plan.lessons, 1)
    ]
    try:
        untouched = _untouched_lessons(folder, plan)
        for number, (lesson, path) in enumerate(zip(plan.lessons, paths, strict=True), 1):
            note = _sealed(_note(plan, lesson, number, path.name)).encode()
            if path in untouched:
                write_whole(path, note, private)
            elif not _is_a_lesson(path):
                set_aside(path, tell)
                write_output(path, [note], tell, private)
        for path in (*untouched - {*paths}, *folder.glob("[0-9]*.md.[0-9]*.tmp")):
            path.unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(
            f"Cannot write lessons in {folder} ({error.strerror}). Free some space, or choose another folder."
        ) from error
    return paths


def as_text(words: str) -> str:
    """Nothing in it is taken for Markdown, or for Obsidian's additions to it."""
    return re.sub(r"([\\`*_\[\]<>#|~=$%!&^])", r"\\\1", words)


def _is_a_lesson(path: Path) -> bool:
    """However much of it has been edited away."""
    with suppress(BadInput):
        return any(sign in read_text(path) for sign in ("fipple_lesson", "# Lesson", "```abc"))
    return False


def _lessons_in(folder: Path) -> dict[Path, tuple[str, dict[str, Any]]]:
    """Their texts and properties."""
    found = {}
    for path in folder.glob(LESSON_FILES):
        with suppress(BadInput, OSError):
            text = "" if path.is_symlink() else read_text(path)
            if (properties := properties_of(text)).get("piece") is not None:
                found[path] = text, properties
    return found


def _share_of(plan: Plan, lessons: Iterable[tuple[str, dict[str, Any]]]) -> float:
    """How far they are of this piece. A reading that nobody confirmed may have been all wrong."""
    matcher, shares = Matcher(plan.written), []
    for text, properties in lessons:
        title = str(properties["piece"])
        are_whole = all(title_of_piece(each) == each for each in (title, plan.title))
        if properties.get("piece_id") == plan.score.piece and (are_whole or title == plan.title):
            shares.append(1.0)
        elif title != plan.title:
            return 0.0
        elif "piece_id" in properties or _is_untouched(text):
            shares.append(1.0 if properties.get("confirmed") is False else matcher.share_of(text))
    return fmean(shares or [1.0])


def _untouched_lessons(folder: Path, plan: Plan) -> set[Path]:
    lessons = _lessons_in(folder)
    if _share_of(plan, lessons.values()) < _CORRECTED_PIECE:
        raise BadInput(
            f"{folder} already holds the lessons of another piece. Choose a folder for each piece."
        )
    return {path for path, (text, _) in lessons.items() if _is_untouched(text)}


def _is_untouched(text: str) -> bool:
    return bool(_SEAL.search(text)) and _sealed(_SEAL.sub("", text, 1)) == text


def _sealed(text: str) -> str:
    return text.replace("\n---\n", f"\nchecksum: c{hashlib.sha256(text.encode()).hexdigest()[:12]}\n---\n", 1)


def _note(plan: Plan, lesson: PlanLesson, number: int, name: str) -> str:
    properties: dict[str, object] = {
        "fipple_lesson": FORMAT_VERSION,
        "piece": plan.title,
        "piece_id": plan.score.piece,
        "instrument": plan.instrument,
        "first_bar": lesson.bars.first_bar,
        "last_bar": lesson.bars.last_bar,
        "hands": lesson.hands,
        "mode": lesson.mode,
        "tempo": lesson.slow,
        "confirmed": plan.confirmed,
    }
    if plan.score.bar_names.differ:
        properties["bar_names"] = plan.score.bar_names.to_json()
    ramp = plan.ramp(lesson)
    steps = (
        *lesson.steps,
        f"With the metronome, climb {' → '.join(map(str, ramp))} beats a minute. "
        f"Go up only after a clean take.",
    )
    ladder = f"--start-bpm {ramp[0]} --goal-bpm {ramp[-1]} --step-bpm {ramp[1] - ramp[0] if ramp[1:] else 5}"
    paragraphs = [
        "\n".join(
            [
                "---",
                *(f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in properties.items()),
                "---",
            ]
        ),
        f"# Lesson {number}: {plan.heading(lesson)}",
        f"From {as_text(plan.title)}; lesson {number} of {len(plan.lessons)}.",
        *([] if plan.confirmed else [_UNCONFIRMED]),
        "## Goal",
        " ".join(map(as_text, (lesson.goal, *lesson.remarks))),
        "## Steps",
        "\n".join(f"{index}. {as_text(step)}" for index, step in enumerate(steps, 1)),
        "## Music",
        f"```abc\n{as_abc(plan.score, lesson.bars)}```",
        "## Practise",
        f"In this folder, the first command opens the lesson, and the second climbs the "
        f"tempos.\n\n```sh\nfipple practice {name}\nfipple practice {name} {ladder}\n```",
    ]
    return "\n\n".join(paragraphs) + "\n"
