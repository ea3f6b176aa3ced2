"""The library, which everybody shares, with the songs that are a learner's own."""

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from fipple.home import own_songs, song_changes
from fipple.home.learner_files import saving_for
from fipple.home.songs import library_of
from fipple.studio import jobs
from fipple.studio.access import Shared, SignedIn, Whose
from fipple.studio.bar_choices import bar_choices
from fipple.studio.forms import Form
from fipple.studio.live.sound import rows_of
from fipple.studio.services import Studio, song_called
from fipple.studio.sheet import sheet_of
from fipple.studio.song_rights import SongRights
from fipple.studio.uploads import work_on_upload
from learner.store.accounts import Account
from manager.functions.partners import backing_path
from music_machine.display.engraving import stretch_around
from music_machine.performing.performance import reference_of
from music_machine.state import Instrument, MachineState, arranged_for
from songs.finding import Wanted, matching, to_offer
from songs.library import Entry, Library
from songs.score import Score

router = APIRouter(prefix="/songs")
Text = Annotated[str, Query(max_length=300)]
Width = Annotated[int, Query(ge=24, le=160)]


class NewTitle(Form):
    title: str


@router.get("")
def search(
    account: Whose,
    studio: Shared,
    query: Text = "",
    grade: int | None = None,
    instrument: Text = "",
    occasion: Text = "",
) -> list[dict[str, Any]]:
    wanted = Wanted(() if grade is None else (grade,), instrument, occasion)
    entries = wanted.among(matching(library_of(account.name, studio.library), query))
    if not query.strip() and account.instrument == "piano":
        entries = to_offer(entries, "piano")
    return [
        {
            name: getattr(entry, name)
            for name in ("title", "credit", "grade", "bars", "printed_bars", "built_in", "own")
        }
        | {"written_for": entry.written_for, "occasions": entry.occasions}
        for entry in entries
    ]


@router.get("/notes")
def notes(title: Text, account: Whose, studio: Shared) -> list[list[float | None]]:
    song = arranged_for(account.instrument, song_called(title, library_of(account.name, studio.library)))
    state = MachineState(song, song.whole, instrument=account.instrument)
    passage = state.performed_passage()
    return rows_of(reference_of(passage, state.instrument, state.band_in(passage, listening=True)).tones())


@router.get("/bars")
def bars(title: Text, account: Whose, studio: Shared) -> dict[str, Any]:
    return bar_choices(song_called(title, library_of(account.name, studio.library)))


@router.get("/sheet")
async def sheet(
    title: Text, instrument: Instrument, width: Width, account: Whose, studio: Shared, bar: int = 0
) -> Response:
    song = await asyncio.to_thread(
        lambda: arranged_for(instrument, song_called(title, library_of(account.name, studio.library)))
    )
    return Response(
        await studio.engraver.run(sheet_of, song, stretch_around(song, bar), width),
        media_type="application/json",
    )


@router.post("")
async def upload_score(
    name: Text, request: Request, session: SignedIn, studio: Shared
) -> dict[str, list[str]]:
    return await work_on_upload(
        "score",
        name,
        request,
        session.account,
        studio,
        lambda file: studio.file_reader.run(jobs.import_songs, file, session.account),
    )


@router.get("/changes")
def possible_changes(title: Text, session: SignedIn, studio: Shared) -> dict[str, Any]:
    library, rights = _library_and_rights(session.account, studio)
    entry = library.entry_called(title)
    return {
        "title": entry.title,
        "may_change": rights.is_theirs(entry),
        "has_backing": backing_path(library, entry.load()).exists(),
        "may_change_backing": rights.may_change_backing(entry),
    }


@router.patch("")
def rename(title: Text, form: NewTitle, session: SignedIn, studio: Shared) -> dict[str, str]:
    with saving_for(studio.accounts.learner(session.account)):
        library, entry = _to_change(title, session.account, studio)
        learners = jobs.who_may_know(entry, session.account, studio.accounts)
        return {"title": song_changes.rename(entry, form.title, library, learners).title}


@router.put("")
async def replace_score(
    title: Text, name: Text, request: Request, session: SignedIn, studio: Shared, sure: bool = False
) -> dict[str, Any]:
    _, entry = await asyncio.to_thread(_to_change, title, session.account, studio)
    return await work_on_upload(
        "replacement",
        name,
        request,
        session.account,
        studio,
        lambda file: studio.file_reader.run(jobs.replace_song, file, session.account, entry.title, sure),
    )


@router.post("/backing")
async def upload_backing(
    title: Text, name: Text, request: Request, session: SignedIn, studio: Shared
) -> None:
    song = await asyncio.to_thread(_to_back, title, session.account, studio)
    await work_on_upload(
        "backing",
        name,
        request,
        session.account,
        studio,
        lambda file: studio.transcriber.run(jobs.keep_backing, file, session.account, song),
    )


@router.delete("/backing")
def remove_backing(title: Text, session: SignedIn, studio: Shared) -> None:
    library, rights = _library_and_rights(session.account, studio)
    rights.check_backing(entry := library.entry_called(title))
    song_changes.remove_backing(entry.load(), library)


@router.post("/share")
def share(title: Text, session: SignedIn, studio: Shared) -> dict[str, str]:
    with saving_for(studio.accounts.learner(session.account)):
        return {"title": own_songs.share(title, library_of(session.account.name, studio.library)).title}


@router.delete("")
def remove(title: Text, session: SignedIn, studio: Shared) -> None:
    with saving_for(studio.accounts.learner(session.account)):
        library, entry = _to_change(title, session.account, studio)
        song_changes.remove(entry, library)


def _library_and_rights(account: Account, studio: Studio) -> tuple[Library, SongRights]:
    return library_of(account.name, studio.library), SongRights(account, studio.accounts)


def _to_change(title: str, account: Account, studio: Studio) -> tuple[Library, Entry]:
    library, rights = _library_and_rights(account, studio)
    library.check_changeable(entry := library.entry_called(title))
    rights.check(entry)
    return library, entry


def _to_back(title: str, account: Account, studio: Studio) -> Score:
    library, rights = _library_and_rights(account, studio)
    song = (entry := library.entry_like(title)).load()
    if backing_path(library, song).exists():
        rights.check_backing(entry)
    return song
