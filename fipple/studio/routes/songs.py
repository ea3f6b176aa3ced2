"""The library, which everybody shares, with the songs that are a learner's own."""

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from fipple.home import own_songs
from fipple.home.learner_files import saving_for
from fipple.home.songs import library_of
from fipple.studio import jobs
from fipple.studio.access import Shared, SignedIn, Whose
from fipple.studio.services import song_called
from fipple.studio.sheet import notes_of, sheet_of, stretch_of
from fipple.studio.uploads import LARGEST_SCORE, LARGEST_SOUND, uploaded
from music_machine.state import Instrument, arranged_for

router = APIRouter(prefix="/songs")
Text = Annotated[str, Query(max_length=300)]
Width = Annotated[int, Query(ge=24, le=160)]


@router.get("")
def search(account: Whose, studio: Shared, query: Text = "") -> list[dict[str, Any]]:
    library = library_of(account.name, studio.library)
    entries = library.entries
    if words := query.casefold().split():
        containing = (
            entry
            for entry in entries
            if all(word in f"{entry.title} {entry.credit}".casefold() for word in words)
        )
        entries = [*{entry.title: entry for entry in (*library.search(query), *containing)}.values()]
    return [
        {name: getattr(entry, name) for name in ("title", "credit", "grade", "bars", "built_in", "own")}
        for entry in entries
    ]


@router.get("/notes")
def notes(title: Text, account: Whose, studio: Shared) -> list[list[float]]:
    song = arranged_for(account.instrument, song_called(title, library_of(account.name, studio.library)))
    return notes_of(song, song.whole)


@router.get("/sheet")
async def sheet(
    title: Text, instrument: Instrument, width: Width, account: Whose, studio: Shared, bar: int = 0
) -> Response:
    song = await asyncio.to_thread(
        lambda: arranged_for(instrument, song_called(title, library_of(account.name, studio.library)))
    )
    return Response(
        await studio.engraver.run(sheet_of, song, stretch_of(song, bar), width), media_type="application/json"
    )


@router.post("")
async def upload_score(
    name: Text, request: Request, session: SignedIn, studio: Shared
) -> dict[str, list[str]]:
    async with uploaded(request, name, LARGEST_SCORE, session.account, studio) as file:
        return await studio.file_reader.run(jobs.import_songs, file)


@router.post("/backing")
async def upload_backing(
    title: Text, name: Text, request: Request, session: SignedIn, studio: Shared
) -> None:
    song = await asyncio.to_thread(lambda: library_of(session.account.name, studio.library).find(title))
    async with uploaded(request, name, LARGEST_SOUND, session.account, studio) as file:
        await studio.transcriber.run(jobs.keep_backing, file, session.account, song)


@router.post("/share")
def share(title: Text, session: SignedIn, studio: Shared) -> dict[str, str]:
    with saving_for(studio.accounts.learner(session.account)):
        return {"title": own_songs.share(title, library_of(session.account.name, studio.library)).title}


@router.delete("")
def remove(title: Text, session: SignedIn, studio: Shared) -> None:
    with saving_for(studio.accounts.learner(session.account)):
        own_songs.remove(title, library_of(session.account.name, studio.library))
