"""Every view of a live take shows the record that was made at its end."""

import csv

import fipple as api
from fipple.marks import kinds_by_place
from fipple.stage.performance import Performance
from tests.support.command import fipple, read_journal, replays_exactly
from tests.support.judges import as_written, practise, state_for, take_of
from tests.support.takes import Blown, tune, write_midi

MUSIC = "C E G E|F A G2|c B A G|F D E2|G E C2|"
STATE = state_for(tune(MUSIC, tempo=90), "flute")
HURRIED = [
    note._replace(onset_s=note.onset_s / 1.17, end_s=min(note.end_s, note.onset_s + 0.4) / 1.17)
    for note in as_written(STATE.passage())
]


def song_in(folder):
    (song := folder / "song.abc").write_text(f"X:1\nT:Hurry\nM:4/4\nL:1/4\nQ:1/4=90\nK:C\n{MUSIC}\n")
    return song


def test_the_stage_marks_it_again():
    performance = Performance(STATE)
    for event in practise(STATE, take_of(HURRIED)):
        performance.take_in(event)
    marks = kinds_by_place(performance.findings_between(0, 20))
    assert {kind for kinds in marks.values() for kind in kinds} == {"early", "short"}


def test_the_journal_replays_and_its_csv_has_it(tmp_path):
    take = write_midi(tmp_path / "t.mid", [Blown(note.pitch, note.onset_s, note.end_s) for note in HURRIED])
    journal = tmp_path / "j.jsonl"
    done = fipple("practice", song_in(tmp_path), "--headless", "--take", take, "--journal", journal)
    assert "17% faster" in done.stdout
    assert {line["pitch"] for line in read_journal(journal, "note")} != {"correct"}
    assert replays_exactly(journal)
    assert fipple("replay", journal, "--export", tmp_path / "out").returncode == 0
    with (tmp_path / "out/notes.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["pitch"] for row in rows] == ["correct"] * 17
    assert [row["written_name"] for row in rows if row["cut_short"] == "True"] == ["G4", "E4", "C4"]
    assert float(rows[-1]["offset_s"]) < -1.5


def test_a_program_gets_it(tmp_path):
    def player(_):
        return [api.Played(note.pitch, note.onset_s, note.end_s - note.onset_s) for note in HURRIED]

    def teacher(situation):
        return None if situation.review else api.Call("StartSession")

    (review,) = api.run_workshop(song_in(tmp_path), teacher=teacher, player=player).reviews
    assert [pattern.kind for pattern in review.patterns] == ["rushing", "cut_short"]
    assert review.coverage.right == (1, 2, 3, 4, 5)
    assert (round(review.notes[-1].held, 1), review.notes[-1].cut_short) == (0.3, True)
