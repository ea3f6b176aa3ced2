"""A backup restores whole, and a restore that is refused or fails loses nothing."""

import io
import json
import os
import sqlite3
import stat
import threading
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import select

from fipple.backup import archive, restoring
from fipple.backup.restoring import restore
from fipple.backup.saving import back_up
from fipple.home.learner_files import saving_for
from fipple.home.learners import open_school
from fipple.settings import environment
from learner.store import schema
from learner.store.accounts import Accounts
from learner.store.school import School
from songs.errors import BadInput
from tests.support.command import fipple
from tests.support.pupils import played, workshop

MANIFEST = archive.MANIFEST
FILES = {
    "songs/tune.json": b"{}",
    "own-songs/.version": b"1",
    "recordings/ann/Zoë 100%41 \\ 李.mid": bytes(range(256)),
    os.fsdecode(b"recordings/ann/caf\xe9.mid"): b"Latin-1",
    "journals/empty.jsonl": b"",
    "certificate/authority.pem": b"secret",
    "calibration.json": b'{"version": 1}',
}


def rows():
    with open_school().database.reading() as connection:
        tables = schema.metadata.sorted_tables
        return {table.name: sorted(map(repr, connection.execute(select(table)))) for table in tables}


def files():
    home = environment.home()
    return {
        path.relative_to(home).as_posix(): (path.read_bytes(), path.stat().st_mtime_ns)
        for path in home.rglob("*")
        if path.is_file() and path.name not in ("learners.sqlite", "learners.lock", "machine.log")
    }


def put(given):
    for name, data in given.items():
        (path := environment.home() / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def fill():
    put(FILES)
    ann = open_school().enrol("Ann")
    workshop(ann, 0, played(), played(wrong_bars=(2,)))
    return Accounts(open_school()).add(ann, "owner", "hash", "piano", None)


@pytest.fixture
def move_to(tmp_path, monkeypatch):
    return lambda name: monkeypatch.setenv("FIPPLE_HOME", str(tmp_path / name))


@pytest.fixture
def backup(tmp_path, move_to):
    """Of Ann's folder. The present folder is another one, which is Bob's."""
    fill()
    back_up(path := tmp_path / "backup.zip")
    move_to("bobs")
    put({"songs/his.json": b"his", "look.json": b"{}"})
    open_school().enrol("Bob")
    return path


def names():
    return [name for name, *_ in open_school().listed()]


ON_POSTGRESQL = [("sqlite", "postgresql"), ("postgresql", "sqlite")]


@pytest.mark.parametrize(
    ("source", "target"),
    [("sqlite", "sqlite"), *(pytest.param(*pair, marks=pytest.mark.slow) for pair in ON_POSTGRESQL)],
)
def test_everything_comes_back_in_an_empty_folder(request, tmp_path, monkeypatch, move_to, source, target):
    def use(kind):
        address = request.getfixturevalue("postgres").new_database() if kind == "postgresql" else ""
        monkeypatch.setenv("FIPPLE_DATABASE", address)

    use(source)
    account = fill()
    before = rows(), files()
    Accounts(open_school()).begin_session(account)
    back_up(tmp_path / "backup.zip")
    move_to("new/place")
    use(target)
    restore(tmp_path / "backup.zip", sure=False)
    assert (rows(), files()) == before and before[1].keys() == FILES.keys() and len(before[0]["takes"]) == 2
    for path in (tmp_path / "backup.zip", environment.home(), *environment.home().rglob("*")):
        assert not stat.S_IMODE(path.stat().st_mode) & 0o077, path


def test_the_commands_ask_before_replacing_and_keep_an_earlier_backup(backup, tmp_path, monkeypatch, capsys):
    before = rows(), files()
    monkeypatch.setattr("sys.stdin", io.StringIO())
    with pytest.raises(BadInput, match="Nothing was restored"):
        restore(backup, sure=False)
    assert "Replace 1 learner in" in capsys.readouterr().err and (rows(), files()) == before
    saved = fipple("backup", "-o", backup)
    assert saved.returncode == 0 and "1 learner and 2 files" in saved.stdout
    assert fipple("restore", tmp_path / "backup.1.zip", say=["yes"]).returncode == 0
    assert names() == ["Ann"] and files().keys() == FILES.keys()


def test_models_drafts_and_other_peoples_files_are_neither_saved_nor_replaced(tmp_path, capsys):
    others = {"models/big.onnx": b"model", "voice.log": b"log", "taxes.txt": b"mine"}
    put(others | {"songs/a.json.7.tmp": b"draft"})
    (linked := tmp_path / "elsewhere").mkdir()
    (linked / "plan.md").write_text("plan")
    (linked / "loop").symlink_to(linked)
    (environment.home() / "plans").symlink_to(linked)
    back_up(path := tmp_path / "backup.zip")
    assert "Left out, as not Fipple's own: taxes.txt." in capsys.readouterr().err
    assert zipfile.ZipFile(path).namelist() == [MANIFEST, "learners.sqlite", "plans/plan.md"]
    restore(path, sure=True)
    assert files().keys() == {*others, "plans/plan.md"} and (linked / "plan.md").exists()


def test_a_backup_is_of_one_moment_however_busy_the_folder_is(database, tmp_path, monkeypatch, move_to):
    """Each learner is saved with a file, as the studio saves a recording with its review."""
    address = database if isinstance(database, str) else f"sqlite:///{database}"
    monkeypatch.setenv("FIPPLE_DATABASE", address)
    other, over, begun = School(address), threading.Event(), threading.Event()
    first = other.enrol("First")

    def keep_saving():
        for number in range(300):
            with saving_for(first):
                other.enrol(f"Learner {number}")
                put({f"recordings/{number}/take.mid": b"take"})
            begun.set()
            if over.wait(0.005):
                return

    (saver := threading.Thread(target=keep_saving)).start()
    begun.wait()
    try:
        back_up(tmp_path / "backup.zip")
    finally:
        over.set()
        saver.join()
        other.database.close()
    move_to("new")
    monkeypatch.delenv("FIPPLE_DATABASE")
    restore(tmp_path / "backup.zip", sure=False)
    assert len(names()) - 1 == len(files()) > 0


def test_files_that_change_while_the_zip_is_written_are_saved_as_they_were(tmp_path, monkeypatch):
    put({"journals/open.jsonl": b"one\n", "songs/gone.json": b"song"})

    def meanwhile(members, home):
        (home / "songs/gone.json").unlink()
        with (home / "journals/open.jsonl").open("ab") as journal:
            journal.write(b"tw")
        return archive.packed(members, home)

    monkeypatch.setattr("fipple.backup.saving.packed", meanwhile)
    back_up(tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as saved:
        assert (saved.read("journals/open.jsonl"), saved.read("songs/gone.json")) == (b"one\n", b"song")


def test_a_restored_note_names_the_restored_journal(tmp_path, move_to):
    notebook = workshop(open_school().enrol("Ann"), 0, played())
    notebook.journal = str(environment.home() / "journals" / "one.jsonl")
    notebook.write_note()
    back_up(tmp_path / "backup.zip")
    move_to("new")
    restore(tmp_path / "backup.zip", sure=False)
    assert [note.journal for note in open_school().find("Ann").notes()] == [
        str(tmp_path / "new" / "journals" / "one.jsonl")
    ]


def test_a_damaged_database_is_not_backed_up_and_is_replaced_only_when_asked(
    backup, tmp_path, move_to, monkeypatch
):
    move_to("broken")
    put({"learners.sqlite": b"no database" * 500})
    with pytest.raises(BadInput, match="cannot be read"):
        back_up(tmp_path / "bad.zip")
    monkeypatch.setattr("sys.stdin", io.StringIO("no\n"))
    with pytest.raises(BadInput, match="Nothing was restored"):
        restore(backup, sure=False)
    restore(backup, sure=True)
    assert names() == ["Ann"] and not (tmp_path / "bad.zip").exists()


def repacked(path, change, listed=True):
    with zipfile.ZipFile(path) as given:
        contents = {name: given.read(name) for name in given.namelist()}
    manifest = json.loads(contents.pop(MANIFEST))
    contents = {name: data for name, data in (contents | change).items() if data is not None}
    if listed:
        manifest["modified_ns"] = {
            getattr(name, "filename", name): 1 for name in contents if name != MANIFEST
        }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as changed:
        for name, data in ({MANIFEST: json.dumps(manifest)} | contents).items():
            changed.writestr(name, data)


def with_sql(path, script):
    with zipfile.ZipFile(path) as given, closing(sqlite3.connect(":memory:")) as connection:
        connection.deserialize(given.read("learners.sqlite"))
        connection.executescript(script)
        database = connection.serialize()
    repacked(path, {"learners.sqlite": database})


def entry(name, **fields):
    made = zipfile.ZipInfo(name)
    for field, value in fields.items():
        setattr(made, field, value)
    return made


def flipped(path):
    data = bytearray(path.read_bytes())
    data[data.index(b"learners.sqlite") + 200] ^= 0xFF
    path.write_bytes(data)


def adding(name, listed=True):
    return lambda path: repacked(path, {name: b"x"}, listed)


BAD = [
    (Path.unlink, "no such file"),
    (lambda path: path.write_bytes(b""), "not a ZIP"),
    (lambda path: path.write_bytes(path.read_bytes()[:-300]), "cut short"),
    (lambda path: zipfile.ZipFile(path, "w").close(), "not a backup"),
    (lambda path: repacked(path, {MANIFEST: "[" * 100_000}), "not a backup"),
    (lambda path: repacked(path, {MANIFEST: '{"format": "fipple backup", "version": 2}'}), "newer Fipple"),
    (flipped, "damaged"),
    (lambda path: repacked(path, {"songs/tune.json": None}, listed=False), "taken out"),
    (lambda path: repacked(path, {"learners.sqlite": None}), "taken out"),
    (adding("songs/more.json", listed=False), "added to it"),
    *(
        (adding(name), "no file of a data folder")
        for name in (
            "../out",
            "/out",
            "songs/../../out",
            "songs/%2E%2E/%2E%2E/out",
            ".bashrc",
            "models/a",
            "songs",
        )
    ),
    (adding(entry("songs/link", external_attr=(stat.S_IFLNK | 0o777) << 16)), "no file of a data folder"),
    (adding(entry("songs/packed", compress_type=zipfile.ZIP_BZIP2)), "damaged"),
    (adding("songs/tune.json/below"), "cannot be unpacked"),
    (lambda path: repacked(path, {"songs/zeros": bytes(2**23)}), "200 times"),
    (lambda path: repacked(path, {"learners.sqlite": b"text" * 500}), "database is damaged"),
    (lambda path: repacked(path, {"learners.sqlite": b""}), "database is damaged"),
    (lambda path: with_sql(path, "UPDATE alembic_version SET version_num = '99'"), "newer Fipple"),
    (lambda path: with_sql(path, "DROP TABLE notes"), "database is damaged"),
    (lambda path: with_sql(path, "UPDATE takes SET review = '{'"), "database is damaged"),
    (lambda path: with_sql(path, "UPDATE takes SET learner_id = 'nobody'"), "database is damaged"),
    (lambda path: with_sql(path, "CREATE VIEW more AS SELECT 1"), "database is damaged"),
]


def test_a_bad_file_is_refused_in_one_line_and_nothing_changes(backup, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "_ANY_BACKUP_MAY_UNPACK_TO", 2**20)
    sound, before, everything = backup.read_bytes(), (rows(), files()), {*tmp_path.rglob("*")}
    for spoil, complaint in BAD:
        backup.write_bytes(sound)
        spoil(backup)
        with pytest.raises(BadInput, match=f"^{backup}: .*{complaint}.*\\.$"):
            restore(backup, sure=True)
        assert (rows(), files()) == before and {*tmp_path.rglob("*")} <= everything, complaint


@pytest.mark.parametrize("mishap", [PermissionError(13, "Permission denied"), KeyboardInterrupt()])
def test_a_restore_that_breaks_off_puts_everything_back(backup, monkeypatch, mishap):
    def move_over(source, target):
        if source.parent.name == "new" and source.name == "calibration.json":
            raise mishap
        source.replace(target)

    before = rows(), files()
    monkeypatch.setattr(restoring, "move_over", move_over)
    with pytest.raises((BadInput, KeyboardInterrupt)):
        restore(backup, sure=True)
    assert (rows(), files()) == before


def test_a_backup_may_not_lie_in_what_it_saves_or_replaces(backup):
    with pytest.raises(BadInput, match="where Fipple keeps its own data"):
        back_up(inside := environment.home() / "songs" / "backup.zip")
    backup.replace(inside)
    with pytest.raises(BadInput, match="Move it elsewhere"):
        restore(inside, sure=True)


def test_a_backup_of_an_older_database_is_brought_up_to_date(backup):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript((Path(__file__).parents[1] / "learner/database_version_1.sql").read_text())
        (takes,), database = (
            connection.execute("SELECT count(*) FROM takes").fetchone(),
            connection.serialize(),
        )
    repacked(backup, {"learners.sqlite": database})
    restore(backup, sure=True)
    assert len(rows()["takes"]) == takes > 0
