"""How the comfort rule reads lines that it was not tuned on. They are model-written and model-labelled."""

import argparse
import csv
from collections import Counter
from pathlib import Path

from manager.comfort.meaning import meaning_of


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="The lines that its thresholds were set on.")
    name = "tuning_comfort.tsv" if parser.parse_args().tuning else "unseen_comfort.tsv"
    with (Path(__file__).parent / "conversation" / name).open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    for kind, total in Counter(row["kind"] for row in rows).items():
        meanings = [meaning_of(row["line"]) for row in rows if row["kind"] == kind]
        if kind in ("comfortable", "unsure"):
            print(f"{total} answers, {kind}: {sum(meaning.reassures for meaning in meanings)} end a pause")
            continue
        complaints = sum(meaning.discomfort for meaning in meanings)
        doubts = sum(meaning.speaks_of_hands and not meaning.discomfort for meaning in meanings)
        harmless = sum(meaning.harmless for meaning in meanings)
        print(f"{total} lines, {kind}: {complaints} complaints, {doubts} doubts, {harmless} surely harmless")


if __name__ == "__main__":
    main()
