import io
import time
from functools import partial

import numpy as np
import pytest
import soundfile

from fipple.studio.messages import SOUND_HEADER
from tests.support.command import read_lines, replays_exactly
from tests.support.listening import BACH, RATE, bach
from tests.support.studio import wait_for
from tests.support.web import StudioProcess, User, held_s


def progress(user):
    return user.get(f"/learners/{user.id}/progress").json()


def journals_of(user, studio):
    return [
        path
        for path in (studio.home / "journals").iterdir()
        if read_lines(path)[:1] and read_lines(path)[0]["learner"] == user.name
    ]


def test_a_take_is_marked_stored_and_replays_exactly(studio, enrol):
    ann = enrol()
    with ann.practising(song="twinkle", teacher=True, bars=[1, 4]) as line:
        line.until("speech")
        line.call("StartSession")
        review = line.play(slips=[2])
        assert "G# instead of G" in line.until("speech")["text"]
    assert [m["fits"] for m in line.heard if m["type"] == "played"] == [index != 2 for index in range(14)]
    assert [(m["bar"], m["text"]) for m in review["mistakes"]] == [(1, "G#4 for G4")]
    with ann.practising():
        stored = ann.get(f"/learners/{ann.id}/takes/{progress(ann)['takes'][0]['id']}").json()
        assert (stored["marks"], stored["mistakes"], stored["drill"]) == (
            review["marks"],
            review["mistakes"],
            review["drill"],
        )
        assert replays_exactly(max(journals_of(ann, studio), key=lambda path: path.stat().st_size))


@pytest.mark.parametrize(("delay_s", "clean"), [(0.2, True), (0.0, False)])
def test_a_measured_delay_is_allowed_for(enrol, delay_s, clean):
    with enrol().practising(delay_s=delay_s, measured=True) as line:
        line.call("StartSession")
        review = line.play(late_s=0.2)
        assert (review["mistakes"] + review["remarks"] == []) == clean


@pytest.mark.real_time
def test_a_stalled_network_costs_no_notes(enrol):
    with enrol().practising(tempo=2, bars=[1, 1]) as line:
        line.call("StartSession")
        time.sleep(3)
        assert line.play()["mistakes"] == []


@pytest.mark.parametrize(
    ("instrument", "pausing", "cut_short"),
    [("piano", True, False), ("flute", True, False), ("piano", False, True)],
)
def test_a_pause_cuts_no_note_short(enrol, instrument, pausing, cut_short):
    with enrol().practising(song="twinkle", instrument=instrument, bars=[2, 3], delay_s=0.1) as line:
        line.call("StartSession")
        run = line.until("started")
        for index, step in enumerate(run["steps"]):
            at_s, [pitch] = run["origin_s"] + step["onset_s"] + 0.1, step["pitches"]
            line.send("midi", at_s, data=[144, pitch, 80])
            if index == 2:
                line.send("let_go", at_s + 0.2, pausing=pausing)
            else:
                line.send("midi", at_s + held_s(run, index), data=[144, pitch, 0])
        line.send("tick", line.t + 2)
        mistakes = [each["text"] for each in line.until("review")["mistakes"]]
    assert mistakes == ["G4 held for 15% of its length"] * cut_short


def test_a_lesson_is_said_to_be_finished_once_and_after_its_last_step(enrol):
    with enrol().practising(song="Piano lesson 1: Middle C") as line:
        line.call("StartLesson", number=1)
        listening = line.until("started")
        line.send("tick", listening["origin_s"] + listening["timeline"][-1][0] + 2)
        assert [line.play()["mistakes"] for _ in range(3)] == [[]] * 3
        assert "is finished" in line.until("notice")["text"]
    told = [each["type"] for each in line.heard if each["type"] in ("review", "notice")]
    assert told == ["review"] * 3 + ["notice"]


def test_a_dropped_connection_keeps_what_was_played(enrol):
    ann = enrol()
    with ann.practising(song="twinkle") as line:
        line.call("StartSession")
        line.play(most=8)
    wait_for(lambda: progress(ann)["takes"])
    assert progress(ann)["takes"][0]["accuracy"] == 1


def test_the_keyboard_flute_and_a_childs_replies(enrol):
    with enrol(child=True).practising(instrument="flute", teacher=True, bars=[1, 1]) as line:
        line.until("speech")
        line.call("StartSession")
        run = line.until("started")
        for index, step in enumerate(run["steps"]):
            line.send("key", run["origin_s"] + step["onset_s"], key=step["key"], down=True)
            line.send("key", line.t + held_s(run, index), key=step["key"], down=False)
        line.send("tick", line.t + 4)
        assert line.until("review")["right"] == 3
        assert line.until("speech")["text"].startswith("Every note was right. Well done!")


def test_an_adults_assignment_and_rules_reach_the_learner(studio, enrol):
    ann = enrol(parent := enrol(adult=True))
    base, task = f"/learners/{ann.id}", {"song": "twinkle", "first_bar": 1, "last_bar": 2, "goal_bpm": 80}
    assert parent.post(f"{base}/assignments", json=task | {"last_bar": 99}).status_code == 400
    parent.post(f"{base}/assignments", json=task).raise_for_status()
    parent.put(f"{base}/rules", json={"pass_mark": 1, "step_bpm": 20}).raise_for_status()
    with ann.practising(song="twinkle", bars=[1, 2]) as line:
        line.call("StartLadder", start_bpm=60, goal_bpm=80, pass_mark=0.1, step_bpm=1)
        for _ in range(3):
            line.play(slips=[0])
        wait_for(lambda: parent.get("/people").json()["learners"][0]["stuck"])
        assert not ann.get(f"{base}/home").json()["assignments"][0]["done"]
        line.play(), line.play()
        assert "reached the goal" in line.until("routine_ended")["text"]
    wait_for(lambda: ann.get(f"{base}/home").json()["assignments"][0]["done"])
    [row] = parent.get("/people").json()["learners"]
    assert (row["days"][-1]["takes"], row["stuck"]) == (5, [])
    with ann.practising() as line:
        parent.delete(base).raise_for_status()
    assert journals_of(ann, studio) == []


def test_what_the_teacher_remembers_can_be_corrected(enrol):
    ann = enrol()
    with ann.practising() as line:
        line.call("StartSession")
        line.play()
    with ann.practising():
        [note] = progress(ann)["notes"]
    del note["day"]
    ann.put(f"/learners/{ann.id}/note", json=note | {"carry_forward": "My wrist was sore"}).raise_for_status()
    with ann.practising(teacher=True) as line:
        assert "My wrist was sore" in line.until("speech")["text"]


def accompanied(line, kind):
    line.heard.clear()
    line.call("StartSession")
    assert line.play()["right"] > 10
    return sum(message["type"] == kind for message in line.heard) > 10


def test_a_duet_partner_and_an_orchestra_play_along(recordings, enrol):
    ann = enrol()
    [title] = ann.post(
        "/songs?name=b.musicxml", content=(recordings / f"{BACH}.musicxml").read_bytes()
    ).json()["titles"]
    backing = (recordings / f"{BACH}.mp3").read_bytes()
    ann.post("/songs/backing", params={"name": "b.mp3", "title": title}, content=backing).raise_for_status()
    for partner, kind in (("duet", "notes"), ("orchestra", "sound")):
        with ann.practising(song=title, partner=partner, bars=[7, 8], hands="right") as line:
            line.first("sheet")
            if partner == "orchestra":
                # The backing loads in the background, and only its sound tells that it is ready.
                wait_for(partial(accompanied, line, kind), every_s=0.5)
            assert accompanied(line, kind)
    blocks = [
        np.frombuffer(m["data"][SOUND_HEADER.size :], "<i2") for m in line.heard if m["type"] == "sound"
    ]
    assert np.concatenate(blocks).std() > 100


def test_a_recording_is_reviewed_from_its_sound(recordings, enrol):
    ann, wav = enrol(), io.BytesIO()
    [title] = ann.post(
        "/songs?name=b.musicxml", content=(recordings / f"{BACH}.musicxml").read_bytes()
    ).json()["titles"]
    soundfile.write(wav, bach(recordings, 20)[0], RATE, format="WAV")
    answer = ann.post(
        f"/learners/{ann.id}/recordings", params={"name": "a.wav", "song": title}, content=wav.getvalue()
    ).json()
    review = ann.get(f"/learners/{ann.id}/takes/{answer['take']}").json()
    assert review["right"] > 0.9 * review["written"] > 50


def test_the_teacher_hears_and_speaks(tmp_path, learner, transcriber):
    with StudioProcess(tmp_path, FIPPLE_VOICE="", FIPPLE_WHISPER=str(transcriber.folder)) as studio:
        ann = User(studio).enter("Ann", "/setup")
        spoken = (learner("Can we go slower, please?") * 32767).astype("<i2")
        assert "slower" in ann.post("/words?rate=48000", content=spoken.tobytes()).json()
        assert ann.post("/words?rate=48000", content=bytes(96_000)).json() == ""
        with ann.practising(teacher=True, aloud=True) as line:
            voice = np.frombuffer(line.until("sound")["data"][SOUND_HEADER.size :], "<i2")
        assert voice.std() > 1000


def test_the_teachers_voice_follows_its_speed(tmp_path, need):
    need("espeak-ng")

    def first_sentence(user, speed):
        with user.practising(teacher=True) as line:
            line.until("speech")
            line.call("SetVoiceSpeed", speed=speed)
            line.until("state")
            line.send("aloud", aloud=True)
            line.send("say", text="Slower, please.")
            return len(line.until("sound")["data"])

    with StudioProcess(tmp_path, FIPPLE_VOICE="system") as studio:
        ann = User(studio).enter("Ann", "/setup")
        assert first_sentence(ann, 0.6) / first_sentence(ann, 1.2) == pytest.approx(2, rel=0.05)
