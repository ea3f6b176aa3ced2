"""How soon a note gets its mark in the studio: in Chromium, and with a whole class playing."""

import argparse
import asyncio
import base64
import io
import json
import random
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import psutil
import soundfile
from playwright.sync_api import expect
from websockets.asyncio.client import connect

from music_machine.judging.passage import Passage
from music_machine.state import arranged_for
from songs.library import Library
from tests.support.listening import BACH, RATE, as_played, bach, spliced_melody
from tests.support.web import StudioProcess, User, chromium, new_page, press, sign_in, told

LEARNERS, CLASS_S, HIDDEN_S = 30, 60, 0.2
_LOAD = """async text => {
    const bytes = Uint8Array.from(atob(text), sign => sign.charCodeAt(0));
    player.recording = await player.context.decodeAudioData(bytes.buffer);
}"""


def spread(delays_ms):
    median, p95, p99 = np.percentile(delays_ms, [50, 95, 99])
    return f"median {median:.0f}, p95 {p95:.0f}, p99 {p99:.0f} ms ({len(delays_ms)} notes)"


def take(page, studio, values, sound=None):
    page.goto(f"{studio.url}/#/practice?{values}")
    expect(page.locator(".line").first).to_be_visible()
    if sound is not None:
        soundfile.write(wav := io.BytesIO(), sound, RATE, format="WAV")
        page.evaluate(_LOAD, base64.b64encode(wav.getvalue()).decode())
    press(page, "Play")
    page.locator(".review").wait_for(timeout=240_000)
    review = told(page, "review")[-1]
    return f"{len(review['mistakes'])} mistakes in {review['written']} notes"


def measure_delay(page, studio, name, kind, way):
    sign_in(page, studio, name)
    press(page, "Account", "link")
    press(page, f"Measure for {kind}")
    press(page, way)
    delay_ms = int(page.locator(".result").inner_text().split(" ms")[0].split()[-1])
    press(page, "Done")
    return delay_ms / 1000


def by_midi(browser, studio, title):
    with new_page(browser, {"inputs": {"piano": "midi"}}, hiddenDelay=HIDDEN_S, taps=True) as page:
        delay_s = measure_delay(page, studio, "Owner", "Keys and MIDI", "Tap along")
        page.evaluate("Object.assign(player, {taps: false, plays: true})")
        outcome = take(page, studio, f"song={title}")
        print(
            f"MIDI to the screen: "
            f"{spread([m['shownAfterMs'] for m in told(page, 'played') if 'shownAfterMs' in m])}"
        )
        print(f"  {1000 * HIDDEN_S:.0f} ms hidden, measured as {1000 * delay_s:.0f}: {outcome}")


def by_microphone(browser, studio, label, values, sound, notes):
    """Counted from when a note's onset enters the page's microphone stream."""
    with new_page(browser, {"inputs": {"piano": "microphone"}}, hiddenDelay=HIDDEN_S, room=True) as page:
        delay_s = measure_delay(page, studio, "Owner", "Microphone", "I use speakers")
        outcome = take(page, studio, values, sound)
        origin_s, delays_ms = page.evaluate("player.origin") + HIDDEN_S, []
        for mark in (m for m in told(page, "played") if "shownAt" in m and "quarters" in m):
            ages_s = [mark["shownAt"] - origin_s - n.onset_s for n in notes if n.pitch == mark["pitch"]]
            delays_ms += [1000 * age_s for age_s in sorted(age_s for age_s in ages_s if 0 < age_s < 1)[:1]]
        print(f"{label} to the screen: {spread(delays_ms)}")
        print(f"  {1000 * HIDDEN_S:.0f} ms hidden, measured as {1000 * delay_s:.0f}: {outcome}")


async def pupil(user, title, delays_ms, reviews):
    """Plays the piece again and again in real time, and tells the time as a page would."""
    async with connect(**user.socket_options, max_size=None) as socket:
        await socket.send(json.dumps({"instrument": "piano", "song": title, "teacher": True}))
        began, struck, starts, wake = time.perf_counter(), [], asyncio.Queue(), [None]

        def now():
            return time.perf_counter() - began

        async def send(kind, **fields):
            await socket.send(json.dumps({"type": kind, "t": now(), **fields}))

        async def hear():
            async for data in socket:
                message = json.loads(data)
                if message["type"] == "played":
                    delays_ms.append(1000 * (now() - struck.pop(0)))
                elif message["type"] in ("started", "review"):
                    starts.put_nowait(message)
                elif message["type"] == "wake":
                    wake[0] = message["at_s"]

        async def keep_time():
            while True:
                await asyncio.sleep(max(0.02, min(0.4, (wake[0] or np.inf) - now())))
                await send("tick")

        helpers = [asyncio.create_task(job()) for job in (hear, keep_time)]
        await asyncio.sleep(3 + 20 * random.random())
        while now() < CLASS_S:
            await send("call", name="StartSession")
            run = await starts.get()
            for step in run["steps"]:
                for after_s, velocity in ((0, 80), (0.12, 0)):
                    await asyncio.sleep(run["origin_s"] + step["onset_s"] + after_s - now())
                    for pitch in step["pitches"]:
                        struck.extend([now()] * bool(velocity))
                        await send("midi", data=[144, pitch, velocity])
            reviews.append(await starts.get())
            await asyncio.sleep(1)
        for helper in helpers:
            helper.cancel()


def a_class(studio, owner, title, data):
    users = [owner.add(f"Pupil {number}") for number in range(LEARNERS)]
    delays_ms, reviews, transcribed, over = [], [], [], threading.Event()

    def transcribe():
        sound = (data / f"{BACH}.mp3").read_bytes()
        while not over.is_set():
            transcribed.append(
                owner.post(f"/learners/{owner.id}/recordings?name=a.mp3", content=sound).raise_for_status()
            )

    async def everybody():
        await asyncio.gather(*(pupil(user, title, delays_ms, reviews) for user in users))

    (uploader := threading.Thread(target=transcribe)).start()
    server = psutil.Process(studio.process.pid)
    server.cpu_percent()
    asyncio.run(everybody())
    over.set()
    used = f"{server.cpu_percent():.0f}% of a core, {server.memory_info().rss / 2**20:.0f} MB"
    uploader.join()
    print(f"{LEARNERS} learners, to the mark's message: {spread(delays_ms)}")
    print(
        f"  {len(reviews)} takes with {sum(len(r['mistakes']) for r in reviews)} "
        f"mistakes; {len(transcribed)} transcriptions; server {used}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--only", choices=("browser", "class"))
    options = parser.parse_args()
    data = options.data
    with tempfile.TemporaryDirectory() as home, StudioProcess(Path(home)) as studio:
        owner = User(studio).enter("Owner", "/setup")
        waltz, fugue = (
            owner.post("/songs", params={"name": path.name}, content=path.read_bytes()).json()["titles"][0]
            for path in (data / "expert-novice/scores/LavendersBlue.mxl", data / f"{BACH}.musicxml")
        )
        if options.only != "class":
            with chromium() as browser:
                by_midi(browser, studio, waltz)
                by_microphone(
                    browser,
                    studio,
                    "Real piano",
                    f"song={fugue}&first=1&last=8&mode=free_adaptive",
                    *bach(data, 40),
                )
                tune = arranged_for("alto_recorder", Library(None).find("ode to joy"))
                notes = as_played(Passage(tune, tune.whole, 1.0))
                values = "song=ode+to+joy&instrument=alto_recorder"
                by_microphone(
                    browser, studio, "Spliced real wind notes", values, spliced_melody(data, notes), notes
                )
        if options.only != "browser":
            a_class(studio, owner, waltz, data)


if __name__ == "__main__":
    main()
