"""How often simulated studies of twelve people find an effect, with none planted and with one."""

import argparse
import time
from importlib.resources import files
from statistics import fmean

from scipy import stats

from manager.study.checking import read_study
from manager.study.effects import effects_on, outcomes_of
from manager.study.simulation import simulate
from manager.study.tables import Tables
from songs.library import Library

PEOPLE, PLANTED = 12, 0.15
EXAMPLE = files("manager.study").joinpath("example.yaml").read_text(encoding="utf-8")
SHORT = (
    EXAMPLE.partition("\nphases:")[0].replace("bars: 1-4", "bars: 1-2")
    + """
phases:
  - {name: pre, kind: pre_test}
  - {name: training, kind: training, takes: 1, listens: 0}
  - {name: post, kind: post_test}
"""
)


def measure(label, text, seeds, planted):
    library, began_s = Library(None), time.process_time()
    study = read_study(text, library.find)
    effects = []
    for seed in seeds:
        records = [simulate(study, library, slot, seed, {"adaptive": planted}) for slot in range(PEOPLE)]
        effects += effects_on(outcomes_of(Tables(study.protocol, records))[0], study.protocol)
    found, differences = sum(effect.found for effect in effects), [effect.difference for effect in effects]
    low, high = stats.binomtest(found, len(effects)).proportion_ci()
    covered = sum(effect.interval[0] <= planted <= effect.interval[1] for effect in effects)
    print(
        f"{label}, {planted:g} planted: found in {found} of {len(effects)} ({low:.1%} to {high:.1%}); "
        f"mean estimate {fmean(differences):+.3f} (standard error {stats.sem(differences):.3f}); "
        f"{covered} intervals hold what was planted; {time.process_time() - began_s:.0f} s of CPU",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--long", action="store_true", help="Also 200 studies of the example itself.")
    options = parser.parse_args()
    measure("Short protocol", SHORT, range(200), 0.0)
    measure("The example", EXAMPLE, range(200, 220), PLANTED)
    if options.long:
        measure("The example", EXAMPLE, range(1000, 1200), 0.0)
