"""The follower, the duet partner and the orchestra, against real players.

--peers is an interpreter that has pymatchmaker[devices] 0.3, tqdm and pandas.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.listening_peers import ask
from music_machine.following import backing
from music_machine.following.dtw import aligned
from music_machine.listening.sound_file import read_sound
from music_machine.practice.tracing import trace_sound
from music_machine.whole_take.recording import read_recording
from tests.conftest import SHARED_DATA as DATA
from tests.support import corpora, following, listening
from tests.support.listening import BACH

# Its particle filter takes minutes for each take, and its two transformers need torch.
MIDI_METHODS = ("pthmm", "hmm", "outerhmm", "arzt", "dixon", "SL_OLTW", "SLT_OLTW")
AUDIO_METHODS = ("arzt", "dixon", "outerhmm")


def from_midi(peers):
    takes, began_s = [*corpora.vienna(DATA)], time.process_time()
    errors = np.concatenate([following.errors_in_beats(take) for take in takes])
    each_ms = 1000 * (time.process_time() - began_s) / len(errors)
    print(
        f"vienna4x22: {np.mean(errors <= 0.1):.2%} of {len(errors)} notes within 0.1 beat, {each_ms:.2f} "
        f"ms each"
    )
    marked, shares = [*following.marked_onsets(DATA)], []
    for score, midi, marks in marked:
        notes = read_recording(midi).notes
        said = following.followed(corpora.passage_of(score), notes)
        shares.append(following.share_in_place([note.onset_s for note in notes], said, marks))
    print(f"expert-novice: in place at {np.mean(shares):.1%} of the onsets of {len(marked)} takes")
    for method in MIDI_METHODS if peers else ():
        results = zip(
            ask(peers, [("follow", method, score, midi) for score, midi, _ in marked]), marked, strict=True
        )
        shares = [
            following.share_in_place(*said, take[2]) for said, take in results if not isinstance(said, str)
        ]
        print(f"  pymatchmaker {method}: {np.mean(shares or [0]):.1%} of {len(shares)} takes", flush=True)
    jumps = np.array([*following.notes_to_recover(DATA, seed=1)])
    for name, some in (("all", jumps), ("with no twin in the score", jumps[jumps[:, 2] == 0])):
        print(
            f"  {len(some)} spliced jumps, {name}: median {np.median(some[:, 0]):.0f} notes; back within "
            f"3 notes "
            f"{np.mean(some[:, 0] <= 3):.0%}, within 3 chords {np.mean(some[:, 1] <= 3):.0%}"
        )


def from_sound(peers):
    score, marks, (sound, _) = DATA / f"{BACH}.musicxml", following.bach_onsets(DATA), listening.bach(DATA)
    factor = 2 ** (0.3 / 12)
    for name, heard, truth in (
        ("as recorded", sound, marks),
        ("in a room", listening.in_a_room(sound, [])[0], [(at_s / factor, place) for at_s, place in marks]),
    ):
        times_s, quarters, _ = zip(*trace_sound(corpora.passage_of(score), [heard], None), strict=True)
        errors_s = following.arrival_errors_s(times_s, quarters, truth)
        print(
            f"Bach {name}: {np.mean(errors_s <= 0.3):.1%} within 300 ms, median "
            f"{1000 * np.median(errors_s):.0f} ms"
        )
        with tempfile.TemporaryDirectory() as folder:
            take = (
                DATA / f"{BACH}.mp3" if heard is sound else listening.saved(Path(folder, "take.wav"), heard)
            )
            for method in AUDIO_METHODS if peers else ():
                [said] = ask(peers, [("follow", method, score, take)])
                # It counts from the first note, which here is not the first beat.
                errors_s = following.arrival_errors_s(said[0], np.add(said[1], marks[0][1]), truth)
                print(
                    f"  pymatchmaker {method}: {np.mean(errors_s <= 0.3):.1%}, median "
                    f"{1000 * np.median(errors_s):.0f} ms",
                    flush=True,
                )


def partner():
    takes = [*corpora.vienna(DATA)]
    gaps = [gap for take in takes for gap in following.accompanied(take).values()]
    for name, seconds in (
        ("all", [gap.seconds for gap in gaps]),
        ("played on its own prediction", [gap.seconds for gap in gaps if gap.foreseen]),
        ("where the right hand has no note", [gap.seconds for gap in gaps if not gap.together]),
        ("all, against the real left hand", [gap.to_left_hand_s for gap in gaps]),
    ):
        median_ms, worst_ms = 1000 * np.percentile(seconds, [50, 90])
        print(f"Partner, {len(seconds)} chords, {name}: median {median_ms:.0f} ms, p90 {worst_ms:.0f} ms")
    bars = [following.bars_to_rejoin(take, share) for take in takes for share in (0.3, 0.6)]
    print(
        f"  After {len(bars)} pauses of 5 s: back within a bar {np.mean(np.array(bars) <= 1):.1%}, worst "
        f"{max(bars):.2f}"
    )


def orchestra():
    score, began_s = corpora.piano_score(DATA / f"{BACH}.musicxml"), time.process_time()
    found = aligned(score, read_sound(DATA / f"{BACH}.mp3", backing.RATE))
    took_s, marks = time.process_time() - began_s, following.bach_onsets(DATA)
    errors_s = [
        abs(np.interp(score.seconds_at(q), found.written_s, found.recorded_s) - at_s) for at_s, q in marks
    ]
    print(
        f"Backing aligned in {took_s:.1f} s: median {1000 * np.median(errors_s):.0f} ms, "
        f"{np.mean(np.array(errors_s) <= 0.1):.1%} within 100 ms"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers")
    interpreter = parser.parse_args().peers
    partner()
    orchestra()
    from_midi(interpreter)
    from_sound(interpreter)
