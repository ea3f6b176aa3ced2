"""What noise covers is not held against the player."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from manager.context.recording_report import summary_of
from manager.journal.inputs import take_from_json, take_to_json
from music_machine.instruments.messages import NO_NOISE_DB, NoteHeard, NoteOff
from music_machine.judging.doubt import is_doubtful
from music_machine.judging.hearing import Hearing, Trace
from music_machine.judging.passage import Passage
from music_machine.judging.review import extra
from music_machine.listening.takes import against
from music_machine.listening.transcription import Candidate, candidates_in
from music_machine.state import MachineState
from music_machine.whole_take.reviewing import review_take
from music_machine.whole_take.stored_hearing import hearing_chunk, hearing_in
from songs.winds import WINDS
from tests.support import listening
from tests.support.judges import live_review
from tests.support.takes import tune

QUIET, NOISY, DROWNED = 55, 36, 22
SONG = tune("C D E E | F2 G A | G F E D | C4 |]", tempo=60)
PASSAGE, PIPE = Passage(SONG, SONG.whole, 1.0), WINDS["tenor_recorder"]
CLEAN = listening.as_played(PASSAGE)


def reviewed(notes, above_noise_db, chances=None):
    found = [Candidate(n, (chances or {}).get(i, 0.99), 0, above_noise_db) for i, n in enumerate(notes)]
    return review_take(PASSAGE, against(SONG, found, (0,)).recording, PIPE)


def practised(notes, above_noise_db, chance=0.99):
    state = MachineState(SONG, SONG.whole, instrument="tenor_recorder", mode="off", calibrated=True)
    take = [
        message
        for n in notes
        for message in (
            NoteHeard(n.onset_s, n.pitch, 0.5, chance, 0, above_noise_db),
            NoteOff(n.end_s, n.pitch),
        )
    ]
    return live_review(replace(state, acoustic=True), tuple(take))


def changed(index, **fields):
    return [note._replace(**fields) if place == index else note for place, note in enumerate(CLEAN)]


@pytest.mark.parametrize("judged", [reviewed, practised])
@pytest.mark.parametrize(
    ("notes", "in_noise"),
    [(changed(4, end_s=4.3), 0), (changed(5, pitch=68), 1), (CLEAN[:5] + CLEAN[6:], 1)],
    ids=["a short note", "a wrong note", "a missed note"],
)
def test_noise_excuses_only_what_it_can_cover(judged, notes, in_noise):
    assert len(judged(notes, QUIET).mistakes) == 1
    assert len(judged(notes, NOISY).mistakes) == in_noise


def test_live_a_repeat_with_no_trace_is_missed_only_in_quiet():
    joined = [*CLEAN[:2], CLEAN[2]._replace(end_s=CLEAN[3].end_s), *CLEAN[4:]]
    assert [len(practised(joined, db).mistakes) for db in (QUIET, NOISY)] == [1, 0]


@pytest.mark.parametrize(("joins", "above_noise_db", "blamed"), [(2, QUIET, 0), (6, QUIET, 6), (6, NOISY, 0)])
def test_a_review_believes_only_a_habit_of_joining_repeats(joins, above_noise_db, blamed):
    song = tune("C C G G | A A G2 | F F E E | D D C2 | G F E D | C4 |]", tempo=60)
    passage, played = Passage(song, song.whole, 1.0), []
    for note in listening.as_played(passage):
        if joins and played and played[-1].pitch == note.pitch:
            played[-1], joins = played[-1]._replace(end_s=note.end_s), joins - 1
        else:
            played.append(note)
    found = [Candidate(note, 0.99, 0, above_noise_db) for note in played]
    assert len(review_take(passage, against(song, found, (0,)).recording, PIPE).mistakes) == blamed


def test_a_note_that_is_missed_in_loud_noise_is_not_heard():
    review = practised(CLEAN[:5] + CLEAN[6:], DROWNED)
    assert (len(review.mistakes), len(review.unheard_notes)) == (0, 1)


def test_notes_that_are_faint_in_loud_noise_pass_nothing():
    assert practised(CLEAN, QUIET, chance=0.7).heard_enough
    assert not practised(CLEAN, DROWNED, chance=0.7).heard_enough


@pytest.mark.parametrize(("stray", "doubtful"), [(43, True), (50, False), (84, False)])
def test_a_low_stray_far_from_the_hands_may_be_talk(stray, doubtful):
    hearing = Hearing(True, (Trace(0.0, 52, 0.99), Trace(0.0, 64, 0.99), Trace(0.5, stray, 0.97)))
    assert is_doubtful(extra(1, 0.5, stray, 0.5), 0.5, hearing) == doubtful


def test_a_take_in_loud_noise_is_refused_with_the_cure():
    review = reviewed(CLEAN, DROWNED)
    assert review.evidence == "too_noisy"
    assert "closer to the microphone" in summary_of(review)[0]


@pytest.mark.parametrize(("chance", "flagged"), [(0.8, False), (0.99, True)])
def test_the_rhythm_is_not_told_by_a_repeat_that_was_heard_faintly(chance, flagged):
    review = reviewed(changed(3, onset_s=3.45), QUIET, {3: chance})
    assert any(bar.flagged for bar in review.bars) == flagged
    assert flagged or review.rating == 5


def test_noise_counts_only_where_it_was():
    traces = tuple(Trace(at_s, 60, 0.9, NOISY if at_s < 100 else QUIET) for at_s in range(200))
    assert [Hearing(False, traces).is_noisy(at_s) for at_s in (50, 150)] == [True, False]


def test_a_journal_keeps_the_noise_and_an_older_one_has_none():
    take = (NoteHeard(1.0, 60, 0.5, 0.9, 3, NOISY),)
    assert take_from_json(take_to_json(take)) == take
    assert take_from_json([[1.0, 60, 0.5, 0.9, 3]]) == (replace(take[0], above_noise_db=NO_NOISE_DB),)


@pytest.mark.parametrize(("trace", "above_noise_db"), [("1,60,0.9,36", 36), ("1,60,0.9", NO_NOISE_DB)])
def test_a_midi_file_keeps_the_noise_and_an_older_one_has_none(trace, above_noise_db):
    chunk = f'{{"version":1,"piano":false,"tuning_cents":0,"traces":[[{trace}]]}}'.encode()
    hearing = hearing_in(SimpleNamespace(chunks={b"FPhr": chunk}))
    assert hearing.traces == (Trace(1.0, 60, 0.9, above_noise_db),)
    assert hearing_in(SimpleNamespace(chunks={b"FPhr": hearing_chunk(hearing)[8:]})) == hearing


@pytest.mark.parametrize(("below_db", "evidence"), [(14, "enough"), (-3, "too_noisy")])
def test_real_notes_under_a_hiss_get_no_false_mistake(recordings, below_db, evidence):
    passage, alto = next(listening.tunes(1)), WINDS["alto_recorder"]
    notes = listening.as_played(passage, late_s=1.0)
    sound = listening.in_a_room(listening.spliced_melody(recordings, notes), [], cents=0)[0]
    found = candidates_in(listening.pieces(listening.with_noise(sound, below_db)), piano=False)
    review = review_take(passage, against(passage.score, found, alto.sounds_above).recording, alto)
    assert (review.evidence, review.mistakes) == (evidence, [])
