"""Seeded faults on a virtual clock, and fuzzing."""

import tempfile
from pathlib import Path

import numpy as np

from tests.support.faults import KINDS, run_fault
from tests.support.fuzzing import build_fuzzer, fuzz

FAULTS = 1000
FAILURES = ("outside_limits", "unasked_move", "left_pushing", "rearmed")


def measure_faults():
    outcomes = [run_fault(seed) for seed in range(FAULTS)]
    print(f"{FAULTS} faults, {sum(outcome.was_pushing for outcome in outcomes)} while a servo was pushing")
    for kind in KINDS:
        alike = [outcome for outcome in outcomes if outcome.kind == kind]
        counts = ", ".join(f"{name} {sum(getattr(outcome, name) for outcome in alike)}" for name in FAILURES)
        slowest_s = max(outcome.released_s or 0 for outcome in alike)
        print(
            f"  {kind} ({len(alike)}): {counts}"
            + f"; no pulses within {1000 * slowest_s:.0f} ms" * bool(slowest_s)
        )


def measure_fuzzing():
    with tempfile.TemporaryDirectory() as folder:
        fuzzer = build_fuzzer(Path(folder))
        size, frames, pushing = np.sum([fuzz(fuzzer, seed, 20_000) for seed in range(25)], axis=0)
    print(f"Fuzzing: {size / 1e6:.0f} MB with {frames:,} frames; a servo pushed in {pushing / size:.0%}")
