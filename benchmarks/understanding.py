"""How often the coach understands wordings that it was not trained on.

The wordings and their labels are model-written, without sight of the training set. Never train on them.
"""

from collections import Counter
from pathlib import Path

from manager.teachers.coach.classifier import wordings
from manager.teachers.coach.understanding import understand
from songs.library import Library
from songs.titles import plain
from tests.support.takes import state_of

# Wishes that the coach answers alike, and words that it lets pass beside a real wish.
ALIKE = {"again": "start", "easy_song": "other_song", "hard_song": "other_song"}
COURTESIES = ("yes", "no", "greeting", "thanks")


def outcome(wish, heard):
    wishes = [found for found in heard.wishes if found not in COURTESIES] or heard.wishes
    if not wishes and not heard.has_value:
        return "right" if wish == "other" else "asked"
    return "right" if ALIKE.get(wish, wish) in {ALIKE.get(found, found) for found in wishes} else "wrong"


def main():
    here = Path(__file__).parent
    library = Library(here / "none")
    state = state_of(library.find("twinkle"))
    rows = [line.split("\t") for line in (here / "held_out_wordings.tsv").read_text("utf-8").splitlines()]
    unseen = [(wish, words) for wish, words in rows if plain(words) not in wordings()]
    print(f"{len(unseen)} of {len(rows)} wordings are not in the training set")
    print(dict(Counter(outcome(wish, understand(words, library, state)) for wish, words in unseen)))


if __name__ == "__main__":
    main()
