"""One table of slips, put before every judge."""

import pytest

from music_machine.judging.review import Verdict
from music_machine.state import arranged_for
from music_machine.whole_take.recording import Struck
from tests.support.judges import as_written, judged, state_for
from tests.support.takes import tune

TUNE = tune("C E G E|F A G2|c B A G|F D E2|G c B d|c A F2|E G D F|E D C2|", tempo=80)
SONGS = {instrument: arranged_for(instrument, TUNE) for instrument in ("flute", "piano")}
SLIP_AT, LONG_NOTES, NEAR = 9, (6, 13, 20), 70
"""The A of bar 3, three half notes, and a semitone above that A."""


def put(notes, index, *instead):
    return [*notes[:index], *instead, *notes[index + 1 :]]


def part_of(note, from_s, until_s, pitch=None):
    return Struck(note.onset_s + from_s, note.onset_s + until_s, pitch or note.pitch, note.velocity)


def wrong(notes):
    return put(notes, SLIP_AT, notes[SLIP_AT]._replace(pitch=NEAR))


def put_right_after(seconds):
    def slip(notes):
        note = notes[SLIP_AT]
        return put(notes, SLIP_AT, part_of(note, 0, seconds - 0.02, NEAR), part_of(note, seconds, 0.72))

    return slip


def put_right_at_the_second_try(notes):
    note = notes[LONG_NOTES[1]]
    tries = part_of(note, 0, 0.3, 63), part_of(note, 0.35, 0.65, 66), part_of(note, 0.7, 1.45)
    return put(notes, LONG_NOTES[1], *tries)


def played_twice(notes):
    note = notes[LONG_NOTES[1]]
    return put(notes, LONG_NOTES[1], part_of(note, 0, 0.6), part_of(note, 0.75, 1.45))


def octave_high(notes):
    return put(notes, SLIP_AT, notes[SLIP_AT]._replace(pitch=notes[SLIP_AT].pitch + 12))


def left_out(notes):
    return put(notes, SLIP_AT)


def three_wrong(notes):
    return [note._replace(pitch=note.pitch + 1) if n in (2, 11, 22) else note for n, note in enumerate(notes)]


def passing_notes(notes):
    """Each of them lasts 45 ms, just before a note."""
    blips = [part_of(note, -0.045, 0, note.pitch - 2) for note in notes[1::3]]
    return sorted([*(note._replace(end_s=note.end_s - 0.02) for note in notes), *blips])


def cut_short(notes):
    return [part_of(note, 0, 0.22) if n in LONG_NOTES else note for n, note in enumerate(notes)]


def breaths(notes):
    return [note._replace(end_s=note.end_s - 0.3) for note in notes]


def octave_low(notes):
    return [note._replace(pitch=note.pitch - 12) for note in notes]


SLIPS = {
    "clean": (list, []),
    "wrong": (wrong, [(3, "unrelated")]),
    "put right at once": (put_right_after(0.25), [(3, "corrected")]),
    "put right later": (put_right_after(0.5), [(3, "corrected")]),
    "put right at the second try": (put_right_at_the_second_try, [(4, "corrected")]),
    "played twice": (played_twice, [(4, "extra")]),
    "octave high": (octave_high, [(3, "octave_wrong")]),
    "left out": (left_out, [(3, "missed")]),
    "three wrong": (three_wrong, [(1, "unrelated"), (4, "unrelated"), (7, "unrelated")]),
    "cut short": (cut_short, [(2, "short"), (4, "short"), (6, "short")]),
    "breaths": (breaths, []),
}
JUDGES = ("timed", "waiting", "along", "recorded")
every_judge = pytest.mark.parametrize("judge", JUDGES)
every_instrument = pytest.mark.parametrize("instrument", SONGS)


def review_with(slip, instrument, judge):
    song = SONGS[instrument]
    return judged(song, instrument, judge, slip(as_written(state_for(song, instrument).passage())))


def kind_of(mistake):
    if not isinstance(mistake, Verdict):
        return "rest"
    if mistake.pitch == "correct":
        return "short" if mistake.cut_short else mistake.timing
    return "corrected" if mistake.corrected else mistake.pitch


@every_judge
@every_instrument
@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_has_one_verdict_and_one_rating(name, instrument, judge):
    slip, expected = SLIPS[name]
    review = review_with(slip, instrument, judge)
    assert [(mistake.bar, kind_of(mistake)) for mistake in review.mistakes] == expected
    assert review.notes_right == len(TUNE.notes) - sum(kind not in ("short", "extra") for _, kind in expected)
    assert review.rating == review_with(slip, "flute", "timed").rating
    assert review.coverage.includes(TUNE.whole, "both")


@every_judge
def test_passing_notes_on_a_pipe_are_forgiven(judge):
    review = review_with(passing_notes, "flute", judge)
    assert (review.mistakes, review.patterns, review.rating) == ([], (), 5)


@every_judge
def test_keys_that_were_only_brushed_hardly_count(judge):
    review = review_with(passing_notes, "piano", judge)
    assert review.notes_right == len(TUNE.notes)
    assert all(mistake.slight for mistake in review.mistakes)


@every_judge
@every_instrument
def test_a_passage_an_octave_low_is_named_as_that(instrument, judge):
    review = review_with(octave_low, instrument, judge)
    named = [*review.patterns, *getattr(review, "remarks", ())]
    assert [each.kind for each in named] == ["octave"]
    assert [note.played - note.written for note in review.notes] == [-12] * len(TUNE.notes)
    assert review.coverage.semitones == -12
    assert review.rating == review_with(octave_low, "flute", "timed").rating


REPEATS = {
    "melody": "E E G G|A A A F|D D c c|B G C2|",
    "two hands": "V:1\nE E G G|A A A F|D D c c|B G C2|\nV:2\nC,4|F,4|G,2 E,2|G,2 C,2|",
    "chords": "V:1\n[CEG] [CEG] [DFA] [DFA]|[EGc] [EGc] B A|G F E2|\nV:2\nC,4|C,4|C,4|",
}


@pytest.mark.parametrize("name", REPEATS)
def test_a_wrong_key_among_repeated_notes_is_one_mistake_while_the_music_waits(name):
    song = arranged_for("piano", tune(REPEATS[name]))
    passage = state_for(song, "piano").passage()
    for index, note in enumerate(passage.notes[:-3]):
        notes = as_written(passage)
        notes[index] = notes[index]._replace(pitch=note.pitch + 1)
        mistakes = judged(song, "piano", "waiting", notes).mistakes
        assert [(each.quarters, each.written, each.corrected) for each in mistakes] == [
            (note.quarters, note.pitch, False)
        ]


def test_a_wrong_key_that_is_put_right_before_a_repeated_note_is_corrected():
    song = arranged_for("piano", tune(REPEATS["melody"]))
    notes = as_written(state_for(song, "piano").passage(), legato=0.6)
    slip = notes[4]._replace(pitch=70)
    later = [note._replace(onset_s=note.onset_s + 1, end_s=note.end_s + 1) for note in notes[4:]]
    mistakes = judged(song, "piano", "waiting", [*notes[:4], slip, *later]).mistakes
    assert [(each.quarters, each.played, each.corrected) for each in mistakes] == [(4, 70, True)]
