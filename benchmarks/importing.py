"""How the scores in ../shared/data load: the suites, ABC against abc2midi, melodies and hands."""

import random
import re
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import mido

from songs.errors import BadInput
from songs.files import read_text
from songs.formats.abc import read_tune, split_book
from songs.formats.midi_file import read_midi_file
from songs.hands import for_piano
from songs.importing import read_song, read_songs
from songs.melody import melody_of
from songs.score import Part
from tests.conftest import SHARED_DATA


def pitches_by_abc2midi(tune, folder):
    lines = (re.sub(r'"[^"]*"', "", line) for _, line in tune.lines)
    (source := folder / "tune.abc").write_text("\n".join(["X:1", *lines, ""]))
    done = subprocess.run(
        ["abc2midi", source, "-o", folder / "tune.mid"], capture_output=True, text=True, check=False
    )
    notes = [note for track in read_midi_file(folder / "tune.mid").tracks for note in track.notes]
    # It spreads a chord's notes by a few ticks.
    chords, last = [], -1
    for note in sorted(notes, key=lambda note: note.start_quarters):
        chords += [[]] * (note.start_quarters - last > 0.03)
        chords[-1].append(note.pitch)
        last = note.start_quarters
    return [pitch for chord in chords for pitch in sorted(chord)], done.stdout


def unlike_abc2midi(books, folder):
    """Yields each tune, with abc2midi's first complaint if the pitches differ."""
    for book in books:
        for tune in split_book(read_text(book)):
            theirs, complaints = pitches_by_abc2midi(tune, folder)
            same = [note.pitch for note in read_tune(tune).notes] == theirs
            said = [line.rpartition(" : ")[2] for line in complaints.splitlines()[1:] if " : " in line]
            yield f"{book.stem} {tune.number}", None if same else said


def melody_is_found(song, folder):
    midi = mido.MidiFile(song / f"{song.name}.mid")
    wanted = [
        m.note for t in midi.tracks if t.name == "MELODY" for m in t if m.type == "note_on" and m.velocity
    ]
    for track in midi.tracks:
        track[:] = [m.copy(name="") if m.type == "track_name" else m for m in track]
    random.Random(song.name).shuffle(midi.tracks)
    midi.save(folder / "song.mid")
    score = read_song(folder / "song.mid")
    part = score.parts.index(melody_of(score).parts[0])
    return sorted(note.pitch for note in score.notes if note.part == part) == sorted(wanted)


def share_in_the_right_hand(path):
    written = for_piano(read_song(path))
    merged = replace(written, parts=(Part("Piano"),), notes=tuple(replace(n, staff=0) for n in written.notes))
    return sum(a.staff == b.staff for a, b in zip(written.notes, for_piano(merged).notes, strict=True)) / len(
        written.notes
    )


def main(folder):
    for name in ("musicxml-suite", "midi-suite", "nottingham/ABC_cleaned", "nottingham/ABC_original"):
        results = list(read_songs(SHARED_DATA / name))
        refusals = [str(result) for result in results if isinstance(result, BadInput)]
        others = [Path(text.partition(": ")[0]).name for text in refusals if "no notes" not in text]
        print(
            f"{name}: {len(results) - len(refusals)} load, "
            f"{len(refusals) - len(others)} have no notes, refused: {others}"
        )
    compared = dict(unlike_abc2midi(sorted((SHARED_DATA / "nottingham/ABC_cleaned").iterdir()), folder))
    different = {name: said for name, said in compared.items() if said is not None}
    print(f"{len(compared) - len(different)} of {len(compared)} have abc2midi's pitches. The rest:")
    for name, said in different.items():
        print(
            f"  {name}: {'; '.join(dict.fromkeys(text for text in said if 'time units' not in text))[:150]}"
        )
    songs = sorted(path for path in (SHARED_DATA / "pop909").iterdir() if path.is_dir())
    missed = [song.name for song in songs if not melody_is_found(song, folder)]
    print(f"The melody is found in {len(songs) - len(missed)} of {len(songs)}. Not in: {missed}")
    for name, pattern in (("expert-novice", "*.mxl"), ("vienna4x22", "*.musicxml"), ("asap", "*.musicxml")):
        shares = list(map(share_in_the_right_hand, (SHARED_DATA / name).rglob(pattern)))
        print(f"{name}: without staves, {sum(shares) / len(shares):.1%} of notes go to the written hand.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
