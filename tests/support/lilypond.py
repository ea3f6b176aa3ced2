"""LilyPond's own reading of files in its language, as the notes of each staff."""

import re
import subprocess
from fractions import Fraction

from songs.formats.midi_file import read_midi_file
from tests.support.marks import needs

# The file's scores are caught before they are engraved, which is slow. The first is then played with no
# repeats, and without the grace notes and staccato signs, which would shorten other notes.
_PLAYER = r"""
\version "2.24.0"
#(define scores '())
#(define usual-handlers (list toplevel-score-handler toplevel-book-handler))
#(define (catch-score . arguments) (set! scores (append scores (last-pair arguments))))
#(define toplevel-score-handler catch-score)
#(define book-score-handler catch-score)
#(define toplevel-book-handler (const #f))
#(define toplevel-text-handler (const #f))
\include "SOURCE"
#(define toplevel-score-handler (first usual-handlers))
#(define toplevel-book-handler (second usual-handlers))
#(define (plain? music) (not (memq (ly:music-property music 'name) '(GraceMusic ArticulationEvent))))
\score { $(music-filter plain? (ly:score-music (first scores))) \midi {} }
"""


@needs("slow")
def staves_in(paths, folder):
    """For each file and each of its staves, a set of (start, length, pitch), in quarter notes."""
    players = [folder / path.name for path in paths]
    for path, player in zip(paths, players, strict=True):
        # Old LilyPond let an octave mark follow the length.
        mended = re.sub(rb"\b([a-g])(\d+)('+)", rb"\1\3\2", path.read_bytes())
        (source := player.with_suffix(".ily")).write_bytes(mended)
        player.write_text(_PLAYER.replace("SOURCE", source.as_posix()))
    subprocess.run(["lilypond", "--loglevel=ERROR", *players], cwd=folder, check=True)
    return [[_notes_of(track) for track in read_midi_file(p.with_suffix(".midi")).tracks] for p in players]


def _notes_of(track):
    return {
        (_exact(n.start_quarters), _exact(n.end_quarters - n.start_quarters), n.pitch) for n in track.notes
    }


def _exact(quarters):
    return Fraction(round(quarters * 48), 48)
