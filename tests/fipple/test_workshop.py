"""From import to feedback, through the real command line."""

import pytest

from songs.arrange import arrange_for_flute
from songs.importing import read_song
from songs.score import Segment
from tests.support.command import fipple, read_journal
from tests.support.model_server import ModelServer, call, text
from tests.support.takes import KINDS, mistake_of, plant, state_of, write_midi

TITLE = "123我爱你"
KEY = "sk-test-0123456789"


@pytest.mark.parametrize("teacher", ["gpt", "coach"])
@pytest.mark.parametrize("mode", ["force", "hint", "fixed_adaptive", "free_adaptive"])
def test_a_real_song_is_taught_from_greeting_to_feedback(pop909, tmp_path, teacher, mode):
    assert fipple("songs", "import", pop909 / "001").returncode == 0
    song = arrange_for_flute(read_song(pop909 / "001")).score
    # Free timing has no early or late, and cannot tell an extra note from a wrong try.
    kinds = ("unrelated", "octave_wrong") if mode == "free_adaptive" else KINDS
    take, planted = plant(
        state_of(song, segment=Segment(2, 21), tempo_multiplier=0.7).passage(), 4, kinds, every=7
    )
    assert {kind for kind, *_ in planted} >= set(kinds[:4])
    script = [
        text('"""Greet first.""" Hello Ann! What shall we play?') + call("Wait"),
        call("LoadSong", song_title="我爱你"),
        text("Good choice.") + call("Wait"),
        call("SetHapticMode", mode=mode)
        + call("SelectSegment", begin=2, end=21)
        + call("ModifyTempo", tempo_multiplier=0.7),
        call("Wait"),
        text("Here we go.") + call("StartSession") + call("Wait"),
    ]

    def model(request):
        told = request["messages"][-1]["content"]
        report = "".join(told.partition("[machine] Practice ended")[1:])
        return script.pop(0) if script else text(report) + call("Wait")

    journal = tmp_path / "journal.jsonl"
    with ModelServer(model) as server:
        done = fipple(
            *("workshop", "--headless", "--learner", "Ann", "--teacher", teacher, "--journal", journal),
            *("--take", write_midi(tmp_path / "take.mid", take)),
            say=[f"I want to learn {TITLE}", f"Use {mode} mode on bars 2 to 21 at 70%", "I'm ready"],
            OPENAI_BASE_URL=server.url,
            OPENAI_API_KEY=KEY,
        )
    assert (done.returncode, done.stderr) == (0, "")
    assert list(filter(None, map(mistake_of, read_journal(journal, "note")))) == planted
    assert all(line["ok"] for line in read_journal(journal, "call"))
    speech = [line["text"] for line in read_journal(journal, "speech")]
    assert "Ann" in speech[0] and "notes" in speech[-1] and "Greet first" not in done.stdout
    assert any(str(bar) in speech[-1].partition("right")[2] for _, bar, _ in planted)
    guides = read_journal(journal, "guide")
    assert set({line["finger"]: line["direction"] for line in guides}.values()) == {"release"}
    times = [line["t"] for line in read_journal(journal)]
    assert times == sorted(times) and KEY not in journal.read_text(encoding="utf-8")
    assert bool(server.requests) == ("Tokens used" in done.stdout) == (teacher == "gpt")


def test_with_no_key_the_coach_teaches_a_guest_and_a_journal_is_kept(tmp_path):
    done = fipple("--headless", say=["yes", "", "yes"])
    assert done.returncode == 0 and "no language model" in done.stdout and "Guest: yes" in done.stdout
    (journal,) = (tmp_path / "home" / "journals").iterdir()
    assert {line["pitch"] for line in read_journal(journal, "note")} == {"missed"}


def test_a_server_that_is_not_there():
    with ModelServer() as server:
        pass
    done = fipple("--headless", say=["slower"], OPENAI_BASE_URL=server.url)
    assert done.returncode == 0 and "cannot be reached" in done.stderr and "85%" in done.stdout
