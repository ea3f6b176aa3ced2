"""fipple mcp: the protocol on standard input and output."""

import threading
from dataclasses import replace
from typing import Any, cast

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

import prompts
from fipple.home.consent import guarded
from fipple.home.learner_name import GUEST, checked_name
from fipple.home.songs import open_library
from fipple.mcp.tools import Tools, definitions
from fipple.process import streams
from fipple.workshop.attendees import attendee_named
from fipple.workshop.last_place import where_they_were
from fipple.workshop.local import Options, open_local
from fipple.workshop.opening_state import PlayerSetup, opening_state


def serve(learner: str | None, setup: PlayerSetup, options: Options) -> None:
    name = checked_name(learner) or GUEST
    library = open_library(learner=name)
    attendee = attendee_named(name)
    song, setup = where_they_were(name, library, setup, live=not (options.take or options.headless))
    state = opening_state(song, setup, library, attendee)
    with open_local(replace(options, assisted=True), state, library, attendee) as room:
        tools = Tools(room, library, name)
        room.journal.watch(tools.hear_journal)
        if room.stage:
            talking = threading.Thread(target=anyio.run, args=(_talk, tools), daemon=True, name="mcp")
            talking.start()
            room.show(lambda: not talking.is_alive())
        else:
            anyio.run(_talk, tools)


async def _talk(tools: Tools) -> None:
    one_at_a_time = anyio.CapacityLimiter(1)
    call = guarded(tools.call, tools.learner)

    async def list_tools(_: Any, __: Any) -> types.ListToolsResult:
        listed = (
            types.Tool(name=d["name"], description=d["description"], input_schema=d["parameters"])
            for d in definitions()
        )
        return types.ListToolsResult(tools=list(listed))

    async def call_tool(_: Any, asked: types.CallToolRequestParams) -> types.CallToolResult:
        # Stopping must not queue behind a Wait or a long review.
        urgent = asked.name == "InterruptSession" and tools.room.stage
        stops = tools.room.workshop.dispatcher.stops if tools.room.stage else None
        outcome = await anyio.to_thread.run_sync(
            call, asked.name, asked.arguments or {}, stops, limiter=None if urgent else one_at_a_time
        )
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=outcome.text)], is_error=not outcome.ok
        )

    server = Server(
        "fipple",
        instructions=prompts.sections("assistant")["about"],
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    try:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())
    except* OSError as failures:
        streams.tell_of_failure(cast(OSError, failures.exceptions[0]))
