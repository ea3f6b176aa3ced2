"""Who may rename, replace and delete a song, and the buttons that do it."""

from playwright.sync_api import expect

from manager.functions.partners import backing_path
from songs.files import write_whole
from songs.library import Library
from tests.support.web import new_page, press, sign_in


def abc(title, music):
    return f"X:1\nT:{title}\nM:4/4\nL:1/4\nK:C\n{music}\n".encode()


def upload(user, title, music):
    return user.post("/songs?name=a.abc", content=abc(title, music)).json()["titles"][0]


def give_a_backing(studio, title):
    library = Library(studio.home / "songs")
    write_whole(path := backing_path(library, library.find(title)), b"band")
    return path


def attempts(user, title):
    song = {"title": title}
    return {
        user.patch("/songs", params=song, json={"title": "Mine now"}).status_code,
        user.put(
            "/songs", params=song | {"name": "a.abc", "sure": True}, content=abc("B", "G4|")
        ).status_code,
        user.delete("/songs", params=song).status_code,
    }


def test_only_its_uploader_their_adults_and_the_owner_change_a_song(studio, enrol):
    parent, stranger = enrol(adult=True), enrol(adult=True)
    ann, bob = enrol(parent), enrol(stranger)
    title = upload(ann, "Damson", "C E G c|B A F D|")
    assert attempts(bob, title) == attempts(stranger, title) == {403}
    assert attempts(studio.owner, "Ode to Joy") == {400}
    assert upload(bob, "Damson", '"F"C E G c|B A F D|') == title
    assert Library(studio.home / "songs").find(title).chords == ()

    backing = give_a_backing(studio, title)
    assert bob.delete("/songs/backing", params={"title": title}).status_code == 403
    assert bob.post("/songs/backing", params={"title": title, "name": "a.mp3"}).status_code == 403
    parent.patch("/songs", params={"title": title}, json={"title": "Sloe"}).raise_for_status()
    task = {"song": "Sloe", "first_bar": 1, "last_bar": 2}
    stranger.post(f"/learners/{bob.id}/assignments", json=task).raise_for_status()
    assert attempts(ann, "Sloe") == attempts(parent, "Sloe") == {403}

    studio.owner.patch("/songs", params={"title": "Sloe"}, json={"title": "Bullace"}).raise_for_status()
    assert [task["song"] for task in bob.get(f"/learners/{bob.id}/home").json()["assignments"]] == ["Bullace"]
    studio.owner.delete("/songs", params={"title": "Bullace"}).raise_for_status()
    assert not backing.exists()


def test_the_library_page_renames_replaces_and_deletes(browser, studio, enrol):
    ann, nasty = enrol(), "<b>Rowan</b>"
    backing = give_a_backing(studio, upload(ann, "Whitebeam", "D F A d|c B G E|"))
    upload(enrol(), "Hornbeam", "E G B e|")
    with new_page(browser) as page:
        sign_in(page, studio, ann.name)
        press(page, "Library", "link")
        page.get_by_label("Search the library").fill("Hornbeam")
        expect(page.get_by_role("heading", name="Best matches")).to_be_visible()
        page.get_by_label("More for Hornbeam").click()
        expect(page.get_by_text("Add a backing")).to_be_visible()
        expect(page.get_by_role("button", name="Rename")).to_have_count(0)
        page.get_by_label("More for Hornbeam").click()

        page.get_by_label("Search the library").fill("Whitebeam")
        expect(page.get_by_text("1 song", exact=True)).to_be_visible()
        page.get_by_label("More for Whitebeam").click()
        expect(page.get_by_text("Replace the score")).to_be_visible()
        press(page, "Rename")
        page.get_by_role("textbox", name="Title").fill("Hornbeam")
        press(page, "Save the title")
        expect(page.get_by_text("There is a song called 'Hornbeam' already")).to_be_visible()
        page.get_by_role("textbox", name="Title").fill(nasty)
        press(page, "Save the title")

        page.get_by_label(f"More for {nasty}").click()
        press(page, "Delete the backing")
        page.get_by_role("dialog").get_by_role("button", name="Delete").click()
        expect(page.get_by_text("Delete the backing", exact=True)).to_have_count(0)
        assert not backing.exists()

        page.get_by_label(f"More for {nasty}").click()
        other = {"name": "other.abc", "mimeType": "text/plain", "buffer": abc("Other", "G4|F4|E4|")}
        page.get_by_label("Replace the score").set_input_files(other)
        page.get_by_role("dialog").get_by_role("button", name="Replace").click()
        expect(page.get_by_text("Uploaded · 3 bars")).to_be_visible()

        page.get_by_label(f"More for {nasty}").click()
        press(page, "Delete")
        page.get_by_role("dialog").get_by_role("button", name="Delete").click()
        expect(page.get_by_text("No song matches")).to_be_visible()
