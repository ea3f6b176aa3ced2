"""What ten times the size costs: a plan, a review, an import, and the start of a practice beside a library.

Each figure is the processor time of the whole command, less that of a tiny input. The commands run in this
process, because the time to load Python's modules varies by more than a small input costs. The sizes take
turns, and the best of three rounds counts. A round runs the smaller sizes ten times, so that they meet as
much of the computer's other work as the largest does.
"""

import gc
import io
import os
import random
import shutil
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import mido

from fipple.cli import app
from fipple.process.garbage_collection import spare_the_libraries
from fipple.settings.environment import limit_maths_threads
from songs import stored
from songs.importing import read_song
from songs.song_folder import path_in

PITCHES = dict(zip("CDEFGABc", (60, 62, 64, 65, 67, 69, 71, 72), strict=True))
TICKS_IN_A_BEAT = 480
LEAST_SIZE = 4
ROUNDS = 3
RUNS_IN_A_ROUND = (10, 10, 1)


def cost_s(home, arguments):
    os.environ["FIPPLE_HOME"] = str(home)
    if "import" in arguments:
        shutil.rmtree(home, ignore_errors=True)
    gc.collect()
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        began_s = time.process_time()
        assert not app(list(map(str, arguments)), standalone_mode=False)
        return time.process_time() - began_s


def tune(folder, bars):
    """Random quarter notes, so that nothing repeats."""
    letters = random.Random(bars).choices([*PITCHES], k=4 * bars)
    body = "\n".join(" ".join(letters[at : at + 4]) + " |" for at in range(0, len(letters), 4))
    path = folder / "tune.abc"
    path.write_text(f"X:1\nT:Long\nM:4/4\nL:1/4\nQ:1/4=120\nK:C\n{body}]\n")
    return path, [PITCHES[letter] for letter in letters]


def plan(folder, bars):
    return "plan", tune(folder, bars)[0]


def review(folder, notes):
    """One note in twenty is wrong."""
    (score, pitches), track = tune(folder, notes // 4), mido.MidiTrack()
    for place, pitch in enumerate(pitches):
        played = pitch + (place % 20 == 19)
        track.append(mido.Message("note_on", note=played))
        track.append(mido.Message("note_off", note=played, time=TICKS_IN_A_BEAT))
    mido.MidiFile(ticks_per_beat=TICKS_IN_A_BEAT, tracks=[track]).save(folder / "take.mid")
    return "review", score, folder / "take.mid"


def practice(folder, songs):
    song = read_song(tune(folder, 32)[0])
    for number in range(songs):
        titled = replace(song, title=f"Tune {number}")
        stored.write_song(path_in(folder / "home" / "songs", titled.title), titled, 1, "", ())
    return "practice", "Hot Cross Buns", "--headless"


def importing(folder, tunes):
    """A tune book. Each run imports it into an empty library."""
    bodies = ("".join(random.Random(n).choices([*PITCHES], k=4)) for n in range(tunes))
    book = "".join(f"X:{n}\nT:Tune {n}\nM:4/4\nL:1/4\nK:C\n{body}|]\n\n" for n, body in enumerate(bodies, 1))
    (folder / "book.abc").write_text(book)
    return "songs", "import", folder / "book.abc"


def costs_s(command, sizes):
    with tempfile.TemporaryDirectory() as scratch:
        jobs = []
        for size in sizes:
            (folder := Path(scratch) / str(size)).mkdir()
            jobs.append((folder / "home", command(folder, size)))
        for job in jobs:
            cost_s(*job)
        rounds = [
            [
                fmean(cost_s(*job) for _ in range(runs))
                for job, runs in zip(jobs, RUNS_IN_A_ROUND, strict=True)
            ]
            for _ in range(ROUNDS)
        ]
    return [min(costs) for costs in zip(*rounds, strict=True)]


if __name__ == "__main__":
    limit_maths_threads()
    spare_the_libraries()
    for measure, size, unit in (
        (plan, 100, "bars"),
        (review, 800, "notes"),
        (importing, 500, "tunes"),
        (practice, 500, "songs"),
    ):
        least_s, *others_s = costs_s(measure, (LEAST_SIZE, size, 10 * size))
        small_s, large_s = (each - least_s for each in others_s)
        print(
            f"{measure.__name__}: {small_s:.3f} s for {size:,} {unit}, {large_s:.3f} s for {10 * size:,}: "
            f"{large_s / small_s:.1f} times",
            flush=True,
        )
