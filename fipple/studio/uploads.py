"""A request's body as a file, within the limits."""

import asyncio
import re
import tempfile
import unicodedata
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import HTTPException, Request

from fipple.studio.guard import too_large
from fipple.studio.services import Studio
from learner.store.accounts import Account
from songs.errors import BadInput
from songs.files import unreserved

LARGEST_SCORE, LARGEST_SOUND = 20 * 2**20, 100 * 2**20
UPLOADS_A_DAY = 60


def allow_body(request: Request, most: int) -> None:
    announced = request.headers.get("content-length", "")
    if announced.isdecimal() and int(announced) > most:
        raise HTTPException(413, too_large(most))
    request.state.largest_body = most


@asynccontextmanager
async def uploaded(
    request: Request, name: str, most: int, account: Account, studio: Studio
) -> AsyncIterator[Path]:
    allow_body(request, most)
    if account.id in studio.uploading:
        raise HTTPException(429, "Your last upload is still being worked on. Wait for it to finish.")
    studio.uploading.add(account.id)
    try:
        if not await asyncio.to_thread(studio.accounts.learner(account).spend, "uploads", 1, UPLOADS_A_DAY):
            raise HTTPException(429, f"That is {UPLOADS_A_DAY} uploads today. Upload more tomorrow.")
        with tempfile.TemporaryDirectory(prefix="fipple-") as folder:
            # A song with no title may be named after its folder, but never after one of this name.
            file = Path(folder, "upload", _harmless(name))
            try:
                file.parent.mkdir()
                with file.open("wb") as saved:
                    async for piece in request.stream():
                        saved.write(piece)
            except OSError as error:
                raise BadInput(
                    f"The upload could not be saved ({error.strerror}). Ask the owner to free some space."
                ) from error
            yield file
    finally:
        studio.uploading.discard(account.id)


def _harmless(name: str) -> str:
    # macOS may keep an accent apart from its letter.
    name = unicodedata.normalize("NFC", name)
    stem, _, suffix = name.rpartition(".") if "." in name else (name, "", "")
    stem = " ".join(re.sub(r"[^\w()',&+-]", " ", stem).split()).encode()[:120].decode(errors="ignore")
    return f"{unreserved(stem.strip()) or 'Upload'}.{re.sub(r'[^a-z0-9]', '', suffix.lower())[:10] or 'bin'}"
