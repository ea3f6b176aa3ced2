"""A study, from its protocol to its report."""

import csv
import io
import shutil
from pathlib import Path

import pytest

from fipple.cli import app
from fipple.stage.display import close_display
from fipple.stage.scene import Backstage
from fipple.study.folder import StudyFolder
from fipple.study.protocol_file import open_study
from fipple.study.scene import StudyScene
from manager.journal.writing import Journal
from manager.study.conductor import Conductor
from manager.study.record import Answer, Deviation, Enrolment, Played, Record, local_time
from manager.study.schedule import next_task
from manager.study.teacher import StudyTeacher
from manager.workshop.attendee import Attendee
from manager.workshop.inbox import Inbox
from manager.workshop.workshop import Teaching, Workshop
from music_machine.commands import ModifyTempo, StartSession
from music_machine.live.wire import DeviceReport, Devices
from songs.errors import BadInput
from tests.support.desktop import Desktop
from tests.support.model_server import ModelServer, call, text

STORED = Path(__file__).parents[1] / "promises" / "version_1" / "study"
PROTOCOL = (STORED / "protocol.yaml").read_text(encoding="utf-8")
A_PART = ["start", "start", "start", "start", "4"]


@pytest.fixture
def protocol(tmp_path):
    (path := tmp_path / "study.yaml").write_text(PROTOCOL)
    return path


@pytest.fixture
def study(protocol, monkeypatch, capsys):
    """Runs a command, and returns all that it printed."""

    def run(command, *arguments, say=()):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in say)))
        app(["study", command, str(protocol), *map(str, arguments)], standalone_mode=False)
        return "".join(capsys.readouterr())

    return run


@pytest.fixture
def visit(study):
    return lambda who, *say, flags=(): study("run", "--participant", who, "--headless", *flags, say=say)


def rows_in(path):
    with path.open(encoding="utf-8", newline="") as file:
        return [*csv.DictReader(file)]


def kept(kind, who="P01"):
    return StudyFolder("tiny").record_of(who).all(kind)


def files_with(words, folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path for path in files if words in (path.name.encode() + path.read_bytes()).lower()]


def test_twelve_simulated_people_go_from_protocol_to_report(study, tmp_path):
    study("simulate", "--participants", 12, "--effect", "adaptive=0.5", "--effect", "static=-0.5")
    study("export", "-o", out := tmp_path / "out")
    tables = {path.name: rows_in(path) for path in out.glob("*.csv")}
    explained = {(row["file"], row["column"]) for row in tables.pop("codebook.csv") if row["meaning"]}
    assert all((name, column) in explained for name, rows in tables.items() if rows for column in rows[0])
    assert {row["simulated"] for rows in tables.values() for row in rows} == {"true"}
    assert len(tables["takes.csv"]) == 12 * 2 * 5
    guided = {(row["condition"], row["phase"], row["guided"]) for row in tables["notes.csv"]}
    assert {each[:2] for each in guided if each[2] == "true"} == {("static", "train"), ("adaptive", "train")}
    assert ("static", "train", "false") not in guided and ("adaptive", "train", "false") in guided
    hidden = {
        (row["condition"], row["phase"]) for row in tables["notes.csv"] if row["score_hidden"] == "true"
    }
    assert hidden == {("adaptive", "train")}
    report = (out / "report.html").read_text(encoding="utf-8")
    assert "adaptive against static, the difference is +" in report and "leaves out zero" in report
    assert "Learning curves (simulated)" in report and "<b>" not in report


def test_without_consent_or_with_a_name_nothing_is_kept(visit, tmp_path):
    assert "nothing was kept" in visit("P01", "no", "start")
    assert not files_with(b"p01", tmp_path / "home")
    with pytest.raises(BadInput, match="never a name"):
        visit("Ann", "yes")


def test_nobody_is_enrolled_twice_for_want_of_a_zero(visit):
    visit("P01", "yes")
    for again in ("P1", "p-001"):
        with pytest.raises(BadInput, match="Give P01"):
            visit(again, "yes")
    assert "has not agreed" in visit("P10", "no") and len(StudyFolder("tiny").records()) == 1


def test_a_crash_resumes_where_it_stood_and_retention_waits(visit, study, tmp_path):
    visit("P01", "yes", "start", "start")
    with (StudyFolder("tiny").folder_of("P01") / "record.jsonl").open("a") as record:
        record.write('{"at":"2026-')
    assert "P01: part 1, train" in study("status")
    said = visit("p01", *A_PART[2:], *A_PART)
    assert "agree" not in said and "Please come back" in said
    assert [take.phase for take in kept(Played)] == ["pre", "train", "train", "post"] * 2
    assert "add --early" in visit("P01", "start") and len(kept(Played)) == 8
    assert "end of the study" in visit("P01", "start", "start", "=1+1 <i>", flags=["--early"])
    assert [each.kind for each in kept(Deviation) if each.kind != "silent"] == ["resumed", "early"]
    study("export", "-o", tmp_path / "out")
    assert rows_in(tmp_path / "out" / "answers.csv")[-1]["words"] == "'=1+1 <i>"
    assert "=1+1 &lt;i&gt;" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


def test_the_condition_is_locked_but_comfort_wins_and_outlasts_a_break(visit, meaning):
    visit("P01", "yes", "start", "slower", "use hint mode", "start", "my finger hurts")
    said = visit("P01", "start", "turn off the gloves")
    pre, guided, paused = (take.facts for take in kept(Played))
    assert (guided.tempo, guided.mode) == (1, paused.mode) and guided.notes_guided > 0
    assert pre.notes_guided == paused.notes_guided == 0
    deviations = [each.kind for each in kept(Deviation) if each.kind != "silent"]
    assert deviations == ["refused", "refused", "comfort", "resumed"] and "I have paused the gloves" in said


def test_a_model_gets_the_conditions_prompt_and_cannot_change_what_is_locked(protocol, visit, monkeypatch):
    taught = "    teacher: gpt\n    prompts: {principles: Be brief.}\n    guidance:"
    protocol.write_text(PROTOCOL.replace("    guidance:", taught))
    changes = [call("ModifyTempo", tempo_multiplier=0.5), call("StartSession", mode="off")]
    with ModelServer([text("Slower.") + changes[0], changes[1]]) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("FIPPLE_MODEL_TIMEOUT_S", "180")
        said = visit("P01", "yes", "start", "what now?", "what now?")
        assert server.told("system")[0].startswith("Be brief.")
    refused = [each for each in kept(Deviation) if each.kind == "refused"]
    assert [(each.by, each.detail.split()[0]) for each in refused] == [
        ("teacher", "ModifyTempo"),
        ("teacher", "StartSession"),
    ]
    assert said.index("Practise these bars") < said.index("Slower."), "A test gets no comment."
    assert len(kept(Played)) == 1 and "language model's server" in said


def test_a_design_cannot_change_once_somebody_has_begun(protocol, visit, study):
    visit("P01", "yes")
    protocol.write_bytes(b"\xef\xbb\xbf" + PROTOCOL.replace("How much", "How").replace("\n", "\r\n").encode())
    assert "is sound" in study("check")
    protocol.write_text(PROTOCOL.replace("takes: 2", "takes: 3"))
    with pytest.raises(BadInput, match="only its wording may change"):
        visit("P02", "yes")


def test_a_withdrawal_leaves_nothing_and_frees_the_slot(visit, study, tmp_path):
    for who in ("P01", "P02"):
        visit(who, "yes", "start")
    for _ in range(2):
        study("export", "-o", tmp_path / "out")
    with pytest.raises(BadInput, match="Nothing was deleted"):
        study("withdraw", "--participant", "P01", say=["no"])
    assert "your data is deleted" in visit("P01", "withdraw", "yes")
    assert not files_with(b"p01", tmp_path)
    assert [row["participant"] for row in rows_in(tmp_path / "out" / "takes.csv")] == ["P02"]
    visit("P03", "yes")
    assert StudyFolder("tiny").record_of("P03").enrolment.slot == 0
    assert "Enrolled: 2. Withdrawn: 1." in study("status")


def test_a_stored_study_opens_and_goes_on(visit, study, tmp_path):
    shutil.copytree(STORED, tmp_path / "home" / "studies" / "tiny")
    assert "end of the study" in visit("P01", "start", "start", "skip", flags=["--early"])
    study("export", "-o", out := tmp_path / "out")
    assert [(row["participant"], row["takes"]) for row in rows_in(out / "participants.csv")] == [
        ("P01", "10"),
        ("SIM01", "10"),
    ]


@pytest.mark.slow
def test_on_the_stage_a_stop_and_a_pause_win_and_a_change_is_refused(
    protocol, library, tmp_path, monkeypatch
):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    plan, _ = open_study(protocol, library)
    record = Record(Enrolment(at=local_time(), participant="P01", slot=0, simulated=False, consent=""))
    conductor = Conductor(plan, record, next_task(plan.protocol, record))
    try:
        desktop = Desktop(library, tmp_path, conductor.planned)
        machine, teaching = desktop.machine, Teaching(StudyTeacher(conductor, library), lock=conductor.lock)
        machine.submit, machine.listen_to_devices = machine.perform, lambda _: None
        machine.devices, machine.report = Devices(), DeviceReport(output_rate=48_000)
        inbox = Inbox(Journal(tmp_path / "study"), machine.now_s)
        desktop.workshop = Workshop(
            machine, inbox, library, Attendee("P01"), teaching, input_filter=conductor
        )
        desktop.stage = StudyScene(conductor, Backstage(machine, desktop.workshop, library, "P01", "Study"))
        desktop.workshop.settle()
        desktop.stage.draw()
        inbox.do_by_hand(ModifyTempo(tempo_multiplier=0.5))
        desktop.click("Devices")
        assert desktop.area("By keys") and desktop.stage.device_rows is desktop.stage.device_rows
        desktop.click("Devices", "Pause gloves", "Continue")
        inbox.do_by_hand(StartSession())
        desktop.workshop.catch_up()
        desktop.stage.draw()
        desktop.click("Stop", *["Start"] * 4, "5", "Answer")
        desktop.click("Devices")
        (delay,) = (row for row in desktop.stage.device_rows if row.name == "Sound delay")
        assert not delay.remedies and "Measure it" not in delay.finding.text
        desktop.click("Leave", "Withdraw", "Delete my data")
    finally:
        close_display()
    deviations = [each.kind for each in record.all(Deviation) if each.kind != "silent"]
    assert deviations == ["refused", "comfort", "stopped"] and desktop.stage.ending == "withdraw"
    assert [take.facts.completed for take in record.all(Played)] == [False, True, True, True, True]
    assert [answer.value for answer in record.all(Answer)] == [5] and machine.state.tempo_multiplier == 1
