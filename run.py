"""Run Fipple from a clone, setting up a private environment the first time.

python3 run.py            a workshop
python3 run.py test       the tests; add `-m quick` for the quick ones
python3 run.py ARGS...    the same as `fipple ARGS...`
"""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    recipe = (ROOT / "pyproject.toml").read_bytes() + (ROOT / "constraints.txt").read_bytes()
    fingerprint = hashlib.sha256(recipe).hexdigest()
    stamp = ENVIRONMENT / f"installed{extras}"
    if stamp.exists() and stamp.read_text() == fingerprint:
        return
    print("Installing Fipple into .venv. This happens once and takes about a minute.", file=sys.stderr)
    if not PYTHON.with_name("pip" + PYTHON.suffix).exists() and subprocess.call(
        [sys.executable, "-m", "venv", str(ENVIRONMENT)], stdout=sys.stderr
    ):
        sys.exit("Could not create .venv. On Debian or Ubuntu: sudo apt install python3-venv")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "-c", "constraints.txt", "-e", f".{extras}"]
    if subprocess.call(pip, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The install failed for the reason above. Check the network and run this again.")
    stamp.write_text(fingerprint)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 (this file runs before any requirement is checked)
        sys.exit("Fipple needs Python 3.11 or newer. Install it, and run this with that Python.")
    if arguments[:1] == ["test"]:
        install("[dev]")
        os.chdir(ROOT)
        # The tests start Fipple hundreds of times, and would compile it afresh for each.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        command = [str(PYTHON), "-m", "pytest", "-n", "3", *arguments[1:]]
    else:
        install("")
        command = [str(PYTHON), "-P", "-m", "fipple", *arguments]
    if os.name == "nt":
        # Ctrl-C reaches Fipple too, and `call` would kill it before it had finished closing.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    main(sys.argv[1:])
