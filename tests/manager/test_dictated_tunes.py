import pytest

from manager.context.news import ByHand
from manager.functions.calls import MakeExercise
from manager.functions.offer import tools_for
from manager.journal import inputs
from songs.pitch import pitch_name
from tests.support.by_hand import Caller


def dictate(library, notes, instrument="flute"):
    teacher = Caller(library, instrument=instrument)
    teacher.call("MakeExercise", kind="tune", notes=notes)
    return teacher


@pytest.mark.parametrize(
    ("instrument", "notes", "written"),
    [
        ("flute", "C D E C C D E C E F G", "C4 D4 E4 C4 C4 D4 E4 C4 E4 F4 G4"),
        ("flute", "c, b, c, g5, e", "C4 B4 C5 G5 E5"),
        ("piano", "C B C G", "C4 B3 C4 G3"),
        ("piano", "G F B F bb F#2 A Cb4", "G4 F4 B4 F4 Bb4 F#2 A2 B3"),
    ],
)
def test_each_note_is_the_nearest_that_the_instrument_has(library, instrument, notes, written):
    song = dictate(library, notes, instrument).state.song
    assert " ".join(pitch_name(note.pitch) for note in song.notes) == written


@pytest.mark.parametrize(("count", "last", "bars"), [(1, 4, 1), (4, 1, 1), (11, 2, 3), (64, 1, 16)])
def test_the_last_note_fills_its_bar(library, count, last, bars):
    song = dictate(library, "F#4, " * count, "piano").state.song
    assert [note.length_quarters for note in song.notes] == [1] * (count - 1) + [last]
    assert [str(bar.meter) for bar in song.bars] == ["4/4"] * bars


def test_it_is_the_learners_own_song_as_they_spelled_it(library):
    teacher = dictate(library, "Db C#", "piano")
    song = teacher.state.song
    assert (song.title, song.exercise_by, [n.spelling for n in song.notes]) == ("My tune", "hand", [-5, 7])
    teacher.call("MakeExercise", kind="tune", notes="C D E")
    teacher.call("MakeExercise", kind="rhythm")
    assert teacher.call("ReturnToSong").startswith('Back in "My tune (2)"')


@pytest.mark.parametrize(
    ("notes", "reason"),
    [
        ("", "1 to 64 notes"),
        ("C " * 65, "1 to 64 notes"),
        ("C H", "'H' is no note"),
        ("C F#", "F# is not on the flute"),
        ("C B9", "B9 is outside the flute's range"),
    ],
)
def test_what_cannot_be_written_is_refused(library, notes, reason):
    assert reason in Caller(library).call("MakeExercise", kind="tune", notes=notes, refused=True)


def test_a_model_is_not_offered_it():
    [tool] = (tool["function"] for tool in tools_for(()) if tool["function"]["name"] == "MakeExercise")
    assert "tune" not in str(tool)


@pytest.mark.parametrize("kind", ["tune", "scale"])
def test_an_exercise_made_by_hand_is_read_back_from_a_journal(kind):
    made = ByHand(MakeExercise(kind=kind, notes="C4"), "Loaded.")
    assert inputs.from_json(inputs.to_json(made)) == made
