"""One socket, from its first message to the saving of its last take."""

import asyncio
import time
from contextlib import suppress

from fastapi import APIRouter, WebSocket, WebSocketDisconnect

from fipple.studio import messages
from fipple.studio.access import Shared, session_of
from fipple.studio.live.workshop import BrowserWorkshop
from fipple.studio.outbox import Outbox
from fipple.studio.services import Studio
from fipple.studio.visit import Visit
from songs.errors import BadInput

router = APIRouter()
MOST_VISITS, MOST_MICROPHONES = 60, 8
_HELLO_WITHIN_S, _SILENT_FOR_S = 10, 90
_MESSAGES_A_SECOND, _BURST = 400, 5000


@router.websocket("/practice")
async def practise(socket: WebSocket, studio: Shared) -> None:
    try:
        session = await asyncio.to_thread(session_of, socket, studio)
    except BadInput:
        session = None
    if not session:
        await socket.close()
        return
    await socket.accept()
    visit, identity = Visit(session), session.account.id
    while earlier := studio.visits.get(identity):
        earlier.end("You have opened practice somewhere else.")
        await earlier.over.wait()
    studio.visits[identity] = visit
    rooms: list[BrowserWorkshop] = []
    delivering = asyncio.create_task(_deliver(socket, visit.outbox))
    attending = asyncio.create_task(_attend(socket, visit, studio, rooms))
    try:
        await asyncio.wait([delivering, attending], return_when=asyncio.FIRST_COMPLETED)
        visit.ended = True
        visit.outbox.put(None)
        await asyncio.wait([delivering, attending], timeout=1)
    finally:
        delivering.cancel()
        await asyncio.shield(_leave(visit, studio, attending, rooms))


async def _leave(
    visit: Visit, studio: Studio, attending: asyncio.Task[None], rooms: list[BrowserWorkshop]
) -> None:
    try:
        # A room that is still being opened has to be closed too.
        await asyncio.wait([attending], timeout=0 if rooms else _HELLO_WITHIN_S)
        attending.cancel()
        for room in rooms:
            await asyncio.to_thread(room.close)
    finally:
        del studio.visits[visit.session.account.id]
        visit.saved.set()
        visit.over.set()


async def _deliver(socket: WebSocket, outbox: Outbox) -> None:
    with suppress(WebSocketDisconnect, RuntimeError):
        while (message := await outbox.waiting.get()) is not None:
            await (socket.send_text(message) if isinstance(message, str) else socket.send_bytes(message))
        await socket.close()


async def _attend(socket: WebSocket, visit: Visit, studio: Studio, rooms: list[BrowserWorkshop]) -> None:
    try:
        hello = messages.Hello.model_validate_json(await _next(socket, _HELLO_WITHIN_S))
        if len(studio.visits) > MOST_VISITS:
            raise BadInput("The studio is full. Try again in a while.")
        if hello.microphone and sum(other.microphone for other in studio.visits.values()) >= MOST_MICROPHONES:
            raise BadInput(
                f"The studio is listening to {MOST_MICROPHONES} microphones already. Try again in a while."
            )
        visit.microphone = hello.microphone
        learner = studio.accounts.learner(visit.session.account)
        rooms.append(await asyncio.to_thread(BrowserWorkshop, hello, learner, studio, visit.outbox))
        allowance, counted_s = float(_BURST), time.monotonic()
        while (data := await _next(socket, _SILENT_FOR_S)) and not visit.ended:
            now_s = time.monotonic()
            allowance, counted_s = (
                min(_BURST, allowance + (now_s - counted_s) * _MESSAGES_A_SECOND) - 1,
                now_s,
            )
            if allowance < 0:
                raise BadInput("This page is sending far too much. Reload it.")
            rooms[0].receive(
                messages.captured(data) if isinstance(data, bytes) else messages.MESSAGE.validate_json(data)
            )
    except BadInput as problem:
        visit.end(str(problem))
    except ValueError:
        visit.end("The studio did not understand this page. Reload it.")
    except (WebSocketDisconnect, TimeoutError):
        pass


async def _next(socket: WebSocket, within_s: float) -> str | bytes:
    async with asyncio.timeout(within_s):
        message = await socket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    return message.get("text") or message.get("bytes") or ""
