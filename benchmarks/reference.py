"""Our own review of the reference, for each score in ../shared/data/exports or in the folders given."""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from fipple.export.midi import performance_as_midi
from fipple.home.reviews import review_file
from music_machine.performing.performance import reference_of
from music_machine.state import MachineState, arranged_for
from songs.importing import read_songs
from songs.score import Score
from tests.conftest import SHARED_DATA


def reviewed(score, instrument, folder):
    song = arranged_for(instrument, score)
    state = MachineState(song, song.whole, instrument=instrument)
    began_s = time.process_time()
    performance = reference_of(state.performed_passage(), instrument)
    tones, took_s = performance.tones(), time.process_time() - began_s
    (take := folder / "take.mid").write_bytes(performance_as_midi(performance, state.passage()))
    return review_file(score, take, instrument).review, len(tones), took_s


def main():
    folders = [*map(Path, sys.argv[1:])] or [SHARED_DATA / "exports"]
    scores = [each for folder in folders for each in read_songs(folder) if isinstance(each, Score)]
    with tempfile.TemporaryDirectory() as folder:
        for instrument in ("piano", "flute"):
            totals, slowest = Counter(), (0, 0)
            for score in scores:
                review, count, took_s = reviewed(score, instrument, Path(folder))
                unobserved = [(bar.bar, mark) for bar in review.bars for mark in bar.not_observed]
                mistakes = [(each.bar, getattr(each, "pitch", "rest")) for each in review.mistakes]
                totals.update(bars=len(review.bars), unobserved=len(unobserved), mistakes=len(mistakes))
                totals.update(tones=count, rated_5=review.rating == 5, issues=len(review.issues))
                slowest = max(slowest, (took_s, count))
                if unobserved or mistakes or review.issues or review.rating < 5:
                    issues = [issue.text for issue in review.issues]
                    print(f"  {score.title[:30]}: {review.rating}", unobserved[:8], mistakes[:6], issues[:3])
            print(f"{instrument}: {len(scores)} scores, {dict(totals)}")
            print(f"  The slowest to prepare took {1000 * slowest[0]:.0f} ms for {slowest[1]} tones.")


if __name__ == "__main__":
    main()
