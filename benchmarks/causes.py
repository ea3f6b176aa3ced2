"""Planted causes in seeded takes, live and recorded: is the leading pattern a planted one?

The first seed and the number of takes may be given. The thresholds were tuned on seeds below 10,000.
"""

import sys
from collections import Counter

from tests.support.causes import KINDS, OF_TIME, planted_take

FIRST_SEED, TAKES = 100_000, 500


def share(hits, of):
    return f"{hits} of {of} ({hits / max(1, of):.1%})"


def main():
    first, count = map(int, sys.argv[1:3]) if sys.argv[1:] else (FIRST_SEED, TAKES)
    tried, hit = Counter(), Counter()

    def tally(name, success):
        tried[name] += 1
        hit[name] += success

    for seed in range(first, first + count):
        take = planted_take(seed, 1 + seed % 2)
        found = [pattern.kind for pattern in take.review.patterns]
        leads = bool(found) and found[0] in take.kinds
        tally("The leading pattern is a planted one", leads)
        tally("  live" if take.live else "  recorded", leads)
        tally("Every pattern is a planted one", {*found} <= {*take.kinds})
        if take.live and {*take.kinds} & {*OF_TIME} and not {*take.kinds} & {"finger_change", "overblowing"}:
            wrong = len(take.review.written_notes) - take.review.notes_right
            tally("Out of step with the click, and all notes but one slip counted right", wrong <= 1)
        for kind in take.kinds:
            tally(kind, kind in found)
        if take.finger and "finger_change" in found:
            tally(
                "The lagging finger is named",
                take.finger in take.review.patterns[found.index("finger_change")].text,
            )
        if not leads:
            print(f"Seed {seed}, {'live' if take.live else 'recorded'}: planted {take.kinds}, found {found}")
    for seed in range(first + count, first + count + count // 2):
        patterns = planted_take(seed, 0).review.patterns
        tally("Takes with no cause that get no pattern", not patterns)
        if patterns:
            print(f"Seed {seed}: planted nothing, found {patterns[0].text}")
    for name in sorted(tried, key=lambda name: name in KINDS):
        print(f"{f'Found, of {name}' if name in KINDS else name}: {share(hit[name], tried[name])}")


if __name__ == "__main__":
    main()
