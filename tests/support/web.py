"""The real studio in a process of its own, its users, and Chromium."""

import base64
import io
import json
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import httpx
import soundfile
from playwright.sync_api import expect, sync_playwright
from websockets.sync.client import connect

from tests.support.command import FIPPLE
from tests.support.marks import needs
from tests.support.studio import PATIENCE_S

PASSWORD = "three little words"
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
# The studio transcribes and aligns at low priority, so on a busy computer that takes minutes.
_JOB_PATIENCE_S = 600
NOTE_PLAYHEAD = """() => {
  window.places = new Set();
  new MutationObserver(() => places.add(document.querySelector(".playhead")?.style.transform))
    .observe(document.querySelector(".sheet"), { subtree: true, attributes: true, childList: true });
}"""
expect.set_options(timeout=1000 * PATIENCE_S)


class StudioProcess:
    def __init__(self, home, *arguments, **variables):
        kept = {
            name: value for name, value in os.environ.items() if not name.startswith(("OPENAI_", "FIPPLE_"))
        }
        self._variables = kept | {"FIPPLE_HOME": str(home), "FIPPLE_VOICE": "off"} | variables
        self._arguments, self.port, self.home = arguments, 0, home

    @needs("slow")
    def __enter__(self):
        self._errors = tempfile.TemporaryFile("w+")
        command = [*FIPPLE, "studio", "--port", str(self.port), *map(str, self._arguments)]
        self.process = subprocess.Popen(
            command, env=self._variables, stdout=subprocess.PIPE, stderr=self._errors, text=True
        )
        self.url = self.process.stdout.readline().split()[-1].rstrip("/")
        self.port = int(self.url.rpartition(":")[2])
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate(timeout=PATIENCE_S)
        with self._errors as errors:
            errors.seek(0)
            assert "Traceback" not in (said := errors.read()), said


class User(httpx.Client):
    """As the pages would ask."""

    def __init__(self, studio):
        super().__init__(
            base_url=f"{studio.url}/api",
            headers={"Origin": studio.url},
            timeout=_JOB_PATIENCE_S,
            trust_env=False,
        )
        self.studio = studio

    def enter(self, name, path="/sign-in"):
        self.post(path, json={"name": name, "password": PASSWORD}).raise_for_status()
        return self.refresh()

    def refresh(self):
        session = self.get("/session").json()
        self.headers["X-CSRF-Token"], self.id = session["csrf"], session["me"]["id"]
        return self

    def add(self, name, **given):
        self.post("/people", json={"name": name, "password": PASSWORD, **given}).raise_for_status()
        return User(self.studio).enter(name)

    def add_take(self, **how):
        """Of two bars. Returns its identity."""
        with self.practising(bars=[1, 2]) as line:
            line.call("StartSession")
            line.play(**how)
            return line.until("take_stored")["take"]

    @property
    def socket_options(self):
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        address = f"{self.studio.url.replace('http', 'ws')}/api/practice"
        return {
            "uri": address,
            "origin": self.headers["Origin"],
            "additional_headers": {"Cookie": cookies},
            "proxy": None,
        }

    @contextmanager
    def practising(self, **hello):
        with connect(**self.socket_options, max_size=None, max_queue=None, open_timeout=PATIENCE_S) as socket:
            socket.send(json.dumps({"instrument": "piano", "song": "hot cross buns"} | hello))
            (line := Line(socket)).until("ready")
            yield line


def held_s(run, index):
    """How long a player holds that step of a take: long enough not to cut it short."""
    steps = run["steps"]
    next_s = steps[index + 1]["onset_s"] if steps[index + 1 :] else run["timeline"][-1][0]
    return 0.8 * (next_s - steps[index]["onset_s"])


class Line:
    def __init__(self, socket):
        self.socket, self.heard, self.t = socket, [], 0.0

    def send(self, kind, t=None, **fields):
        self.t = self.t if t is None else t
        self.socket.send(json.dumps({"type": kind, "t": self.t, **fields}))

    def call(self, name, /, **arguments):
        self.send("call", name=name, arguments=arguments)

    def until(self, kind):
        while True:
            data = self.socket.recv(PATIENCE_S)
            self.heard.append(json.loads(data) if isinstance(data, str) else {"type": "sound", "data": data})
            if self.heard[-1]["type"] == kind:
                return self.heard[-1]

    def first(self, kind):
        """For what a worker sends, which may have come before "ready"."""
        return next((message for message in self.heard if message["type"] == kind), None) or self.until(kind)

    def play(self, late_s=0.0, slips=(), most=None):
        """The take that is starting, as fast as the socket goes."""
        run = self.until("started")
        for index, step in enumerate(run["steps"][:most]):
            for after_s, velocity in ((0, 80), (held_s(run, index), 0)):
                for pitch in step["pitches"]:
                    self.send(
                        "midi",
                        run["origin_s"] + step["onset_s"] + late_s + after_s,
                        data=[144, pitch + (index in slips), velocity],
                    )
        if most is None:
            self.send("tick", run["origin_s"] + run["timeline"][-1][0] + late_s + 0.6)
            return self.until("review")
        return None


@needs("browser")
@contextmanager
def chromium(microphone=None, arguments=(), **options):
    fake = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    fake += [f"--use-file-for-fake-audio-capture={microphone}%noloop"] * bool(microphone)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[*_QUIET, *fake, *arguments], **options
        )
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def new_page(browser, device=None, width=1280, height=800, **player):
    """Any error in the page fails the test, a breach of its content security policy too."""
    context, errors = browser.new_context(viewport={"width": width, "height": height}), []
    script = Path(__file__).with_name("player.js").read_text()
    if device:
        script += f"localStorage['fipple-device'] ??= {json.dumps(json.dumps({'version': 1} | device))};"
    context.add_init_script(f"{script}Object.assign(player, {json.dumps(player)});")
    context.set_default_timeout(1000 * _JOB_PATIENCE_S)
    page = context.new_page()
    page.on("pageerror", lambda error: errors.append(error.stack))
    expected = ("Failed to load resource", "WebSocket connection")
    page.on(
        "console",
        lambda said: errors.extend(
            [said.text] * (said.type == "error" and not said.text.startswith(expected))
        ),
    )
    try:
        yield page
    finally:
        context.close()
        assert not errors, errors


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


def sign_in(page, studio, name):
    page.goto(studio.url)
    page.get_by_label("Your name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    expect(page.get_by_role("heading", name=f"Hello, {name}")).to_be_visible()


def playing_at_once(page):
    page.add_init_script(Path(__file__).with_name("at-once.js").read_text())


def open_page(page, studio, address):
    page.goto(f"{studio.url}/#/{address}")
    expect(page.locator("body")).to_have_attribute("data-page", address.partition("?")[0])


def make_sound(page, sound, rate, loop=False):
    """Into the microphone of a page that has a `room`."""
    soundfile.write(wav := io.BytesIO(), sound, rate, format="WAV")
    page.evaluate("given => player.makeSound(...given)", [base64.b64encode(wav.getvalue()).decode(), loop])


def told(page, kind):
    return page.evaluate("kind => player.messages.filter(message => message.type === kind)", kind)
