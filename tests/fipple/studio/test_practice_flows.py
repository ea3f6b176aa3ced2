"""The daily round on the practice page, on a laptop and on a phone."""

import re

from playwright.sync_api import expect

from tests.support.web import new_page, playing_at_once, press, told

LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 700}
MIDI = {"inputs": {"piano": "midi"}, "delays": {"keys": 0}}
KEYS = {"inputs": {"piano": "keys"}, "delays": {"keys": 0}}
UNCOVERED = """element => {
    const {left, right, top, bottom} = element.getBoundingClientRect();
    const x = (left + right) / 2;
    return [top + 2, bottom - 2].every(y => element.contains(document.elementFromPoint(x, y)));
}"""


def enter(page, studio, user, address=""):
    page.context.add_cookies([{"name": n, "value": v, "url": studio.url} for n, v in user.cookies.items()])
    page.goto(f"{studio.url}/#/{address}")
    expect(page.locator(".line" if address.startswith("practice") else "h1").first).to_be_visible()


def on_screen(locator):
    expect(locator).to_be_in_viewport(ratio=0.99)
    assert locator.evaluate(UNCOVERED)


def say(page, words):
    page.get_by_label("Write to the teacher").fill(words)
    page.keyboard.press("Enter")


def test_slips_are_in_sight_and_each_is_drilled_without_losing_the_review(browser, studio, enrol):
    with new_page(browser, MIDI, slips=[1, 9]) as page:
        playing_at_once(page)
        enter(page, studio, enrol(), "practice?song=twinkle&first=1&last=4")
        page.get_by_role("button", name="Play", exact=True).dblclick()
        expect(page.locator(".review h2")).to_have_text("12 of 14 notes right")
        assert (len(told(page, "started")), told(page, "notice")) == (1, [])
        for size in (LAPTOP, PHONE):
            page.set_viewport_size(size)
            on_screen(page.locator(".slips").first)
            on_screen(page.get_by_role("button", name="Play", exact=True))

        page.evaluate("player.slips = []")
        for bar in (1, 3):
            press(page, f"Drill only bar {bar}")
            expect(page.locator(".drilled b")).to_have_text(f"Bar {bar}: 4 of 4 notes right.")
            expect(page).to_have_url(re.compile(f"first={bar}&last={bar}.*tempo=0.85"))
            expect(page.locator(".review h2")).to_be_visible()
            expect(page.locator(".slips")).to_have_count(2)
        press(page, "Back to bars 1–4")
        expect(page).to_have_url(re.compile("first=1&last=4.*tempo=1&"))
        expect(page.locator(".verdict")).to_have_count(14)


def test_the_teachers_question_is_in_sight_with_the_slips(browser, studio, enrol):
    with new_page(browser, MIDI, **PHONE, slips=[1]) as page:
        playing_at_once(page)
        enter(page, studio, enrol(), "practice?song=twinkle&first=1&last=4&teacher=1")
        expect(page.locator(".log .speech")).not_to_have_count(0)
        press(page, "Play")
        page.wait_for_function(
            "() => player.messages.findLast(m => ['speech', 'review'].includes(m.type))?.text?.endsWith('?')"
            " && player.messages.some(m => m.type === 'review')"
        )
        for size in (PHONE, LAPTOP):
            page.set_viewport_size(size)
            on_screen(page.locator(".slips").first)
            on_screen(page.get_by_role("button", name="Yes"))
            expect(page.locator(".log p").last).to_be_in_viewport()


def test_a_lesson_keeps_what_was_chosen_and_leads_to_the_next(browser, studio, enrol):
    with new_page(browser, MIDI, **PHONE) as page:
        playing_at_once(page)
        enter(page, studio, enrol())
        page.locator(".steps .next a").click()
        page.get_by_label("To bar").fill("2")
        page.get_by_label("To bar").blur()
        page.get_by_label("Tempo").fill("70")
        expect(page).to_have_url(re.compile("last=2.*tempo=0.7"))
        press(page, "Play")
        expect(page.locator(".review")).to_contain_text("Bars 1–2")
        assert {state["tempo"] for state in told(page, "state")[-2:]} == {0.7}

        page.get_by_role("button", name="Take the whole lesson").dblclick()
        onward = page.get_by_role("link", name="Next: ")
        expect(onward).to_be_visible()
        expect(page.locator("#toast")).to_contain_text("is finished")
        on_screen(onward)
        toast = page.locator("#toast p").bounding_box()
        assert toast["y"] + toast["height"] < onward.bounding_box()["y"]
        assert ["is finished" in notice["text"] for notice in told(page, "notice")] == [True]
        onward.click()
        expect(page.locator("h1")).to_contain_text("Piano lesson 2")


def test_play_climbs_the_ladder_that_was_set_and_so_finishes_the_homework(browser, studio, enrol):
    ann = enrol()
    task = {"song": "hot cross buns", "first_bar": 1, "last_bar": 2, "start_bpm": 100, "goal_bpm": 105}
    studio.owner.post(f"/learners/{ann.id}/assignments", json=task).raise_for_status()
    with new_page(browser, MIDI, **PHONE) as page:
        playing_at_once(page)
        enter(page, studio, ann)
        press(page, "Practise Hot Cross Buns: Set for you", "link")
        expect(page.locator(".advice")).to_contain_text("up to 105 beats")
        press(page, "Play")
        page.wait_for_function("() => player.messages.filter(m => m.type === 'saved').length === 3")
        press(page, "Home", "link")
        expect(page.locator(".kind").first).to_have_text("Done")


def test_another_instrument_keeps_its_saved_input_and_the_conversation(browser, studio, enrol):
    saved = {"piano": "keys", "flute": "midi"}
    with new_page(browser, {"inputs": saved, "delays": {"keys": 0, "microphone": 0}}, refuses=True) as page:
        enter(page, studio, enrol(instrument="flute"), "practice?song=twinkle&teacher=1")
        say(page, "I have ten minutes")
        expect(page.get_by_role("button", name="Practise by myself for 10 minutes")).to_be_visible()
        say(page, "switch to the piano")
        expect(page.get_by_label("Input")).to_have_value("keys")
        expect(page.locator(".piano.playable")).to_be_visible()
        page.locator(".sheet").press("a")
        page.wait_for_function("() => player.messages.some(m => m.type === 'played' && m.pitch === 60)")
        assert len(told(page, "ready")) == 1

        say(page, "switch to the soprano recorder")
        expect(page.get_by_label("Input")).to_have_value("microphone")
        expect(page.locator(".log .heard")).to_have_count(3)
        assert page.evaluate("JSON.parse(localStorage['fipple-device']).inputs") == saved


def test_an_instrument_that_this_device_hears_by_microphone_is_heard_so(enrol):
    with enrol().practising(instrument="flute", by_microphone=["piano"]) as line:
        line.call("SetInstrument", instrument="piano")
        state = line.until("state")
        assert (state["instrument"], state["acoustic"]) == ("piano", True)


def test_the_screen_piano_shows_every_awaited_key_and_its_octave(browser, studio, enrol):
    ann = enrol()
    wide = b"X:1\nT:Wide Apart\nL:1/4\nK:C\nV:1\nc2 c'2|\nV:2 clef=bass\nC,2 C,,2|\n"
    ann.post("/songs?name=a.abc", content=wide).raise_for_status()
    with new_page(browser, KEYS, **PHONE) as page:
        enter(page, studio, ann, "practice?song=Wide+Apart&mode=free_adaptive")
        page.locator(".sheet").press("z")
        expect(page.locator(".next")).to_contain_text("Key A is C3")
        press(page, "Play")
        for chord in range(2):
            page.wait_for_function(
                "at => (player.messages.findLast(m => m.type === 'moved')?.position ?? 0) === at",
                arg=2 * chord,
            )
            page.evaluate("new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
            expect(page.locator(".wanted")).to_have_count(2)
            places = []
            for key in page.locator(".wanted").all():
                expect(key).to_be_in_viewport(ratio=0.95)
                box = key.bounding_box()
                places.append((box["x"] + box["width"] / 2, box["y"] + 0.9 * box["height"]))
            for place in places:
                page.mouse.click(*place)
        expect(page.locator(".review h2")).to_be_visible()
        assert told(page, "review")[0]["right"] == 4


def test_an_ipad_sounds_in_silent_mode_stays_awake_and_is_told_the_truth_about_midi(browser, studio, enrol):
    ipad = """
        navigator.requestMIDIAccess = undefined;
        navigator.audioSession = {type: "auto"};
        Object.defineProperty(navigator, "userAgent", {value: "Mozilla/5.0 (Macintosh) Safari/605.1.15"});
        Object.defineProperty(navigator, "maxTouchPoints", {value: 5});
        window.locks = new Set();
        navigator.wakeLock.request = async () => {
          const lock = new EventTarget();
          lock.release = () => locks.delete(lock) && lock.dispatchEvent(new Event("release"));
          locks.add(lock);
          return lock;
        };
    """
    with new_page(browser, {"delays": {"keys": 0}}, 820, 1100) as page:
        page.add_init_script(ipad)
        enter(page, studio, enrol())
        page.goto(f"{studio.url}/#/practice?song=twinkle&teacher=1")
        expect(page.get_by_role("dialog")).to_contain_text("No browser on an iPad")
        expect(page.get_by_role("button", name="MIDI keyboard")).to_have_count(0)
        press(page, "Screen or keys")
        page.wait_for_function("() => locks.size === 1 && navigator.audioSession.type === 'playback'")
        page.evaluate("[...locks][0].release(); document.dispatchEvent(new Event('visibilitychange'))")
        page.wait_for_function("() => locks.size === 1")
        press(page, "Talk")
        expect(page.get_by_role("button", name="Listening")).to_be_visible()
        assert page.evaluate("navigator.audioSession.type") == "play-and-record"
        press(page, "Home", "link")
        page.wait_for_function("() => locks.size === 0 && navigator.audioSession.type === 'playback'")


def test_messages_speak_of_the_page(browser, studio, enrol):
    ann, said = enrol(), []
    for name, content in (
        ("words.abc", "Dear Ann, here is the tune."),
        ("key.abc", "X:1\nK:Hx\nC4|\n\nX:2\nK:C\nM:fast\nC4|"),
        ("empty.abc", "X:1\nT:Nothing\nK:C\n"),
        ("note.md", "# Practise"),
        ("photo.pdf", "%PDF"),
    ):
        said.append(ann.post(f"/songs?name={name}", content=content.encode()).json()["detail"])
    with ann.practising() as line:
        for name, arguments in (
            ("SetPartner", {"partner": "orchestra"}),
            ("CheckRecording", {"name": "Monday"}),
            ("WriteExercise", {"title": "Short", "abc": "G4 A4 | B4"}),
        ):
            line.call(name, **arguments)
            said.append(line.until("notice")["text"])
    assert [text for text in said if re.search(r"--\w|fipple |FIPPLE_|\b[A-Z]:|folder|command", text)] == []
    assert "Library" in said[-3] and "Recordings" in said[-2]
    with new_page(browser) as page:
        enter(page, studio, ann, "library")
        upload = {"name": "words.abc", "mimeType": "a/b", "buffer": b"Dear Ann, here is the tune."}
        page.get_by_label("Upload a score").set_input_files(upload)
        expect(page.locator(".complaint")).to_contain_text("upload it as MusicXML or MIDI")


def test_ten_minutes_run_from_item_to_item_and_end_with_what_was_gained(browser, studio, enrol):
    parent = enrol(adult=True)
    child = enrol(parent, child=True)
    homework = {"song": "twinkle", "first_bar": 1, "last_bar": 2, "remark": "Curved fingers."}
    parent.post(f"/learners/{child.id}/assignments", json=homework).raise_for_status()
    with new_page(browser, MIDI, **PHONE, slips=[1, 2]) as page:
        playing_at_once(page)
        enter(page, studio, child)
        press(page, "I have ten minutes")
        expect(page.locator(".item")).to_contain_text("1. Homework")
        expect(page.locator(".advice")).to_contain_text("Curved fingers.")
        press(page, "Play")
        expect(page.locator(".review h2")).to_contain_text("5 of 7")
        page.evaluate("player.slips = []")
        press(page, "Play")
        expect(page.locator(".onward")).to_contain_text("Done!")
        expect(page.locator(".item")).to_contain_text("2. Drill")
        press(page, "Skip")
        expect(page.locator(".item")).to_contain_text("3. Next lesson")
        page.reload()
        expect(page.locator(".item")).to_contain_text("3. Next lesson")
        page.evaluate("player.slips = []")
        page.evaluate("() => { const now = Date.now; Date.now = () => now() + 600_000; }")
        press(page, "Play")
        expect(page.locator(".onward")).to_contain_text("Your time is up.")
        page.get_by_role("heading", name="What you gained").wait_for()
        gains = page.locator(".gains")
        expect(gains).to_contain_text(re.compile("Homework: Twinkle.*bars 1–2"))
        expect(gains).to_contain_text("Piano lesson 1")
        expect(gains).to_contain_text("from 71% to 100% right")
