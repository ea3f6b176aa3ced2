import re

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

from music_machine.whole_take.recording import read_recording
from songs.importing import read_song
from tests.support.listening import BACH, RATE, bach
from tests.support.web import PASSWORD, StudioProcess, chromium, new_page, press, sign_in, told

MIDI = {"inputs": {"piano": "midi"}, "delays": {"keys": 0.01}}
ADDED = re.compile(r"^Added .*\.$")


@pytest.fixture(scope="module")
def piano_recording(recordings, tmp_path_factory):
    """After a silence, in which the page listens to the room."""
    sound = bach(recordings, 25)[0]
    soundfile.write(
        path := tmp_path_factory.mktemp("sound") / "Fugue.wav", np.pad(sound, (9 * RATE, 0)), RATE
    )
    return path


@pytest.fixture(scope="module")
def browser(need, piano_recording):
    need("chromium")
    with chromium(piano_recording) as opened:
        yield opened


def open_practice(page, studio, values):
    page.goto(f"{studio.url}/#/practice?{values}")
    expect(page.locator(".line").first).to_be_visible()


def test_from_setting_up_to_signing_out(browser, recordings, piano_recording, tmp_path):
    studio, asked = StudioProcess(tmp_path / "home"), []
    with new_page(browser, hiddenDelay=0.2, taps=True, stampsWhenDue=True) as page:
        page.on("request", lambda request: asked.append(request.url))
        with studio:
            page.goto(studio.url)
            page.get_by_label("Your name").fill("Ann")
            page.get_by_label("Choose a password").fill(PASSWORD)
            press(page, "Set up the studio")
            press(page, "Library", "link")
            page.get_by_label("Upload a score").set_input_files(
                {"name": "bad.mxl", "mimeType": "a/b", "buffer": b"junk"}
            )
            expect(page.locator(".complaint")).to_contain_text("bad.mxl")
            page.get_by_label("Upload a score").set_input_files(recordings / f"{BACH}.musicxml")
            title = page.get_by_text(ADDED).inner_text().removeprefix("Added ")[:-1]

            open_link = f"{studio.url}/#/practice?song=hot+cross+buns&first=1&last=2&tempo=1.5"
            page.goto(open_link)
            press(page, "MIDI keyboard")
            press(page, "Tap along")
            expect(page.locator(".result")).to_have_text(re.compile(r"is (1[89]|2\d)\d ms"))
            page.evaluate("Object.assign(player, {taps: false, plays: true})")
            press(page, "Done")
            page.get_by_text("Speed ladder").click()
            page.get_by_label("Start", exact=True).fill("120")
            page.get_by_label("Goal").fill("160")
            press(page, "Climb")
            expect(page.locator(".advice")).to_contain_text("100% passes. Play at 125 beats")
            expect(page.locator(".review h2")).to_have_text("Every note right!")
            press(page, "Stop")

            page.evaluate("player.plays = false")
            open_practice(page, studio, f"song={title}&first=1&last=3&mode=free_adaptive")
            page.get_by_label("Input").select_option("microphone")
            press(page, "Not now")
            press(page, "Play")
            expect(page.locator(".review h2")).to_be_visible()
            review = told(page, "review")[-1]
            assert review["completed"] and review["right"] >= 0.85 * review["written"] > 20
            assert set(page.evaluate("player.askedFor.audio").values()) == {False}

            press(page, "Recordings", "link")
            page.get_by_label("Upload a recording").set_input_files(piano_recording)
            page.get_by_label("More for Fugue").click()
            for label, name in (("Download MIDI", "all.mid"), ("Easy version as MusicXML", "easy.musicxml")):
                with page.expect_download() as download:
                    press(page, label)
                download.value.save_as(tmp_path / name)
            assert (
                len(read_recording(tmp_path / "all.mid").notes)
                > len(read_song(tmp_path / "easy.musicxml").notes)
                > 20
            )
        with studio:
            page.reload()
            expect(page.get_by_role("heading", name="Fugue")).to_be_visible()
            press(page, "Home", "link")
            expect(page.get_by_text("You are at 125 of 160")).to_be_visible()
            press(page, "Progress", "link")
            expect(page.locator("body")).to_have_attribute("data-page", "progress")
            page.get_by_role("link", name=title).first.click()
            expect(page.locator(".verdict").first).to_be_attached()
            press(page, "Account", "link")
            press(page, "Sign out")
            expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert {url.split("/")[2] for url in asked if url.startswith("http")} == {f"127.0.0.1:{studio.port}"}


def test_a_slip_is_listed_and_drilled_and_a_take_survives_trouble(browser, studio, enrol):
    ann = enrol()
    with new_page(browser, MIDI, plays=True, slips=[12], stampsWhenDue=True) as page:
        sign_in(page, studio, ann.name)
        open_practice(page, studio, "song=twinkle&first=1&last=4&tempo=1.5")
        press(page, "Play")
        page.locator(".verdict").nth(4).wait_for(state="attached")
        page.keyboard.press("Escape")
        page.wait_for_timeout(1500)
        marked = page.locator(".verdict").count()
        page.wait_for_timeout(1500)
        assert 5 <= page.locator(".verdict").count() == marked < 14
        press(page, "Resume")
        expect(page.locator(".slips").last).to_contain_text("Wrong note")
        expect(page.locator(".verdict")).to_have_count(14)
        [review] = told(page, "review")
        assert review["completed"] and review["right"] >= 11
        page.get_by_role("button", name=re.compile("Hear bar . as written")).click()
        expect(page.locator(".veil.heard")).to_have_count(1)
        page.get_by_role("button", name="Drill bar").click()
        expect(page.get_by_text("Tempo: 85%")).to_be_visible()
        page.wait_for_function("() => player.run && document.querySelectorAll('.verdict').length < 9")
        page.locator(".verdict").first.wait_for(state="attached")
        page.reload()
        expect(page.locator("#toast")).to_contain_text("What you had played is saved")
        expect(page.locator(".line").first).to_be_visible()
        assert len(ann.get(f"/learners/{ann.id}/progress").json()["takes"]) == 2
        page.evaluate("player.socket.close()")
        page.wait_for_function(
            """() => document.querySelector(".trouble").textContent.includes("connection was lost")
                && [...document.querySelectorAll("button:disabled")].some(b => b.textContent === "Echo")"""
        )
        expect(page.locator(".trouble")).to_contain_text("Connected again")
        expect(page.get_by_role("button", name="Echo")).to_be_enabled()
        page.evaluate("player.refuses = true")
        page.get_by_label("Input").select_option("microphone")
        press(page, "Not now")
        expect(page.locator(".trouble")).to_contain_text("The microphone was refused")


def test_the_delay_is_measured_by_sound(browser, studio, enrol):
    with new_page(browser, room=True, hiddenDelay=0.2) as page:
        sign_in(page, studio, enrol().name)
        press(page, "Account", "link")
        press(page, "Measure for Microphone")
        press(page, "I use speakers")
        expect(page.locator(".result")).to_have_text(re.compile(r"is 2\d\d ms"))


def test_every_page_fits_a_phone_names_its_controls_and_keeps_text_as_text(browser, studio, enrol):
    nasty = "<img src=x onerror=alert(1)>"
    parent = enrol(adult=True, name=nasty)
    child = enrol(parent, name=f"{nasty}!", child=True)
    child.post("/songs?name=a.abc", content=f"X:1\nT:{nasty}\nK:C\nC2D2E2F2|\n".encode()).raise_for_status()
    parent.post(
        f"/learners/{child.id}/assignments",
        json={"song": nasty, "first_bar": 1, "last_bar": 1, "remark": nasty},
    )
    unnamed = """[...document.querySelectorAll('button, a, input, select, textarea')]
        .filter(e => !(e.textContent.trim() || e.ariaLabel || e.labels?.length)).map(e => e.outerHTML)"""
    for user, addresses in (
        (parent, ["people", f"person?id={child.id}", "library", "recordings"]),
        (child, ["account", "progress", "home", f"practice?song={nasty}&teacher=1"]),
    ):
        with new_page(browser, MIDI, 360, 700) as page:
            sign_in(page, studio, user.name)
            for address in addresses:
                page.goto(f"{studio.url}/#/{address}")
                expect(page.locator("body")).to_have_attribute("data-page", address.partition("?")[0])
                assert page.locator("h1").inner_text() != "That did not open"
                assert (page.evaluate(unnamed), page.locator("main img").count()) == ([], 0)
                assert page.evaluate("document.documentElement.scrollWidth") == 360, address
            if user is child:
                expect(page.locator(".letter")).to_have_text(["C", "D", "E", "F"])
                expect(page.locator(".letter").first).to_have_css("fill", "rgb(198, 61, 12)")
                expect(page.locator(".log")).to_contain_text(nasty)


def test_a_child_who_has_typed_to_the_teacher_can_play_the_keys(browser, studio, enrol):
    with new_page(browser, {"inputs": {"flute": "keys"}, "delays": {"keys": 0}}) as page:
        sign_in(page, studio, enrol(child=True, instrument="flute").name)
        open_practice(page, studio, "song=hot+cross+buns&teacher=1&first=1&last=1&mode=free_adaptive")
        page.get_by_label("Write to the teacher").fill("wait for me, start")
        page.keyboard.press("Enter")
        expect(page.locator(".note-name")).to_have_text("B")
        for key in "765":
            page.keyboard.press(key, delay=300)
        expect(page.locator(".review h2")).to_have_text("Every note right!")


def test_a_pianist_with_no_piano_plays_the_computers_keys(browser, studio, enrol):
    with new_page(browser, {"inputs": {"piano": "keys"}, "delays": {"keys": 0}}) as page:
        pianist = enrol(instrument="piano")
        pianist.post("/songs?name=a.abc", content=b"X:1\nT:Climb\nL:1/4\nK:C\nC ^F e2|\n").raise_for_status()
        sign_in(page, studio, pianist.name)
        open_practice(page, studio, "song=Climb&mode=free_adaptive")
        press(page, "Play")
        expect(page.locator(".next")).to_contain_text("Key A is middle C")
        for key in "atxd":
            page.keyboard.press(key, delay=200)
        expect(page.locator(".review h2")).to_have_text("Every note right!")


def test_pointing_exercises_and_demonstrations_by_hand(browser, studio, enrol):
    ann = enrol(instrument="piano")
    with new_page(browser, MIDI, plays=True, stampsWhenDue=True) as page:
        sign_in(page, studio, ann.name)
        open_practice(page, studio, "song=hot+cross+buns&first=1&last=2&tempo=2")
        press(page, "Play")
        expect(page.locator(".review h2")).to_be_visible()
        page.evaluate("player.plays = false")
        page.get_by_text("These bars", exact=True).click()
        press(page, "Note by note")
        expect(page.get_by_text("Bars 1-2: 6 of 6 notes right")).to_be_visible()
        press(page, "Mine, then written")
        expect(page.get_by_text("As it is written.")).to_be_visible()
        assert [each["source"] for each in told(page, "demonstrating")] == ["take", "written"]
        page.get_by_text("Part of a bar").click()
        page.get_by_label("From note").fill("2")
        page.get_by_label("From note").blur()
        expect(page.locator(".trimmed")).to_have_count(1)
        press(page, "Show the first note")
        expect(page.locator(".pointer")).to_have_count(1)
        expect(page.locator(".guide.pointed .note-name")).to_have_text("A")
        page.get_by_text("Make an exercise").click()
        page.get_by_label("Its notes, in ABC").fill("G4 A4 | B4")
        press(page, "Load")
        expect(page.get_by_text("Bar 2 lasts 2 quarter notes")).to_be_visible()
        page.get_by_label("Its notes, in ABC").fill("G4 A4 | B8")
        press(page, "Load")
        expect(page.get_by_text("Written by hand, for you alone.")).to_be_visible()
        expect(page.locator(".pointer")).to_have_count(0)
        press(page, "Back to the song")
        expect(page.get_by_role("heading", name="Hot Cross Buns")).to_be_visible()
        expect(page.get_by_label("From note")).to_have_value("2")


def test_a_pointed_notes_fingering_is_shown_whole(browser, studio, enrol):
    ann = enrol(instrument="flute")
    with new_page(browser, {**MIDI, "inputs": {"flute": "midi"}}) as page:
        sign_in(page, studio, ann.name)
        open_practice(page, studio, "song=ode+to+joy&first=1&last=2")
        page.get_by_text("Part of a bar").click()
        press(page, "Show the first note")
        words = page.locator(".guide.pointed .quiet")
        expect(words).to_have_text("leave all holes open, soft breath")
        for width in (1280, 375):
            page.set_viewport_size({"width": width, "height": 800})
            assert words.evaluate("e => e.scrollWidth <= e.clientWidth && e.scrollHeight <= e.clientHeight")
            text, frame = words.bounding_box(), page.locator(".guide").bounding_box()
            for start, size in (("x", "width"), ("y", "height")):
                assert text[start] + text[size] <= frame[start] + frame[size] + 1


def test_chord_names_are_accompanied_in_the_style_that_is_chosen(browser, studio, enrol):
    abc = b'X:1\nT:Two Chords\nM:4/4\nL:1/4\nQ:1/4=200\nK:C\n"C" c e g e | "G" d4 |\n'
    with new_page(browser, MIDI) as page:
        sign_in(page, studio, enrol().name)
        press(page, "Library", "link")
        page.get_by_label("Upload a score").set_input_files(
            {"name": "a.abc", "mimeType": "a/b", "buffer": abc}
        )
        expect(page.get_by_text(ADDED)).to_be_visible()
        open_practice(page, studio, "song=two+chords&instrument=piano")
        page.get_by_label("Accompaniment").select_option("chords")
        press(page, "Listen")
        expect(page.get_by_role("button", name="Stop")).to_be_visible()
        expect(page.get_by_role("button", name="Listen")).to_be_visible()
        assert sum(note[1] < 72 for note in told(page, "notes")[-1]["notes"]) == 11


def test_bars_are_chosen_by_their_printed_numbers_and_fingers_are_shown(browser, studio, enrol):
    parent = enrol(adult=True)
    child = enrol(parent)
    child.post(
        "/songs?name=a.abc", content=b"X:1\nT:Twice\nL:1/4\nK:C\n|:!2!CDEF|GFED:|C4|\n"
    ).raise_for_status()
    with new_page(browser, MIDI) as page:
        sign_in(page, studio, parent.name)
        page.goto(f"{studio.url}/#/person?id={child.id}")
        page.get_by_label("Song").select_option("Twice")
        page.locator("select[name=first_bar]").select_option("2, second time")
        page.locator("select[name=last_bar]").select_option(label="3")
        press(page, "Assign")
        expect(page.get_by_text("Bars 2–3, second time")).to_be_visible()
    with new_page(browser, MIDI) as page:
        sign_in(page, studio, child.name)
        open_practice(page, studio, "song=Twice&instrument=piano")
        page.locator("select[name=first]").select_option("2, second time")
        expect(page).to_have_url(re.compile("first=4&last=5"))
        page.get_by_text("Part of a bar").click()
        press(page, "Show the first note")
        expect(page.locator(".piano .fingers .suggested")).to_have_text("(5)")
        open_practice(page, studio, "song=twinkle&instrument=piano")
        expect(page.locator(".line .suggested").first).to_have_text("(1)")


def test_a_repeat_is_marked_once_and_the_look_is_remembered(browser, studio, enrol):
    ann = enrol(instrument="piano")
    ann.post("/songs?name=a.abc", content=b"X:1\nT:Again\nL:1/4\nK:C\n|:(C D) E F:|G4|]\n").raise_for_status()
    with new_page(browser, {"inputs": {"piano": "keys"}, "delays": {"keys": 0}}) as page:
        sign_in(page, studio, ann.name)
        open_practice(page, studio, "song=Again&mode=free_adaptive")
        expect(page.locator(".veil")).to_have_count(2)
        press(page, "Play")
        expect(page.locator(".next")).to_contain_text("Key A is middle C")
        for key in "asdfasdfg":
            page.keyboard.press(key, delay=200)
        expect(page.locator(".review h2")).to_be_visible()
        [review] = told(page, "review")
        assert (review["right"], review["written"]) == (9, 9)
        expect(page.locator(".verdict")).to_have_count(5)
        picture = page.locator(".engraving image").first
        expect(picture).to_have_attribute("href", re.compile(r"\.letter-C.*slur"))
        width = picture.get_attribute("width")
        page.get_by_label("Note colours").select_option("black")
        page.get_by_label("Score size").select_option("largest")
        page.get_by_label("Letter names").check()
        expect(picture).not_to_have_attribute("width", width)
        page.goto(studio.url)
        open_practice(page, studio, "song=Again")
        expect(page.locator(".letter")).to_have_text(["C", "D", "E", "F", "G"])
        expect(page.get_by_label("Score size")).to_have_value("largest")
        expect(picture).not_to_have_attribute("href", re.compile(r"\.letter-C"))
