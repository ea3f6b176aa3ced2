"""Our own review of the reference, for the scores in ../shared/data and the built-in ones."""

import argparse
import tempfile
import time
from collections import Counter
from pathlib import Path

import soundfile

from fipple.export.midi import performance_as_midi
from fipple.home.reviews import review_file
from music_machine.audio.rendering import render_tones
from music_machine.performing.performance import reference_of
from music_machine.state import MachineState, arranged_for
from songs.importing import read_song, read_songs
from songs.library import Library
from songs.score import Score, Segment
from tests.conftest import SHARED_DATA

RATE, BARS_AS_SOUND = 44_100, 12
GROUPS = {
    "exports": lambda: read_songs(SHARED_DATA / "exports"),
    "expert-novice": lambda: read_songs(SHARED_DATA / "expert-novice/scores"),
    "asap": lambda: map(read_song, sorted((SHARED_DATA / "asap").rglob("xml_score.musicxml"))),
    "built-in": lambda: (entry.load() for entry in Library(None).entries),
}


def reviewed(score, instrument, take):
    song = arranged_for(instrument, score)
    state = MachineState(song, song.whole, instrument=instrument)
    began_s = time.process_time()
    performance = reference_of(state.performed_passage(), instrument)
    tones, took_s = performance.tones(), time.process_time() - began_s
    if take.suffix == ".wav":
        soundfile.write(take, render_tones(tones, RATE), RATE)
    else:
        take.write_bytes(performance_as_midi(performance, state.passage()))
    return review_file(score, take, instrument).review, len(tones), took_s


def opening_of(score):
    first = score.bar_at(score.notes[0].start_quarters).number
    return score.excerpt(Segment(first, min(first + BARS_AS_SOUND - 1, score.whole.last_bar)), score.title)


def measure(scores, instrument, take):
    totals, slowest = Counter(), (0, 0)
    for score in scores:
        review, count, took_s = reviewed(score, instrument, take)
        unobserved = [(bar.bar, mark) for bar in review.bars for mark in bar.not_observed]
        mistakes = [(each.bar, getattr(each, "pitch", "rest")) for each in review.mistakes]
        totals.update(bars=len(review.bars), unobserved=len(unobserved), mistakes=len(mistakes))
        totals.update(tones=count, rated_5=review.rating == 5)
        slowest = max(slowest, (took_s, count))
        if unobserved or mistakes or review.rating < 5:
            print(f"    {score.title[:30]}: {review.rating}", unobserved[:8], mistakes[:6])
    print(f"  {instrument}: {dict(totals)}; slowest: {1000 * slowest[0]:.0f} ms for {slowest[1]} tones")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=[*GROUPS])
    parser.add_argument("--sound", action="store_true", help="Review each opening as sound, and not as MIDI.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        take = Path(folder) / ("take.wav" if options.sound else "take.mid")
        for name in options.only:
            scores = [each for each in GROUPS[name]() if isinstance(each, Score)]
            print(f"{name}: {len(scores)} scores", flush=True)
            for instrument in ("piano", "flute"):
                measure([*map(opening_of, scores)] if options.sound else scores, instrument, take)


if __name__ == "__main__":
    main()
