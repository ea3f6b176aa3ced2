"""python review_a_take.py SONG TAKE"""

import sys

import fipple

if len(sys.argv) != 3:
    sys.exit(__doc__)
try:
    song = fipple.load_song(sys.argv[1])
    review = fipple.review_take(song, sys.argv[2])
except fipple.BadInput as problem:
    sys.exit(str(problem))

print(f"{song.title} has {len(song.notes)} notes. {review.summary}")
for note in review.notes:
    if note.pitch != "correct":
        print(f"Bar {note.bar}: {note.pitch}")
