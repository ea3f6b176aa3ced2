"""The commands under fipple study."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from fipple.cli.arguments.options import (
    AcceptNoWatchdog,
    Headless,
    Listening,
    Midi,
    Ports,
    RealTime,
    ResearchBoards,
    ResearchCalibration,
    Take,
)

study_app = typer.Typer(help="Pilot, run and export a study.", rich_markup_mode=None)
ProtocolFile = Annotated[Path, Argument(metavar="FILE", help="The study's protocol.")]
Participant = Annotated[str, Option(metavar="ID", help="Such as P01, and never a name.")]


@study_app.command()
def example(
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="By default, it is printed.")
    ] = None,
) -> None:
    """Write a protocol to begin from."""
    from fipple.cli import study

    study.write_example(output)


@study_app.command()
def check(file: ProtocolFile) -> None:
    """Check a protocol, and show who will get what."""
    from fipple.cli import study

    study.check(file)


@study_app.command()
def simulate(
    file: ProtocolFile,
    participants: Annotated[int, Option(metavar="N", help="How many.")] = 12,
    effect: Annotated[
        list[str] | None,
        Option(metavar="CONDITION=SIZE", help="Plant one: 0.1 adds that much accuracy after training."),
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="For other simulated participants.")] = None,
) -> None:
    """Pilot a protocol with simulated participants, in place of the last pilot."""
    from fipple.cli import study

    study.simulate(file, participants, effect or [], seed)


@study_app.command()
def run(
    file: ProtocolFile,
    participant: Participant,
    early: Annotated[bool, Option("--early", help="Test retention before its day, as a deviation.")] = False,
    take: Take = None,
    headless: Headless = False,
    real_time: RealTime = False,
    midi: Midi = "",
    listen: Listening = None,
    port: Ports = None,
    research_boards: ResearchBoards = None,
    research_calibration: ResearchCalibration = None,
    accept_no_watchdog: AcceptNoWatchdog = False,
) -> None:
    """Take a participant through today's visit, from where they stand."""
    from fipple.cli import study
    from fipple.settings.rig import Boards
    from fipple.workshop.local import Options

    boards = Boards(tuple(port or ()), research_boards, research_calibration, accept_no_watchdog)
    options = Options(headless, real_time, take, midi_name=midi, boards=boards)
    study.run(file, participant, listen.value if listen else None, early, options)


@study_app.command()
def status(file: ProtocolFile) -> None:
    """Show where each participant stands, and who is due back."""
    from fipple.cli import study

    study.status(file)


@study_app.command()
def withdraw(
    file: ProtocolFile,
    participant: Participant,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Delete all of a participant's data for good."""
    from fipple.cli import study

    study.withdraw(file, participant, yes)


@study_app.command()
def export(
    file: ProtocolFile,
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="The folder to write in.")],
    real: Annotated[bool, Option("--real", help="Leave the simulated participants out.")] = False,
) -> None:
    """Write the tables, their codebook and the report."""
    from fipple.cli import study

    study.export(file, output, real)
