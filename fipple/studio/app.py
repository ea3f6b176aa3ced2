"""Puts the routes, the pages and the guard together."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect

from fipple import marks
from fipple.studio import jobs
from fipple.studio.forms import Refusal
from fipple.studio.guard import Guard
from fipple.studio.live import socket
from fipple.studio.routes import (
    devices,
    learning,
    people,
    recordings,
    short_practice,
    signing_in,
    songs,
    sounds,
    takes,
    tuner,
    upload_reports,
)
from fipple.studio.services import Studio
from fipple.studio.workers import end_workers
from songs.audience import speak_to_pages
from songs.errors import BadInput

ROUTERS = [
    module.router
    for module in (
        signing_in,
        people,
        learning,
        short_practice,
        songs,
        recordings,
        upload_reports,
        devices,
        sounds,
        takes,
        tuner,
        socket,
    )
]
_PAGES = Path(__file__).with_name("pages")
_SESSIONS_CHECKED_EVERY_S = 3
_VISITS_END_WITHIN_S = 10


def build_app(studio: Studio) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        speak_to_pages()
        studio.engraver.submit(jobs.warm_up)
        watch = asyncio.create_task(_watch_sessions(studio))
        yield
        watch.cancel()
        with suppress(TimeoutError):
            await asyncio.wait_for(
                asyncio.gather(*(v.over.wait() for v in studio.visits.values())), _VISITS_END_WITHIN_S
            )
        end_workers()

    app = FastAPI(
        lifespan=lifespan,
        openapi_url=None,
        redirect_slashes=False,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.state.studio = studio
    for router in ROUTERS:
        app.include_router(router, prefix="/api")
    for kind in (BadInput, Refusal, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _refuse)

    @app.get("/")
    def page() -> Response:
        return FileResponse(_PAGES / "index.html")

    @app.get("/marks.svg")
    def mark_shapes() -> Response:
        shapes = "".join(f'<g id="{kind}">{shape}</g>' for kind, shape in marks.SIGNS.items())
        return Response(f'<svg xmlns="http://www.w3.org/2000/svg">{shapes}</svg>', media_type="image/svg+xml")

    @app.get("/certificate.crt")
    def authority() -> Response:
        if not studio.authority:
            raise HTTPException(
                404, "This studio has no certificate of its own. Start it with --host 0.0.0.0."
            )
        return FileResponse(studio.authority, media_type="application/x-x509-ca-cert")

    # Windows may have another type on record, and a browser would then refuse the file.
    for suffix, media_type in ((".js", "text/javascript"), (".css", "text/css"), (".svg", "image/svg+xml")):
        mimetypes.add_type(media_type, suffix)
    app.mount("/pages", StaticFiles(directory=_PAGES))
    app.add_middleware(Guard, studio.host_names)
    return app


async def _refuse(_: Request, error: Exception) -> Response:
    text = str(error)
    if isinstance(error, Refusal):
        return JSONResponse({"detail": text, **error.facts}, error.status)
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        text = (
            f"{str(fault['loc'][-1]).replace('_', ' ').capitalize()[:40]}: "
            f"{fault['msg'].removeprefix('Value error, ')}. Correct that."
        )
    return JSONResponse({"detail": text.encode(errors="replace").decode()}, 400)


async def _watch_sessions(studio: Studio) -> None:
    """For those that expire, or are ended from the command line."""
    while True:
        await asyncio.sleep(_SESSIONS_CHECKED_EVERY_S)
        with suppress(BadInput):
            await asyncio.to_thread(studio.turn_out_the_signed_out)
