"""How following is scored against the corpora's own alignments."""

import math
import random
import re
from bisect import bisect_left
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from music_machine.following.follower import Follower
from music_machine.following.partner import Partner
from music_machine.judging.passage import Passage
from music_machine.whole_take.recording import read_recording
from tests.support.corpora import MATCH, passage_of, piano_score, read_rows
from tests.support.listening import BACH


def quarters_by_id(score):
    return {note.id: float(note.start_quarters) for note in piano_score(score).notes}


def followed(passage, notes):
    """What the follower says after each note, and any that share its very moment."""
    follower, said = Follower(passage), {}
    for note in notes:
        follower.hear(note.pitch, note.onset_s)
        said[note.onset_s] = follower.quarters
    return [said[note.onset_s] for note in notes]


def errors_in_beats(take):
    """At every played note that the corpus pairs with a written one."""
    score, quarters = piano_score(take.score), quarters_by_id(take.score)
    said = followed(passage_of(take.score), take.recording.notes)
    return [
        abs(said[index] - quarters[name]) * score.bar_at(quarters[name]).meter.unit / 4
        for name, index in take.truth
        if index is not None and name in quarters
    ]


def marked_onsets(data):
    """For each expert-novice take: its files, and the seconds and score quarters that its makers marked."""
    folder = data / "expert-novice"
    for row in read_rows(folder / "takes.csv"):
        score, marks = piano_score(folder / row["score"]), []
        for line in (folder / row["onsets"]).read_text().splitlines():
            if found := re.match(r"(\d+)\+(\d+/\d+|\d+)\s+([\d.]+)", line):
                bar = score.bars[min(int(found[1]) - 1, len(score.bars) - 1)]
                quarters = bar.downbeat_quarters + 4 * Fraction(found[2])
                marks.append((float(found[3]) + float(row["onsets_shift_s"]), float(quarters)))
        # Some marks are on the second note of a tie, where nothing is struck.
        struck = {note.quarters for note in passage_of(folder / row["score"]).notes}
        yield folder / row["score"], folder / row["midi"], [mark for mark in marks if mark[1] in struck]


def share_in_place(times_s, quarters, marks, within=0.1, after_s=0.1):
    """Of the marked onsets: is the follower there a moment later?"""
    places = np.searchsorted(times_s, [at_s + after_s for at_s, _ in marks], "right") - 1
    return float(
        np.mean([p >= 0 and abs(quarters[p] - q) <= within for p, (_, q) in zip(places, marks, strict=True)])
    )


def notes_to_recover(data, seed=0):
    """Cuts real takes: back or on by one to four bars, to the start of a bar, with or without a pause.

    Yields how many notes and how many chords it took until the follower was in the very place, and whether
    the score has the same three notes at some other bar, so that nobody could tell.
    """
    chance = random.Random(seed)
    for score, midi, marks in marked_onsets(data):
        passage, notes = passage_of(score), read_recording(midi).notes
        downbeats = {float(bar.start_quarters) for bar in passage.score.bars}
        starts = [index for index, (_, quarters) in enumerate(marks) if quarters in downbeats]
        for _ in range(4):
            left = chance.randrange(starts[4], starts[-6])
            landing = starts[bisect_left(starts, left) + chance.choice([-4, -3, -2, -1, 1, 2, 3])]
            (left_s, _), (landed_s, _) = marks[left], marks[landing]
            shift_s = left_s + chance.choice([0, 1.0]) - landed_s
            before = [n for n in notes if n.onset_s < left_s - 0.08]
            after = [n for n in notes if n.onset_s >= landed_s - 0.08][:24]
            said = followed(passage, [*before, *(n._replace(onset_s=n.onset_s + shift_s) for n in after)])
            truth = [min(marks, key=lambda mark, n=n: abs(mark[0] - n.onset_s))[1] for n in after]
            right = [abs(a - b) <= 0.1 for a, b in zip(said[len(before) :], truth, strict=True)]
            count = right.index(True) + 1 if True in right else len(right) + 1
            yield count, len(set(truth[:count])), _has_a_twin(passage, marks[landing][1], marks[left][1])


def _has_a_twin(passage, landing, left):
    def opening(place):
        chords, found = passage.chords[place:], []
        while chords and sum(map(len, found)) < 3:
            found.append({note.pitch for note in chords.pop(0)})
        return found

    quarters = [chord[0].quarters for chord in passage.chords]
    bars = (float(bar.start_quarters) for bar in passage.score.bars)
    others = {bisect_left(quarters, start) for start in (*bars, left)} - {quarters.index(landing)}
    return any(opening(place) == opening(quarters.index(landing)) for place in others)


def accompanied(take, pause_after=None, output_delay_s=0.01):
    """The partner is given the real right hand. Returns its gaps to the player, by written place.

    Where the right hand strikes too, the gap is to that. Elsewhere it is to the real left hand, which the
    partner never hears. With `pause_after`, the player stops for 5 s at that share of the piece.
    """
    score, notes = piano_score(take.score), take.recording.notes
    written = {note.id: note for note in score.notes if note.length_quarters}
    pause_s = math.inf if pause_after is None else _gap_near(notes, pause_after)
    real, left = {}, set()
    for name, index in take.truth:
        if index is not None and name in written:
            at_s = notes[index].onset_s + 5 * (notes[index].onset_s > pause_s)
            real.setdefault(float(written[name].start_quarters), {}).setdefault(
                written[name].staff, []
            ).append(at_s)
            left |= {index} if written[name].staff else set()
    passage = Passage(score, score.whole, 1.0, "right")
    follower, said = Follower(passage), {}
    partner = Partner(passage, follower.places, output_delay_s + 0.006)

    def run_until(now_s):
        while (due_s := partner.deadline_s) <= now_s:
            foreseen = due_s > heard_s
            for stroke in partner.advance(max(due_s, heard_s)):
                said.setdefault(stroke.pitch, []).append((stroke.due_s, foreseen))

    heard_s = 0.0
    for note in (note for index, note in enumerate(notes) if index not in left):
        run_until(at_s := note.onset_s + 5 * (note.onset_s > pause_s))
        heard_s = at_s
        follower.hear(note.pitch, at_s)
        partner.follow(follower.best.place, follower.best.began_s, note.velocity / 127)
    run_until(1e6)
    gaps = {}
    for note in (note for note in passage.accompaniment if note.quarters in real):
        hands = real[note.quarters]
        at_s, own_s = min(hands.get(0) or hands[1]), min(hands.get(1) or hands[0])
        due_s, foreseen = min(said.get(note.pitch, [(math.inf, False)]), key=lambda s, t=at_s: abs(s[0] - t))
        gaps[note.quarters] = Gap(abs(due_s - at_s), abs(due_s - own_s), 0 in hands, foreseen, at_s > pause_s)
    return gaps


class Gap(NamedTuple):
    seconds: float
    to_left_hand_s: float
    together: bool
    foreseen: bool
    after_pause: bool


def _gap_near(notes, share):
    first = round(share * len(notes))
    return next(a.onset_s + 0.1 for a, b in pairwise(notes[first:]) if b.onset_s - a.onset_s > 0.2)


def bars_to_rejoin(take, share):
    """From the first note after the pause to the first of the partner's that is within 100 ms."""
    after = {place: gap for place, gap in accompanied(take, share).items() if gap.after_pause}
    back = min((place for place, gap in after.items() if gap.seconds <= 0.1), default=math.inf)
    return (back - min(after)) / float(piano_score(take.score).bar_at(min(after)).meter.bar_quarters)


def bach_onsets(data):
    """The seconds at which each written place was first struck, and its quarters."""
    quarters, first_s = quarters_by_id(data / f"{BACH}.musicxml"), {}
    for name, _, tick in MATCH.findall((data / f"{BACH}.match").read_text()):
        if (place := quarters.get(name.rpartition("-")[0])) is not None:
            first_s[place] = min(int(tick) / 960, first_s.get(place, math.inf))
    return sorted((at_s, place) for place, at_s in first_s.items())


def arrival_errors_s(times_s, quarters, marks):
    """From each onset to the nearest moment at which the follower came to its place, or passed it."""
    times_s, quarters = np.array(times_s), np.array(quarters)
    errors_s = []
    for at_s, place in marks:
        there = quarters >= place - 1e-3
        arrivals_s = times_s[there & ~np.append(False, there[:-1])]
        errors_s.append(abs(arrivals_s - at_s).min(initial=math.inf))
    return np.array(errors_s)
