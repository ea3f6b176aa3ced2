"""The tuner's readings. Its sound is never kept."""

import asyncio
import math
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request

from fipple.studio.access import SignedIn
from fipple.studio.routes.devices import Rate, sound_in
from fipple.studio.sheet import letter_of
from music_machine.listening.tuner import frequency_of

router = APIRouter()
_LONGEST_S = 1


@router.post("/tuner")
async def reading(
    rate: Rate, request: Request, _: SignedIn, a_hz: Annotated[float, Query(ge=390, le=470)] = 440
) -> dict[str, Any] | None:
    if not (hertz := await asyncio.to_thread(frequency_of, await sound_in(request, rate, _LONGEST_S))):
        return None
    exact = 69 + 12 * math.log2(hertz / a_hz)
    pitch = round(exact)
    return {
        "letter": letter_of(pitch, 0),
        "octave": pitch // 12 - 1,
        "cents": round(100 * (exact - pitch)),
        "hz": round(hertz, 1),
    }
