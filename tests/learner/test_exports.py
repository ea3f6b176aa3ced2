import json
import sqlite3
import tracemalloc
from pathlib import Path

import pytest

from learner.store.exports import export_of, read_export
from learner.store.school import School
from songs.errors import BadInput
from tests.support.pupils import played, workshop

HERE = Path(__file__).parent
VERSION_1 = (HERE / "export_version_1.json").read_text()


def imported(school, file, name="Ann"):
    heading, records = read_export(file)
    return school.take_in(name, heading.profile, heading.summary, records)


def exported(learner):
    return json.loads(b"".join(export_of(learner)))


def comparable(document):
    """Takes get new identities, and no list has an order."""
    document = document | {"takes": [take | {"id": ""} for take in document["takes"]]}
    return {
        name: sorted(json.dumps(item, sort_keys=True) for item in part) if isinstance(part, list) else part
        for name, part in document.items()
    }


def test_an_export_comes_back_whole(database, tmp_path, monkeypatch):
    monkeypatch.setattr("learner.store.learner._ROWS_AT_ONCE", 2)
    ann = School(tmp_path / "other.sqlite").enrol("Ann")
    for day in range(3):
        workshop(ann, day, played(), played((3,)), played((2,)))
        ann.keep("lesson", f"Lesson {day}", {})
    ann.change_profile(level="advanced", age=7, minutes=15, instructions="No gloves. 小星星")
    (file := tmp_path / "ann.json").write_bytes(b"".join(export_of(ann)))
    back = imported(school := School(database), file)
    assert comparable(exported(back)) == comparable(exported(ann))
    assert [len(exported(back)[name]) for name in ("takes", "notes", "kept")] == [9, 3, 3]
    assert (sorted(back.skills()), back.profile()) == (sorted(ann.skills()), ann.profile())
    with pytest.raises(BadInput, match="already"):
        imported(school, file, "ann")


@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8", ""), ("utf-8-sig", "\n"), ("utf-16", "\n"), ("cp1252", "\n\x1a")]
)
def test_the_first_version_imports_as_editors_save_it(tmp_path, encoding, end):
    document = json.loads(VERSION_1)
    document["profile"]["goals"] = "Für Elise – by heart"
    text = json.dumps(document, indent=4, sort_keys=True, ensure_ascii=False) + end
    (file := tmp_path / "ann.json").write_text(text, encoding, newline="\r\n")
    holds_all_of(document, exported(imported(School(tmp_path / "db"), file)))


def test_the_first_version_of_the_database_opens(tmp_path):
    with sqlite3.connect(file := tmp_path / "old.sqlite") as connection:
        connection.executescript((HERE / "database_version_1.sql").read_text())
    stored, found = json.loads(VERSION_1), exported(School(file).known("Ann"))
    holds_all_of(stored, found)
    assert found["takes"][0]["id"] == stored["takes"][0]["id"]
    assert {item["kind"] for item in stored["kept"]} == {"preset", "routine", "ladder", "plan", "lesson"}


def holds_all_of(old, new):
    """What version 2 adds is taken away again. The one note was Fipple's own, and is worded anew."""
    [take], [note], piece = new["takes"], new["notes"], "title:Hot Cross Buns"
    assert (new["version"], take.pop("piece"), take.pop("recording")) == (2, piece, "")
    assert [
        new["profile"].pop(name) for name in ("age", "age_since", "minutes", "has_played", "wants_gloves")
    ] == [None] * 5
    assert new.pop("songs") == []
    assert take["review"].pop("coverage")["right"] == [1, 3, 4]
    assert note["seen"] == "Hot Cross Buns, bars 1 and 3-4: one take, rated 3 of 5, with no help."
    assert (note.pop("drill"), note.pop("watch"), note.pop("corrected")) == (note["assigned"], "", [])
    note["seen"] = old["notes"][0]["seen"]
    for item in new["kept"]:
        if item["kind"] in ("plan", "ladder"):
            assert (item["body"].pop("piece"), item["body"].pop("rungs", [])) == (piece, [])
            item["name"] = item["name"].removeprefix("title:")
    for key, skill in new["skills"]:
        key[2] = skill.pop("song")
        assert skill.pop("timed")
    assert comparable(new | {"version": 1}) == comparable(old)


def changed(change):
    change(document := json.loads(VERSION_1))
    return json.dumps(document, sort_keys=True)


SPOILT = [
    (changed(lambda d: d.update(version=3, kept=[1])), "newer"),
    (changed(lambda d: d.update(format="other")), "not a learner's export"),
    (changed(lambda d: d["notes"].append(d["notes"][0])), "twice"),
    (changed(lambda d: d["kept"].append({"kind": "ladder", "name": "x", "at": 0, "body": {}})), r"kept\.5"),
    (changed(lambda d: d["takes"].append(d["takes"][0] | {"help": 9})), r"takes\.1\.help"),
    (changed(lambda d: d["takes"][0].update(tempo=float("nan"))), "not whole JSON"),
    (changed(lambda d: d.pop("takes")), "no list of takes"),
    (changed(lambda d: d.update(takes={})), "not one list"),
    (changed(lambda d: d.update(songs=[{"title": "Half a song"}])), r"songs\.0 is damaged"),
    (changed(lambda d: d.update(songs=3)), "not one list"),
    (VERSION_1[:-20], "not whole JSON"),
    (VERSION_1 + VERSION_1, "not whole JSON"),
    ("[1]", "not a learner's export"),
    ('{"takes":' + "[" * 100_000, "nested"),
]


def test_an_export_that_could_not_be_used_is_refused_and_none_of_it_is_kept(database, tmp_path):
    school = School(database)
    for text, complaint in SPOILT:
        (file := tmp_path / "ann.json").write_text(text)
        with pytest.raises(BadInput, match=complaint):
            imported(school, file)
        assert school.listed() == []
    assert imported(school, HERE / "export_version_1.json").count_takes() == 1


def test_skills_come_from_the_takes_whatever_the_export_claims(tmp_path):
    (file := tmp_path / "ann.json").write_text(
        changed(lambda d: d["skills"][0][1].update(help=9, clean_run=5))
    )
    skills = imported(School(tmp_path / "db"), file).skills("bar")
    assert [(skill.help, skill.mastered) for _, skill in skills] == [(0, False)] * 4


def test_one_endless_record_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("learner.store.exports.MOST_VALUES", 1000)
    (file := tmp_path / "ann.json").write_text('{"takes":[[' + "0," * 2000)
    with pytest.raises(BadInput, match="larger than any take"):
        read_export(file)


def test_memory_does_not_grow_with_the_number_of_takes(tmp_path):
    def peak_for(takes):
        document = json.loads(VERSION_1)
        document["takes"] = [document["takes"][0] | {"review": {"text": "x" * 200_000}}] * takes
        (file := tmp_path / "ann.json").write_text(json.dumps(document))
        tracemalloc.start()
        size = sum(map(len, export_of(imported(school, file, f"Ann {takes}"))))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert size > 200_000 * takes
        return peak

    school = School(tmp_path / "db")
    assert peak_for(200) < 1.5 * peak_for(20)


def test_a_learner_who_is_deleted_meanwhile_leaves_no_whole_export(tmp_path):
    ann = imported(school := School(tmp_path / "db"), HERE / "export_version_1.json")
    next(pieces := export_of(ann))
    School(tmp_path / "db").remove(school.known("Ann"))
    with pytest.raises(BadInput, match="deleted"):
        list(pieces)


def test_what_json_cannot_hold_spoils_no_export(tmp_path):
    ann = (school := School(tmp_path / "db")).enrol("Ann")
    ann.keep("lesson", "Odd", {"file": "caf\udce9", "ratio": float("nan")})
    (file := tmp_path / "ann.json").write_bytes(b"".join(export_of(ann)))
    assert imported(school, file, "Bo").kept()[0].body == {"file": "caf?", "ratio": None}
