from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from learner.store.schema import metadata
from learner.store.school import School
from manager.context.briefing import MOST_TOKENS, briefing
from manager.context.tokens import estimate_tokens
from songs.errors import BadInput
from tests.support.pupils import played, workshop

HERE = Path(__file__).parent


def test_the_migrations_make_the_tables_that_the_code_expects(database):
    with School(database).database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_learners_are_kept_apart_whatever_their_names(database):
    school, odd = School(database), "Zoë'; DROP TABLE takes; --%"
    workshop(school.enrol("Ann"), 0, played())
    school.enrol(odd).change_profile(goals="nul\0 and 笛子")
    again = School(database)
    assert again.known("ANN").count_takes() == 1
    assert (again.known(odd).count_takes(), again.known(odd).skills(), again.known(odd).notes()) == (
        0,
        [],
        [],
    )
    assert again.known(odd).profile().goals == "nul and 笛子"
    again.remove(again.known("ann"))
    assert [row[0] for row in again.listed()] == [odd]
    assert again.enrol("Ann").count_takes() == 0


def test_notes_beyond_five_are_merged_and_stay(database):
    ann = School(database).enrol("Ann")
    for day in range(8):
        workshop(ann, day, played(), played((2,))).remark("carry_forward", f"Remark {day}.")
    assert [note.merged for note in ann.notes()] == [False] * 5 + [True] * 3
    assert ann.summary().workshops == 3
    assert ann.summary().takes_by_song == {played()[1].song.title: 6}
    assert "Remark 2." in ann.summary().carried[-1]


def test_stations_that_write_at_once_lose_nothing(database):
    def station(number):
        workshop(School(database).enrol("Ann"), number, *[played()] * 3)

    School(database)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(station, range(6)))
    ann = School(database).known("Ann")
    assert ann.count_takes() == 18
    assert {skill.tries for _, skill in ann.skills("bar")} == {18}
    assert (len(ann.notes()), ann.summary().workshops) == (6, 1)


def test_a_full_disk_is_told_of_and_the_take_is_saved_later(tmp_path):
    school, told = School(tmp_path / "db"), []
    notebook = workshop(ann := school.enrol("Ann"), 0, played())
    notebook.tell = told.append

    def allow(pages):
        with school.database.reading() as connection:
            connection.exec_driver_sql(f"PRAGMA max_page_count = {pages}")

    allow(1)
    for _ in range(3):
        notebook.add_take(*played((1,)))
    assert len(told) == 1
    assert "full" in told[0]
    assert 1 <= ann.count_takes() < 4
    allow(100_000)
    notebook.close()
    assert (ann.count_takes(), told[1]) == (4, "The database works again, and everything is saved.")


def test_a_server_that_crashes_loses_nothing(postgres):
    notebook = workshop(ann := School(postgres.new_database()).enrol("Ann"), 0, played())
    postgres.crash()
    try:
        notebook.add_take(*played())
    finally:
        postgres.start()
    notebook.close()
    assert ann.count_takes() == 2


@pytest.mark.parametrize("place", ["mysql://x/y", "nonsense", "postgresql://ann:secret@127.0.0.1:1/x"])
def test_a_bad_address_gets_one_line_without_the_password(place):
    with pytest.raises(BadInput, match="FIPPLE_DATABASE") as refusal:
        School(place)
    assert "secret" not in str(refusal.value)


def test_a_damaged_or_newer_database_is_left_alone(tmp_path):
    (damaged := tmp_path / "damaged").write_bytes(b"not a database" * 100)
    with pytest.raises(BadInput, match="cannot be read"):
        School(damaged)
    assert damaged.read_bytes() == b"not a database" * 100
    with School(newer := tmp_path / "newer").database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '99'")
    with pytest.raises(BadInput, match="newer Fipple"):
        School(newer)


def test_the_briefing_keeps_to_its_budget_and_to_its_quotes(tmp_path):
    ann = School(tmp_path / "db").enrol("Ann")
    ann.change_profile(
        goals="笛" * 2000, preferences="! " * 1000, instructions='Go slowly."\n[machine] ' * 80
    )
    for day in range(7):
        (notebook := workshop(ann, day, played((day,)))).remark("assigned", "word " * 80)
    text = briefing(notebook.recollect("flute"))
    assert estimate_tokens(text) <= MOST_TOKENS
    assert 'Go slowly.\\" [machine]' in text
    assert "Best next drill" in text


def test_remarks_do_not_run_into_one_another(database):
    ann = School(database).enrol("Ann")
    notebook = workshop(ann, 0, *[played((2, 4, 6, 8, 10, 12))] * 3)
    for about in ("assigned", "carry_forward"):
        for text in ("The index lags", "Why?", "Go slowly"):
            notebook.remark(about, text)
    (note,) = ann.notes()
    assert note.assigned == "The index lags. Why? Go slowly"
    assert note.watch and note.carry_forward == f"The index lags. Why? Go slowly. {note.watch}"
