"""`fipple rig`, as a user starts it."""

import subprocess
from contextlib import contextmanager

from tests.support.command import FIPPLE, read_lines
from tests.support.studio import running


class RunningRig:
    def __init__(self, process, log):
        self.process, self._log = process, log
        self.path = process.stdout.readline().strip()
        self._read_help()

    def type(self, line):
        """Returns once it is obeyed: a line that is no order follows it, and is answered with the help."""
        print(line, "?", sep="\n", file=self.process.stdin, flush=True)
        self._read_help()

    def _read_help(self):
        assert any("unplug" in line for line in self.process.stderr), "the rig has ended"

    @property
    def changes(self):
        return read_lines(self._log)

    @property
    def pushing(self):
        return {
            finger for finger, pushes in {c["finger"]: c["pushing"] for c in self.changes}.items() if pushes
        }


@contextmanager
def simulated_rig(folder, parts="gloves"):
    log = folder / f"{parts}.jsonl"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with running([*FIPPLE, "rig", "--log", log, "--parts", parts], **pipes) as process:
        yield RunningRig(process, log)
