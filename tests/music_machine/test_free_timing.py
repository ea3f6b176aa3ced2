from music_machine.commands import StartSession
from music_machine.events import PlayheadMoved, PracticeEnded
from music_machine.instruments.messages import NoteOff, NoteOn
from music_machine.machine import Machine
from tests.support.takes import Blown, Run, state_of, tune

PITCHES = dict(zip("CDEFGABc", (60, 62, 64, 65, 67, 69, 71, 72), strict=True))


def play(written, letters):
    take = [Blown(PITCHES[letter], 3.0 * index, 3.0 * index + 1) for index, letter in enumerate(letters)]
    return Run(state_of(tune(written), mode="free_adaptive"), take)


def test_the_playhead_rests_for_as_long_as_the_learner_needs():
    machine = Machine(state_of(tune("C D"), mode="free_adaptive"))
    machine.perform(StartSession(), 0)
    assert machine.advance(3600) == []
    events = [event for m in (NoteOn(3601, 60), NoteOff(3602, 60)) for event in machine.hear(m)]
    assert [event.position for event in events if isinstance(event, PlayheadMoved)] == [1]
    machine.hear(NoteOn(7200, 62))
    (ended,) = (event for event in machine.advance(7210) if isinstance(event, PracticeEnded))
    assert [(note.pitch, note.timing) for note in ended.review.notes] == [("correct", None)] * 2


def test_repeated_notes_each_need_playing():
    run = play("C C C", "C")
    assert [event.position for event in run.of(PlayheadMoved)] == [1]
    assert run.mistakes == [("missed", 1, "n2"), ("missed", 1, "n3")]


def test_hunting_for_a_note_is_one_mistake_and_does_not_move_the_playhead():
    run = play("C D E F", "CABGABEDEF")
    assert run.mistakes == [("unrelated", 1, "n2")]
    assert [(e.position, round(e.at_s - run.origin_s)) for e in run.of(PlayheadMoved)][:2] == [
        (1, 0),
        (2, 21),
    ]


def test_a_learner_who_slips_and_plays_on_is_followed():
    assert play("C D E F|G A B c", "CBEFGABc").mistakes == [("unrelated", 1, "n2")]
    assert play("C D E F|G A B c", "CEFGABc").mistakes == [("missed", 1, "n2")]
    assert play("C D E F|G A B c", "CDEFGACc").mistakes == [("unrelated", 2, "n7")]
    assert play("C D C E|D C D E", "CGCEDCDE").mistakes == [("unrelated", 1, "n2")]


def test_a_note_played_twice_is_an_extra_note():
    assert play("C D E", "CDDE").mistakes == [("extra", 1, None)]


def test_passing_notes_neither_count_as_wrong_nor_move_the_playhead():
    take = [Blown(60, 0, 1), Blown(64, 1, 1.02), Blown(65, 1.02, 1.04), Blown(64, 1.04, 2), Blown(65, 3, 4)]
    run = Run(state_of(tune("C E F"), mode="free_adaptive"), take)
    assert run.mistakes == []
    assert [note.onset_s for note in run.review.notes] == [0, 1.04, 3]


def test_silence_ends_a_session_that_has_a_take():
    assert play("C D", "").mistakes == [("missed", 1, "n1"), ("missed", 1, "n2")]
