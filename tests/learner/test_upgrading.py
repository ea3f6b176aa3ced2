"""What Fipple 0.1 stored. It gave Bo 17 mastered bars, two lessons, a whole plan and an assignment for:

Duo, recorded with the right hand alone, without bars 3-5, and a tone too high; one Gavotte twice and another
once; one note of Hot Cross Buns and Stop, twice; the first flute lesson; and the second with a guessed delay.
"""

import json
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, insert

import learner.store
from fipple.home.learner_files import recordings_of
from fipple.home.recorded_takes import delete_recording
from learner import overview
from learner.paths import repertoire_in
from learner.recollection import plans_at_hand
from learner.store.database import _engine_for
from learner.store.exports import export_of
from learner.store.school import School
from songs.importing import read_song
from songs.library import Library
from tests.learner.test_exports import comparable, exported, imported
from tests.support.pupils import workshop
from tests.support.small_pieces import piece_file, recording_of

HISTORY = Path(__file__).with_name("history_version_1.json")
STORED = json.loads(HISTORY.read_text())


def fill_as_version_1(place):
    engine, tables = _engine_for(place), MetaData()
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(Path(learner.store.__file__).with_name("migrations")))
        command.upgrade(config, "1")
        tables.reflect(connection)
        profile = {"id": "bo", "key": "bo", "name": "Bo", "summary": STORED["summary"], **STORED["profile"]}
        connection.execute(insert(tables.tables["learners"]), profile)
        names = ("kind", "instrument", "song", "hands", "name")
        skills = [dict(zip(names, key, strict=True)) | skill for key, skill in STORED["skills"]]
        for name in ("takes", "notes", "kept", "skills"):
            rows = skills if name == "skills" else STORED[name]
            connection.execute(insert(tables.tables[name]), [row | {"learner_id": "bo"} for row in rows])
    engine.dispose()


@pytest.fixture(params=["migrated", "imported"])
def bo(request, database):
    if request.param == "imported":
        return imported(School(database), HISTORY, "Bo")
    fill_as_version_1(database)
    return School(database).known("Bo")


def station(learner, folder, *names):
    library = Library(None)
    songs = [library.borrow(read_song(piece_file(folder, name))) for name in names]
    return workshop(learner, 0, library=library).recollect(None), repertoire_in(library), songs


def tries(learner, piece):
    its = ((key, skill) for key, skill in learner.skills("bar") if key.piece == piece)
    return {(key.hands, int(key.name)): skill.tries for key, skill in its}


def test_only_what_was_played_still_counts_and_nothing_is_lost(bo, tmp_path):
    known, repertoire, (duo, _) = station(bo, tmp_path, "duo", "gavotte")
    assert {skill.song for _, skill in bo.skills("bar") if skill.mastered} == {"Gavotte"}
    assert known.finished_lessons == ("Flute lesson 1: B",)
    assert set(tries(bo, duo.piece)) == {
        *(("right", bar) for bar in range(1, 9)),
        *(("both", bar) for bar in (1, 2, 6, 7, 8)),
    }
    [plan] = plans_at_hand(bo, repertoire)
    assert [n["heading"] for n in plan["lessons"] if n["done"]] == [
        "Right hand, bars 1-4",
        "Right hand, bars 5-8",
    ]
    assert [(task["piece"], task["done"]) for task in overview.assignments(bo, repertoire)] == [
        (duo.piece, False)
    ]
    reviews = [{**take.review, "coverage": None} for take in bo.takes()]
    assert reviews == [take["review"] | {"coverage": None} for take in STORED["takes"]]
    seen = [note.seen for note in bo.notes()]
    assert "She was tired." in seen
    assert seen[-1].startswith("Duo, bars 1-8, right hand: one take, rated 5 of 5")
    assert not [text for text in seen if "100%" in text]

    (file := tmp_path / "bo.json").write_bytes(b"".join(export_of(bo)))
    assert comparable(exported(imported(School(tmp_path / "db"), file, "Bo"))) == comparable(exported(bo))

    recordings_of("Bo").keep(recording_of(piece_file(tmp_path, "duo"), tmp_path / "old.mid", "right"))
    delete_recording("old", bo)
    assert (bo.count_takes(), {hands for hands, _ in tries(bo, duo.piece)}) == (10, {"both"})


def test_a_recording_that_was_reviewed_twice_keeps_one_note(tmp_path):
    first = min(STORED["notes"], key=lambda note: note["at"])
    again = first | {"workshop": "again", "at": first["at"] + 0.001, "merged": False}
    corrected = again | {"workshop": "corrected", "seen": "She played it to me again."}
    (file := tmp_path / "bo.json").write_text(
        json.dumps(STORED | {"notes": [*STORED["notes"], again, corrected]})
    )
    seen = {note.workshop: note.seen for note in imported(School(tmp_path / "db"), file, "Bo").notes()}
    assert "100% right" in first["seen"] and not [text for text in seen.values() if "100%" in text]
    assert ("again" in seen, seen["corrected"]) == (False, corrected["seen"])


def test_stations_with_other_libraries_each_find_their_own(bo, tmp_path):
    known, *_ = station(bo, tmp_path)
    assert (known.takes, bo.unplaced_titles()) == (11, {"Duo", "Gavotte"})
    _, _, [one] = station(bo, tmp_path, "gavotte")
    assert set(tries(bo, one.piece).values()) == {2}
    known, _, [other] = station(bo, tmp_path, "other_gavotte")
    assert (set(tries(bo, other.piece).values()), known.ladder, bo.unplaced_titles()) == ({1}, "", {"Duo"})
    assert station(bo, tmp_path, "gavotte")[0].ladder == "Gavotte, bars 1-4, at 70 of 100 beats a minute"


def test_a_song_that_has_only_the_title_gets_nothing(tmp_path):
    bo, library = imported(School(tmp_path / "db"), HISTORY, "Bo"), Library(None)
    (file := piece_file(tmp_path, "duo")).write_text(file.read_text().replace("K:C", "K:E"))
    song = library.borrow(read_song(file))
    known = workshop(bo, 0, library=library).recollect(None)
    assert (tries(bo, song.piece), known.plan, "Duo" in bo.unplaced_titles()) == ({}, "", True)
