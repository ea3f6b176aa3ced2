"""What every request must pass, and the headers that every answer gets."""

import re

from fastapi import HTTPException
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_FORM = 2**16
_HOST = re.compile(r"(?:\[([0-9a-f:]+)\]|([a-z0-9.-]+))(?::\d+)?")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "microphone=(self), midi=(self), camera=()",
}


class Guard:
    """Middleware that checks each request, and adds the security headers to each answer."""

    def __init__(self, app: ASGIApp, host_names: frozenset[str]) -> None:
        self._app = app
        self._host_names = host_names

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                kept = "no-store" if scope["path"].startswith("/api/") else "no-cache"
                MutableHeaders(scope=message).update(_HEADERS | {"Cache-Control": kept})
            await send(message)

        async def within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            # A route for uploads raises the limit, once it knows who is asking.
            if received > (most := scope["state"].get("largest_body", LARGEST_FORM)):
                raise HTTPException(413, too_large(most))
            return message

        scope.setdefault("state", {})
        if scope["type"] == "lifespan" or not (refusal := self._refusal(scope)):
            await self._app(scope, within_limit, with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await JSONResponse({"detail": refusal}, 403)(scope, receive, with_headers)

    def _refusal(self, scope: Scope) -> str:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", "").casefold(), headers.get("origin")
        if not (found := _HOST.fullmatch(host)) or (found[1] or found[2]) not in self._host_names:
            return "The studio does not answer to this name. Start it with --name and the name."
        own = f"{'https' if scope['scheme'] in ('https', 'wss') else 'http'}://{host}"
        if origin != own and (origin is not None or scope.get("method") not in ("GET", "HEAD")):
            return "That came from another site. Open the studio's own page."
        return ""


def too_large(most: int) -> str:
    size = f"{most // 2**20} MB" if most >= 2**20 else f"{most // 2**10} kB"
    return f"That is over the limit of {size}. Send something smaller."
