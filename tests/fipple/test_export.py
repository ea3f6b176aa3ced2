import csv
from html.parser import HTMLParser

from tests.support.command import fipple, fipple_json, read_journal
from tests.support.model_server import ModelServer, call, text
from tests.support.takes import Blown, write_midi

NASTY = "=<script>alert(1)</script>"


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text = [], []
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        assert all(value.startswith("#") for name, value in attrs if name.endswith(("href", "src")))

    def handle_data(self, data):
        self.text.append(data)


def test_a_workshop_is_exported_whole_and_its_text_stays_text(tmp_path):
    (song := tmp_path / "song.abc").write_text(f"X:1\nT:{NASTY}\nM:4/4\nL:1/4\nQ:1/4=120\nK:C\nC D E F|\n")
    take = write_midi(tmp_path / "t.mid", [Blown(60, 0, 0.4), Blown(69, 0.5, 0.9), Blown(64, 1.2, 1.45)])
    journal, folder = tmp_path / "j.jsonl", tmp_path / "out"
    with ModelServer([text('"""a <b> c""" Go & play.') + call("StartSession") + call("Wait")]) as server:
        options = ("--headless", "--song", song, "--take", take, "--journal", journal, "--learner", "<i>")
        fipple(*options, say=[NASTY], OPENAI_BASE_URL=server.url)
    song.rename(moved := tmp_path / "moved.abc")
    assert fipple("replay", journal, "--export", folder).returncode == 0

    page = Page((folder / "transcript.html").read_text("utf-8"))
    assert not {"script", "i", "link", "img"} & set(page.tags)
    assert {"Thinks: a <b> c", " Go & play.", f" {NASTY}", "StartSession()"} <= set(page.text)
    assert [mark for mark in page.text if mark in ("right", "wrong note", "late", "missed")][-4:] == [
        *("right", "wrong note", "late", "missed")
    ]
    with (folder / "notes.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["pitch"] for row in rows] == [line["pitch"] for line in read_journal(journal, "note")]
    assert rows[0]["song"] == f"'{NASTY}"
    again = fipple_json("practice", moved, "--headless", "--take", folder / "take-01.mid")["notes"]
    assert [(n["pitch"], n["timing"] or "") for n in again] == [(row["pitch"], row["timing"]) for row in rows]

    assert fipple("script", "convert", journal, "-o", tmp_path / "script").returncode == 0
    assert "Go & play." in fipple("replay", tmp_path / "script", "--headless").stdout
    fipple("replay", "new-preset", "--headless", "--journal", other := tmp_path / "other.jsonl")
    earlier = {name: (folder / name).read_bytes() for name in ("notes.csv", "take-01.mid", "transcript.html")}
    (folder / "take-40.mid").write_bytes(b"of a longer workshop")
    assert "kept as notes.1.csv" in fipple("replay", other, "--export", folder).stderr
    assert {name: (folder / name.replace(".", ".1.")).read_bytes() for name in earlier} == earlier
    assert [path.name for path in folder.glob("take-40*")] == ["take-40.1.mid"]
