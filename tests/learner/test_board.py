from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from fipple.home.plans import Planning
from learner.board import work
from learner.board.work import read_board, work_through
from songs.errors import BadInput
from songs.importing import read_song
from tests.support.pupils import TUNE, board_in, row


def run(board, planner=None):
    told = []
    work_through(board, planner or Planning().of_file, told.append)
    return told


def card(board, identity="card1"):
    [found] = [card for card in read_board(board).cards if card["_id"] == identity]
    return found


def lessons_on(board):
    return [card for card in read_board(board).cards if ", lesson " in card["title"]]


@pytest.mark.parametrize(
    ("codec", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\n")]
)
def test_a_card_gets_its_lessons_and_all_else_stays(tmp_path, codec, ending):
    board = board_in(tmp_path, row(who="piano-teacher"), row(identity="waits", status="inbox"))
    before = f"é {board.read_text()}".replace("\n", ending)
    board.write_bytes(before.encode(codec))
    assert len(run(board)) == 1
    lessons = lessons_on(board)
    assert sorted(tmp_path / n["file"] for n in lessons) == sorted(tmp_path.glob("lessons/*/*.md"))
    assert len({n["_id"] for n in lessons}) == len(lessons) >= 3
    assert {(n["status"], n["assignee"]) for n in lessons} == {("inbox", "")}
    assert read_song(tmp_path / lessons[0]["file"]).title[:13] == "Little | Tune" == lessons[0]["title"][:13]
    assert 'instrument: "piano"' in (tmp_path / lessons[0]["file"]).read_text()
    after = (written := board.read_bytes()).decode(codec)
    for lesson in lessons:
        after = after.replace(str(lesson), "")
    assert after == before.replace("tune.abc | doing", "tune.abc | done ")
    assert (run(board), board.read_bytes()) == ([], written)


@pytest.mark.parametrize(
    "link",
    [
        "[[Tune.abc]]",
        "![[tune.abc\\|mine]]",
        "[x](sub/my%20tune.abc)",
        "my tune.abc",
        "a.txt<br>sub/my tune.abc",
    ],
)
def test_links_as_obsidian_writes_them(tmp_path, link):
    board = board_in(tmp_path, row(link))
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/my tune.abc").write_text(TUNE)
    run(board)
    assert card(board)["status"] == "done"


@pytest.mark.parametrize(
    "link", ["../secret.abc", "{outside}", "link.abc", "out/secret.abc", "https://example.invalid/a.abc"]
)
def test_a_card_cannot_reach_outside_the_vault(tmp_path, link):
    (outside := tmp_path / "secret.abc").write_text(TUNE)
    board = board_in(vault := tmp_path / "vault", row(link.format(outside=outside)))
    (vault / "link.abc").symlink_to(outside)
    (vault / "out").symlink_to(tmp_path)
    run(board)
    assert "outside the vault" in card(board)["notes"]
    assert not (vault / "lessons").exists()


def test_lessons_are_not_written_through_a_link(tmp_path):
    board = board_in(tmp_path / "vault")
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (tmp_path / "vault/lessons").symlink_to(elsewhere)
    run(board)
    assert ("outside the vault" in card(board)["notes"], [*elsewhere.iterdir()]) == (True, [])


def test_a_failure_is_written_on_the_card_once_and_goes_when_mended(tmp_path):
    board = board_in(tmp_path, row("late.abc"), row(identity="good"))
    assert len(run(board)) == 2
    assert (
        card(board)["notes"]
        == "my words\nFipple failed: There is no such file in the vault. Correct the card's link."
    )
    assert (card(board)["status"], card(board, "good")["status"], run(board)) == ("inbox", "done", [])
    (tmp_path / "late.abc").write_text(TUNE)
    board.write_text(board.read_text().replace("late.abc | inbox", "late.abc | doing"))
    run(board)
    assert (card(board)["notes"], card(board)["status"]) == ("my words", "done")


def test_two_watchers_a_crash_and_a_second_request_double_nothing(tmp_path, monkeypatch):
    run(wanted := board_in(tmp_path / "calm"))
    board = board_in(tmp_path / "busy")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(work, "rewrite", lambda *_: 1 / 0)
        run(board)
    with ThreadPoolExecutor(3) as pool:
        assert sum(map(len, pool.map(run, [board] * 3))) == 1
    board.write_text(board.read_text().replace("tune.abc | done ", "tune.abc | doing"))
    run(board)
    assert board.read_bytes() == wanted.read_bytes()


def test_edits_made_meanwhile_are_kept(tmp_path, monkeypatch):
    board, replace = board_in(tmp_path), Path.replace

    def edit(old, new):
        board.write_text(board.read_text().replace(old, new))

    def slow_planner(*request):
        edit("Our board", "Edited while planning")
        return Planning().of_file(*request)

    def replace_just_after_a_save(draft, target):
        if target == board and "The end" in board.read_text() and "The end" in draft.read_text():
            edit("The end", "Saved at the last instant")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", replace_just_after_a_save)
    run(board, slow_planner)
    assert "Edited while planning" in board.read_text()
    assert "Saved at the last instant" in board.read_text()
    assert (card(board)["status"], len(lessons_on(board))) == (
        "done",
        len([*tmp_path.glob("lessons/*/*.md")]),
    )


def test_a_board_that_is_only_quoted_is_no_board(tmp_path):
    board = board_in(tmp_path)
    board.write_text(f"````markdown\n{board.read_text()}\n````\n")
    with pytest.raises(BadInput, match="no whole fancy-kanban block"):
        run(board)
