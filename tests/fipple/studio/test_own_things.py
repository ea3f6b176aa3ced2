"""What is one learner's own, and pages that were left open."""

from playwright.sync_api import expect

from learner.store.school import School
from tests.support.belongings import files_in, recording_of
from tests.support.web import new_page, press, sign_in


def upload(user, name, tmp_path):
    take = recording_of("ode to joy", tmp_path / "take.mid").read_bytes()
    user.post(
        f"/learners/{user.id}/recordings", params={"name": f"{name}.mid"}, content=take
    ).raise_for_status()


def titles(user):
    return [song["title"] for song in user.get("/songs").json()]


def test_an_easy_version_is_its_owners_alone_and_goes_with_them(studio, enrol, tmp_path):
    parent = enrol(adult=True)
    ann, bob = enrol(parent), enrol(parent)
    upload(ann, "Quince", tmp_path)
    title = ann.post(f"/learners/{ann.id}/recordings/easy?name=Quince").json()["title"]
    assert [title in titles(user) for user in (ann, bob, parent)] == [True, False, False]
    with ann.practising(song=title) as line:
        line.call("StartSession")
        line.play()
    ann.post(f"/learners/{ann.id}/plans", json={"song": title}).raise_for_status()
    assert [plan["title"] for plan in ann.get(f"/learners/{ann.id}/home").json()["plans"]] == [title]
    sheet = {"title": title, "instrument": "piano", "width": 60}
    for path in ("/songs", "/songs/notes", "/songs/sheet"):
        assert bob.get(path, params=sheet | {"learner": ann.id}).status_code == 404
        assert parent.get(path, params=sheet | {"learner": ann.id}).status_code == 200
    for method, path in (
        ("GET", "/songs/notes"),
        ("GET", "/songs/sheet"),
        ("POST", "/songs/share"),
        ("DELETE", "/songs"),
    ):
        assert bob.request(method, path, params=sheet).status_code == 400
    task = {"song": title, "first_bar": 1, "last_bar": 2}
    assert [parent.post(f"/learners/{u.id}/assignments", json=task).status_code for u in (ann, bob)] == [
        200,
        400,
    ]
    parent.delete(f"/learners/{ann.id}").raise_for_status()
    assert title not in titles(parent.add(ann.name))
    assert not [f for f in files_in(studio.home, "own-songs", "plans") if b"Quince" in f.read_bytes()]


def test_an_easy_version_is_shared_by_a_button(browser, studio, enrol, tmp_path):
    ann, bob = enrol(), enrol()
    upload(ann, "Medlar", tmp_path)
    with new_page(browser, {"inputs": {"piano": "keys"}, "delays": {"keys": 0}}) as page:
        sign_in(page, studio, ann.name)
        press(page, "Recordings", "link")
        page.get_by_label("More for Medlar").click()
        press(page, "Practise the easy version")
        page.wait_for_url("**/#/practice*")
        page.goto(f"{studio.url}/#/library")
        expect(page.get_by_text("Yours, not shared ·")).to_be_visible()
        assert "Medlar (easy)" not in titles(bob)
        page.get_by_label("More for Medlar (easy)").click()
        press(page, "Share with everybody")
        press(page, "Share")
        expect(page.get_by_text("Yours, not shared ·")).to_have_count(0)
    studio.owner.delete(f"/learners/{ann.id}").raise_for_status()
    assert "Medlar (easy)" in titles(bob)


def test_a_page_that_was_left_open_saves_only_what_its_user_changed(browser, studio, enrol):
    mother, father = enrol(adult=True), enrol(adult=True)
    base = f"/learners/{enrol(mother, child=True).id}"
    mother.put(f"{base}/adults", json={"adult": father.name, "looks_after": True}).raise_for_status()
    mother.put(f"{base}/care", json={"model_agreed": True}).raise_for_status()
    with new_page(browser, height=1100) as page:
        sign_in(page, studio, father.name)
        page.goto(f"{studio.url}/#/person?id={base.rpartition('/')[2]}")
        expect(page.get_by_label("I agree to an outside model")).to_be_checked()
        expect(page.get_by_text("zero data retention")).to_be_visible()
        for path, hers, label, his, button in (
            ("care", {"model_agreed": False}, "Instructions", "Count aloud", "Save instructions"),
            ("about", {"level": "advanced"}, "Goals", "A waltz", "Save"),
            ("rules", {"pass_mark": 0.8}, "Step, beats a minute", "7", "Set rules"),
        ):
            mother.put(f"{base}/{path}", json=hers).raise_for_status()
            (field := page.get_by_label(label, exact=True).element_handle()).fill(his)
            press(page, button)
            field.wait_for_element_state("hidden")
        expect(page.get_by_label("I agree to an outside model")).not_to_be_checked()
    known = mother.get(f"{base}/progress").json()
    wanted = {
        "model_agreed": False,
        "child": True,
        "instructions": "Count aloud",
        "level": "advanced",
        "goals": "A waltz",
    }
    assert wanted.items() <= known["profile"].items()
    assert (known["rules"]["pass_mark"], known["rules"]["step_bpm"]) == (0.8, 7)


def test_a_child_stays_one_when_they_are_given_an_account(studio):
    School(studio.home / "learners.sqlite").enrol("Imported Tom").change_profile(child=True)
    assert studio.owner.add("Imported Tom", same_person=True).get("/session").json()["me"]["child"]
