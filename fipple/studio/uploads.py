"""A request's body as a file, within the limits."""

import asyncio
import re
import tempfile
import unicodedata
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

from fastapi import HTTPException, Request

from fipple.studio.guard import too_large
from fipple.studio.services import Studio
from fipple.studio.upload_report import UploadKind, UploadReport
from learner.store.accounts import Account
from songs.errors import BadInput
from songs.files import unreserved

LARGEST_SCORE, LARGEST_SOUND = 20 * 2**20, 100 * 2**20
UPLOADS_A_DAY = 60
_CUT_SHORT = "It was cut short. Upload it again."
Result = TypeVar("Result")


def allow_body(request: Request, most: int) -> None:
    announced = request.headers.get("content-length", "")
    if announced.isdecimal() and int(announced) > most:
        raise HTTPException(413, too_large(most))
    request.state.largest_body = most


async def work_on_upload(
    kind: UploadKind,
    name: str,
    request: Request,
    account: Account,
    studio: Studio,
    work: Callable[[Path], Awaitable[Result]],
) -> Result:
    """How it ends is also kept as a report, since the page that sent it may be gone by then."""
    if (earlier := studio.upload_reports.get(account.id)) and earlier.working:
        raise HTTPException(429, "Your last upload is still being worked on. Wait for it to finish.")
    report = studio.upload_reports[account.id] = UploadReport(kind, name, problem=_CUT_SHORT)
    try:
        allow_body(request, LARGEST_SOUND if kind in ("backing", "recording") else LARGEST_SCORE)
        if not await asyncio.to_thread(studio.accounts.learner(account).spend, "uploads", 1, UPLOADS_A_DAY):
            raise HTTPException(429, f"That is {UPLOADS_A_DAY} uploads today. Upload more tomorrow.")
        with tempfile.TemporaryDirectory(prefix="fipple-") as folder:
            # A song with no title may be named after its folder, but never after one of this name.
            file = Path(folder, "upload", _harmless(name))
            await _save(request, file)
            result = await work(file)
        report.result, report.problem = result, ""
        return result
    except (BadInput, HTTPException) as problem:
        said = problem.detail if isinstance(problem, HTTPException) else str(problem)
        report.problem = said.encode(errors="replace").decode()
        raise
    finally:
        report.working = False


async def _save(request: Request, file: Path) -> None:
    try:
        file.parent.mkdir()
        with file.open("wb") as saved:
            async for piece in request.stream():
                saved.write(piece)
    except OSError as error:
        raise BadInput(
            f"The upload could not be saved ({error.strerror}). Ask the owner to free some space."
        ) from error


def _harmless(name: str) -> str:
    # macOS may keep an accent apart from its letter.
    name = unicodedata.normalize("NFC", name)
    stem, _, suffix = name.rpartition(".") if "." in name else (name, "", "")
    stem = " ".join(re.sub(r"[^\w()',&+-]", " ", stem).split()).encode()[:120].decode(errors="ignore")
    return f"{unreserved(stem.strip()) or 'Upload'}.{re.sub(r'[^a-z0-9]', '', suffix.lower())[:10] or 'bin'}"
