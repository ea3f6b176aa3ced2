"""The piano takes in ../shared/data, with their note-by-note alignments."""

import csv
import random
import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from music_machine.judging.passage import Passage
from music_machine.whole_take.recording import Recording, read_recording
from music_machine.whole_take.reviewing import review_take
from songs.hands import for_piano
from songs.importing import read_song

MATCH = re.compile(r"^snote\(([^,]+),.*\)-note\([^,]+,(\d+),(\d+),", re.MULTILINE)


@dataclass(frozen=True)
class Aligned:
    """`truth` holds (note id, index of the played note)."""

    name: str
    score: Path
    midi: Path
    recording: Recording
    truth: frozenset


@cache
def piano_score(path):
    return for_piano(read_song(path))


@cache
def passage_of(path):
    return Passage(piano_score(path), piano_score(path).whole, 1.0)


def read_rows(path, **options):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, **options))


def index_of(recording, pitch, onset_s):
    near = range(
        bisect_left(recording.notes, (onset_s - 0.02,)), bisect_left(recording.notes, (onset_s + 0.02,))
    )
    return next((index for index in near if recording.notes[index].pitch == pitch), None)


def _aligned(score, midi, matches):
    recording = read_recording(midi)
    truth = frozenset((name, index_of(recording, pitch, onset_s)) for name, pitch, onset_s in matches)
    return Aligned(f"{midi.parent.name}/{midi.stem}", score, midi, recording, truth)


def vienna(data):
    for match in sorted((data / "vienna4x22/match").iterdir()):
        matches = [
            (name, int(pitch), int(tick) / 960) for name, pitch, tick in MATCH.findall(match.read_text())
        ]
        score = data / f"vienna4x22/musicxml/{match.stem[:-4]}.musicxml"
        yield _aligned(score, data / f"vienna4x22/midi/{match.stem}.mid", matches)


def asap(data):
    """Its ids lose the number of the pass through a repeat, as ours have none."""
    for row in read_rows(data / "asap/metadata.csv"):
        rows = read_rows(data / "asap" / row["note_alignments"], delimiter="\t")
        paired = (r for r in rows if r["xml_id"] != "insertion" and r["midi_id"] != "deletion")
        matches = [(r["xml_id"].rpartition("-")[0], int(r["pitch"]), float(r["onset"])) for r in paired]
        yield _aligned(data / "asap" / row["xml_score"], data / "asap" / row["midi_performance"], matches)


def spliced(take, seed):
    """Two restarts and two skips, each of a twentieth of the notes, with a pause of up to 2 s or none."""
    chance, notes = random.Random(seed), take.recording.notes
    cuts = [n for n in range(1, len(notes)) if notes[n].onset_s - notes[n - 1].onset_s > 0.08]
    names, order, begin = {index: name for name, index in take.truth}, [], 0

    def cut_near(index):
        return cuts[min(bisect_left(cuts, index), len(cuts) - 1)]

    for number, direction in enumerate(chance.sample([-1, -1, 1, 1], 4)):
        end = cut_near(len(notes) * (0.12 + 0.2 * number + 0.08 * chance.random()))
        order.append(range(begin, end))
        begin = cut_near(end + direction * len(notes) / 20)
    played, truth, now_s = [], set(), 0.0
    for part in [*order, range(begin, len(notes))]:
        shift_s = now_s - notes[part.start].onset_s
        for index in part:
            truth |= {(names[index], len(played))} if index in names else set()
            note = notes[index]
            played.append(note._replace(onset_s=note.onset_s + shift_s, end_s=note.end_s + shift_s))
        now_s = played[-1].onset_s + chance.choice([0.3, chance.uniform(0.5, 2)])
    return Aligned(take.name, take.score, take.midi, Recording(tuple(played)), frozenset(truth))


def f_measure(found, truth):
    return 2 * len(found & truth) / (len(found) + len(truth))


@dataclass(frozen=True)
class Rated:
    name: str
    player: int
    score: Path
    midi: Path
    regions: tuple
    ratings: tuple
    comments: tuple


def expert_novice(data):
    folder = data / "expert-novice"
    regions = read_rows(folder / "mistake_regions.csv")
    rated = {(row["Piece_name"], row["Recording_number"]): row for row in read_rows(folder / "ratings.csv")}
    for take in read_rows(folder / "takes.csv"):
        row = rated[take["piece"], take["recording"]]
        yield Rated(
            take["take"],
            int(take["player"]),
            folder / take["score"],
            folder / take["midi"],
            tuple((float(r["start_s"]), float(r["end_s"])) for r in regions if r["take"] == take["take"]),
            tuple(float(row[f"Instructor{n}_rating"]) for n in range(1, 5)),
            tuple(row[f"Instructor{n}_text"] for n in range(1, 5)),
        )


def touches_a_flagged_bar(region, review):
    return any(bar.flagged and bar.start_s <= region[1] and region[0] <= bar.end_s for bar in review.bars)


def piano_scores(data):
    folders = ("expert-novice", "vienna4x22", "asap", "piano-recordings")
    return sorted(
        p for name in folders for p in (data / name).rglob("*") if p.suffix in (".mxl", ".musicxml")
    )


def f_of_review(take):
    """From the review's own verdicts, as another program would read them."""
    right = (n for n in review_take(passage_of(take.score), take.recording).notes if n.pitch == "correct")
    return f_measure({(n.score_id, index_of(take.recording, n.played, n.onset_s)) for n in right}, take.truth)
