"""The gloves and the sensor flute: latency, punctuality, release and faults."""

import argparse

from benchmarks.gloves import faults, latency, timing

PARTS = {
    "faults": faults.measure_faults,
    "fuzz": faults.measure_fuzzing,
    "schedule": timing.measure_schedule,
    "release": timing.measure_release,
    "latency": latency.measure,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    for part in parser.parse_args().parts:
        PARTS[part]()
