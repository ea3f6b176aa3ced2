"""The review on real takes: alignment beside parangonar, flagged bars, ratings, and how it scales.

--parangonar is an interpreter that has parangonar 3.4, tqdm and pandas.
The kinds of issue in instructor_issues.tsv are model-labelled, from the instructors' comments.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean, median

import mido
from scipy.stats import spearmanr

from music_machine.judging.passage import Passage
from music_machine.whole_take.alignment import align
from music_machine.whole_take.recording import read_recording
from music_machine.whole_take.reviewing import review_take
from tests.conftest import SHARED_DATA
from tests.support import corpora
from tests.support.command import FIPPLE
from tests.support.renderings import rendered

MEASURE = """import resource, subprocess, sys, time
began_s = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
peak_mb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
print(time.perf_counter() - began_s, peak_mb, file=sys.stderr)"""
LABELS = Path(__file__).with_name("instructor_issues.tsv")


def peer_results(interpreter, takes):
    jobs = "".join(json.dumps([str(take.score), str(take.midi)]) + "\n" for take in takes)
    script = Path(__file__).with_name("parangonar_peer.py")
    lines = subprocess.run(
        [interpreter, script], input=jobs, capture_output=True, text=True, check=True
    ).stdout
    results = (json.loads(line[7:]) for line in lines.splitlines() if line.startswith("RESULT"))
    for take, (seconds, pairs) in zip(takes, results, strict=True):
        found = {(name, corpora.index_of(take.recording, pitch, onset_s)) for name, pitch, onset_s in pairs}
        yield corpora.f_measure(found, take.truth), seconds


def alignment(interpreter):
    for name, takes in (
        ("vienna4x22", [*corpora.vienna(SHARED_DATA)]),
        ("asap", [*corpora.asap(SHARED_DATA)]),
    ):
        passages, began_s = [corpora.passage_of(take.score) for take in takes], time.process_time()
        for take, passage in zip(takes, passages, strict=True):
            align(passage, take.recording.notes)
        ours_s = (time.process_time() - began_s) / len(takes)
        spliced = fmean(corpora.f_of_review(corpora.spliced(take, seed)) for seed, take in enumerate(takes))
        print(
            f"{name}: F {fmean(map(corpora.f_of_review, takes)):.4f} in {ours_s:.3f} s; spliced {spliced:.4f}"
        )
        if interpreter:
            theirs, theirs_s = map(fmean, zip(*peer_results(interpreter, takes), strict=True))
            print(f"  parangonar: F {theirs:.4f} in {theirs_s:.3f} s. Ours is {ours_s / theirs_s:.3f} of it.")


def learners():
    takes = list(corpora.expert_novice(SHARED_DATA))
    reviews = {take: review_take(corpora.passage_of(take.score), read_recording(take.midi)) for take in takes}
    named = {row["take"]: row["kinds"].split() for row in corpora.read_rows(LABELS, delimiter="\t")}
    leading = {take.name: reviews[take].issues[0].kind if reviews[take].issues else "" for take in takes}
    players = sorted({take.player for take in takes})
    for name, group in (("all", players), ("seen in development", players[::2]), ("held out", players[1::2])):
        some = [take for take in takes if take.player in group]
        touched = [corpora.touches_a_flagged_bar(region, reviews[t]) for t in some for region in t.regions]
        share = fmean(bar.flagged for take in some if take.regions for bar in reviews[take].bars)
        rho = spearmanr([reviews[t].rating for t in some], [fmean(t.ratings) for t in some])[0]
        print(
            f"{name}, {len(some)} takes: {sum(touched)} of {len(touched)} regions, "
            f"{share:.1%} of bars, ρ {rho:.3f}, "
            f"{sum(leading[take.name] in named[take.name] for take in some)} leading issues"
        )
    ours, always = (
        sum(leading[name] in named[name] for name in leading),
        sum("rhythm" in named[name] for name in leading),
    )
    print(f"An instructor named the leading issue in {ours} of {len(takes)}; always rhythm: {always}.")
    print(f"Always notes: {sum('notes' in named[name] for name in leading)}.")
    others = [
        review_take(corpora.passage_of(score), read_recording(take.midi)).evidence
        for score in {take.score for take in takes}
        for take in takes
        if take.score != score
    ]
    judged = sum(review.evidence == "enough" for review in reviews.values())
    print(
        f"Judged against its own score: {judged}. "
        f"Refused against another: {others.count('another_piece')} of {len(others)}."
    )


def professionals():
    reviews = [
        review_take(corpora.passage_of(take.score), take.recording) for take in corpora.vienna(SHARED_DATA)
    ]
    late = fmean(note.timing in ("early", "late") for review in reviews for note in review.notes)
    flagged = fmean(bar.flagged for review in reviews for bar in review.bars)
    print(
        f"vienna4x22: {late:.2%} of notes early or late, "
        f"{flagged:.1%} of bars flagged, rating {fmean(r.rating for r in reviews):.1f}"
    )
    scores = corpora.piano_scores(SHARED_DATA)
    passages: list[Passage] = list(map(corpora.passage_of, scores))
    print(
        f"Clean renderings with a mistake: "
        f"{sum(bool(review_take(p, rendered(p)).mistakes) for p in passages)} of {len(scores)}"
    )


def run_command(score, take):
    """From a small process, because a child's peak memory starts at its parent's."""
    done = subprocess.run(
        [sys.executable, "-c", MEASURE, *FIPPLE, "review", score, take, "--json"],
        capture_output=True,
        check=True,
    )
    return *map(float, done.stderr.split()), len(json.loads(done.stdout)["notes"])


def scaling(folder):
    """The longer one is the same score and take, ten times over."""
    score, take = (
        SHARED_DATA / "vienna4x22/musicxml/Chopin_op38.musicxml",
        SHARED_DATA / "vienna4x22/midi/Chopin_op38_p01.mid",
    )
    head, bars, tail = re.fullmatch(
        r"(.*?)(<measure .*</measure>)(.*)", score.read_text(), re.DOTALL
    ).groups()
    (folder / "long.musicxml").write_text(head + bars * 10 + tail)
    midi = mido.MidiFile(take)
    length_s, track = midi.length, [m for m in mido.merge_tracks(midi.tracks) if m.type != "end_of_track"]
    mido.MidiFile(ticks_per_beat=midi.ticks_per_beat, tracks=[mido.MidiTrack(track * 10)]).save(
        folder / "long.mid"
    )
    for times, files in ((1, (score, take)), (10, (folder / "long.musicxml", folder / "long.mid"))):
        seconds, megabytes, notes = map(median, zip(*(run_command(*files) for _ in range(5)), strict=True))
        print(f"{times * length_s / 60:.1f} minutes, {notes} notes: {seconds:.2f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parangonar")
    peer = parser.parse_args().parangonar
    with tempfile.TemporaryDirectory() as scratch:
        scaling(Path(scratch))
    learners()
    professionals()
    alignment(peer)
