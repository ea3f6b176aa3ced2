"""How often a suggested finger is the printed one, beside pianoplayer's, and how long it takes.

Only Burgmüller's 18 studies in mutopia have fingering. The weights are fitted to the odd-numbered ones, with
some scales. The even-numbered ones are the measure.
It needs LilyPond, and `pip install pianoplayer` for the peer.
"""

import argparse
import subprocess
import tempfile
import threading
import time
from dataclasses import replace
from fractions import Fraction
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path

import numpy as np

from songs.fingering.effort import WEIGHTS, grip_efforts, move_efforts, ways_to_finger
from songs.fingering.suggesting import (
    against_the_page,
    fingers_for,
    kept_down,
    letting_go,
    place_of,
    steps_of,
)
from songs.hands import LEFT, RIGHT, for_piano
from songs.importing import read_song
from songs.pitch import spelled
from songs.score import Meter, Note, Part, Tempo, assemble, lay_bars
from tests.conftest import SHARED_DATA

_PULL_TO_THE_START = 2.0
_BOUNDS = {
    "swap": (2.5, None),
    "quick_swap": (0.8, None),
    "away_from_home": (0.8, None),
    "fourth": (0, 0.3),
    "fifth": (0, 0.3),
}
"""An editor prints a finger where the hand moves. Fitted freely, it would move too much for a beginner."""


def listing_of(path, folder):
    if not (listing := folder / f"{path.stem}.txt").exists():
        (folder / path.name).write_bytes(subprocess.run(["convert-ly", path], capture_output=True).stdout)
        settings = Path(__file__).with_name("printed_fingering.ily").resolve()
        command = ["lilypond", "-dno-print-pages", f"-dinclude-settings={settings}", path.name]
        listing.write_bytes(subprocess.run(command, cwd=folder, capture_output=True).stdout)
    return listing.read_text().split("SCORE\n")[1]


def score_in(path, folder):
    """As it is printed, with no repeats. Fingers that follow a chord as a whole belong to no one note."""
    rows = [line.split()[1:] for line in listing_of(path, folder).splitlines() if line.startswith("NOTE")]
    notes, latest = [], {}
    for _, together in groupby(rows, lambda row: (*row[:3], *row[7:])):
        chord = list(together)
        for staff, start, length, pitch, tied, staccato, own, *loose in chord:
            hand, length = min(int(staff), LEFT), Fraction(length)
            if tied == "1" and (hand, pitch) in latest:
                begun = notes[index := latest[hand, pitch]]
                notes[index] = replace(begun, length_quarters=begun.length_quarters + length)
                continue
            finger = int(own) or (int(loose[0]) if loose and len(chord) == 1 else None)
            marks = ("staccato",) if staccato == "1" else () if length else ("grace",)
            latest[hand, pitch] = len(notes)
            notes.append(Note(int(pitch), Fraction(start), length, 0, hand, "", marks, finger=finger))
    return piano_score(path.stem, notes)


def piano_score(title, notes):
    bars = lay_bars([(Fraction(4), Meter(4, 4))] * (1 + int(max(note.end_quarters for note in notes)) // 4))
    return assemble(title, notes, bars, [Tempo(Fraction(0), 100)], [Part("Piano", 2)])


def drills():
    """Scales and arpeggios of two octaves, up and down, with the fingers that every method gives them."""
    major, triad = (0, 2, 4, 5, 7, 9, 11), (0, 4, 7)
    for tonic, steps, hand, fingers in (
        *((tonic, major, RIGHT, "123123412312345") for tonic in (60, 67, 62)),
        *((tonic, major, LEFT, "543213214321321") for tonic in (36, 43, 41)),
        (65, major, RIGHT, "123412312341234"),
        (58, major, RIGHT, "412312341231234"),
        (46, major, LEFT, "321432132143213"),
        *((tonic, triad, RIGHT, "1231235") for tonic in (60, 67, 62)),
        (36, triad, LEFT, "5421421"),
        (38, triad, LEFT, "5321321"),
    ):
        up = [*zip([*(tonic + 12 * o + s for o in (0, 1) for s in steps), tonic + 24], fingers, strict=True)]
        notes = [
            Note(pitch, Fraction(index, 2), Fraction(1, 2), 0, hand, finger=int(finger))
            for index, (pitch, finger) in enumerate(up + up[-2::-1])
        ]
        yield piano_score("Drill", notes)


def bare(score):
    return replace(score, notes=tuple(replace(note, finger=None) for note in score.notes))


def ours(score):
    return {place: finger.number for place, finger in fingers_for(score).items()}


def peers(score):
    """Its notes are laid out as its own reader of MusicXML does it."""
    from pianoplayer.hand import Hand
    from pianoplayer.models import INote, keypos

    fingers = {}
    for hand, side in ((RIGHT, "right"), (LEFT, "left")):
        its = [note for note in score.notes if note.staff == hand and note.length_quarters]
        given = []
        for number, (start, together) in enumerate(groupby(its, lambda note: note.start_quarters)):
            chord = list(together)
            for index, note in enumerate(chord):
                letter, alteration, octave = spelled(note.pitch, 0)
                each = INote(letter + "#" * alteration + "-" * -alteration, len(chord) > 1, bool(alteration))
                each.pitch, each.octave = note.pitch, octave
                each.chordID, each.chordnr, each.NinChord = number, index, len(chord)
                each.x, each.time = keypos(each), float(start) - 0.05 * (len(chord) - index - 1)
                each.duration = float(note.length_quarters) + 0.05 * (len(chord) - 1)
                given.append(each)
        solver = Hand(given, side)
        solver.verbose = False
        solver.generate()
        fingers |= {place_of(note): each.fingering for note, each in zip(its, given, strict=True)}
    return fingers


def agreement(scores, suggest):
    """Grace notes are left out, as the peer gives them no finger."""
    same, began_s = [], time.process_time()
    for score in scores:
        fingers = suggest(bare(score))
        same += [fingers.get(place_of(n)) == n.finger for n in score.notes if n.finger and n.length_quarters]
    each_ms = 1000 * (time.process_time() - began_s) / sum(len(score.notes) for score in scores)
    return f"{np.mean(same):.1%} of {len(same)} printed fingers, {each_ms:.2f} ms a note"


def tune(scores):
    """The weights that make the printed fingers likeliest, as a conditional random field."""
    from scipy.optimize import minimize

    def vector(efforts):
        return [efforts.get(name, 0.0) for name in WEIGHTS]

    def lattice(steps):
        for index, step in enumerate(steps):
            ways = ways_to_finger(len(step.notes))
            befores = ways_to_finger(len(step.move.before)) if step.move else [()]
            kept = kept_down(steps[index - 1], step)
            efforts = np.array([[vector(grip_efforts(step.grip, way))] * len(befores) for way in ways], float)
            if step.move:
                efforts += [[vector(move_efforts(step.move, b, way)) for b in befores] for way in ways]
            fixed = np.array([[letting_go(before, way, kept) for before in befores] for way in ways])
            printed = np.array(against_the_page(step))
            yield efforts, np.minimum(fixed, 8), (printed == printed.min())[:, None]

    def likelihood(weights, steps, as_printed):
        log, chances, expected = 0.0, np.ones(1), np.zeros((1, len(weights)))
        for efforts, fixed, printed in steps:
            paths = np.exp(-(efforts @ weights) - fixed) * chances * (printed if as_printed else 1) + 1e-300
            reached = paths.sum(axis=1)
            expected = np.einsum("ab,abf->af", paths, efforts + expected) / reached[:, None]
            log, chances = log + np.log(reached.sum()), reached / reached.sum()
        return np.array([log, *-(chances @ expected)])

    hands = [list(lattice(steps_of(score, hand))) for score in scores for hand in (RIGHT, LEFT)]
    start = np.array([*WEIGHTS.values()])

    def loss(weights):
        value, *slope = sum(likelihood(weights, h, False) - likelihood(weights, h, True) for h in hands)
        away = weights - start
        return value + _PULL_TO_THE_START * away @ away, slope + 2 * _PULL_TO_THE_START * away

    bounds = [_BOUNDS.get(name, (0.05, None)) for name in WEIGHTS]
    fitted = minimize(loss, start, jac=True, bounds=bounds, options={"maxiter": 40}).x
    return dict(zip(WEIGHTS, fitted.round(2).tolist(), strict=True))


def longest_wait_ms(score):
    """Of a thread that wakes each millisecond, as one that draws does, while another finds the fingering."""
    finding = threading.Thread(target=fingers_for, args=(score,))
    finding.start()
    waits_s = []
    while finding.is_alive():
        began_s = time.perf_counter()
        time.sleep(0.001)
        waits_s.append(time.perf_counter() - began_s - 0.001)
    return 1000 * np.percentile(waits_s, 99), 1000 * max(waits_s)


def measure(sets):
    for name, scores in sets.items():
        print(f"{name}: ours {agreement(scores, ours)}", flush=True)
        if find_spec("pianoplayer"):
            print(f"{name}: pianoplayer {agreement(scores, peers)}", flush=True)
    rag = for_piano(read_song(SHARED_DATA / "exports/musescore/The_Entertainer_-_Scott_Joplin_-_1902.mxl"))
    began_s = time.process_time()
    usual_ms, worst_ms = longest_wait_ms(rag)
    print(f"{len(rag.notes)} notes of a rag: {time.process_time() - began_s:.1f} s of CPU")
    print(f"Another thread waits {usual_ms:.1f} ms at the 99th percentile, and {worst_ms:.1f} ms at worst")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tune", action="store_true", help="Print newly fitted weights instead.")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="Keep LilyPond's listings there.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        files = sorted((SHARED_DATA / "mutopia/BurgmullerJFF").glob("*.ly"))
        studies = [score_in(path, options.keep or Path(temporary)) for path in files]
    if options.tune:
        print(tune([*studies[::2], *drills()]))
    else:
        canon = for_piano(read_song(SHARED_DATA / "exports/musescore/Canon_in_D_easy.mxl"))
        measure({"Even studies": studies[1::2], "Canon in D": [canon]})
