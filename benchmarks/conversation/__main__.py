"""The coach against that of release 0.1, on lines that neither was trained on.

The lines in unseen.tsv are model-written and model-labelled, by a writer who saw no training line. Never read
them while you work on the coach: tuning.tsv is there for that.
"""

import argparse
import csv
import io
import json
import os
import re
import subprocess
import sys
import tarfile
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.conversation.scoring import outcome
from benchmarks.conversation.speech import heard_in_clips
from benchmarks.tokens import RELEASE, ROOT
from benchmarks.training.language_lines import CLINC, OF_A_LESSON
from manager.context.news import Heard
from manager.teachers.coach.coach import Coach
from manager.teachers.interface import Request
from songs.library import Library
from tests.support.takes import state_of

HERE = Path(__file__).parent
UNDERSTOOD_IF_IT_SAYS = {
    "repeat": "^Hello.*Shall I play it for you first",
    "change_speed": r"I will speak|Shall I speak|as I can speak",
    "change_volume": r"The volume is at|louder, or quieter",
    "goodbye": r"Goodbye!",
}


def rows_of(path):
    with path.open(encoding="utf-8") as file:
        return [*csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")]


def replies(source, turns):
    done = subprocess.run(
        [sys.executable, HERE / "turns.py"],
        input=json.dumps(turns),
        cwd=source,
        env={**os.environ, "PYTHONPATH": str(source)},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return json.loads(done.stdout)


def written_lines(source, rows, show):
    answers = replies(source, [([*filter(None, row["before"].split(" / "))], row["line"]) for row in rows])
    outcomes = [*map(outcome, rows, answers)]
    for name, count in sorted(Counter(outcomes).items()):
        print(f"  {name}: {count} of {len(rows)} ({count / len(rows):.1%})")
    wrong = (answer for answer, result in zip(answers, outcomes, strict=True) if result == "wrong action")
    print(
        f"  of the wrong actions, {sum(answer['changes'] == [['gloves_freed']] for answer in wrong)} "
        "only free the gloves"
    )
    for row, answer, result in zip(rows, answers, outcomes, strict=True):
        if show and result != "handled":
            print(f"    {result}: {row['line']} -> {answer}")


def real_lines(source):
    rows = rows_of(CLINC / "val.tsv")
    answers = replies(source, [([], row["text"]) for row in rows])
    of_a_lesson = {*OF_A_LESSON, *UNDERSTOOD_IF_IT_SAYS, "cancel"}
    others = [answer for row, answer in zip(rows, answers, strict=True) if row["intent"] not in of_a_lesson]
    changed = sum(bool(answer["changes"]) for answer in others)
    print(
        f"  clinc150: {changed} of {len(others)} unrelated lines change something "
        f"({changed / len(others):.2%})"
    )
    for intent, says in UNDERSTOOD_IF_IT_SAYS.items():
        own = [answer for row, answer in zip(rows, answers, strict=True) if row["intent"] == intent]
        print(f"  {intent}: {sum(bool(re.search(says, answer['speech'])) for answer in own)} of {len(own)}")


def reading_time(rows):
    library, times_ms = Library(None), []
    state = state_of(library.find("twinkle"))
    Coach("Ann", library).warm_up()
    for row in rows:
        request = Request([], (Heard(row["line"]),), (), state)
        began = time.perf_counter()
        [*Coach("Ann", library).reply(request)]
        times_ms.append(1000 * (time.perf_counter() - began))
    print(
        "A reply takes: median {:.0f}, p95 {:.0f}, p99 {:.0f} ms".format(
            *np.percentile(times_ms, [50, 95, 99])
        )
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="Only tuning.tsv, with each failure.")
    if parser.parse_args().tuning:
        written_lines(ROOT, rows_of(HERE / "tuning.tsv"), show=True)
        return
    rows, clips = rows_of(HERE / "unseen.tsv"), heard_in_clips()
    reading_time(rows)
    with tempfile.TemporaryDirectory() as released:
        archive = subprocess.run(
            ["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True
        ).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(released, filter="data")
        for label, source in (("now", ROOT), ("0.1", released)):
            print(label, flush=True)
            written_lines(source, rows, show=False)
            real_lines(source)
            for corpus, texts in clips.items():
                changed = sum(
                    bool(answer["changes"]) for answer in replies(source, [([], each) for each in texts])
                )
                print(f"  {corpus}: {changed} of {len(texts)} change something", flush=True)


main()
