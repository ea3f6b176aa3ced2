"""The commands that plan, and the one that serves other assistants. Each imports its parts when it runs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fipple.cli.arguments.options import (
    JournalFile,
    Json,
    Learner,
    Level,
    Part,
    Played,
    Recorded,
    Split,
    Take,
    Tune,
)

ForLevel = Annotated[Level | None, Option(help="By default the learner's, or beginner.")]


def plan(
    song: Annotated[str, Argument(metavar="SONG", help="A title, a score's file, or a PDF or photo of one.")],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="Where to write the lessons.")
    ] = None,
    learner: Learner = None,
    instrument: Recorded = None,
    level: ForLevel = None,
    tune: Tune = None,
    part: Part = None,
    split: Split = None,
    as_json: Json = False,
) -> None:
    """Break a piece into lessons, as Markdown files."""
    from fipple.cli.plan import check_lesson_folder, planning_for, run_plan
    from fipple.home.songs import PartChoice

    if output:
        check_lesson_folder(output, song)
    planning = planning_for(learner, instrument.value if instrument else None, level)
    run_plan(song, output, PartChoice(tune, part, split), planning, as_json)


def board(
    file: Annotated[Path, Argument(metavar="FILE", help="An Obsidian note with a Fancy Kanban board.")],
    once: Annotated[bool, Option("--once", help="Deal with the cards that are waiting, and end.")] = False,
    learner: Learner = None,
    instrument: Recorded = None,
    level: ForLevel = None,
) -> None:
    """Watch a board, and write lessons for the cards that ask."""
    from fipple.cli.plan import planning_for, run_board

    run_board(file, once, planning_for(learner, instrument.value if instrument else None, level))


def mcp(
    learner: Learner = None,
    instrument: Played = None,
    stage: Annotated[bool, Option("--stage", help="Open the window, with sound and instruments.")] = False,
    take: Take = None,
    journal: JournalFile = None,
) -> None:
    """Serve one learner's songs, reviews, plans and machine to an assistant, over MCP."""
    from fipple.mcp.server import serve
    from fipple.settings import outputs
    from fipple.workshop.local import Options
    from fipple.workshop.opening_state import PlayerSetup

    outputs.check_journal(journal, take)
    serve(
        learner,
        PlayerSetup(instrument.value if instrument else None),
        Options(not stage, False, take, journal),
    )
