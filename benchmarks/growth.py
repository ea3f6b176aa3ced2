"""What ten times the size costs: a plan, a review, and the start of a practice beside a library.

Each figure is the processor time of the whole command, the least of three runs, less that of a tiny input.
"""

import os
import random
import resource
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import mido

from songs import stored
from songs.importing import read_song
from songs.song_folder import path_in
from tests.support.command import FIPPLE

PITCHES = dict(zip("CDEFGABc", (60, 62, 64, 65, 67, 69, 71, 72), strict=True))
TICKS_IN_A_BEAT = 480
LEAST_SIZE = 4


def processor_s():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def cost_s(home, *arguments):
    costs = []
    for _ in range(3):
        before_s = processor_s()
        subprocess.run(
            [*FIPPLE, *map(str, arguments)],
            env={**os.environ, "FIPPLE_HOME": str(home)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
        )
        costs.append(processor_s() - before_s)
    return min(costs)


def tune(folder, bars):
    """Random quarter notes, so that nothing repeats."""
    letters = random.Random(bars).choices([*PITCHES], k=4 * bars)
    body = "\n".join(" ".join(letters[at : at + 4]) + " |" for at in range(0, len(letters), 4))
    path = folder / "tune.abc"
    path.write_text(f"X:1\nT:Long\nM:4/4\nL:1/4\nQ:1/4=120\nK:C\n{body}]\n")
    return path, [PITCHES[letter] for letter in letters]


def plan(folder, bars):
    return cost_s(folder / "home", "plan", tune(folder, bars)[0])


def review(folder, notes):
    """One note in twenty is wrong."""
    (score, pitches), track = tune(folder, notes // 4), mido.MidiTrack()
    for place, pitch in enumerate(pitches):
        played = pitch + (place % 20 == 19)
        track.append(mido.Message("note_on", note=played))
        track.append(mido.Message("note_off", note=played, time=TICKS_IN_A_BEAT))
    mido.MidiFile(ticks_per_beat=TICKS_IN_A_BEAT, tracks=[track]).save(folder / "take.mid")
    return cost_s(folder / "home", "review", score, folder / "take.mid")


def practice(folder, songs):
    song = read_song(tune(folder, 32)[0])
    for number in range(songs):
        titled = replace(song, title=f"Tune {number}")
        stored.write_song(path_in(folder / "home" / "songs", titled.title), titled, 1, "", ())
    return cost_s(folder / "home", "practice", "Hot Cross Buns", "--headless")


def at_size(measure, size):
    with tempfile.TemporaryDirectory() as folder:
        return measure(Path(folder), size)


if __name__ == "__main__":
    for measure, size, unit in ((plan, 100, "bars"), (review, 800, "notes"), (practice, 500, "songs")):
        start_up_s = at_size(measure, LEAST_SIZE)
        small_s, large_s = (at_size(measure, each) - start_up_s for each in (size, 10 * size))
        print(
            f"{measure.__name__}: {small_s:.2f} s for {size:,} {unit}, {large_s:.2f} s for {10 * size:,}: "
            f"{large_s / small_s:.1f} times",
            flush=True,
        )
