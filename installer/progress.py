"""Runs a long command, with one line that says how it is going."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

_STEP = re.compile(
    r"^ *((?:Collecting|Downloading) [\w.-]+?)(?:-\d\S*|[^\w.-].*?)??( \([\d.]+ [kM]B\))?$", re.M
)
_UNPACKING = re.compile(r"^Installing collected packages: (.*)", re.M)


def step_in(log: str) -> str:
    """What pip is doing, by what it has printed."""
    if unpacking := _UNPACKING.search(log):
        return f"Unpacking the libraries ({unpacking[1].count(',') + 1})"
    return "".join(steps[-1]) if (steps := _STEP.findall(log)) else "Working"


def run_showing_progress(title: str, command: list[str], log: Path, folder: Path | None = None) -> bool:
    """Whether it succeeded. All that it printed is in `log`."""
    print(f"{title}.", file=sys.stderr)
    on_screen, begun_s = sys.stderr.isatty(), time.monotonic()
    width = (shutil.get_terminal_size().columns or 80) - 1
    environment = {**os.environ, "PYTHONUNBUFFERED": "1", "PYTHONUTF8": "1"}
    with log.open("wb") as file:
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=file, stderr=file
        )
    try:
        while True:
            try:
                return process.wait(0.5 if on_screen else 10) == 0
            except subprocess.TimeoutExpired:
                line = f"{time.monotonic() - begun_s:4.0f} s  {step_in(log.read_text('utf-8', 'replace'))}"
                print(
                    f"\r{line[:width]:{width}}" if on_screen else f"{line}\n",
                    end="",
                    file=sys.stderr,
                    flush=True,
                )
    finally:
        process.kill()
        if on_screen:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)
