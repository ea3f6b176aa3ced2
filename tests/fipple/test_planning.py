import base64
import io
import json
import os
import subprocess

import anyio
import pytest
from mcp import Client, StdioServerParameters
from PIL import Image

from learner.board.work import read_board
from manager.functions.catalogue import FUNCTIONS, lean_schema
from music_machine.judging.passage import Passage
from songs.hands import for_piano
from songs.importing import read_song
from tests.support.command import FIPPLE, fipple, fipple_json
from tests.support.model_server import ModelServer, Refuse, text
from tests.support.pupils import TUNE, board_in, played, row
from tests.support.studio import running, wait_for
from tests.support.takes import clean, write_midi

GOOD = text(f"Here it is.\n```abc\n{TUNE}```", 40)
FAULTY = text(f"```abc\n{TUNE.replace('GAG2', 'GAG').replace('BBG2', 'BBC,,,,,2')}```", 40)


def picture(path):
    Image.new("RGB", (300, 400), "white").save(path)
    return path


def test_a_lesson_opens_as_practice_with_its_own_hand_bars_and_tempo(recordings, tmp_path):
    file = recordings / "expert-novice/scores/TheEntertainer.mxl"
    lesson = [
        n for n in fipple_json("plan", file, "-o", tmp_path / "out")["lessons"] if n["hands"] == "left"
    ][1]
    score = for_piano(read_song(file))
    passage = Passage(score, score.segment(lesson["first_bar"], lesson["last_bar"]), lesson["tempo"], "left")
    take = write_midi(tmp_path / "take.mid", clean(passage))
    review = fipple_json("practice", lesson["file"], "--headless", "--mode", "off", "--take", take)
    assert (review["rating"], len(review["notes"]), review["bars"][0]["bar"]) == (
        5,
        len(passage.notes),
        lesson["first_bar"],
    )


def test_without_a_vision_model_the_formats_that_work_are_named(tmp_path):
    done = fipple("plan", picture(tmp_path / "page.pdf"), "-o", tmp_path / "out")
    assert (done.returncode, done.stderr.count("\n"), "MusicXML" in done.stderr) == (2, 1, True)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["page.pdf", "page.jpg"])
def test_a_picture_is_read_checked_and_shown_beside_its_reading(tmp_path, name):
    with ModelServer([FAULTY, FAULTY]) as server:
        done = fipple(
            "plan", picture(tmp_path / name), "-o", out := tmp_path / "out", OPENAI_BASE_URL=server.url
        )
    sent = server.requests[0]["messages"][1]["content"][0]["image_url"]["url"]
    assert Image.open(io.BytesIO(base64.b64decode(sent.partition(",")[2]))).format == "JPEG"
    for doubt in ("Bar 2 lasts 3 quarter notes, where 4/4 has 4.", "in bar 6 is beyond the range"):
        assert all(
            doubt in told for told in (server.told("user")[-1], done.stderr, (out / "check.html").read_text())
        )
    assert sent in (out / "check.html").read_text()
    assert all("Unconfirmed" in file.read_text() for file in out.glob("0*.md"))
    (out / "reading.abc").write_text(TUNE)
    assert fipple_json("plan", out / "reading.abc", "-o", out)["confirmed"]
    assert ["Unconfirmed" in file.read_text() for file in out.glob("0*.md")].count(False) == len(
        [*out.glob("0*.md")]
    )


@pytest.mark.parametrize("reply", [Refuse(400, "no images"), text("NO MUSIC")])
def test_a_model_that_cannot_read_it_gets_one_line(tmp_path, reply):
    with ModelServer(lambda _: reply) as server:
        done = fipple(
            "plan", picture(tmp_path / "page.png"), "-o", tmp_path / "out", OPENAI_BASE_URL=server.url
        )
    assert (done.returncode, done.stderr.count("\n"), "MusicXML" in done.stderr) == (2, 1, True)


def test_from_the_board_one_card_asks_for_the_check(tmp_path):
    board = board_in(tmp_path / "vault", row("page.pdf"))
    picture(tmp_path / "vault/page.pdf")
    with ModelServer([GOOD]) as server:
        fipple("board", board, "--once", OPENAI_BASE_URL=server.url)
    note = read_board(board)
    check, *lessons = note.cards[2:]
    assert (check["title"][:6], {n["title"][-13:] for n in lessons}) == ("Check ", {"(unconfirmed)"})
    check["status"], check["assignee"] = "doing", "fipple"
    board.write_bytes(note.to_bytes())
    fipple("board", board, "--once")
    assert len(read_board(board).cards) == len(note.cards)
    assert "(unconfirmed)" not in board.read_text()
    assert "confirmed: true" in (tmp_path / "vault" / lessons[0]["file"]).read_text()


def test_the_watcher_outlasts_a_missing_board(tmp_path):
    board = board_in(tmp_path / "vault", row(status="inbox"))
    with running([*FIPPLE, "board", board], stderr=subprocess.PIPE, stdout=subprocess.DEVNULL) as watcher:
        assert b"Watching" in watcher.stderr.readline()
        board.unlink()
        assert b"no such file" in watcher.stderr.readline()
        board_in(board.parent)
        wait_for(lambda: "lesson 1" in board.read_text())
    assert watcher.wait() == 130


def test_the_official_mcp_client_is_served(tmp_path):
    take, board = (
        write_midi(tmp_path / "take.mid", clean(played()[1].passage())),
        board_in(tmp_path / "vault"),
    )
    fipple("review", "twinkle", take, "--learner", "Bob")
    arguments = [*FIPPLE[1:], "mcp", "--learner", "Ann", "--take", str(take)]

    async def session():
        async with Client(
            StdioServerParameters(command=FIPPLE[0], args=arguments, env=dict(os.environ))
        ) as client:

            async def ask(tool, /, refused=False, **given):
                result = await client.call_tool(tool, given)
                assert result.is_error == refused, result.content
                return result.content[0].text

            served = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
            assert all(served[name] == lean_schema(row.call) for name, row in FUNCTIONS.items())
            assert "Twinkle" in await ask("FindSongs", query="twinkle")
            await ask("LoadSong", song_title="twinkle")
            await ask("StartSession")
            await ask("SetHapticMode", refused=True, mode="hint")
            assert "all 42 notes right" in await ask("Wait")
            assert json.loads(await ask("ReviewTake", song="twinkle", take=str(take)))["mistakes"] == []
            assert "2 takes so far" in await ask("Recall")
            await ask(
                "ReviewTake",
                refused=True,
                song="twinkle",
                take=str(tmp_path / "home/recordings/bob/take.mid"),
            )
            await ask("ModifyTempo", refused=True, tempo_multiplier=9)
            assert json.loads(await ask("PlanSong", song="ode to joy"))["lessons"]
            assert json.loads(await ask("WorkOnBoard", file=str(board)))["done"]
            assert len(json.loads(await ask("ListPlans"))["plans"]) == 2
            assert json.loads(await ask("ReadBoard", file=str(board)))["cards"][1]["status"] == "done"

    anyio.run(session)
