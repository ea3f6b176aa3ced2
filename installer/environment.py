"""Keeps a clone's .venv installed as its pyproject.toml and constraints.txt say."""

from __future__ import annotations

import hashlib
import platform
import re
import subprocess
import sys
from pathlib import Path

from installer import pythons, system_packages
from installer.concessions import Concessions, without_a_wheel
from installer.progress import run_showing_progress

COMPUTERS = "Fipple needs a 64-bit system, no older than Linux with glibc 2.28, Windows 10 or macOS 13."
_NO_CONNECTION = re.compile(r"connection broken|Connection\w*Error|timed out|SSLError|ProxyError|HTTP error")
_PRINT_REQUIREMENTS = (
    "import sys, tomllib; project = tomllib.load(open('pyproject.toml', 'rb'))['project'];"
    "print(*project['dependencies'], *project['optional-dependencies'].get(sys.argv[1], ()), sep='\\n')"
)


def prepare(root: Path, extras: str) -> Path:
    """Returns the Python that has Fipple, or exits with the reason and the fix."""
    environment = root / ".venv"
    python = pythons.python_in(environment)
    recipe = (root / "pyproject.toml").read_bytes() + (root / "constraints.txt").read_bytes()
    fingerprint = hashlib.sha256(recipe).hexdigest()
    stamps = [environment / f"installed{each}" for each in (extras, "[dev]")]
    if python.exists() and any(stamp.exists() and stamp.read_text() == fingerprint for stamp in stamps):
        return python
    if python.with_name("pip" + python.suffix).exists() and pythons.working(str(python)):
        system_packages.offer(None)
    else:
        _create(environment, root / ".python")
    _install(str(python), root, extras, environment)
    stamps[0].write_text(fingerprint)
    return python


def _install(python: str, root: Path, extras: str, environment: Path) -> None:
    log, pins, wanted = (environment / name for name in ("install.log", "pins.txt", "wanted.txt"))
    pip = [python, "-m", "pip", "install", "--only-binary=:all:"]
    concessions = Concessions((root / "constraints.txt").read_text("utf-8").splitlines())
    what = "Fipple and its test tools" if extras else "Fipple"
    title = f"Installing {what} into .venv. This happens once, and takes a minute or two"
    steps = {title: ["-c", "constraints.txt", "-e", f".{extras}"]}
    while not all(run_showing_progress(title, pip + step, log, root) for title, step in steps.items()):
        said = log.read_text("utf-8", "replace")
        lacking = [] if _NO_CONNECTION.search(said) else without_a_wheel(said)
        if not concessions.make_one(lacking):
            sys.exit(f"{why_it_failed(said)} The details are in {log}")
        pins.write_text("\n".join(concessions.pins), "utf-8")
        wanted.write_text("\n".join(concessions.kept_of(_requirements(python, root, extras))), "utf-8")
        again = f"No build of {lacking[0]} was found for this computer, so another way is tried"
        steps = {again: ["-c", str(pins), "-r", str(wanted)], "Finishing": ["--no-deps", "-e", "."]}
    for loss in concessions.losses():
        print(loss, file=sys.stderr)


def _requirements(python: str, root: Path, extras: str) -> list[str]:
    """The Python that runs this may be too old to read TOML."""
    command = [python, "-I", "-c", _PRINT_REQUIREMENTS, extras.strip("[]")]
    return subprocess.check_output(command, cwd=root, text=True).splitlines()


def _create(environment: Path, fetched: Path) -> None:
    base = pythons.find(fetched)
    system_packages.offer(system_packages.venv_package(base or sys.executable))
    base = base or pythons.fetch(fetched)
    if not base:
        sys.exit(
            f"Fipple needs Python {min(pythons.SUPPORTED)} to {max(pythons.SUPPORTED)}, in its usual "
            f"64-bit build. This is {platform.python_version()}, and no other could be found or fetched. "
            f"{pythons.how_to_install()}, and run this again."
        )
    if package := system_packages.venv_package(base):
        sys.exit(f"Fipple cannot be installed without {package}. Install that, and run this again.")
    # What an unsuitable Python, or one that has since been removed, left there is of no use.
    clear = ["--clear"] if (environment / "pyvenv.cfg").exists() else []
    print("Making .venv.", file=sys.stderr)
    # Its output is kept back, since Ctrl-C makes it print a traceback.
    if subprocess.run([base, "-m", "venv", *clear, str(environment)], capture_output=True).returncode:
        sys.exit(f"Could not create {environment}. See that you may write there, and that the disk has room.")


def why_it_failed(log: str) -> str:
    if "No space left" in log or "not enough space" in log:
        return "The disk is full. Free 2 GB, and run this again."
    if _NO_CONNECTION.search(log):
        return "The libraries could not be downloaded. Check the network, and run this again."
    if lacking := without_a_wheel(log):
        return f"{lacking[0]} has no build for this computer. {COMPUTERS}"
    last = next((line.strip() for line in reversed(log.splitlines()) if line.lower().startswith("error")), "")
    return f"The install failed. {last}".strip()
