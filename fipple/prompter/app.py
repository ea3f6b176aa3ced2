"""The page, and the two requests that it makes.

Each of those carries the code in a header. There is no cookie that another site could make a browser send.
"""

import time
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Header, HTTPException, Request, Response
from fastapi.staticfiles import StaticFiles

from fipple.prompter.code import Code
from manager.script.prompt import Prompt
from manager.script.remote import Press, Remote

_NOT_YET = Prompt("", "The stage is getting ready.")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; "
        "form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def build_app(remote: Remote, code: Code) -> FastAPI:
    app = FastAPI(openapi_url=None)

    async def check_code(request: Request, x_code: Annotated[str, Header()] = "") -> None:
        device, now_s = request.client.host if request.client else "", time.monotonic()
        if code.must_wait(device, now_s):
            raise HTTPException(429, "That was too many wrong codes. Try again in a minute.")
        if not code.admits(x_code, device, now_s):
            raise HTTPException(403, "That is not this show's code. It is in the terminal that started it.")

    @app.middleware("http")
    async def add_headers(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        response = await answer(request)
        response.headers.update(_HEADERS)
        return response

    @app.get("/api/prompt", dependencies=[Depends(check_code)])
    async def prompt() -> dict[str, Any]:
        return asdict(remote.prompt or _NOT_YET)

    @app.post("/api/press/{press}", dependencies=[Depends(check_code)], status_code=204)
    async def press(press: Press) -> None:
        # It would take effect whenever the stage came up, with nobody expecting it.
        if remote.prompt is None:
            raise HTTPException(409, "The stage is getting ready. Press again in a moment.")
        remote.presses.put(press)

    app.mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True))
    return app
