"""Playback, comments, the tuner, the metronome, Talk and a model, in Chromium; and axe-core on every page."""

import io
import re

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

from music_machine.judging.passage import Passage
from music_machine.state import arranged_for
from tests.support.accessibility import axe_source, findings_on
from tests.support.listening import RATE, as_played, sound_of, spliced_melody
from tests.support.model_server import ModelServer, call, text
from tests.support.web import (
    NOTE_PLAYHEAD,
    StudioProcess,
    User,
    make_sound,
    new_page,
    open_page,
    playing_at_once,
    press,
    sign_in,
    told,
)

MIDI = {"inputs": {"piano": "midi"}, "delays": {"keys": 0.01}}
PHONE = 375, 667
NOTE_STARTS = """() => {
  window.starts = [];
  for (const kind of [AudioBufferSourceNode, OscillatorNode]) {
    const { start } = kind.prototype;
    kind.prototype.start = function (...given) {
      starts.push({ at: given[0], length: this.buffer?.duration, hz: this.frequency?.value });
      start.apply(this, given);
    };
  }
}"""
HEAR_WHEN_HURRIED = """new MutationObserver(() => {
  const button = document.querySelector(".soon") && document.querySelector(".ways button");
  if (!button || window.pressed) return;
  window.pressed = true;
  button.click();
}).observe(document, { subtree: true, childList: true });"""


def hear(page, name):
    """The sounds that the button starts, once it has played to its end."""
    page.evaluate("starts.length = 0")
    page.evaluate(NOTE_PLAYHEAD)
    press(page, name)
    page.wait_for_function("() => starts.length && !document.querySelector('.ways [aria-pressed=true]')")
    assert page.evaluate("places.size") > 2 and not page.locator(".playhead").count()
    return page.evaluate("starts")


def test_an_adult_hears_a_take_and_comments_and_the_learner_sees_it(browser, studio, enrol):
    ann = enrol(parent := enrol(adult=True))
    take, words = ann.add_take(slips=[1]), "<b>Softer</b> here"
    with new_page(browser, MIDI, *PHONE) as page:
        sign_in(page, studio, parent.name)
        open_page(page, studio, f"take?id={take}&learner={ann.id}")
        page.evaluate(NOTE_STARTS)
        page.locator(".veil").nth(1).click()
        expect(page.get_by_role("button", name="Hear the take")).to_have_attribute("aria-pressed", "true")
        page.get_by_role("textbox", name="Comment").fill(words)
        press(page, "Add the comment")
        expect(page.locator(".comment")).to_contain_text(re.compile(f"Bar 2{words}.*Not seen yet"))
    with new_page(browser, MIDI, *PHONE) as page:
        sign_in(page, studio, ann.name)
        page.get_by_role("link", name=f"New Hot Cross Buns, bar 2 {words} {parent.name}").click()
        expect(page.locator(".veil.tinted")).to_have_count(1)
        expect(page.get_by_role("textbox")).to_have_count(0)
        page.evaluate(NOTE_STARTS)
        assert len(hear(page, "Hear bar 2 of the take")) == 3
    assert parent.get(f"/learners/{ann.id}/comments").json()[0]["seen"]


def test_a_take_by_microphone_is_heard_at_once_and_kept_only_by_choice(
    browser, studio, enrol, recordings, library
):
    ann, song = enrol(instrument="flute"), arranged_for("flute", library.find("hot cross buns"))
    notes = as_played(Passage(song, song.whole, 1.5))[:6]
    melody = np.pad(spliced_melody(recordings, notes), (RATE, 0))
    kept = f"/learners/{ann.id}/sounds"
    with new_page(
        browser, {"inputs": {"flute": "microphone"}, "delays": {"microphone": 0.02}}, room=True
    ) as page:
        sign_in(page, studio, ann.name)
        open_page(page, studio, "practice?song=hot+cross+buns&first=1&last=2&mode=free_adaptive")
        press(page, "Play")
        page.wait_for_function("() => player.run")
        # A busy computer loses sound, so the melody goes round until three notes have been heard.
        make_sound(page, melody, RATE, loop=True)
        page.wait_for_function("() => player.messages.filter(({ type }) => type === 'lifted').length > 2")
        page.evaluate("[...document.querySelectorAll('.transport button')].at(-1).click()")
        expect(page.get_by_role("button", name="Keep the sound")).to_be_enabled()
        page.evaluate(NOTE_STARTS)
        assert len(hear(page, "Hear my take")) == 1 and ann.get(kept).json() == []
        press(page, "Keep the sound")
        expect(page.get_by_text("Its sound is kept")).to_be_visible()
        take = told(page, "take_stored")[0]["take"]
        heard = ann.get(f"/learners/{ann.id}/takes/{take}/playback").json()
        sound, rate = soundfile.read(io.BytesIO(ann.get(f"/learners/{ann.id}/takes/{take}/sound").content))
        begins_s = heard["sound_starts_s"] + np.argmax(abs(sound) > 0.05) / rate
        into_melody_s = (heard["mine"]["notes"][0][0] - begins_s + 0.1) % (len(melody) / RATE) - 0.1
        assert min(abs(note.onset_s - notes[0].onset_s - into_melody_s) for note in notes) < 0.08

        press(page, "Recordings", "link")
        page.get_by_role("link", name="Hot Cross Buns").click()
        expect(page.locator(".line").first).to_be_visible()
        assert len(hear(page, "Hear both together")) == 1 + len(heard["together"]["notes"])
        press(page, "Remove the sound")
        page.get_by_role("dialog").get_by_role("button", name="Remove").click()
        expect(page.get_by_text("Its sound is kept")).to_be_hidden()
        assert ann.get(kept).json() == []


def test_a_short_practice_waits_for_whoever_hears_their_take(browser, studio, enrol):
    ann = enrol(parent := enrol(adult=True))
    task = {"song": "hot cross buns", "first_bar": 1, "last_bar": 2}
    parent.post(f"/learners/{ann.id}/assignments", json=task).raise_for_status()
    with new_page(browser, MIDI, *PHONE) as page:
        playing_at_once(page)
        page.add_init_script(HEAR_WHEN_HURRIED)
        sign_in(page, studio, ann.name)
        press(page, "I have ten minutes")
        press(page, "Play")
        page.wait_for_function("() => window.pressed")
        expect(page.locator(".onward")).to_contain_text("Done!")
        assert not page.locator(".soon").count()


def test_the_tuner_reads_a_real_flute_and_the_metronome_keeps_time(browser, studio, enrol, recordings):
    flute = sound_of(recordings / "wind-notes/flute/Flute.nonvib.mf.C5B5_11.flac")[RATE // 2 : 2 * RATE]
    with new_page(browser, None, *PHONE, room=True) as page:
        sign_in(page, studio, enrol().name)
        press(page, "Tuner", "link")
        press(page, "Start")
        make_sound(page, flute, RATE, loop=True)
        expect(page.locator(".dial")).to_contain_text("B is sharp: go lower")
        page.get_by_label("Tune to an A of").select_option("444")
        expect(page.locator(".dial")).to_contain_text("B is in tune")
        press(page, "Stop")
        page.evaluate("player.refuses = true")
        press(page, "Start")
        expect(page.locator("#toast")).to_contain_text("The microphone was refused")
        expect(page.get_by_role("button", name="Start")).to_be_visible()

        open_page(page, studio, "metronome")
        page.evaluate(NOTE_STARTS)
        page.get_by_label("Beats a minute").fill("9000")
        page.get_by_label("Beats in a bar").select_option("3")
        press(page, "Slower")
        press(page, "Start")
        page.wait_for_function("() => starts.length > 6")
        clicks = page.evaluate("starts")[:6]
        assert np.diff([click["at"] for click in clicks]) == pytest.approx([60 / 299] * 5)
        assert [click["hz"] for click in clicks] == [1760, 1175, 1175] * 2
        page.reload()
        expect(page.get_by_label("Beats a minute")).to_have_value("299")


def test_a_child_talks_and_a_model_answers_and_acts(browser, recordings, transcriber, tmp_path):
    def reply(request):
        said = [message["content"] for message in request["messages"] if message["role"] == "user"]
        if request["messages"][-1]["role"] == "user" and "look at" in said[-1].lower():
            return text("A woolly tune, slowly.") + call("ModifyTempo", tempo_multiplier=0.6)
        return text("Hello from the model.") + call("Wait") if len(said) == 1 else call("Wait")

    speech = sound_of(recordings / "speech-learners/001220163.wav")
    with (
        ModelServer(reply) as server,
        StudioProcess(tmp_path, OPENAI_BASE_URL=server.url, FIPPLE_WHISPER=str(transcriber.folder)) as studio,
        new_page(browser, MIDI, *PHONE, room=True) as page,
    ):
        User(studio).enter("Ann", "/setup")
        sign_in(page, studio, "Ann")
        open_page(page, studio, "practice?song=hot+cross+buns&teacher=1")
        expect(page.locator(".log")).to_contain_text("Hello from the model.")
        press(page, "Talk")
        expect(page.get_by_role("button", name="Listening")).to_be_visible()
        make_sound(page, speech, RATE)
        expect(page.locator(".log .heard")).to_contain_text(re.compile("look at", re.IGNORECASE))
        expect(page.locator(".log")).to_contain_text("A woolly tune, slowly.")
        expect(page).to_have_url(re.compile("tempo=0.6"))
        assert any(told(page, "heard")[0]["text"] in said for said in server.told("user"))
        assert set(page.evaluate("player.askedFor.audio").values()) == {True}


def test_axe_finds_nothing_serious_on_any_page(browser, studio, enrol):
    axe_source()
    ann, found = enrol(parent := enrol(adult=True), child=True), {}
    take, ours = ann.add_take(slips=[1]), f"/learners/{ann.id}"
    parent.post(f"{ours}/takes/{take}/comments", json={"bar": 1, "text": "Good"}).raise_for_status()
    parent.post(
        f"{ours}/assignments", json={"song": "twinkle", "first_bar": 1, "last_bar": 2}
    ).raise_for_status()
    ann.post(f"{ours}/plans", json={"song": "twinkle"}).raise_for_status()
    seen = set()

    def look(page, name):
        page.evaluate("document.querySelectorAll('details:not(.menu)').forEach((each) => each.open = true)")
        seen.add(page.locator("body").get_attribute("data-page"))
        if serious := [each for each in findings_on(page) if each[0] in ("serious", "critical")]:
            found[name] = serious
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{name} is too wide"

    with new_page(browser, MIDI) as page:
        page.goto(studio.url)
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
        look(page, "sign-in")
        sign_in(page, studio, parent.name)
        for address in ("people", f"person?id={ann.id}", "account", f"take?id={take}&learner={ann.id}"):
            open_page(page, studio, address)
            expect(page.get_by_text("Engraving the score")).to_be_hidden()
            look(page, address)
        press(page, "Delete this take")
        look(page, "a question")
    with new_page(browser, MIDI, *PHONE, slips=[1]) as page:
        playing_at_once(page)
        sign_in(page, studio, ann.name)
        pages = re.search(r"PAGES = \{(.*?)\}", ann.get(f"{studio.url}/pages/main.js").text, re.DOTALL)[1]
        for name in re.findall(r"([\w-]+)\"?(?:: \w+)?\s*(?:,|$)", pages):
            if name not in (*seen, "practice", "gained"):
                open_page(page, studio, name)
                look(page, name)
        open_page(page, studio, f"take?id={take}")
        expect(page.locator(".line").first).to_be_visible()
        look(page, "a take on a phone")
        open_page(page, studio, "home")
        press(page, "I have ten minutes")
        page.get_by_label("Teach me").check()
        expect(page.locator(".log .speech").first).to_be_visible()
        look(page, "practice")
        press(page, "Play")
        expect(page.get_by_role("button", name="Hear my take")).to_be_visible()
        look(page, "a review")
        press(page, "Finish")
        expect(page.get_by_role("heading", name="What you gained")).to_be_visible()
        look(page, "gained")
    assert seen >= {"home", "library", "progress", "recordings", "tuner", "metronome"}
    assert not found, "\n".join(f"{name}: {each}" for name in found for each in found[name])
