"""Hearing in harder simulated rooms, without real time: the same recordings through the same listener."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.voice.gaps import REPLIES
from benchmarks.voice.hearing import instruments, word_error_rate
from fipple.settings import environment
from manager.voice.hearing.model_choice import load_transcriber
from manager.voice.hearing.turns import Situation
from manager.voice.speaking.piper import DEFAULT_VOICE, PiperVoice
from songs.library import Library
from tests.conftest import SHARED_DATA
from tests.support import acoustics
from tests.support.acoustics import Acoustics, at_level, joined, listen
from tests.support.studio import RATE

ROOMS = {
    "Headphones": Acoustics(gain=0),
    "Speakers as loud as the learner": Acoustics(),
    "Twice that, 150 ms late, 0.6 s of reverberation, clock off by 50 ppm": Acoustics(2, 0.15, 0.6, 50e-6),
}
GREETING_S = 8
GAP_S = 3


def main():
    with tempfile.TemporaryDirectory() as folder:
        transcriber = load_transcriber(environment.variable("FIPPLE_WHISPER"), Path(folder), print, print)
        situation = Situation(titles=Library(Path(folder)).titles)
    speak, clips = acoustics.spoken_by(PiperVoice(DEFAULT_VOICE, print)), acoustics.speech_clips(SHARED_DATA)
    teacher = np.resize(joined(*(part for reply in REPLIES for part in (speak(reply), 0.3))), 600 * RATE)
    learner = joined(GREETING_S + 2, *(part for clip, _ in clips for part in (at_level(clip), GAP_S)))
    ends_s = GREETING_S + 2 + np.cumsum([len(clip) / RATE + GAP_S for clip, _ in clips]) - GAP_S / 2
    greeting = joined(teacher[: GREETING_S * RATE], len(learner) / RATE - GREETING_S)
    music = joined(GREETING_S, acoustics.metronome_and_reference(len(learner) / RATE))[: len(learner)]
    playing = Acoustics(seed=2).echo(instruments(SHARED_DATA, 600))
    for name, room in ROOMS.items():
        print(f"{name} ({transcriber.label})")
        heard = listen(transcriber, learner + room.echo(greeting + music), music, greeting, situation)
        texts = [""] * (len(clips) + 1)
        for turn in heard.turns:
            texts[np.searchsorted(ends_s, turn.last_word_s)] += f" {turn.text}"
        print(f"  clips heard over metronome and reference: {sum(map(bool, texts[:-1]))} of {len(clips)}")
        print(f"  word errors: {word_error_rate(clips, texts[:-1])}")
        heard = listen(transcriber, playing + room.echo(teacher), None, teacher, situation)
        print(
            f"  in 10 minutes of instruments and echo: {len(heard.turns)} turns, {len(heard.onsets_s)} onsets"
        )


if __name__ == "__main__":
    main()
