from dataclasses import replace

import pytest

from manager.journal_lines import CallLine
from manager.simulated.slips import read_slips, take_with
from manager.teachers.coach.coach import Coach
from manager.workshop.virtual import VirtualWorkshop
from music_machine.events import PracticeEnded, ReferenceStarted, RoutineEnded
from songs.importing import read_song
from songs.score import Segment
from tests.support.by_hand import Caller
from tests.support.takes import state_of, tune

TWINKLE = "Twinkle Twinkle Little Star"
TWO_HANDS = tune("V:R\n" + "e d c d|e e e2|" * 3 + "\nV:L\n" + "C, G, E, G,|C, G, C,2|" * 3)
MARKED = """<score-partwise><part-list><score-part id="P"><part-name>Piano</part-name></score-part>
</part-list>
<part id="P"><measure number="1"><attributes><divisions>1</divisions><key><fifths>-1</fifths></key>
<staves>2</staves>
</attributes><direction><direction-type><dynamics><p/></dynamics></direction-type></direction>
<note><pitch><step>A</step><octave>4</octave></pitch><duration>1</duration>
<notations><articulations><staccato/></articulations>
<technical><fingering>3</fingering></technical></notations></note>
<note><pitch><step>B</step><alter>-1</alter><octave>4</octave></pitch><duration>3</duration>
<tie type="start"/></note>
</measure><measure number="2">
<note><pitch><step>B</step><alter>-1</alter><octave>4</octave></pitch><duration>4</duration>
<tie type="stop"/></note>
<backup><duration>4</duration></backup>
<note><pitch><step>F</step><octave>3</octave></pitch><duration>4</duration><staff>2</staff></note>
</measure></part></score-partwise>"""


def test_finding_songs_suits_the_instrument_unless_another_is_named(library):
    teacher = Caller(library)
    carols = teacher.call("FindSongs", query="christmas")
    assert '"Silent Night"' in carols and "(piano)" not in carols
    assert "Piano grade 1:" in teacher.call("FindSongs", query="an easy piano piece")
    assert "Arabesque" in teacher.call("FindSongs", query="burgmuller")
    assert "Grade 5:" in teacher.call("FindSongs")


def test_a_take_is_shown_note_by_note_with_what_a_finger_change_passed_through(library):
    teacher = Caller(library, plays="fumbled; short in bar 2")
    assert "Nothing has been played" in teacher.call("InspectTake", refused=True)
    teacher.call("StartSession")
    lines = teacher.call("InspectTake", begin=1, end=2).splitlines()
    assert lines[1].startswith("The change from C4 to G4 failed 3 of 3 times")
    assert lines[-2] == (
        "Bar 1: 1) C4 +0 ms 93%; 2) C4 +0 ms 116%; 3) G4 +110 ms 76%; 4) G4 +0 ms 93%. "
        "Strays: F4 for 110 ms before G4."
    )
    assert "3) G4 +0 ms 20% (cut short)" in lines[-1]


def test_earlier_takes_of_the_same_bars_stand_beside_it_and_can_be_named(library):
    teacher = Caller(library, plays="wrong in bar 3")
    teacher.call("StartSession", begin=1, end=4, tempo_multiplier=0.8, mode="hint")
    teacher.plays = "clean"
    teacher.call("StartSession", begin=5, end=6)
    teacher.call("StartSession", begin=3, end=4, tempo_multiplier=1, mode="off")
    now, before = teacher.call("InspectTake").split("The same bars before:\n")
    assert "Bars 3-4: 7 of 7 notes right" in now and len(before.splitlines()) == 1
    assert before.startswith("takes_ago 2, ") and "mode hint, tempo 80%: 6 of 7 notes right" in before
    teacher.call("LoadSong", song_title="ode to joy")
    assert "3) E4 played as" in teacher.call("InspectTake", begin=3, end=3, takes_ago=2)
    assert "only bars 3-4" in teacher.call("InspectTake", begin=7, end=8, refused=True)
    assert "from 0 to 2" in teacher.call("InspectTake", takes_ago=3, refused=True)


def test_a_long_take_comes_in_pages_that_leave_no_bar_out(library):
    teacher = Caller(library, tune("C/D/E/F/ G/A/G/E/|" * 20))
    teacher.call("StartSession")
    pages = [teacher.call("InspectTake")]
    while "ask again from bar" in pages[-1]:
        pages.append(teacher.call("InspectTake", begin=int(pages[-1].rstrip(".").split()[-1])))
    bars = [line.split(":")[0] for page in pages for line in page.splitlines() if ": 1)" in line]
    assert len(pages) == 4 and bars == [f"Bar {number}" for number in range(1, 21)]


def test_the_balance_of_the_hands_is_seen_and_heard(library):
    teacher = Caller(library, TWO_HANDS, "piano", plays="heavy")
    teacher.call("StartSession")
    assert "Loudness of 100: right 50, left 90." in teacher.call("InspectTake", begin=2, end=2)
    teacher.call("Demonstrate", begin=2, end=2, source="take")
    gains = {note.pitch: note.gain for note in teacher.of(ReferenceStarted)[0].instead}
    assert gains[48] / gains[76] == pytest.approx(0.9 / 0.5, rel=0.02)


@pytest.mark.parametrize("mode", ["off", "free_adaptive"])
def test_a_take_is_played_back_with_its_slips_and_then_as_written(library, mode):
    teacher = Caller(library, plays="wrong in bar 2")
    assert "no take of bars 1-12" in teacher.call("Demonstrate", source="take", refused=True)
    teacher.call("StartSession", begin=1, end=4, mode=mode)
    wrong = next(note.played for note in teacher.of(PracticeEnded)[0].review.mistakes)
    teacher.call("Demonstrate", begin=2, end=2, source="both")
    played, written = teacher.of(ReferenceStarted)
    corrected = [69] if mode == "free_adaptive" else []
    assert [note.pitch for note in played.instead] == [69, wrong, *corrected, 67] and played.instead[
        0
    ].onset_s == 0
    assert [note.pitch for note in written.passage.notes] == [69, 69, 67] and written.instead is None
    assert written.origin_s > played.origin_s + played.instead[-1].end_s
    assert len(teacher.of(PracticeEnded)) == 1 and teacher.state.segment == Segment(1, 4)
    teacher.call("Demonstrate", source="take", gloves=True, refused=True)


def test_piano_bars_are_described_with_all_that_is_printed(library, tmp_path):
    (file := tmp_path / "marked.musicxml").write_text(MARKED)
    teacher = Caller(library, read_song(file), "piano")
    assert teacher.call("DescribeBars", begin=1, end=2).split("thumb. ")[1] == (
        "Key signature: 1 flat. "
        "Bar 1: right hand 1) beat 1 A4 for 1 finger 3 staccato, "
        "2) beat 2 Bb4 for 7 tied into the next bar finger (4); "
        "left hand rests. Marked: p at beat 1. "
        "Bar 2: right hand Bb4 tied over for 4; left hand 1) beat 1 F3 for 4 finger (1). "
        "A finger in brackets is Fipple's suggestion."
    )
    assert "The dynamic so far is p." in teacher.call("DescribeBars", begin=2, end=2)
    teacher.call("WriteExercise", title="Fingers", abc="!1!C4 !1!!3![CE]4|")
    assert "C4 for 2 finger 1, 2) beat 3 C4+E4 for 2 finger 1+3" in teacher.call(
        "DescribeBars", begin=1, end=1
    )


def test_an_exercise_leads_back_to_the_very_place_also_through_another(library):
    teacher = Caller(library)
    teacher.call("ReturnToSong", refused=True)
    teacher.call("SelectSegment", begin=9, end=10, first_note=2)
    teacher.call("ModifyTempo", tempo_multiplier=0.8)
    assert "C4 G4 | G4." in teacher.call("WriteExercise", title=TWINKLE, abc="C4 G4|G8|")
    assert (teacher.state.song.title, teacher.state.song.credit) == (f"{TWINKLE} (2)", "Model-written")
    teacher.call("MakeExercise", kind="long_notes")
    teacher.call("ModifyTempo", tempo_multiplier=0.5)
    back = teacher.call("ReturnToSong")
    assert back == f'Back in "{TWINKLE}": bars 9-10 from note 2 of bar 9 at tempo 80%.'
    teacher.call("SelectSegment", begin=1, end=4)
    teacher.call("LoadSong", song_title=f"{TWINKLE} (2)")
    assert "bars 1-4" in teacher.call("ReturnToSong")


def test_exercises_lead_back_to_a_song_that_the_teacher_wrote(library):
    teacher = Caller(library)
    teacher.call("WriteExercise", title="Our tune", abc="C4 E4|G8|E4 D4|C8|", is_song=True)
    teacher.call("SelectSegment", begin=3, end=4)
    teacher.call("MakeExercise", kind="rhythm")
    assert teacher.call("ReturnToSong").startswith('Back in "Our tune": bars 3-4')


def test_a_refused_exercise_leaves_the_song_on_the_stand(library):
    teacher = Caller(library)
    for title, abc in (("Short", "C2 G2|C8|C2"), ("Flute lesson 1: x", "C8|")):
        teacher.call("WriteExercise", title=title, abc=abc, refused=True)
    assert teacher.state.song.title == TWINKLE and not any(entry.is_exercise for entry in library.entries)


def test_a_finger_change_is_made_of_the_one_that_failed(library):
    teacher = Caller(library, plays="fumbled")
    teacher.call("StartSession")
    teacher.call("SelectSegment", begin=3, end=4)
    teacher.call("MakeExercise", kind="finger_change")
    assert [note.pitch for note in teacher.state.song.notes] == [60, 67] * 5
    assert "is not on the flute" in teacher.call("MakeExercise", kind="scale", notes="D4", refused=True)


def test_a_routine_with_bars_keeps_its_song_and_one_without_suits_any(library):
    teacher = Caller(library)
    teacher.call("DefineRoutine", name="leap", steps=[{"action": "play", "begin": 1, "end": 2}])
    teacher.call("DefineRoutine", name="once", steps=[{"action": "play"}])
    teacher.call("LoadSong", song_title="ode to joy")
    teacher.call("StartRoutine", name="once")
    assert teacher.state.song.title == "Ode to Joy"
    teacher.call("StartRoutine", name="leap")
    assert teacher.state.song.title == TWINKLE and teacher.of(PracticeEnded)[-1].review.notes_right == 7


@pytest.mark.parametrize(
    ("measure", "plays", "passed"),
    [
        ("length", "short", False),
        ("length", "late", True),
        ("notes", "short", True),
        ("notes", "wrong", False),
        ("timing", "late in bars 1-2", False),
        ("timing", "short", True),
    ],
)
def test_a_step_passes_on_its_own_measure(library, measure, plays, passed):
    teacher = Caller(library, plays=plays)
    step = {"action": "play", "begin": 1, "end": 4, "until": 0.85, "measure": measure, "tries": 9}
    teacher.call("DefineRoutine", name="drill", steps=[step])
    teacher.call("StartRoutine", name="drill")
    assert (teacher.of(RoutineEnded)[0].passed, len(teacher.of(PracticeEnded))) == (
        passed,
        1 if passed else 2,
    )


@pytest.mark.parametrize(("function", "arguments"), [("StartLesson", {"number": 2}), ("StartLadder", {})])
def test_the_teacher_takes_over_after_two_failures(library, function, arguments):
    teacher = Caller(library, plays="lost")
    teacher.call(function, **arguments)
    assert len(teacher.of(PracticeEnded)) == 2 and "has stopped" in teacher.of(RoutineEnded)[0].text


def test_the_coach_offers_an_exercise_for_a_failing_change_and_leads_back(library):
    plays = ["fumbled", "clean"]

    def player(state):
        return take_with(read_slips(plays.pop(0)), state)

    song = library.find("twinkle")
    with VirtualWorkshop(Coach("Ann", library), "Ann", state_of(song), library, player=player) as room:
        room.workshop.run_script(["start", "yes"])
        assert room.machine.state.song.title == "Finger change, C4 to G4"
        room.workshop.run_script(["yes", "yes"])
        assert room.machine.state.song.title == TWINKLE and not plays
        room.workshop.run_script(["play back what I played", "let us do some long notes"])
    made = [
        (line.name, line.arguments.get("source"))
        for line in room.lines
        if isinstance(line, CallLine) and line.ok
    ]
    assert ("Demonstrate", "both") in made and room.machine.state.song.title.startswith("Long notes")


@pytest.mark.parametrize("instrument", ["flute", "piano"])
def test_a_slur_that_the_teacher_wrote_is_described(library, instrument):
    teacher = Caller(library)
    teacher.call("SetInstrument", instrument=instrument)
    teacher.call("WriteExercise", title="Smooth", abc="L:1/4\nG (A B) G|")
    told = teacher.call("DescribeBars", begin=1, end=1)
    assert told.count("slurred") == 1 and told.partition("A4")[2].partition(",")[0].endswith(" slurred")


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("WriteExercise", {"title": "Two", "abc": "V:R\ng8|\nV:L\nG,8|"}),
        ("MakeExercise", {"kind": "scale"}),
        ("LoadSong", {"song_title": "twinkle"}),
    ],
)
def test_the_teacher_is_told_when_both_hands_are_back(library, name, arguments):
    teacher = Caller(library)
    teacher.call("SetInstrument", instrument="piano")
    duet = {"title": "Duet", "abc": "V:R\nc4 e4|\nV:L\nC,4 G,4|", "is_song": True}
    assert "Both hands" not in teacher.call("WriteExercise", **duet)
    teacher.call("SelectHands", hands="left")
    assert "Both hands are selected again, not the left alone." in teacher.call(name, **arguments)
    if name != "LoadSong":
        assert "bar 1, left hand, at tempo" in teacher.call("ReturnToSong")


@pytest.mark.parametrize(
    ("plays", "kinds"),
    [
        ("heavy; short", {"balance", "cut_short"}),
        ("short; early; heavy; late", {"balance", "cut_short", "late_alike"}),
    ],
)
def test_a_scripts_slips_add_up(library, plays, kinds):
    teacher = Caller(library, TWO_HANDS, "piano", plays)
    teacher.call("StartSession")
    assert {pattern.kind for pattern in teacher.of(PracticeEnded)[0].review.patterns} == kinds


def test_a_routine_with_no_pass_mark_hands_back_too_and_claims_no_pass(library):
    teacher = Caller(library, plays="lost")
    teacher.call("SelectSegment", begin=1, end=2)
    teacher.call("StartRoutine", name="loop")
    assert len(teacher.of(PracticeEnded)) == 2 and "has stopped" in teacher.of(RoutineEnded)[0].text
    plain, marked = {"action": "play"}, {"action": "play", "until": 0.9}
    for plays, steps, outcome, passed in (
        ("lost", [plain], " Some of it needs more work.", False),
        ("wrong in bar 1", [plain] * 3, "", False),
        ("clean", [marked, plain], " Every step with a pass mark was passed.", True),
        ("clean", [marked, {"action": "listen"}], " Every step was passed.", True),
    ):
        teacher.plays = plays
        teacher.call("DefineRoutine", name="own", steps=steps)
        teacher.call("StartRoutine", name="own")
        ended = teacher.of(RoutineEnded)[-1]
        assert (ended.text, ended.passed) == (f"That is the end.{outcome}", passed)


def test_an_exercise_taken_up_from_the_whole_song_leads_back_to_the_bars_that_it_was_made_for(library):
    teacher = Caller(library, TWO_HANDS, "piano")
    teacher.call("SelectSegment", begin=3, end=4)
    teacher.call("SelectHands", hands="left")
    teacher.call("ModifyTempo", tempo_multiplier=0.7)
    teacher.call("WriteExercise", title="Fifths", abc="C,4 G,4|")
    teacher.call("LoadSong", song_title=TWO_HANDS.title)
    teacher.call("ModifyTempo", tempo_multiplier=1)
    teacher.call("LoadSong", song_title="fifths")
    assert teacher.call("ReturnToSong").endswith("bars 3-4, left hand, at tempo 70%.")


@pytest.mark.parametrize("title", ["Twinkle", "Twinkle, Twinkle, Little Star"])
def test_an_exercise_hides_no_song(library, title):
    teacher = Caller(library)
    for _ in range(2):
        teacher.call("WriteExercise", title=title, abc="G8|A8|")
        assert teacher.state.song.title == f"{title} (2)"
    for words in (title, title.lower(), "twinkle twinkle little star"):
        teacher.call("LoadSong", song_title=words)
        assert teacher.state.song.title == TWINKLE
    teacher.call("LoadSong", song_title=f"{title} (2)".lower())
    assert teacher.state.song.exercise_by


def test_an_exercise_does_not_hide_a_song_that_came_after_it(library):
    teacher = Caller(library)
    teacher.call("WriteExercise", title="Quay", abc="G8|A8|")
    library.borrow(replace(tune("CDEF|"), title="Down at the Quay"))
    assert [library.find(words).title for words in ("quay", "Quay")] == ["Down at the Quay", "Quay"]


def test_part_of_a_bar_is_compared_with_the_same_notes_alone(library):
    teacher = Caller(library)
    teacher.call("StartSession", begin=1, end=2)
    teacher.call("SelectSegment", begin=1, end=2, first_note=4, last_note=1)
    teacher.call("StartSession")
    now, before = teacher.call("InspectTake").split("The same bars before:\n")
    assert "2 of 2 notes right" in now and "2 of 2 notes right" in before
    teacher.call("StartSession", begin=1, end=2)
    _, before = teacher.call("InspectTake").split("The same bars before:\n")
    assert [line.split(",")[0] for line in before.splitlines()] == ["takes_ago 2"]


@pytest.mark.parametrize(("bar", "last_note"), [(1, 2), (2, 1), (2, 2)])
def test_part_of_a_bar_over_a_long_note_is_not_the_left_hands_take(library, bar, last_note):
    teacher = Caller(library, tune("V:R\nc d e f|g e c d|\nV:L\nC,4-|C,4|"), "piano")
    teacher.call("SelectSegment", begin=bar, end=bar, first_note=1, last_note=last_note)
    teacher.call("StartSession")
    assert teacher.call("InspectTake").splitlines()[0].endswith("tempo 100%.")


def test_a_rhythm_exercise_counts_its_own_bars(library):
    teacher = Caller(library)
    teacher.call("SelectSegment", begin=5, end=6)
    assert '", bars 1-2 in 4/4' in teacher.call("MakeExercise", kind="rhythm")
    assert teacher.call("PointAt", bar=1).startswith("Bar 1 ")
    assert not teacher.state.song.bar_names.differ
