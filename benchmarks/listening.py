"""Hearing notes: transcription beside basic-pitch, reviews from sound, wind notes, and live practice.

--peers is an interpreter that has basic-pitch 0.4 and onnxruntime. --exact also runs Transkun, in this one.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks import live_listening
from benchmarks.listening_peers import ask
from benchmarks.live_listening import TUNES, UNSEEN_SOUNDFONT
from music_machine.listening.exact import transcribe_exactly
from music_machine.listening.spectra import RATE
from music_machine.listening.takes import against
from music_machine.listening.transcription import candidates_in, candidates_of, likely
from music_machine.state import MachineState
from music_machine.whole_take.recording import Recording, read_recording
from music_machine.whole_take.reviewing import review_take
from tests.conftest import SHARED_DATA as DATA
from tests.support import corpora, listening
from tests.support.acoustics import Acoustics
from tests.support.listening import BACH, HeardRoom, in_a_room, onset_f1, pieces


def piano_cases(folder):
    sound, notes = listening.bach(DATA)
    yield "Bach as recorded", DATA / f"{BACH}.mp3", notes
    half = len(sound) // 2
    doubled = [note._replace(onset_s=note.onset_s % (half / RATE)) for note in notes]
    for name, (heard, truth) in (
        ("Bach in a room", in_a_room(sound, notes)),
        (
            "Bach's halves at once, a fourth faster",
            listening.faster(sound[:half] + sound[half : 2 * half], doubled, 5),
        ),
    ):
        yield name, listening.saved(folder / "take.wav", heard), truth
    quickest = max(
        corpora.asap(DATA), key=lambda take: len(take.recording.notes) / take.recording.notes[-1].onset_s
    )
    subprocess.run(
        ["fluidsynth", "-niq", "-F", folder / "quick.wav", UNSEEN_SOUNDFONT, quickest.midi], check=True
    )
    minute = [note for note in quickest.recording.notes if note.onset_s < 60]
    heard, truth = in_a_room(listening.sound_of(folder / "quick.wav")[: 60 * RATE], minute, cents=0)
    yield f"{quickest.name}, synthesised, in a room", listening.saved(folder / "take.wav", heard), truth


def transcription(peers, exact):
    with tempfile.TemporaryDirectory() as folder:
        for name, path, truth in piano_cases(Path(folder)):
            length_s, began_s = max(note.onset_s for note in truth), time.process_time()
            found = likely(candidates_of(path, piano=True)).notes
            speed = length_s / (time.process_time() - began_s)
            print(
                f"{name}, {len(truth) / length_s:.0f} notes a second: F1 {onset_f1(found, truth):.3f} at "
                f"{speed:.0f}×"
            )
            for seconds, theirs in ask(peers, [("transcribe", path)]) if peers else ():
                print(
                    f"  basic-pitch: F1 {onset_f1(theirs, truth):.3f} at {length_s / seconds:.0f}×",
                    flush=True,
                )
    if exact:
        truth, began_s = read_recording(DATA / f"{BACH}.mid"), time.process_time()
        found = transcribe_exactly(DATA / f"{BACH}.mp3", lambda _: None)
        speed = truth.notes[-1].onset_s / (time.process_time() - began_s)
        print(
            f"--exact: F1 {onset_f1(found.notes, truth.notes):.4f} at {speed:.2f}×, {len(found.pedal)} "
            f"pedallings"
        )


def tunings():
    """The real recording, resampled. Only the score tells half a semitone sharp from as much flat."""
    score, (sound, notes) = corpora.piano_score(DATA / f"{BACH}.musicxml"), listening.bach(DATA)
    for cents in (0, -50, 50):
        heard, truth = listening.mistuned(sound, notes, cents)
        found = candidates_in(pieces(heard), piano=True)
        take = against(score, found, None).recording
        print(
            f"Piano at {cents:+} cents: F1 {onset_f1(likely(found).notes, truth):.3f}; with its score "
            f"{onset_f1(take.notes, truth):.3f}, at {take.hearing.tuning_cents:+} cents",
            flush=True,
        )


def reviews():
    score, (sound, notes) = corpora.piano_score(DATA / f"{BACH}.musicxml"), listening.bach(DATA)
    from_midi = review_take(corpora.passage_of(DATA / f"{BACH}.musicxml"), Recording(tuple(notes)))
    changed_score, changed = listening.with_changed_notes(score, 80, seed=1)
    cases = [(f"{delay_ms} ms late", listening.delayed(sound, delay_ms / 1000)) for delay_ms in (0, 80, 250)]
    for name, heard in [*cases, ("in a room", in_a_room(sound, [])[0])]:
        found = candidates_in(pieces(heard), piano=True)
        apart = listening.differences(against(score, found, None).review(), from_midi)
        review = against(changed_score, found, None).review()
        blamed, reported = (
            listening.share_reported(review, changed_score, changed, too) for too in (False, True)
        )
        print(
            f"Review {name}: differs on {apart:.2%}; of {len(changed)} changed notes, {blamed:.0%} are "
            f"mistakes and {reported - blamed:.0%} not heard"
        )


def wind():
    for name, room in (("as recorded", False), ("in a room", True)):
        waits_ms, right, alone = [], 0, 0
        for _, sound, pitch, onset_s in listening.wind_notes(DATA):
            heard = listening.delayed(sound, 0.3)
            heard = in_a_room(heard, [], cents=0)[0] if room else heard
            notes = likely(candidates_in(pieces(heard), False)).notes
            alone += [note.pitch for note in notes] == [pitch]
            right += bool(notes) and max(notes, key=lambda note: note.end_s - note.onset_s).pitch == pitch
            known_s = next((at_s for at_s, said in listening.first_heard(heard) if said == pitch), np.inf)
            waits_ms.append(float(round(1000 * (known_s - 0.3 - onset_s), 0)))
        print(
            f"Wind notes {name}: {right} of {len(waits_ms)} right, {alone} with no other note; known after "
            f"{sorted(waits_ms)} ms"
        )
        found, truth = [], []
        for seed, passage in enumerate(listening.tunes(TUNES)):
            notes = listening.as_played(passage, late_s=0.3)
            heard = listening.spliced_melody(DATA, notes, seed + 100)
            heard, notes = in_a_room(heard, notes) if room else (heard, notes)
            found += [
                (n.onset_s + 1000 * seed, 0, n.pitch)
                for n in likely(candidates_in(pieces(heard), False)).notes
            ]
            truth += [(n.onset_s + 1000 * seed, 0, n.pitch) for n in notes]
        print(f"  Spliced melodies, {len(truth)} notes: F1 {onset_f1(found, truth):.3f}", flush=True)


def not_playing():
    score = corpora.piano_score(DATA / f"{BACH}.musicxml")
    room = HeardRoom(
        MachineState(score, score.segment(1, 16), instrument="piano", hands="right", acoustic=True),
        Acoustics(2, 0.1, 0.5),
    )
    room.practise(np.zeros(40 * RATE, np.float32), listening.speech(DATA))
    print(
        f"Clicks, left hand and speech from the speaker: {len(room.notes_heard)} notes, on "
        f"{room.load:.0%} of a core"
    )
    for instrument in ("piano", "recorder"):
        room = HeardRoom(MachineState(score, score.whole, instrument=instrument, acoustic=True), Acoustics())
        room.run(talk := listening.speech(DATA))
        print(f"{len(talk) / RATE:.0f} s of talk at the {instrument}: {len(room.notes_heard)} notes")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers")
    parser.add_argument("--exact", action="store_true")
    options = parser.parse_args()
    wind()
    live_listening.main()
    not_playing()
    reviews()
    tunings()
    transcription(options.peers, options.exact)
