"""Homework, forms and accounts, as a family meets them on a phone."""

import re

import pytest
from fastapi import HTTPException
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from fipple.studio.passwords import Guesses
from learner import paths
from learner.folders import folder_name
from learner.store.accounts import Accounts
from learner.store.school import School
from tests.support.belongings import recording_of
from tests.support.studio import wait_for
from tests.support.web import PASSWORD, User, new_page, press

KEYS = {"inputs": {"piano": "keys"}, "delays": {"keys": 0}}
BUNS = {"song": "Hot Cross Buns", "first_bar": 1, "last_bar": 1}


@pytest.fixture
def page(browser):
    with new_page(browser, KEYS, 375, 740) as opened:
        yield opened


@pytest.fixture(scope="module")
def parent(studio):
    return studio.owner.add("Daily Parent", adult=True)


def visit(page, user, address):
    """In a page that is loaded afresh."""
    url = user.studio.url
    page.goto(f"{url}/marks.svg")
    page.context.add_cookies(
        [{"name": name, "value": value, "url": url} for name, value in user.cookies.items()]
    )
    page.goto(f"{url}/#/{address}")


def shows(page, words):
    expect(page.get_by_text(words).first).to_be_visible()


def progress_of(user):
    return user.get(f"/learners/{user.id}/progress").json()


def climb(user, takes, start_bpm):
    before = progress_of(user)["counts"]["takes"]
    with user.practising(bars=[1, 1], measured=True) as line:
        line.call("StartLadder", start_bpm=start_bpm, goal_bpm=80)
        for _ in range(takes):
            line.play()
    # The visit before it is saved before another opens.
    with user.practising():
        assert progress_of(user)["counts"]["takes"] == before + takes


def test_an_assignment_is_done_by_a_later_climb_and_stays_so(page, parent, enrol):
    ann = enrol(parent)
    climb(ann, 1, 80)
    visit(page, parent, f"person?id={ann.id}")
    page.locator("select[name=song]").select_option(BUNS["song"])
    page.get_by_label("Hands").select_option("left")
    page.get_by_label("Ladder to").fill("80")
    press(page, "Assign")
    shows(page, "Hot Cross Buns has nothing for the left hand")
    page.get_by_label("Hands").select_option("both")
    page.get_by_label("To bar").fill("1")
    press(page, "Assign")
    expect(page.locator(".kind")).to_have_text("To do")
    climb(ann, 1, 80)
    climb(ann, 1, 60)
    page.reload()
    expect(page.locator(".kind")).to_have_text("Done")
    shows(page, "done on")


def test_the_grid_tells_of_poor_takes_and_homework_and_the_ladder_of_its_rules(page, parent, enrol):
    ann = enrol(parent)
    parent.post(f"/learners/{ann.id}/assignments", json=BUNS).raise_for_status()
    parent.put(f"/learners/{ann.id}/rules", json={"step_bpm": 8, "pass_mark": 0.75}).raise_for_status()
    with ann.practising(bars=[1, 1]) as line:
        for _ in range(2):
            line.call("StartSession")
            line.play(slips=[0, 2])
        wait_for(lambda: progress_of(ann)["counts"]["takes"] == 2)
    visit(page, parent, "people")
    row = page.get_by_role("row").filter(has_text=ann.name)
    expect(row).to_contain_text(re.compile("Finding it hard.*Homework: 0 of 1 done"))
    shows(page, "Finding it hard")
    visit(page, ann, "practice?song=twinkle&goal_bpm=80")
    shows(page, "steps of 8, and a pass mark of 75%")
    expect(page.get_by_label("Pass mark")).to_have_count(0)
    parent.delete(f"/learners/{ann.id}/rules").raise_for_status()
    page.reload()
    expect(page.get_by_label("Pass mark")).to_be_visible()


def test_what_is_typed_outlasts_a_take_another_form_and_another_adult(page, parent, enrol):
    ann = enrol(parent)
    with ann.practising(bars=[1, 1]) as line:
        line.call("StartSession")
        line.play()
        wait_for(lambda: progress_of(ann)["counts"]["takes"] == 1)
        visit(page, parent, f"person?id={ann.id}")
        typed = {"Remark": "Slowly", "Instructions": "Count aloud", "Goals": "A waltz"}
        for label, words in typed.items():
            page.get_by_label(label, exact=True).fill(words)
        page.locator("details summary", has_text="one take").click()
        page.get_by_label("For next time").fill("She was tired.")
        press(page, "Correct this note")
        expect(page.get_by_label("For next time")).to_be_hidden()
        line.call("StartSession")
        line.play()
        wait_for(lambda: progress_of(ann)["counts"]["takes"] == 2)
    [note] = progress_of(ann)["notes"]
    assert (note["carry_forward"], "2 takes" in note["seen"]) == ("She was tired.", True)
    assert {label: page.get_by_label(label, exact=True).input_value() for label in typed} == typed

    ann.put(f"/learners/{ann.id}/about", json={"goals": "A jig"}).raise_for_status()
    press(page, "Save")
    shows(page, "Goals was changed meanwhile, and is “A jig”")
    assert progress_of(ann)["profile"]["goals"] == "A jig"
    goals = page.get_by_label("Goals").element_handle()
    press(page, "Save")
    goals.wait_for_element_state("hidden")
    assert progress_of(ann)["profile"]["goals"] == "A waltz"

    page.context.clear_cookies()
    press(page, "Save instructions")
    enter(page, "Daily Parent")
    expect(page.get_by_label("Instructions", exact=True)).to_have_value("Count aloud")


def enter(page, name, password=PASSWORD):
    page.get_by_label("Your name").fill(name)
    page.get_by_label("Password").fill(password)
    press(page, "Sign in")


def test_a_tab_never_acts_for_somebody_else(page, studio, enrol):
    ann, bob = enrol(), enrol()
    visit(page, ann, "progress")
    expect(page.get_by_role("heading", name="Progress")).to_be_visible()
    asleep, other = page.context.new_page(), page.context.new_page()
    asleep.add_init_script("BroadcastChannel.prototype.addEventListener = () => {}")
    asleep.goto(f"{studio.url}/#/account")
    other.goto(f"{studio.url}/#/account")
    expect(asleep.get_by_role("heading", name=ann.name)).to_be_visible()
    other.get_by_label("Present password").fill(PASSWORD)
    other.get_by_label("New password").fill("four more little words")
    press(other, "Change password")
    shows(other, "Changed.")
    press(asleep, "Sign out")
    for tab in (asleep, page, other):
        expect(tab.get_by_role("heading", name="Sign in")).to_be_visible()

    enter(asleep, ann.name, "four more little words")
    expect(asleep.get_by_role("heading", name=f"Hello, {ann.name}")).to_be_visible()
    press(other, "Sign out")
    enter(other, bob.name)
    expect(page.get_by_role("heading", name=f"Hello, {bob.name}")).to_be_visible()
    asleep.evaluate("location.hash = '#/practice?song=twinkle'")
    expect(asleep.get_by_role("heading", name=f"Hello, {bob.name}")).to_be_visible()
    assert progress_of(bob)["notes"] == []


def test_a_socket_or_a_request_that_is_meant_for_another_is_refused(studio, parent):
    assert parent.get("/songs/bars?title=twinkle", headers={"X-Person": parent.id}).status_code == 200
    assert parent.get("/songs/bars?title=twinkle", headers={"X-Person": studio.owner.id}).status_code == 401
    options = parent.socket_options
    with pytest.raises(InvalidStatus, match="403"):
        connect(**options | {"uri": f"{options['uri']}?person={studio.owner.id}"})


def test_only_a_learners_first_adult_removes_others(page, studio, parent, enrol):
    ann, teacher = enrol(parent), studio.owner
    adults = f"/learners/{ann.id}/adults"
    parent.put(adults, json={"adult": "Owner", "looks_after": True}).raise_for_status()
    assert teacher.put(adults, json={"adult": "Daily Parent", "looks_after": False}).status_code == 403
    assert teacher.delete(f"/learners/{ann.id}").status_code == 403
    visit(page, teacher, f"person?id={ann.id}")
    shows(page, "Only Daily Parent can remove")
    expect(page.get_by_role("button", name=re.compile("Remove Daily|Delete"))).to_have_count(0)
    press(page, f"Stop looking after {ann.name}")
    press(page, "Stop")
    expect(page.get_by_role("heading", name="Your learners")).to_be_visible()
    parent.put(adults, json={"adult": "Owner", "looks_after": True}).raise_for_status()
    visit(page, parent, f"person?id={ann.id}")
    press(page, "Remove Owner")
    shows(page, "Stop Owner from seeing")
    assert progress_of(ann)["account"]["seen_by"] == ["Daily Parent", "Owner"]
    press(page, "Remove")
    shows(page, "Seen by Daily Parent.")


def test_a_new_password_ends_the_wait_and_the_owner_is_told_the_way_in(page, studio, parent, enrol):
    ann, guesser = enrol(parent), User(studio)
    page.goto(studio.url)
    shows(page, "fipple studio --reset-password")
    wrong = {"name": ann.name, "password": "wrong"}
    wait_for(lambda: guesser.post("/sign-in", json=wrong).status_code == 429)
    parent.put(f"/learners/{ann.id}/password", json={"password": "a fresh start"}).raise_for_status()
    enter(page, ann.name, "a fresh start")
    expect(page.get_by_role("heading", name=f"Hello, {ann.name}")).to_be_visible()


def test_a_new_password_voids_the_tries_at_the_old_one_alone():
    guesses = Guesses(lambda: 0.0)
    for name in range(10):
        for _ in range(5):
            guesses.check(str(name), "the class's tablet", lambda: False, "old")
    assert guesses.check("0", "the class's tablet", lambda: True, "new")
    with pytest.raises(HTTPException, match="Too many tries"):
        guesses.check("1", "the class's tablet", lambda: True, "old")


def test_a_name_from_the_stage_brings_its_history_only_when_asked(page, studio):
    (school := School(studio.home / "learners.sqlite")).enrol("Stage Sam").change_profile(
        goals="A reel", child=True
    )
    as_adult = {"name": "Stage Sam", "password": PASSWORD, "adult": True, "same_person": True}
    assert studio.owner.post("/people", json=as_adult).status_code == 409
    visit(page, studio.owner, "people")
    page.get_by_label("Name", exact=True).first.fill("stage sam")
    page.get_by_label("Password").first.fill(PASSWORD)
    press(page, "Add learner")
    shows(page, "Is this the same person?")
    press(page, "No, somebody else")
    shows(page, "choose another name")
    assert not Accounts(school).called("Stage Sam")
    press(page, "Add learner")
    press(page, "Yes, give them that history")
    press(page, "Stage Sam", "link")
    expect(page.get_by_label("Goals")).to_have_value("A reel")


def test_deleting_a_recording_spares_its_namesake(page, studio, enrol, tmp_path):
    ann = enrol()
    (folder := studio.home / "recordings" / folder_name(ann.name)).mkdir(parents=True)
    recording_of("ode to joy", folder / "Monday.mid")
    other = recording_of("twinkle", tmp_path / "other.mid").read_bytes()
    if (folder / "monday.mid").exists():
        pytest.skip("This file system cannot hold both names.")
    (folder / "monday.mid").write_bytes(other)
    visit(page, ann, "recordings")
    page.get_by_label("More for Monday", exact=True).click()
    press(page, "Delete")
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.locator(".list h3")).to_have_text(["monday"])
    from_another_tab = ann.delete(f"/learners/{ann.id}/recordings?name=Monday")
    assert (from_another_tab.status_code, [file.read_bytes() for file in folder.iterdir()]) == (400, [other])


def test_an_upload_is_reported_after_leaving_and_a_score_is_not_taken_for_a_lesson(page, enrol):
    ann, held = enrol(), []
    visit(page, ann, "library")
    page.route("**/api/songs?name=*", lambda route: held.append(route))
    abc = "X:1\nT:{}\nL:1/4\nK:C\nC E G c|\n"
    file = {"name": "a.abc", "mimeType": "a/b", "buffer": abc.format("Piano Lesson 3").encode()}
    with page.expect_request("**/api/songs?name=*"):
        page.get_by_label("Upload a score").set_input_files(file)
    press(page, "Progress", "link")
    expect(page.get_by_role("heading", name="Progress")).to_be_visible()
    held[0].continue_()
    shows(page, "Added Piano Lesson 3.")
    page.reload()
    press(page, "Practise it", "link")
    expect(page.locator(".line").first).to_be_visible()
    expect(page.locator("h1")).to_have_text("Piano Lesson 3")
    expect(page.locator(".unseen-upload")).to_be_hidden()

    lesson = paths.lesson_called("piano lesson 3")
    added = ann.post("/songs?name=b.abc", content=abc.format(lesson.title).replace("C E", "D F"))
    titles = ("Piano Lesson 3", *added.json()["titles"], lesson.title, "piano lesson 3")
    lengths = [ann.get("/songs/bars", params={"title": title}).json()["whole"][1] for title in titles]
    assert lengths == [1, 1, *[lesson.song().whole.last_bar] * 2]
    ann.post("/songs?name=bad.mxl", content=b"junk")
    press(page, "Home", "link")
    shows(page, "was not added. bad.mxl")
    press(page, "OK")
    expect(page.locator(".unseen-upload")).to_be_hidden()
    for title in titles[:2]:
        ann.delete("/songs", params={"title": title}).raise_for_status()
