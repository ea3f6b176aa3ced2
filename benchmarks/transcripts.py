"""What Whisper makes of speech: by its size, by how titles prime it, and by what came before a word."""

import argparse
import csv
import re
import tempfile
import time
from itertools import cycle
from pathlib import Path

import numpy as np
import soxr

from benchmarks.voice.hearing import instruments, word_error_rate
from manager.voice.hearing.priming import Priming, transcribe
from manager.voice.hearing.transcriber import Transcriber
from manager.voice.speaking.piper import PiperVoice
from songs.library import Library
from tests.conftest import SHARED_DATA
from tests.support import acoustics
from tests.support.acoustics import at_level, joined, listen, read, silence, trimmed
from tests.support.studio import RATE

SIZES = ("base.en", "tiny.en", "small.en")
ASKING = ("Can we play {}?", "{}.", "Teach me {}.", "I would like to learn {}.")
PRIMING = Priming("Fipple", "Hot Cross Buns", Library(None).titles)


def as_heard(clip):
    sound = soxr.resample(joined(0.4, at_level(trimmed(clip)), 0.06), RATE, 16_000)
    return sound + np.random.default_rng(0).standard_normal(len(sound), np.float32) * 1e-3


def learners():
    folder = SHARED_DATA / "speech-learners"
    with (folder / "transcripts.tsv").open() as index:
        return [(read(folder / row["file"]), row["text"]) for row in csv.DictReader(index, delimiter="\t")]


def word_errors(transcriber):
    for name, clips in (("speech-learners", learners()), ("speech", acoustics.speech_clips(SHARED_DATA))):
        texts, seconds = [], []
        for sound in [as_heard(clip) for clip, _ in clips]:
            began_s = time.perf_counter()
            texts.append(transcribe(transcriber, sound, PRIMING).text)
            seconds.append(time.perf_counter() - began_s)
        print(f"  {name}: {word_error_rate(clips, texts)}; median {1000 * np.median(seconds):.0f} ms")


def titles(transcriber):
    def letters(text):
        return re.sub(r"\W", "", text.casefold())

    speak = acoustics.spoken_by(PiperVoice(acoustics.LEARNER_VOICE, lambda *_: None))
    # The rule for a second try was tuned on the other half.
    wanted = [title for title in PRIMING.titles[1::2] if not re.search(r"[(\d]", title)]
    right = [0, 0]
    for title, words in zip(wanted, cycle(ASKING)):
        sound = as_heard(speak(words.format(title)))
        tries = transcriber.transcribe(sound, PRIMING.prompt()), transcribe(transcriber, sound, PRIMING)
        right = [n + (letters(title) in letters(each.text)) for n, each in zip(right, tries, strict=True)]
    print(f"  of {len(wanted)} titles, spelled right at the first try: {right[0]}; in the end: {right[1]}")


def quiet_words(transcriber):
    clips = [at_level(clip) / 4 for clip, said in acoustics.speech_clips(SHARED_DATA) if " " not in said][::2]
    leads = {f"{seconds} s of silence": silence(seconds) for seconds in (3, 20)}
    leads["20 s of piano"] = joined(instruments(SHARED_DATA, 20), 0.5)
    for name, lead in leads.items():
        heard = sum(bool(listen(transcriber, joined(lead, clip)).turns) for clip in clips)
        print(f"  quiet words that open a turn after {name}: {heard} of {len(clips)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", default=SIZES, help="the first is measured in full")
    sizes = parser.parse_args().sizes
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            transcriber = Transcriber(f"openai/whisper-{size}", Path(folder), lambda *_: None)
        print(f"{transcriber.label}: encoding a sentence takes {1000 * transcriber.encoding_s():.0f} ms")
        word_errors(transcriber)
        if size == sizes[0]:
            titles(transcriber)
            quiet_words(transcriber)


if __name__ == "__main__":
    main()
