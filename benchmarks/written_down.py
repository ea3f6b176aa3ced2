"""How well a transcription opens as the score that was played: its note values, meter, bar lines and key."""

import random
import tempfile
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from fipple.export.midi import PIANO_PROGRAM, recording_as_midi
from fipple.export.transcription import transcription_as_midi
from music_machine.listening.transcription import transcribe
from music_machine.listening.written_down import written_down
from music_machine.whole_take.recording import Recording, Struck, read_recording
from music_machine.whole_take.reviewing import review_take
from songs.importing import read_song, read_songs
from songs.melody import melody_of
from tests.conftest import SHARED_DATA
from tests.support import corpora
from tests.support.listening import BACH

MOST_NOTES = 600


def real_take(score_path, recording):
    """The review says which note of the score each played note is."""
    recording = Recording(recording.notes[:MOST_NOTES])
    right = (n for n in review_take(corpora.passage_of(score_path), recording).notes if n.pitch == "correct")
    truth = {corpora.index_of(recording, note.played, note.onset_s): note.quarters for note in right}
    truth.pop(None, None)
    return corpora.piano_score(score_path), recording, truth, True


def simulated_take(song, seed):
    """At 75 to 125 beats a minute, or 60 to 110 in 6/8, with 20 ms of jitter and a wandering pace."""
    chance, song = random.Random(seed), melody_of(song)
    quarter_s = (
        60 / chance.uniform(60, 110) / 1.5 if song.bars[1].meter.compound else 60 / chance.uniform(75, 125)
    )
    notes, truth, beat_s, quarters, bend = [], {}, 1.0, 0, 0.0
    for index, note in enumerate(song.notes[:120]):
        bend = 0.9 * bend + chance.gauss(0, 0.02)
        beat_s += float(note.start_quarters - quarters) * quarter_s * (1 + bend)
        onset_s = max(beat_s + chance.gauss(0, 0.02), notes[-1].onset_s + 0.03 if notes else 0)
        end_s = onset_s + float(note.length_quarters) * quarter_s * chance.uniform(0.7, 0.98)
        notes.append(Struck(onset_s, end_s, note.pitch, chance.randint(64, 80)))
        truth[index] = quarters = note.start_quarters
    return song, Recording(tuple(notes)), truth, False


def places_in(read, recording):
    """Of each played note. A pitch that has lost a note in the writing is left out."""
    played, written = defaultdict(list), defaultdict(list)
    for index, note in enumerate(recording.notes):
        played[note.pitch].append(index)
    for note in read.notes:
        written[note.pitch].append(note.start_quarters)
    whole = (pitch for pitch in played if len(played[pitch]) == len(written[pitch]))
    return {index: at for pitch in whole for index, at in zip(played[pitch], written[pitch], strict=True)}


def measured(song, recording, truth, midi):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "take.mid")).write_bytes(midi)
        read = read_song(path)
        kept = sorted(read_recording(path, wind=False).notes, key=lambda note: (note.pitch, note.onset_s))
    places = places_in(read, recording)
    pairs = [(float(truth[index]), float(places[index])) for index in sorted(truth) if index in places]
    steps = [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(pairs) if 0 < b[0] - a[0] <= 8]
    right = {scale: fmean(abs(scale * a - b) < 0.01 for a, b in steps) for scale in (1, 2, 0.5)}
    downbeats = [b for a, b in pairs if abs(song.bar_at(a + 0.001).downbeat_quarters - a) < 0.01]
    on_bar_lines = fmean(read.bar_at(b).downbeat_quarters == b for b in downbeats)
    count, written_count = (score.bars[1].meter.count for score in (song, read))
    errors_s = (min(abs(n.onset_s - k.onset_s) for k in kept if k.pitch == n.pitch) for n in recording.notes)
    return {
        "values": right[1],
        "or all halved or doubled": max(right.values()),
        "meter": written_count == (4 if count == 2 else count),
        "downbeats": on_bar_lines,
        "key": read.fifths_at(0) == song.fifths_at(0),
        "worst ms": 1000 * max(errors_s),
    }


def report(name, takes):
    rows = {"at a fixed 120": [], "written down": []}
    for song, recording, truth, piano in takes:
        written = transcription_as_midi(recording, written_down(recording.notes, piano), piano)
        for row, midi in zip(
            rows.values(), (recording_as_midi(recording, PIANO_PROGRAM), written), strict=True
        ):
            row.append(measured(song, recording, truth, midi))
    for way, results in rows.items():
        shares = ", ".join(f"{key} {fmean(r[key] for r in results):.0%}" for key in [*results[0]][:-1])
        worst_ms = max(result["worst ms"] for result in results)
        print(f"{name} ({len(results)}), {way}: {shares}; onsets within {worst_ms:.1f} ms", flush=True)


def main():
    tunes = [song for file in sorted(SHARED_DATA.glob("nottingham/**/*.abc")) for song in read_songs(file)]
    report("Folk tunes, simulated", (simulated_take(song, seed) for seed, song in enumerate(tunes[14::28])))
    amateurs = [*corpora.expert_novice(SHARED_DATA)][1::2]
    report("Amateur pianists", (real_take(take.score, read_recording(take.midi)) for take in amateurs))
    experts = [*corpora.vienna(SHARED_DATA)][2::5] + [*corpora.asap(SHARED_DATA)][1::2]
    report("Concert pianists", (real_take(take.score, take.recording) for take in experts))
    heard = transcribe(SHARED_DATA / f"{BACH}.mp3", piano=True)
    report("The piano recording, from its sound", [real_take(SHARED_DATA / f"{BACH}.musicxml", heard)])


if __name__ == "__main__":
    main()
