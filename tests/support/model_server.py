"""A scripted server that speaks OpenAI's Chat Completions and Responses APIs over real HTTP."""

import io
import json
import threading
import time
import wave
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

from openai.types import Model

from tests.support.model_events import ChatEvents, ResponseEvents
from tests.support.model_rules import Refuse, as_chat, check_form, refusal_of, thinks

_ids = count(1)
_APIS = {"/v1/chat/completions": "chat", "/v1/responses": "responses"}


@dataclass
class Pause:
    seconds: float
    keep_alive: bool = False


CUT = object()
CLOSE = object()
TOO_LONG = object()


def text(words, size=4):
    return [{"content": words[start : start + size]} for start in range(0, len(words), size)]


def call(function, /, **arguments):
    """One call, in fragments as OpenAI sends them."""
    number, encoded = next(_ids), json.dumps(arguments)
    head = {"index": number, "id": f"call_{number}", "type": "function", "function": {"name": function}}
    tails = [
        {"index": number, "function": {"arguments": encoded[at : at + 7]}} for at in range(0, len(encoded), 7)
    ]
    return [{"tool_calls": [fragment]} for fragment in (head, *tails)]


def _a_moment_of_sound():
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 16_000, 0, "NONE", ""))
        sound.writeframes(b"\0\x20\0\xe0" * 2000)
    return file.getvalue()


class ModelServer:
    """`script` is a list of replies, after which the model waits; or a function from request to reply.

    With `api`, only "chat" or "responses" is served. `requests` are those that reached the script, with
    `messages` as in chat; `sent` has the API and the body of every one. `refuses` stands in for OpenAI's
    rules, and `pages` are the answers to GET, by path.
    """

    def __init__(self, script=(), usage=True, api=None, refuses=refusal_of):
        self.api = api
        self.refuses = refuses
        self.shutdown_date = None
        self.pages = {}
        self.speech = _a_moment_of_sound()
        self.sent = []
        self.requests = []
        self.faults = []
        self.usage = usage
        queued = None if callable(script) else list(script)
        self.reply_to = script if queued is None else lambda _: queued.pop(0) if queued else call("Wait")
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.model = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()
        assert not self.faults

    def told(self, role):
        return [message["content"] for message in self.requests[-1]["messages"] if message["role"] == role]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        model = self.server.model
        if self.path.startswith("/v1/models/"):
            name = self.path.removeprefix("/v1/models/")
            about = Model(id=name, created=0, object="model", owned_by="x", shutdown_date=model.shutdown_date)
            self._json(200, about.to_dict())
        elif self.path in model.pages:
            self._json(200, model.pages[self.path])
        else:
            self._refuse(Refuse(404, "Not Found"))

    def do_POST(self):
        model, api = self.server.model, _APIS.get(self.path)
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model.sent.append((api, body))
        if self.path == "/v1/audio/speech":
            self._speak(model.speech)
            return
        if api is None or model.api not in (None, api):
            self._refuse(Refuse(404, "Not Found"))
            return
        try:
            check_form(api, body)
        except (AssertionError, KeyError, ValueError) as fault:
            model.faults.append(fault)
            self._refuse(Refuse(400, str(fault)))
            return
        if refusal := model.refuses(api, body):
            self._refuse(refusal)
            return
        model.requests.append(request := as_chat(api, body))
        if isinstance(reply := model.reply_to(request), Refuse):
            self._refuse(reply)
            return
        name = body["model"]
        events = ChatEvents(name) if api == "chat" else ResponseEvents(name, thinks(api, body))
        try:
            if body.get("stream"):
                self._stream(reply, events)
            else:
                events.begin()
                for delta in reply:
                    events.add(delta)
                self._json(200, events.end(model.usage, cut_off=False)[-1]["response"])
        except ValueError as fault:
            model.faults.append(fault)
            self.close_connection = True

    def _speak(self, sound):
        if isinstance(sound, Refuse):
            self._refuse(sound)
        else:
            self._head(200, {"Content-Type": "audio/wav", "Content-Length": len(sound)})
            self.wfile.write(sound)

    def _stream(self, reply, events):
        self._head(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        self._send(events.begin())
        for item in reply:
            if item is CLOSE:
                self._chunk(b"")
            if item in (CUT, CLOSE):
                self.close_connection = True
                return
            if isinstance(item, Pause):
                self._pause(item)
            elif isinstance(item, Refuse):
                self._send(events.fail(item.code, item.message))
                self._chunk(b"")
                return
            elif item is not TOO_LONG:
                self._send(events.add(item))
        self._send(events.end(self.server.model.usage, cut_off=TOO_LONG in reply))
        if isinstance(events, ChatEvents):
            self._chunk(b"data: [DONE]\n\n")
        self._chunk(b"")

    def _refuse(self, refusal):
        error = {"message": refusal.message, "code": refusal.code, "param": refusal.param}
        self._json(refusal.status, {"error": error}, {"retry-after": refusal.retry_after_s})

    def _json(self, status, document, headers=None):
        body = json.dumps(document).encode()
        self._head(
            status, {"Content-Type": "application/json", "Content-Length": len(body), **(headers or {})}
        )
        self.wfile.write(body)

    def _pause(self, pause):
        end_s = time.perf_counter() + pause.seconds
        while (left_s := end_s - time.perf_counter()) > 0:
            time.sleep(min(left_s, 0.05))
            if pause.keep_alive:
                self._chunk(b": still here\n\n")

    def _head(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _send(self, events):
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self._chunk(f"{name}data: {json.dumps(event)}\n\n".encode())

    def _chunk(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
