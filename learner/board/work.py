"""Turns the cards that ask for lessons into lesson files, and a card for each.

Files are written first, under names that depend on the card alone. One write to the board then
adds the new cards and moves the old one on. So a run that is cut short can be run again.
"""

import hashlib
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from learner.board.editing import rewrite
from learner.board.kanban import BoardNote, Card
from learner.board.vault import Vault
from learner.planning.plan import Plan, slug
from songs.errors import BadInput
from songs.files import as_text, naming, read_bytes, unreadable
from songs.formats.abc import split_book

ASSIGNEES = ("fipple", "piano-teacher")
READING, CHECK_NOTE = "reading.abc", "check.md"
_SCORES = (
    ".musicxml",
    ".xml",
    ".mxl",
    ".mid",
    ".midi",
    ".abc",
    ".pdf",
    ".png",
    ".jpg",
    ".jpeg",
    ".webp",
    ".heic",
)
_ONLY_THE_FIRST = "Fipple planned only the first piece. Give each of the others a file and a card."
_FAILED, _UNCONFIRMED = "Fipple failed: ", " (unconfirmed)"
_CHECK = (
    "A model read this score from a picture. Compare the two in check.md, and correct reading.abc. "
    "Then assign this card to fipple and move it to doing, which confirms the lessons."
)

Planner = Callable[[Path, Path, bool], tuple[Plan, list[Path]]]
"""From a score's file, it writes lessons into a folder. True asks for the piano."""


class _Request(NamedTuple):
    id: str
    file: str
    for_piano: bool


@dataclass(frozen=True)
class _Lessons:
    plan: Plan
    files: list[Path]
    remark: str


def read_board(board: Path) -> BoardNote:
    with naming(board):
        return BoardNote(read_bytes(board))


def work_through(board: Path, planner: Planner, tell: Callable[[str], None]) -> None:
    board = board.resolve()
    if not _requests(read_board(board)):
        return
    vault = Vault(board)
    with naming(board):
        lock = FileLock(Path(tempfile.gettempdir(), f"fipple-board-{_digest(str(board))}.lock"), mode=0o666)
        lock.acquire()
    try:
        for request in dict.fromkeys(_requests(read_board(board))):
            outcome = _fulfil(request, vault, planner)
            with naming(board):
                rewrite(board, lambda data: _with_outcome(data, request, outcome, vault))  # noqa: B023 (called at once)
            if isinstance(outcome, BadInput):
                tell(f"{request.file}: {outcome}")
            else:
                tell(
                    f"{outcome.plan.title}: "
                    f"{len(outcome.files)} lessons in {vault.link_to(outcome.files[0].parent)}."
                )
    finally:
        lock.release()


def misgivings(note: BoardNote) -> list[str]:
    """Why a card that somebody may be waiting on is not dealt with."""
    remarks = [
        f"The card {card['title']!r} links no score. Add one to its file field."
        for card in note.cards
        if _is_ours(card) and not card["file"]
    ]
    for table in note.tables:
        remarks += [
            f"A board has no {role} field. Add one in its settings."
            for role in ("assignee", "file")
            if table.column(role) is None
        ]
        if table.statuses and "doing" not in map(str.casefold, table.statuses):
            remarks.append(
                "A board has no column called doing. Add one for the cards that Fipple is to take."
            )
    return remarks


def _asks(card: Card) -> bool:
    return _is_ours(card) and bool(card["file"])


def _is_ours(card: Card) -> bool:
    return card["status"].casefold() == "doing" and card["assignee"].casefold().lstrip("@") in ASSIGNEES


def _requests(note: BoardNote) -> list[_Request]:
    return [
        _Request(card["_id"], card["file"], "piano" in card["assignee"].casefold())
        for card in note.cards
        if _asks(card)
    ]


def _fulfil(request: _Request, vault: Vault, planner: Planner) -> _Lessons | BadInput:
    try:
        file, has_others = vault.score_in(request.file, _SCORES)
        has_others |= file.suffix.lower() == ".abc" and len(split_book(as_text(read_bytes(file)))) > 1
        name = f"{slug(file.stem)}-{_digest(request.id + vault.link_to(file))[:4]}"
        confirms = file.name == READING and file.with_name(CHECK_NOTE).exists()
        folder = vault.confined(file.parent if confirms else vault.beside_board / "lessons" / name)
        return _Lessons(*planner(file, folder, request.for_piano), _ONLY_THE_FIRST if has_others else "")
    except OSError as error:
        return unreadable(request.file, error)
    except BadInput as problem:
        return BadInput(str(problem).replace(f"{vault.root}/", ""))


def _with_outcome(data: bytes, request: _Request, outcome: _Lessons | BadInput, vault: Vault) -> bytes:
    """A card that has been moved, changed or deleted meanwhile no longer asks, and is left alone."""
    note = BoardNote(data)
    for card in [card for card in note.cards if _asks(card) and (card["_id"], card["file"]) == request[:2]]:
        failed = isinstance(outcome, BadInput)
        _remark(card, outcome.remark if isinstance(outcome, _Lessons) else f"{_FAILED}{_inert(str(outcome))}")
        choices = (
            ("blocked", "failed", "error", "inbox", "todo") if failed else ("done", "complete", "review")
        )
        if status := _status(card, choices, 0 if failed else -1):
            card["status"] = status
        else:
            card["assignee"] = ""
        if isinstance(outcome, _Lessons):
            _add_cards(card, outcome, vault)
    return note.to_bytes()


def _status(card: Card, choices: tuple[str, ...], fallback: int) -> str:
    if not card.table.statuses:
        return choices[0]
    others = [status for status in card.table.statuses if status.casefold() != "doing"]
    named = (status for choice in choices for status in others if status.casefold() == choice)
    spare = others[fallback] if others else ""
    return next(named, "" if fallback == 0 and spare.casefold() in ("done", "complete") else spare)


def _remark(card: Card, text: str) -> None:
    """In place of any earlier failure, and after what the person wrote."""
    role = "title" if card.table.column("notes") is None else "notes"
    own = (
        [line for line in card[role].split("\n") if not line.startswith((_FAILED, _ONLY_THE_FIRST))]
        if card[role]
        else []
    )
    card[role] = "\n".join([*own, text] if text else own)


def _add_cards(card: Card, lessons: _Lessons, vault: Vault) -> None:
    plan, folder, table = lessons.plan, lessons.files[0].parent, card.table
    title, links = _inert(plan.title), [vault.link_to(file) for file in lessons.files]
    warning = "" if plan.confirmed else _UNCONFIRMED
    wanted = [
        (f"{title}, lesson {number}: {plan.heading(lesson)}{warning}", link, lesson.goal)
        for number, (lesson, link) in enumerate(zip(plan.lessons, links, strict=True), 1)
    ]
    if not plan.confirmed:
        files = "\n".join(vault.link_to(folder / name) for name in (CHECK_NOTE, READING))
        wanted.insert(0, (f"Check {title} against the page", files, _CHECK))
    present = {name: other for other in table.note.cards for name in (other["_id"], other["file"])}
    for heading, link, notes in wanted:
        if known := present.get(_digest(link)) or present.get(link):
            known["title"] = known["title"].removesuffix(_UNCONFIRMED if plan.confirmed else "")
            continue
        status = _status(card, ("todo", "to do", "inbox", "backlog"), 0) or "doing"
        table.add(
            {
                "_id": _digest(link),
                "status": status,
                "assignee": "",
                "title": heading,
                "file": link,
                "notes": notes,
            }
        )
    for other in table.note.cards:
        link = other["file"]
        if (
            other["_id"] == _digest(link)
            and link.startswith(f"{vault.link_to(folder)}/")
            and link.endswith(".md")
            and not (vault.root / link).exists()
        ):
            other["title"] = (
                other["title"].removesuffix(_UNCONFIRMED).removesuffix(" (replaced)") + " (replaced)"
            )


def _inert(text: str) -> str:
    """A card is shown as Markdown, and has no escapes for it. So these signs get look-alikes."""
    plain = " ".join("".join(sign if sign.isprintable() else " " for sign in text).split())
    return plain[:400].translate(str.maketrans("<>[]`*", "‹›()'∗"))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
