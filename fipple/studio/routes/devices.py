"""Sound from a browser that is not music: measuring its delay, and words for the teacher."""

import asyncio
from typing import Annotated, Literal

import numpy as np
import soxr
from fastapi import APIRouter, HTTPException, Query, Request
from pydantic import Field

from fipple.calibrate import sound
from fipple.home.songs import library_of
from fipple.studio import speech
from fipple.studio.access import Shared, SignedIn
from fipple.studio.forms import Form
from fipple.studio.uploads import allow_body
from music_machine.audio.echo_path import RATE
from music_machine.audio.voices import Samples

router = APIRouter()
Rate = Annotated[int, Query(ge=8000, le=192_000)]
Seconds = Annotated[float, Field(ge=0, le=1e7)]
_LONGEST_S, _TURNS_A_DAY = 20, 1000


class Presses(Form):
    clicks_s: list[Seconds] = Field(min_length=1, max_length=100)
    pressed_s: list[Seconds] = Field(max_length=500)


async def sound_in(request: Request, rate: int, longest_s: int = _LONGEST_S) -> Samples:
    allow_body(request, 2 * rate * longest_s)
    body = await request.body()
    samples = np.frombuffer(body[: len(body) // 2 * 2], "<i2").astype(np.float32) / 32768
    return np.asarray(await asyncio.to_thread(soxr.resample, samples, rate, RATE), np.float32)


@router.get("/delay/sweep")
def sweep(rate: Rate, _: SignedIn) -> list[float]:
    return [round(float(sample), 4) for sample in sound.sweep(rate)]


@router.post("/delay/keys")
def delay_of_keys(form: Presses, _: SignedIn) -> float | None:
    return sound.delay_of_presses(form.pressed_s, form.clicks_s)


@router.post("/delay/microphone")
async def delay_of_microphone(
    by: Literal["sound", "taps"],
    rate: Rate,
    at: Annotated[list[Seconds], Query(max_length=40)],
    request: Request,
    _: SignedIn,
) -> float | None:
    measure = sound.delay_of_sweeps if by == "sound" else sound.delay_of_taps
    return await asyncio.to_thread(measure, await sound_in(request, rate), at)


@router.post("/words")
async def words(rate: Rate, request: Request, session: SignedIn, studio: Shared) -> str:
    heard = await sound_in(request, rate)
    if not await asyncio.to_thread(studio.accounts.learner(session.account).spend, "speech", 1, _TURNS_A_DAY):
        raise HTTPException(429, "That is enough talking for today. Type instead.")
    titles = await asyncio.to_thread(lambda: library_of(session.account.name, studio.library).titles)
    return await studio.talker.run(speech.words_in, heard, studio.voice, titles)
