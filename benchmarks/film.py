"""How long a film takes to make, and how far its picture is from its sound in the decoded file."""

import argparse
import math
import os
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.support.command import FIPPLE
from tests.support.films import listen, picture_lags_s, timed_script, watch

ROUND_S = 15
PIANO = """fipple script: 1
call: SetInstrument("piano")
call: LoadSong("Sonatina in C")
teacher: Here comes the count-in.
call: StartSession()
plays: wrong in bars 3, 7
"""


def film(script, path, length_s):
    """The whole command, from its start, with the voice."""
    (source := path.with_suffix(".txt")).write_text(script)
    command = [*FIPPLE, "replay", source, "--video", path, "--to", f"{length_s:.3f}"]
    began_s, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        command,
        env=os.environ | {"FIPPLE_HOME": str(path.with_name("home"))},
        capture_output=True,
        text=True,
        check=False,
    )
    took_s, after = time.perf_counter() - began_s, resource.getrusage(resource.RUSAGE_CHILDREN)
    assert done.returncode == 0, done.stderr
    cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    seen = watch(path)
    print(
        f"{path.name}: {seen.length_s:.0f} s of 720p in {path.stat().st_size / 1e6:.1f} MB, "
        f"made in {took_s:.0f} s ({took_s / seen.length_s:.2f} of its length) "
        f"with {cpu_s:.0f} s of CPU ({cpu_s / seen.length_s:.2f}). "
        f"Most memory so far: {after.ru_maxrss / 1024:.0f} MB.",
        flush=True,
    )
    return seen


def report_lags(path, seen):
    sound = listen(path)
    print(f"  A frame is {1000 * seen.frame_s:.1f} ms. The picture is behind the sound by, in ms:")
    for name, seen_s in (("counts", seen.counts_s), ("notes", seen.notes_s), ("captions", seen.captions_s)):
        lags_ms = 1000 * picture_lags_s(seen_s, sound)
        first, *_, last = np.array_split(lags_ms, min(5, len(lags_ms)))
        print(
            f"  {len(lags_ms)} {name}: {lags_ms.min():+.1f} to {lags_ms.max():+.1f}; "
            f"mean {first.mean():+.1f} in the first fifth, and {last.mean():+.1f} in the last"
        )
    print(f"  The sound peaks at {20 * np.log10(np.abs(sound.samples).max()):.1f} dBFS.", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--formats", nargs="+", choices=["mp4", "webm"], default=["mp4", "webm"])
    options = parser.parse_args()
    length_s = 60 * options.minutes
    with tempfile.TemporaryDirectory() as scratch:
        for ending in options.formats:
            path = Path(scratch, f"flute.{ending}")
            report_lags(path, film(timed_script(math.ceil(length_s / ROUND_S)), path, length_s))
            film(PIANO, Path(scratch, f"piano.{ending}"), min(length_s, 60))
