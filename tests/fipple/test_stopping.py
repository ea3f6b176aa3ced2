import subprocess
import sys

import pytest

_PROGRAM = """
import signal, time
import fipple.cli

class Dropped:
    def __del__(self):
        {in_the_finalizer}

def command(*_, **__):
    Dropped()
    time.sleep({then_s})

fipple.cli.app = command
fipple.cli.main()
"""


def run(**parts):
    return subprocess.run([sys.executable, "-c", _PROGRAM.format(**parts)], capture_output=True, text=True)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_an_interrupt_that_lands_in_a_finalizer_still_ends_the_command(name):
    done = run(in_the_finalizer=f"signal.raise_signal(signal.{name})", then_s=20)
    assert (done.returncode, done.stderr) == (130, "")


def test_other_faults_in_a_finalizer_are_reported_and_end_nothing():
    done = run(in_the_finalizer="1 / 0", then_s=0.2)
    assert (done.returncode, "ZeroDivisionError" in done.stderr) == (0, True)
