import json
import sys
from itertools import count

from tests.support.command import fipple, read_journal
from tests.support.model_server import ModelServer, Refuse, call, text


def lines_of(path):
    return [line for line in path.read_text().split("\n")[4:] if line]


def test_a_script_is_built_from_a_models_replies_and_resumed(tmp_path):
    path, numbers = tmp_path / "demo.txt", count()

    def reply(request):
        hinted = "be brief" in json.dumps(request["messages"])
        made = call("SetHapticMode", mode="hint") * hinted
        return text(f"{'Brief' if hinted else 'Reply'} {next(numbers)}, Ann.") + made + call("Wait")

    with ModelServer(reply) as server:

        def write(*say, options=()):
            return fipple("script", "write", path, *options, say=say, OPENAI_BASE_URL=server.url)

        write("2", "Hello!", "hint be brief", "1", options=("--learner", "Ann", "--candidates", 6))
        assert len(server.requests) == 18 and server.requests[0]["temperature"] == 1
        path.write_text(path.read_text() + "# mine\n")
        done = write("And now?", "3", "undo", "edit 1 My own words.", "call: SelectSegment(7, 9)")
    assert "There is no bar 7" in done.stderr
    resumed = json.dumps(server.requests[-1]["messages"])
    assert "Brief" in resumed and "Mode hint" in resumed and "be brief" not in resumed
    assert [line.partition(":")[0] for line in lines_of(path)] == [
        *("teacher (picked)", "learner", "teacher (hinted)", "call (hinted)", "# The hint was", "# mine"),
        *("learner", "teacher (edited)"),
    ]
    fipple("replay", path, "--headless", "--learner", "Bo", "--journal", tmp_path / "j")
    assert [line["text"][-6:] for line in read_journal(tmp_path / "j", "speech")][2:] == ["words."]
    assert all(line["text"].endswith(", Bo.") for line in read_journal(tmp_path / "j", "speech")[:2])


def test_the_coach_offers_sixteen_different_candidates_and_an_editor_changes_one(tmp_path):
    (editor := tmp_path / "editor.py").write_text(
        "import sys\ntext = open(sys.argv[1]).read()\n"
        "open(sys.argv[1], 'w').write(text.replace('Listen', 'Hark'))"
    )
    path = tmp_path / "demo.txt"
    done = fipple(
        "script", "write", path, "--candidates", 16, say=["edit 2"], VISUAL=f"{sys.executable} {editor}"
    )
    assert "\n16.\n" in done.stdout and "Hark" in path.read_text()
    assert [line.partition(":")[0] for line in lines_of(path)] == [
        "call (picked)",
        "teacher (edited)",
        "call (picked)",
    ]


def test_writing_goes_on_by_hand_when_the_server_fails(tmp_path):
    with ModelServer(lambda _: Refuse(429)) as server:
        done = fipple(
            "script", "write", tmp_path / "a", say=["1", "teacher: Hi."], OPENAI_BASE_URL=server.url
        )
    assert "429" in done.stderr and lines_of(tmp_path / "a") == ["teacher (edited): Hi."]


def test_another_file_is_never_written_over(tmp_path):
    (path := tmp_path / "notes.txt").write_text("my notes")
    done = fipple("script", "write", path)
    assert (done.returncode, done.stderr.count("\n"), path.read_text()) == (2, 1, "my notes")
    done = fipple("script", "convert", "first-lesson", "-o", path)
    assert (done.returncode, "notes.1.txt" in done.stderr) == (0, True)
    assert (tmp_path / "notes.1.txt").read_text() == "my notes"
