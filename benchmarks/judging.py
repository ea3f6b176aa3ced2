"""Planted mistakes in simulated takes of real songs: are they found, and how short is the report?"""

import sys
from collections import Counter
from pathlib import Path
from statistics import median

from tokenizers import Tokenizer

from manager.context.take_report import describe
from songs.arrange import arrange_for_flute
from songs.importing import read_songs
from songs.pitch import pitch_name
from tests.support.takes import KINDS, PITCH_KINDS, Run, clean, plant, state_of
from tests.support.tunes import first_tunes

TEMPOS = (0.5, 1.0, 2.0)


def sentence_per_note(review):
    """As terse as a sentence can be that gives a note's bar and both of its verdicts."""
    return " ".join(
        f"Bar {note.bar}: {pitch_name(note.written or note.played)} was {note.pitch} and {note.timing}."
        for note in review.notes
    )


def judge(songs, mode, kinds):
    counts = Counter()
    for seed, song in enumerate(songs, 1000):
        state = state_of(song, mode=mode, tempo_multiplier=TEMPOS[seed % len(TEMPOS)])
        passage = state.passage()
        counts["notes"] += len(passage.notes)
        counts["mistakes in clean takes"] += len(Run(state, clean(passage)).mistakes)
        take, planted = plant(passage, seed, kinds)
        found = Run(state, take).mistakes
        counts["planted"] += len(planted)
        counts["reported"] += len(found)
        counts["same kind and note"] += (Counter(planted) & Counter(found)).total()
        pitch_of = {note.id: note.pitch for note in passage.notes}
        by_pitch = (Counter((kind, pitch_of.get(at)) for kind, _, at in slips) for slips in (planted, found))
        counts["same kind and pitch"] += (next(by_pitch) & next(by_pitch)).total()
    print(f"{mode}: {dict(counts)}")


def weigh_reports(label, songs, tokenizer):
    ratios = []
    for seed, song in enumerate(songs):
        state = state_of(song)
        review = Run(state, plant(state.passage(), seed)[0]).review
        short, long = (
            len(tokenizer.encode(words).ids) for words in (describe(review), sentence_per_note(review))
        )
        ratios.append(short / long)
    print(f"Share of the tokens, {label}: median {median(ratios):.3f}, worst {max(ratios):.3f}")


def main():
    folder = Path(sys.argv[1] if sys.argv[1:] else "../shared/data/pop909")
    arrangements = [arrange_for_flute(song) for song in read_songs(folder)]
    songs = [arrangement.score for arrangement in arrangements]
    notes = sum(len(song.notes) for song in songs)
    changed = sum(len(arrangement.changes) for arrangement in arrangements)
    print(f"{len(songs)} songs; the flute changes {changed / notes:.1%} of the notes")
    judge(songs, "fixed_adaptive", KINDS)
    judge(songs, "free_adaptive", PITCH_KINDS)
    tokenizer = Tokenizer.from_pretrained("openai-community/gpt2")
    weigh_reports("POP909", songs, tokenizer)
    weigh_reports("built-in tunes", [e.load() for e in first_tunes()], tokenizer)


if __name__ == "__main__":
    main()
