"""Keeping the sound of a take, as MP3, which every browser plays."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr

from fipple.home.learners import open_school
from fipple.studio.jobs import keep_recording
from learner.store.accounts import Account, Accounts
from learner.store.learner import Learner
from learner.store.records import LONGEST_SOUND_S, TakeSound
from music_machine.audio.voices import Samples
from music_machine.listening.sound_file import is_sound, read_sound
from songs.errors import BadInput
from songs.score import Score

RATE = 32_000
_PEAK, _MOST_GAIN = 0.7, 30


def keep_recording_with_sound(file: Path, account: Account, song: Score | None) -> dict[str, Any]:
    """The sound goes with the take that its review makes. No picture, tag or place in the file is kept."""
    result = keep_recording(file, account, song)
    if not is_sound(file):
        return result
    try:
        if not result.get("take"):
            raise BadInput("It goes only with a review. Upload it again with the song that it is of.")
        sound = np.concatenate([*read_sound(file, RATE, longest_s=LONGEST_SOUND_S)])
        _keep(sound, Accounts(open_school()).learner(account), result["take"], 0)
    except BadInput as problem:
        result["warnings"] = [*result["warnings"], f"Its sound was not kept. {problem}"]
    return result


def keep_from_a_page(data: bytes, rate: int, learner: Learner, take: str, starts_s: float) -> None:
    samples = np.frombuffer(data, "<i2", len(data) // 2).astype(np.float32) / 32768
    if not len(sound := soxr.resample(samples, rate, RATE)):
        raise BadInput("No sound came with that. Play the take again.")
    _keep(sound, learner, take, starts_s)


def _keep(sound: Samples, learner: Learner, take: str, starts_s: float) -> None:
    # Music is recorded with no automatic gain, and is often faint.
    sound *= _PEAK / max(float(abs(sound).max()), _PEAK / _MOST_GAIN)
    with soundfile.SoundFile(mp3 := io.BytesIO(), "w", RATE, 1, format="MP3") as encoder:
        for start in range(0, len(sound), RATE):
            encoder.write(sound[start : start + RATE])
    learner.extras.keep_sound(take, TakeSound(starts_s=starts_s, mp3=mp3.getvalue()))
