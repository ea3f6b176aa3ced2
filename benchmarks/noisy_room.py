"""The same takes under more and more noise: in a review, and in live practice in both timings."""

import sys
from collections import Counter

from benchmarks.live_listening import (
    MODES,
    ONE_SLIP_IN,
    is_for_piano,
    is_found,
    openings,
    other_room,
    practised,
    slips_in,
    sound_of,
    with_slips,
)
from music_machine.judging.review import Verdict
from music_machine.listening.takes import against
from music_machine.listening.transcription import candidates_in
from music_machine.whole_take.reviewing import review_take
from songs.built_in import in_book_order
from songs.winds import WINDS
from tests.support import listening

NOISES_DB = {"alto_recorder": (18, 10, 3, -3), "piano": (10, 3, -3, -8)}
PIECES, FIRST_SEED = 6, 7000


def passages_for(instrument):
    entries = in_book_order()
    chosen = [*filter(is_for_piano, entries)][::2][4:] if instrument == "piano" else entries[51:]
    return [*openings(instrument, chosen[:PIECES])]


def room_with(below_db):
    return lambda sound, number: listening.with_noise(other_room(sound, number), below_db, number)


def reviewed(instrument, passage, sound):
    wind = WINDS.get(instrument)
    found = candidates_in(listening.pieces(sound), piano=not wind)
    heard = against(passage.score, found, wind and wind.sounds_above)
    return review_take(passage, heard.recording, wind)


def reviews(instrument, passages, room, first_seed):
    tally = Counter()
    for number, passage in enumerate(passages):
        notes, seed = listening.as_played(passage, late_s=1.0), first_seed + number
        clean = reviewed(instrument, passage, room(sound_of(instrument, notes, seed), number))
        slips = slips_in(notes, ONE_SLIP_IN[instrument], seed)
        sound = sound_of(instrument, with_slips(notes, slips, mending=False), seed)
        findings = reviewed(instrument, passage, room(sound, number)).findings
        wrong = [each for each in findings if isinstance(each, Verdict) and not each.right]
        planted = [(passage.notes[n].quarters, passage.notes[n].pitch, slips[n]) for n in slips]
        tally.update(
            false=len(clean.mistakes) + len(clean.remarks),
            notes=len(notes),
            refused=clean.evidence != "enough",
            planted=len(planted),
            found=sum(is_found(slip, wrong, passage) for slip in planted),
        )
    return (
        f"{tally['false']} false mistakes and remarks in {tally['notes']} notes; {tally['refused']} of "
        f"{len(passages)} takes refused; {tally['found']} of {tally['planted']} planted found"
    )


def main():
    for instrument in sys.argv[1:] or NOISES_DB:
        passages = passages_for(instrument)
        for below_db in NOISES_DB[instrument]:
            name, room = f"{instrument}, {below_db} dB above the noise", room_with(below_db)
            print(f"{name}, review: {reviews(instrument, passages, room, FIRST_SEED)}", flush=True)
            for timing in MODES:
                practised(instrument, passages, timing, room, FIRST_SEED).report(f"{name}, {timing}")


if __name__ == "__main__":
    main()
