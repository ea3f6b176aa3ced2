"""Finds a Python for which Fipple's libraries have wheels, or fetches one."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from installer.progress import run_showing_progress

# The best first. Intel Macs and macOS 13 have every part on 3.13, but not on 3.14.
SUPPORTED = ("3.13", "3.14", "3.12", "3.11")
_DESCRIBE = (
    "import platform, sys, sysconfig;"
    "print('%d.%d' % sys.version_info[:2], sysconfig.get_platform(), platform.python_implementation(),"
    " sys.maxsize > 2**32 and not sysconfig.get_config_var('Py_GIL_DISABLED'), sys.executable)"
)


def python_in(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def suits(version: str, platform: str, implementation: str, is_usual_build: str) -> bool:
    """Windows on Arm lacks several wheels, and runs the x64 build instead."""
    usual = (implementation, is_usual_build) == ("CPython", "True")
    return usual and version in SUPPORTED and platform != "win-arm64"


def working(*command: str) -> str | None:
    """The path of the Python that `command` starts, if Fipple can run on it."""
    said = _output_of(*command, "-I", "-X", "utf8", "-c", _DESCRIBE).split(" ", 4)
    return said[4] if len(said) == 5 and suits(*said[:4]) else None


def find(fetched: Path) -> str | None:
    return next(filter(None, (working(*command) for command in _candidates(fetched))), None)


def _candidates(fetched: Path) -> Iterator[list[str]]:
    yield [sys.executable]
    for version in SUPPORTED:
        yield ["py", f"-{version}"] if os.name == "nt" else [f"python{version}"]
    for pattern in ("cpython-*/bin/python3", "cpython-*/python.exe"):
        yield from ([str(path)] for path in fetched.glob(pattern))
    for version in SUPPORTED:
        if known_to_uv := _output_of("uv", "python", "find", "--system", "--no-project", version):
            yield [known_to_uv]


def fetch(fetched: Path) -> str | None:
    """With uv, which is itself fetched if need be. Nothing outside `fetched` is changed."""
    wanted = f"cpython-{SUPPORTED[0]}-windows-x86_64" if os.name == "nt" else SUPPORTED[0]
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log"
        if uv := shutil.which("uv") or _fetch_uv(Path(folder) / "uv", log):
            command = [
                uv,
                "python",
                "install",
                wanted,
                f"--install-dir={fetched}",
                "--no-bin",
                "--no-registry",
            ]
            run_showing_progress(f"Fetching Python {SUPPORTED[0]} into {fetched.name}", command, log)
        if not (found := find(fetched)) and (said := log.read_text("utf-8", "replace").strip()):
            print(f"The fetch ended with: {said.splitlines()[-1].strip()}", file=sys.stderr)
    return found


def _fetch_uv(environment: Path, log: Path) -> str | None:
    python = python_in(environment)
    venv = [sys.executable, "-m", "venv", str(environment)]
    if not run_showing_progress("Fipple cannot run on this Python, so another is fetched", venv, log):
        return None
    run_showing_progress("Fetching uv", [str(python), "-m", "pip", "install", "--only-binary=uv", "uv"], log)
    return shutil.which("uv", path=str(python.parent))


def how_to_install() -> str:
    build = "the 64-bit (x64) Python" if os.name == "nt" else "Python"
    if sys.platform in ("win32", "darwin"):
        return f"Install {build} {SUPPORTED[0]} from https://www.python.org/downloads/"
    return f"Install your system's package python{SUPPORTED[0]}, or run `uv python install {SUPPORTED[0]}`"


def _output_of(*command: str) -> str:
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError:
        return ""
    return "" if done.returncode else os.fsdecode(done.stdout).strip()
