"""A learner's own recordings: their notes, reviews and easy versions."""

import asyncio
from typing import Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Request, Response

from fipple.export import midi
from fipple.home.learner_files import recordings_of
from fipple.home.recorded_takes import delete_recording
from fipple.home.songs import library_of
from fipple.studio import jobs
from fipple.studio.access import Shared, SignedIn, Visible
from fipple.studio.live.sound import rows_of
from fipple.studio.routes.songs import Text
from fipple.studio.routes.takes import check_is_the_player
from fipple.studio.services import song_called
from fipple.studio.take_sound import keep_recording_with_sound
from fipple.studio.uploads import work_on_upload
from music_machine.instruments.tones import Tone, timbre_of
from music_machine.whole_take.recording import read_recording
from songs.notation.musicxml import tune_as_musicxml

router = APIRouter(prefix="/learners/{learner}/recordings")
_MOST_LISTED = 200


@router.get("")
def listed(account: Visible) -> list[dict[str, str]]:
    return [{"name": name, "day": day} for name, day in recordings_of(account.name).listed(_MOST_LISTED)]


@router.post("")
async def upload(
    name: Text,
    request: Request,
    account: Visible,
    session: SignedIn,
    studio: Shared,
    song: Text = "",
    keep_sound: bool = False,
) -> dict[str, Any]:
    if keep_sound:
        check_is_the_player(account, session)
    job = keep_recording_with_sound if keep_sound else jobs.keep_recording
    score = (
        await asyncio.to_thread(song_called, song, library_of(account.name, studio.library)) if song else None
    )
    return await work_on_upload(
        "recording",
        name,
        request,
        session.account,
        studio,
        lambda file: studio.transcriber.run(job, file, account, score),
    )


@router.delete("")
def remove(name: Text, account: Visible, studio: Shared) -> None:
    delete_recording(name, studio.accounts.learner(account))


@router.get("/notes")
def notes(name: Text, account: Visible) -> list[list[float | None]]:
    played = read_recording(recordings_of(account.name).path_listed_as(name)).notes
    timbre = timbre_of(account.instrument)
    return rows_of(Tone(n.onset_s, n.end_s - n.onset_s, n.pitch, n.velocity, timbre) for n in played)


@router.post("/review")
async def review(name: Text, song: Text, account: Visible, studio: Shared) -> dict[str, Any]:
    score = await asyncio.to_thread(song_called, song, library_of(account.name, studio.library))
    file = recordings_of(account.name).path_listed_as(name)
    return await studio.file_reader.run(jobs.review_recording, file, account, score)


@router.get("/download")
async def download(
    name: Text, kind: Literal["midi", "easy-midi", "easy-musicxml"], account: Visible, studio: Shared
) -> Response:
    file = recordings_of(account.name).path_listed_as(name)
    data, saved_as = file.read_bytes(), f"{file.stem}.mid"
    if kind != "midi":
        tune = await studio.file_reader.run(jobs.easy_version_of, file, account.instrument == "piano")
        data = midi.tune_as_midi(tune) if kind == "easy-midi" else tune_as_musicxml(tune)
        saved_as = f"{file.stem} (easy).{'mid' if kind == 'easy-midi' else 'musicxml'}"
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(saved_as, safe='')}"}
    return Response(data, headers=headers, media_type="application/octet-stream")


@router.post("/easy")
async def add_easy_version(name: Text, account: Visible, studio: Shared) -> dict[str, str]:
    file = recordings_of(account.name).path_listed_as(name)
    return {"title": await studio.file_reader.run(jobs.keep_easy_version, file, account)}
