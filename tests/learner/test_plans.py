import re
import subprocess
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import pytest

from learner.planning.files import write_plan
from learner.planning.plan import Pupil
from learner.planning.planner import likely_instrument, plan_for
from music_machine.whole_take.recording import read_recording
from songs.errors import BadInput
from songs.formats.abc import read_tune, split_book
from songs.hands import for_piano
from songs.importing import read_song
from songs.library import Library
from songs.notation.abc import as_abc
from songs.score import Segment
from tests.support.takes import tune

A, B = "CDEF|GAG2|FEDE|C4|", "GGAA|BBG2|EFGE|D4|"


def notes_of(score, bars=None):
    bars = bars or score.whole
    start = score.span_quarters(bars)[0]
    printed = (note for note in score.notes_in(bars) if "optional" not in note.marks)
    return Counter((n.pitch, n.start_quarters - start, n.length_quarters, n.staff) for n in printed)


def check_round_trip(score, folder):
    plan = plan_for(score, likely_instrument(score), Pupil())
    assert Counter(n.pitch for n in plan.score.notes) == Counter(n.pitch for n in score.notes)
    for lesson, file in zip(plan.lessons, write_plan(plan, folder), strict=True):
        back = read_song(file)
        assert notes_of(back) == notes_of(plan.score, lesson.bars), file.name
        assert (back.title, back.whole) == (
            f"{score.title} ({score.bar_names.span(lesson.bars)})",
            lesson.bars,
        )
    return plan


@pytest.mark.parametrize("entry", Library(None).entries, ids=lambda entry: entry.title)
def test_every_built_in_tune_reads_back(entry, tmp_path):
    assert check_round_trip(entry.load(), tmp_path).instrument == ("piano" if entry.is_for_piano else "flute")


def test_every_real_score_reads_back_also_in_another_program(recordings, need, tmp_path):
    need("abc2midi")
    files = sorted((recordings / "expert-novice/scores").iterdir())
    assert len(files) == 7
    for file in files:
        score = check_round_trip(read_song(file), tmp_path / file.stem).score
        plain = replace(score, notes=tuple(replace(n, marks=()) for n in score.notes if n.length_quarters))
        (abc := tmp_path / "whole.abc").write_text(as_abc(plain, plain.whole))
        subprocess.run(
            ["abc2midi", abc, "-o", midi := tmp_path / "whole.mid"], check=True, capture_output=True
        )
        assert Counter(n.pitch for n in read_recording(midi).notes) == Counter(n.pitch for n in plain.notes)


@pytest.mark.parametrize(
    "music",
    [
        "^F F =F f|^c2- c2-|c C _B, B,|",
        "(3CDE (5C/D/E/F/G/ z|C/3D/3E/3 C3|",
        "{AB}c2 {^g}a2|[CE-G]2 E2|",
        "C4|[M:3/4][K:Eb]E3|[K:F#]E B z|",
    ],
)
def test_awkward_notation_reads_back(music):
    score = for_piano(tune(music))
    assert notes_of(read_tune(split_book(as_abc(score, score.whole))[0])) == notes_of(score)


def headings(score, instrument="flute", **pupil):
    plan = plan_for(score, instrument, Pupil(**pupil))
    return [*map(plan.heading, plan.lessons)]


def test_repeated_material_is_learned_once():
    plan = plan_for(tune(A + A + B + A), "flute", Pupil())
    assert [n.bars for n in plan.lessons if n.topic == "A phrase"] == [Segment(1, 4), Segment(9, 12)]
    assert "bars 5-8, bars 13-16" in plan.lessons[0].remarks[0]
    assert (plan.lessons[-1].bars, plan.ramp(plan.lessons[-1])) == (Segment(1, 16), [72, 84, 96, 108, 120])


def test_hands_go_apart_and_then_together():
    piece = tune(f"V:R\n{A}\nV:L\nC,4|E,4|F,4|G,4|")
    assert headings(piece, "piano") == [
        f"{topic}, bars 1-4" for topic in ("Right hand", "Left hand", "Hands together", "The whole piece")
    ]
    assert "Right hand, bars 1-4" not in headings(piece, "piano", level="advanced")


def test_a_hard_bar_is_named_with_its_reason():
    [hard] = [
        n
        for n in plan_for(tune("CDEF|GAG2|C c' ^F/4G/4A/4B/4 z|C4|" + B), "piano", Pupil()).lessons
        if n.topic == "A hard spot"
    ]
    assert hard.bars == Segment(3, 4)
    assert "leaps from C4 to C6" in hard.remarks[0]


def test_a_hard_way_into_a_bar_is_drilled_from_the_bar_before():
    [hard] = [
        n for n in plan_for(tune("CDEF|EDC2|BBAA|G4|"), "flute", Pupil()).lessons if n.topic == "A hard spot"
    ]
    assert (hard.bars, "from C4 to B4" in hard.remarks[0]) == (Segment(2, 4), True)


def test_a_plan_fits_the_learner():
    found = headings(tune(A + B), mastered=frozenset(range(1, 5)), troubled=frozenset({6}))
    assert found == ["A phrase, bars 5-8", "A hard spot, bars 6-7", "The whole piece, bars 1-8"]


def test_planning_again_keeps_what_was_edited_and_clears_the_rest(tmp_path):
    piece = tune(A + B)
    first, second, *_ = write_plan(plan_for(piece, "flute", Pupil()), tmp_path)
    first.write_text(edited := first.read_text() + "My own remark.\n")
    write_plan(plan_for(piece, "flute", Pupil()), tmp_path)
    write_plan(plan_for(piece, "flute", Pupil("advanced")), tmp_path)
    assert (first.read_text(), second.exists()) == (edited, False)
    with pytest.raises(BadInput, match="another piece"):
        write_plan(plan_for(replace(tune(B + A), title="Other"), "flute", Pupil()), tmp_path)


def test_a_title_stays_text(tmp_path):
    title = '``` <b>x</b> [[y]] 50% "q": $(z) --- ../..'
    plan = plan_for(replace(tune(A), title=title), "flute", Pupil())
    file = write_plan(plan, tmp_path)[0]
    assert read_song(file).title == f"{title} (bars 1-4)"
    assert re.fullmatch(r"[\w-]+", plan.folder_name)
    assert r"From \`\`\` \<b\>x\</b\> \[\[y\]\]" in file.read_text()
    assert read_song(file).notes[1].start_quarters == Fraction(1)
