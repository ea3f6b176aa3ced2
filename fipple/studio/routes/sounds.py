"""The instruments' samples, which a browser plays as the stage does."""

import asyncio
import io
import json
from functools import lru_cache
from typing import Annotated

import soundfile
from fastapi import APIRouter, Path, Response

from fipple.studio.access import Shared, SignedIn
from music_machine.audio.mixer import gain_at
from music_machine.audio.timbres.bank import Bank, release_s, sampled_pitch
from music_machine.audio.timbres.sample import FULL_SCALE, RATE
from music_machine.instruments.tones import DRUMS, Timbre
from music_machine.state import Level

router = APIRouter()
_GAIN = FULL_SCALE * gain_at("reference", Level()) / Level().volume
"""The page's own gain is the volume. With this, a note at the usual volume is as loud as on the stage."""


@router.get("/sounds/{timbre}/{pitch}")
async def sound(
    timbre: Annotated[int, Path(ge=0, le=DRUMS)],
    pitch: Annotated[int, Path(ge=0, le=127)],
    _: SignedIn,
    studio: Shared,
) -> Response:
    await asyncio.shield(asyncio.wrap_future(studio.sounds.sample(timbre, pitch)))
    if found := await asyncio.to_thread(_encoded, studio.sounds, timbre, sampled_pitch(timbre, pitch)):
        return Response(found[0], headers={"X-Sample": found[1]}, media_type="audio/flac")
    return Response(status_code=204)


@lru_cache(maxsize=200)
def _encoded(bank: Bank, timbre: Timbre, pitch: int) -> tuple[bytes, str] | None:
    """The sound, and how to play it."""
    if (sample := bank.sample(timbre, pitch).result()) is None:
        return None
    soundfile.write(flac := io.BytesIO(), sample.layers, RATE, format="FLAC")
    facts = {
        "root_hz": sample.root_hz,
        "release_s": release_s(timbre, pitch),
        "loop_from_s": None if sample.loop_from is None else sample.loop_from / RATE,
        "weights": [[round(_GAIN * each, 3) for each in sample.weights(velocity)] for velocity in range(128)],
    }
    return flac.getvalue(), json.dumps(facts, separators=(",", ":"))
