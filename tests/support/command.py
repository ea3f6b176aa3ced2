"""Runs the real command line in a process of its own."""

import json
import os
import subprocess
import sys

FIPPLE = [sys.executable, "-m", "fipple"]


def fipple(*arguments, say=(), **variables):
    done = subprocess.run(
        [*FIPPLE, *map(str, arguments)],
        input="".join(f"{line}\n" for line in say),
        env=os.environ | variables,
        capture_output=True,
        encoding="utf-8",
        timeout=180,
        check=False,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def fipple_json(*arguments):
    done = fipple(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def read_journal(path, event=None):
    whole_lines = path.read_text(encoding="utf-8").split("\n")[:-1] if path.exists() else []
    return [line for line in map(json.loads, whole_lines) if event in (None, line["event"])]
