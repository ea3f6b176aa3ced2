"""Hearing a take again, its kept sound, and adults' comments on its bars."""

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import Field

from fipple.home.songs import library_of
from fipple.studio.access import Adult, LookedAfter, Shared, SignedIn, Visible
from fipple.studio.forms import Form
from fipple.studio.playback import playback_of
from fipple.studio.routes.devices import Rate
from fipple.studio.services import Studio
from fipple.studio.take_sound import keep_from_a_page
from fipple.studio.uploads import LARGEST_SOUND, allow_body
from learner import paths
from learner.recollection import day_of
from learner.repertoire import Repertoire
from learner.store.accounts import Account
from learner.store.records import LONGEST_SOUND_S, BarNumber, StoredTake, Words
from learner.takes import review_with_its_sound
from music_machine.state import arranged_for
from songs.errors import BadInput
from songs.score import Segment

router = APIRouter(prefix="/learners/{learner}")
_COMMENTS_LISTED, _SOUNDS_A_DAY = 30, 60


class NewComment(Form):
    bar: BarNumber
    text: Words


class Seen(Form):
    comments: list[Words] = Field(max_length=100)


def _take(identity: str, account: Account, studio: Studio) -> StoredTake:
    if not (found := studio.accounts.learner(account).take(identity)):
        raise HTTPException(404, "There is no such take. Go back to the list.")
    return found


def _songs_of(account: Account, studio: Studio) -> Repertoire:
    return paths.repertoire_in(library_of(account.name, studio.library))


def check_is_the_player(account: Account, session: SignedIn) -> None:
    if account.id != session.account.id:
        raise HTTPException(403, f"Only {account.name} can do that. Ask them.")


@router.get("/takes/{take}/playback")
def playback(take: Words, account: Visible, studio: Shared) -> dict[str, Any]:
    found, songs = _take(take, account, studio), _songs_of(account, studio)
    if not (review := review_with_its_sound(found.review, Segment(found.first_bar, found.last_bar))):
        raise BadInput("This take's review is damaged. Choose another.")
    title = songs.title_of(found.piece, found.song)
    song = songs.song_called(title) if title else None
    sounds = studio.accounts.learner(account).extras.sounds()
    kept = {"sound_starts_s": next((each["starts_s"] for each in sounds if each["take"] == take), None)}
    return kept | playback_of(
        review, found.instrument, found.tempo, song and arranged_for(found.instrument, song)
    )


@router.get("/sounds")
def kept_sounds(account: Visible, studio: Shared) -> list[dict[str, Any]]:
    return [each | {"day": day_of(each["at"])} for each in studio.accounts.learner(account).extras.sounds()]


@router.get("/takes/{take}/sound")
def sound(take: Words, account: Visible, studio: Shared) -> Response:
    if not (found := studio.accounts.learner(account).extras.sound(take)):
        raise HTTPException(404, "This take's sound is not kept. Reload the page.")
    return Response(found.mp3, media_type="audio/mpeg")


@router.put("/takes/{take}/sound")
async def keep(
    take: Words,
    starts_s: Annotated[float, Query(ge=-LONGEST_SOUND_S, le=LONGEST_SOUND_S)],
    rate: Rate,
    request: Request,
    account: Visible,
    session: SignedIn,
    studio: Shared,
) -> None:
    check_is_the_player(account, session)
    await asyncio.to_thread(_take, take, account, studio)
    allow_body(request, min(LARGEST_SOUND, 2 * rate * LONGEST_SOUND_S))
    learner = studio.accounts.learner(account)
    if not await asyncio.to_thread(learner.spend, "sounds", 1, _SOUNDS_A_DAY):
        raise HTTPException(429, f"That is {_SOUNDS_A_DAY} sounds today. Keep more tomorrow.")
    # Not in a worker: the page alone has this sound, and would wait there behind others' uploads.
    await asyncio.to_thread(keep_from_a_page, await request.body(), rate, learner, take, starts_s)


@router.delete("/takes/{take}/sound")
def remove_sound(take: Words, account: Visible, studio: Shared) -> None:
    studio.accounts.learner(account).extras.remove_sound(take)


@router.get("/comments")
def latest_comments(account: Visible, studio: Shared) -> list[dict[str, Any]]:
    songs = _songs_of(account, studio)
    return [
        _shown(each, songs, each["piece"], each["song"])
        | {"song": songs.title_of(each["piece"], each["song"]) or each["song"]}
        for each in studio.accounts.learner(account).extras.latest_comments(_COMMENTS_LISTED)
    ]


@router.get("/takes/{take}/comments")
def comments(take: Words, account: Visible, session: SignedIn, studio: Shared) -> list[dict[str, Any]]:
    found, songs = _take(take, account, studio), _songs_of(account, studio)
    is_their_adult = account.id != session.account.id
    return [
        _shown(each, songs, found.piece, found.song)
        | {"may_remove": is_their_adult and _may_remove(each, session.account, account, studio)}
        for each in studio.accounts.learner(account).extras.comments_on(take)
    ]


@router.post("/takes/{take}/comments")
def add_comment(take: Words, form: NewComment, account: LookedAfter, adult: Adult, studio: Shared) -> None:
    found = _take(take, account, studio)
    if not form.text:
        raise BadInput("The comment is empty. Write something first.")
    if not found.first_bar <= form.bar <= found.last_bar:
        raise BadInput("That bar is not in this take. Choose one that was played.")
    studio.accounts.learner(account).extras.add_comment(take, form.bar, form.text, adult.name, adult.id)


@router.put("/takes/{take}/comments/seen")
def mark_seen(take: Words, form: Seen, account: Visible, session: SignedIn, studio: Shared) -> None:
    check_is_the_player(account, session)
    studio.accounts.learner(account).extras.mark_seen(take, form.comments)


@router.delete("/takes/{take}/comments")
def remove_comment(take: Words, comment: Words, account: LookedAfter, adult: Adult, studio: Shared) -> None:
    extras = studio.accounts.learner(account).extras
    for each in extras.comments_on(take):
        if each["id"] == comment and not _may_remove(each, adult, account, studio):
            raise HTTPException(403, f"That is {each['author']}'s comment. Ask them to remove it.")
    extras.remove_comment(take, comment)


def _may_remove(comment: dict[str, Any], adult: Account, learner: Account, studio: Studio) -> bool:
    """Their own, and those whose writer no longer looks after the learner."""
    others = {each.id for each in studio.accounts.guardians_of(learner)} - {adult.id}
    return comment["author_id"] not in others


def _shown(comment: dict[str, Any], songs: Repertoire, piece: str, title: str) -> dict[str, Any]:
    return {name: comment[name] for name in ("id", "author", "bar", "text", "seen")} | {
        "take": comment["take_id"],
        "day": day_of(comment["at"]),
        "where": songs.bar_names(piece, title).bar(comment["bar"]),
    }
