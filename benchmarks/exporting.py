"""The memory and time that exporting and importing a learner take, for few long takes and for many."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.command import FIPPLE
from tests.support.postgres import postgres_server

SAMPLE = Path(__file__).parents[1] / "tests" / "learner" / "export_version_1.json"
FEW, MANY, NOTES_IN_A_TAKE = 16, 1651, 950
_PEAK_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


def write_export(file, takes):
    """A take at a time, because a child's peak memory starts from its parent's."""
    document = json.loads(SAMPLE.read_text())
    take = document.pop("takes")[0]
    take["review"]["notes"] = (take["review"]["notes"] * NOTES_IN_A_TAKE)[:NOTES_IN_A_TAKE]
    with file.open("w") as text:
        text.write(json.dumps(document).removesuffix("}") + ',"takes":[')
        for number in range(takes):
            text.write("," if number else "")
            text.write(json.dumps(take | {"at": take["at"] + number}, separators=(",", ":")))
        text.write("]}")


def cost_of(arguments, variables):
    began = time.perf_counter()
    process = subprocess.Popen([*FIPPLE, *arguments], env=os.environ | variables, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    return usage.ru_maxrss * _PEAK_UNIT_BYTES / 1e6, time.perf_counter() - began


def measure(label, folder, database):
    variables = {"FIPPLE_HOME": str(folder / "home"), "FIPPLE_DATABASE": database}
    cost_of(["learners", "list"], variables)
    costs = {}
    for takes in (FEW, MANY):
        given, back = folder / f"{takes}.json", folder / "back.json"
        costs["import", takes] = cost_of(["learners", "import", given, "--name", f"Ann {takes}"], variables)
        costs["export", takes] = cost_of(["learners", "export", f"Ann {takes}", "-o", back], variables)
        size = back.stat().st_size
        if abs(size / given.stat().st_size - 1) > 0.01:
            sys.exit(f"{given.stat().st_size} bytes went in, and {size} came out")
        back.unlink()
    for job in ("export", "import"):
        (few_mb, _), (many_mb, many_s) = costs[job, FEW], costs[job, MANY]
        print(
            f"{label} {job}: {MANY} takes ({size / 1e6:.0f} MB) in {many_s:.0f} s and {many_mb:.0f} MB, "
            f"{many_mb / few_mb:.2f} times the memory for {FEW}",
            flush=True,
        )


def main():
    with tempfile.TemporaryDirectory() as name, postgres_server() as server:
        folder = Path(name)
        for takes in (FEW, MANY):
            write_export(folder / f"{takes}.json", takes)
        measure("SQLite", folder, "")
        measure("PostgreSQL", folder, server.new_database())


if __name__ == "__main__":
    main()
