"""From typing `fipple` to the score being on the screen, read from the virtual screen's own pixels."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from fipple.stage import theme
from tests.support.studio import jack_server, running, virtual_screen, wait_for

RUNS = 7
SELECTION = bytes((theme.SELECTED.b, theme.SELECTED.g, theme.SELECTED.r))


def seconds_for(command):
    began_s = time.perf_counter()
    subprocess.run([sys.executable, *command], capture_output=True, check=True)
    return time.perf_counter() - began_s


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        jack_server("fipple-benchmark") as jack,
        virtual_screen("1600x1000", "-fbdir", folder) as screen,
    ):
        os.environ.update(jack | screen, FIPPLE_HOME=folder)
        # An installed Fipple is not compiled afresh at each start.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

        def score_shown():
            with (Path(folder) / "Xvfb_screen0").open("rb") as pixels:
                pixels.seek(4 * 1600 * 200)
                return SELECTION in pixels.read(4 * 1600 * 40)

        window_s = []
        for _ in range(RUNS):
            wait_for(lambda: not score_shown())
            began_s = time.perf_counter()
            with running([sys.executable, "-m", "fipple", "--teacher", "coach"], stdout=subprocess.DEVNULL):
                wait_for(score_shown, every_s=0.01)
                window_s.append(time.perf_counter() - began_s)
    bare_s = median(seconds_for(["-c", "import pygame"]) for _ in range(RUNS))
    print(f"Score on screen: median {median(window_s):.2f} s, worst {max(window_s):.2f} s")
    print(f"Importing pygame alone: {bare_s:.2f} s")
    print(f"fipple --help: {median(seconds_for(['-m', 'fipple', '--help']) for _ in range(RUNS)):.2f} s")


if __name__ == "__main__":
    main()
