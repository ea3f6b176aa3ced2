"""Run Fipple from a clone, setting up a private environment the first time.

python3 run.py            a workshop
python3 run.py test       the tests; add `-m quick` for the quick ones
python3 run.py ARGS...    the same as `fipple ARGS...`
"""

import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent


def installed(extras: str) -> str:
    if sys.version_info < (3, 8):  # noqa: UP036 (this file runs before any requirement is checked)
        sys.exit("This Python is too old. Install Python 3.13, and run this with it.")
    sys.path.insert(0, str(ROOT))
    from installer.environment import prepare

    try:
        return str(prepare(ROOT, extras))
    except KeyboardInterrupt:
        print("\nThe install was stopped. Run this again to finish it.", file=sys.stderr)
        sys.exit(130)


def main(arguments: "list[str]") -> None:
    if arguments[:1] == ["test"]:
        python = installed("[dev]")
        os.chdir(ROOT)
        # The tests start Fipple hundreds of times, and would compile it afresh for each.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        command = [python, "-m", "pytest", "-n", "3", *arguments[1:]]
    else:
        command = [installed(""), "-P", "-m", "fipple", *arguments]
    if os.name == "nt":
        # Ctrl-C reaches Fipple too, and `call` would kill it before it had finished closing.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    main(sys.argv[1:])
