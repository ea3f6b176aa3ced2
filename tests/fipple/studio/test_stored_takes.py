from playwright.sync_api import expect

from tests.support.command import fipple
from tests.support.small_pieces import piece_file, recording_of
from tests.support.web import new_page, press, sign_in

ALONE = "The right hand played alone in bars 1-8."


def pianist_with_a_recording(enrol, folder, **how):
    ann = enrol(parent := enrol(adult=True), instrument="piano")
    base, file = f"/learners/{ann.id}", piece_file(folder, "duo")
    ann.post("/songs?name=duo.abc", content=file.read_bytes()).raise_for_status()
    ann.post(f"{base}/plans", json={"song": "Duo"}).raise_for_status()
    task = {"song": "Duo", "first_bar": 1, "last_bar": 4, "hands": "left"}
    parent.post(f"{base}/assignments", json=task).raise_for_status()
    take = recording_of(file, folder / "take.mid", **how).read_bytes()
    ann.post(f"{base}/recordings?name=take.mid&song=Duo", content=take).raise_for_status()
    return ann, base


def earned(ann, base):
    home = ann.get(f"{base}/home").json()
    return sum(lesson["done"] for lesson in home["plans"][0]["lessons"]), home["assignments"][0]["done"]


def test_deleting_a_recording_takes_back_what_it_earned(enrol, tmp_path):
    ann, base = pianist_with_a_recording(enrol, tmp_path)
    assert earned(ann, base) == (7, True)
    ann.delete(f"{base}/recordings?name=take").raise_for_status()
    progress = ann.get(f"{base}/progress").json()
    assert (earned(ann, base), progress["takes"], progress["songs"]) == ((0, False), [], [])


def test_every_view_says_that_one_hand_played_and_the_take_can_be_deleted(browser, studio, enrol, tmp_path):
    ann, base = pianist_with_a_recording(enrol, tmp_path, hands="right")
    assert earned(ann, base) == (2, False)
    assert ALONE in fipple("learners", "show", ann.name, FIPPLE_HOME=str(studio.home)).stdout
    with new_page(browser) as page:
        sign_in(page, studio, ann.name)
        page.goto(f"{studio.url}/#/progress")
        link = page.get_by_role("link").filter(has_text=ALONE)
        expect(link).to_be_visible()
        link.click()
        expect(page.get_by_role("heading", name="You played bars 1-8, right hand")).to_be_visible()
        expect(page.get_by_text(ALONE)).to_be_visible()
        press(page, "Delete this take")
        press(page, "Delete")
        expect(page.get_by_text("Play something, and its bars will appear here.")).to_be_visible()
    assert earned(ann, base) == (0, False)


def test_progress_names_the_instrument_where_there_are_two(browser, studio, enrol, tmp_path):
    ann, _ = pianist_with_a_recording(enrol, tmp_path)
    take = recording_of(piece_file(tmp_path, "duo"), tmp_path / "tune.mid", hands="right")
    practice = "practice", "Duo", "--take", take, "--headless", "--instrument", "flute", "--learner", ann.name
    assert fipple(*practice, FIPPLE_HOME=str(studio.home)).returncode == 0
    with new_page(browser) as page:
        sign_in(page, studio, ann.name)
        page.goto(f"{studio.url}/#/progress")
        for instrument in ("piano", "flute"):
            expect(page.get_by_role("heading", name=f"Duo, {instrument}")).to_be_visible()
