"""A scripted server that speaks OpenAI's streamed chat protocol over real HTTP."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

_ids = count(1)


@dataclass
class Refuse:
    status: int
    message: str = "no"


@dataclass
class Pause:
    seconds: float
    keep_alive: bool = False


CUT = object()
CLOSE = object()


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


def check_history(messages):
    """What OpenAI's service demands of a request."""
    owed = []
    for message in messages:
        if message["role"] == "tool":
            owed.remove(message["tool_call_id"])
            continue
        assert not owed, f"calls without results: {owed}"
        owed = [made["id"] for made in message.get("tool_calls", ())]
        assert len(set(owed)) == len(owed)
        for made in message.get("tool_calls", ()):
            assert isinstance(json.loads(made["function"]["arguments"]), dict)
    assert not owed
    assert messages[0]["role"] == "system"
    assert messages[-1]["role"] != "assistant"


class ModelServer:
    """`script` is a list of replies, after which the model waits; or a function from request to reply."""

    def __init__(self, script=(), usage=True):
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

    def do_POST(self):
        model = self.server.model
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model.requests.append(request)
        try:
            check_history(request["messages"])
        except (AssertionError, ValueError) as fault:
            model.faults.append(fault)
        reply = model.reply_to(request)
        if isinstance(reply, Refuse):
            body = json.dumps({"error": {"message": reply.message}}).encode()
            self._head(reply.status, {"Content-Length": len(body), "retry-after-ms": 1})
            self.wfile.write(body)
            return
        self._head(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        for item in reply:
            if item is CLOSE:
                self._chunk(b"")
            if item in (CUT, CLOSE):
                self.close_connection = True
                return
            if isinstance(item, Pause):
                self._pause(item)
            else:
                self._event({"choices": [{"index": 0, "delta": item}]})
        self._event({"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]})
        if model.usage:
            self._event({"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 10}})
        self._chunk(b"data: [DONE]\n\n")
        self._chunk(b"")

    def _pause(self, pause):
        for _ in range(20 if pause.keep_alive else 1):
            time.sleep(pause.seconds / (20 if pause.keep_alive else 1))
            if pause.keep_alive:
                self._chunk(b": still here\n\n")

    def _head(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _event(self, payload):
        self._chunk(
            f"data: {json.dumps({'id': 'x', 'object': 'chat.completion.chunk', **payload})}\n\n".encode()
        )

    def _chunk(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
