"""What every request to a model begins with. It changes only with the instrument, so servers can cache it."""

from dataclasses import dataclass
from typing import Any

import prompts
from learner.paths import path_for
from manager.context.news import Arrived
from manager.functions.catalogue import Need
from manager.functions.offer import Tool, as_tool, tools_for
from music_machine.state import Instrument
from songs.pitch import pitch_name
from songs.winds import SIX_HOLE_FLUTE, WINDS


@dataclass(frozen=True)
class Preamble:
    system: dict[str, Any]
    tools: list[Tool]


def preamble_for(instrument: Instrument, arrived: Arrived) -> Preamble:
    wind, known, surroundings = WINDS.get(instrument), arrived.known, arrived.surroundings
    path = path_for(instrument)
    has: dict[Need, object] = {
        "gloves": wind and wind.suits_gloves,
        "piano": not wind,
        "recordings": surroundings.has_recordings,
        "memory": known,
        "path": path and (not known or known.level == "beginner" or known.finished_lessons),
        "plan": known and known.plan,
        "files": surroundings.writes_files,
    }
    tools = [*tools_for([need for need in has if has[need]]), *map(as_tool, surroundings.own_functions)]
    paragraphs = [prompts.text("principles"), _about(instrument)]
    if has["gloves"]:
        paragraphs.append(prompts.sections("instruments")["gloves"])
    return Preamble({"role": "system", "content": "\n\n".join(paragraphs)}, tools)


def _about(instrument: Instrument) -> str:
    sections, wind = prompts.sections("instruments"), WINDS.get(instrument)
    if wind is None or wind is SIX_HOLE_FLUTE:
        return sections[instrument]
    lowest, highest = pitch_name(wind.lowest), pitch_name(wind.highest)
    return sections["wind"].format(label=wind.label, lowest=lowest, highest=highest)
