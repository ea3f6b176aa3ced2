"""Runs the real command line in a process of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

from manager.journal.reading import read_recording
from manager.replay.verify import verify
from tests.support.marks import needs, require

FIPPLE = [sys.executable, "-m", "fipple"]


@needs("slow")
def fipple(*arguments, say=(), **variables):
    if "--real-time" in arguments:
        require("real_time")
    done = subprocess.run(
        [*FIPPLE, *map(str, arguments)],
        input="".join(f"{line}\n" for line in say),
        env=os.environ | variables,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
        check=False,
    )
    assert "Traceback" not in done.stderr, done.stderr
    if done.returncode == 0 and "--journal" in arguments:
        journal = Path(arguments[arguments.index("--journal") + 1])
        assert not journal.is_file() or replays_exactly(journal)
    return done


def replays_exactly(journal):
    assert verify(read_recording(journal)).differences == []
    return True


def fipple_json(*arguments):
    done = fipple(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def read_lines(path):
    return [json.loads(line) for line in (path.read_text("utf-8").split("\n")[:-1] if path.exists() else [])]


def read_journal(path, event=None):
    return [line for line in read_lines(path) if event in (None, line["event"])]
