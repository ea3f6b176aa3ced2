"""The system's Firefox, driven by WebDriver BiDi. Playwright drives only a patched build of its own."""

import json
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from websockets.sync.client import connect

from tests.support.marks import needs
from tests.support.studio import PATIENCE_S, running, wait_for

PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")
_PREFERENCES = {
    # With no sound card, not even a stand-in, the audio clock never starts.
    "media.cubeb.force_mock_context": True,
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
    "media.navigator.audio.fake_frequency": 446,
    "dom.ipc.processPrelaunch.enabled": False,
}
_FIND = """(selector, name) => [...document.querySelectorAll(selector)].find((each) => {
  const label = each.labels?.[0]?.querySelector("span")?.textContent;
  const usable = each.checkVisibility() && !each.matches(":disabled");
  return usable && [each.ariaLabel, each.textContent.trim(), label].includes(name);
})"""


class Tab:
    def __init__(self, socket):
        self.errors = []
        self._socket, self._numbers = socket, count()
        self._ask("session.new", capabilities={})
        self._ask("session.subscribe", events=["log.entryAdded"])
        self._context = self._ask("browsingContext.create", type="tab")["context"]
        self._ask(
            "browsingContext.setViewport", context=self._context, viewport={"width": 1280, "height": 800}
        )

    def before_each_page(self, script):
        self._ask("script.addPreloadScript", functionDeclaration=f"() => {{ {script} }}")

    def goto(self, url):
        self._ask("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, expression):
        return self._evaluated(expression).get("value")

    def shows(self, text, selector="body"):
        shown = f"document.querySelector({json.dumps(selector)})?.innerText ?? ''"
        wait_for(lambda: text in self.evaluate(shown) or self.errors, every_s=0.1)
        assert not self.errors

    def press(self, name, selector="button, a"):
        def found():
            assert not self.errors
            return self._evaluated(f"({_FIND})({json.dumps(selector)}, {json.dumps(name)})").get("sharedId")

        element = {"sharedId": wait_for(found, every_s=0.1)}
        self._ask(
            "script.callFunction",
            functionDeclaration="(element) => element.scrollIntoView({block: 'center', behavior: 'instant'})",
            arguments=[element],
            target={"context": self._context},
            awaitPromise=False,
        )
        there = {"type": "pointerMove", "x": 0, "y": 0, "origin": {"type": "element", "element": element}}
        self._act("pointer", [there, *({"type": way, "button": 0} for way in ("pointerDown", "pointerUp"))])

    def fill(self, label, text):
        self.press(label, "input, textarea")
        self.type(text)

    def type(self, text, held_ms=0):
        actions = []
        for key in text:
            held = {"type": "pause", "duration": held_ms}
            actions += [{"type": "keyDown", "value": key}, held, {"type": "keyUp", "value": key}]
        self._act("key", actions)

    def _act(self, kind, actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self._ask("input.performActions", context=self._context, actions=[source])

    def _evaluated(self, expression):
        target = {"context": self._context}
        answer = self._ask("script.evaluate", expression=expression, target=target, awaitPromise=True)
        assert answer["type"] == "success", answer
        return answer["result"]

    def _ask(self, method, **given):
        self._socket.send(
            json.dumps({"id": (number := next(self._numbers)), "method": method, "params": given})
        )
        while (message := json.loads(self._socket.recv(PATIENCE_S))).get("id") != number:
            if message["params"].get("level") == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]


@needs("browser")
@contextmanager
def firefox():
    """Any error in the page fails the test. The microphone hears a tone of 446 Hz."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        lines = (f"user_pref({json.dumps(name)}, {json.dumps(to)});" for name, to in _PREFERENCES.items())
        Path(profile, "user.js").write_text("\n".join(lines))
        command = [PROGRAM, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
        with running(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
            told = Path(profile, "WebDriverBiDiServer.json")
            wait_for(lambda: told.exists() and told.stat().st_size)
            address = "ws://{ws_host}:{ws_port}/session".format(**json.loads(told.read_text()))
            with connect(address, proxy=None, max_size=None, open_timeout=PATIENCE_S) as socket:
                yield (tab := Tab(socket))
                assert not tab.errors
