"""The command line. Each command imports its parts when it runs, so that --help stays quick."""

import sys
from typing import Annotated

import typer

import prompts
from fipple import terminal
from fipple.cli.arguments import backups, plans, recordings, tools, workshop
from fipple.cli.arguments.groups import learners_app, script_app, songs_app
from fipple.cli.arguments.options import BAD_INPUT
from fipple.cli.arguments.studies import study_app
from fipple.process import garbage_collection, signals, streams
from fipple.settings import environment
from songs.errors import BadInput

_INTERRUPTED = 130

app = typer.Typer(
    help="An open music tutor. With no command, it runs a workshop.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.add_typer(songs_app, name="songs")
app.add_typer(learners_app, name="learners")
app.add_typer(script_app, name="script")
app.add_typer(study_app, name="study")


app.command()(workshop.workshop)
app.command()(workshop.practice)
songs_app.command("play")(workshop.play_song)
app.command()(plans.plan)
app.command()(plans.board)
app.command()(plans.mcp)
app.command()(recordings.review)
app.command()(recordings.follow)
app.command()(recordings.transcribe)
app.command()(tools.replay)
app.command()(tools.evaluate)
app.command()(tools.studio)
app.command()(backups.backup)
app.command()(backups.restore)
app.command()(tools.doctor)
app.command()(tools.calibrate)
app.command()(tools.rig)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"fipple {version('fipple')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    pass


def main() -> None:
    streams.prepare()
    environment.limit_maths_threads()
    garbage_collection.spare_the_libraries()
    signals.end_when_asked()
    arguments = sys.argv[1:]
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("--help", "--version")):
        arguments.insert(0, "workshop")
    try:
        if environment.variable("FIPPLE_PROMPTS"):
            from fipple.settings.own_prompts import read_own_prompts

            prompts.replace_with(read_own_prompts())
        status = app(arguments, prog_name="fipple", standalone_mode=False)
        print(end="", flush=True)
        sys.exit(BAD_INPUT if terminal.failed.is_set() else status)
    except BadInput as problem:
        terminal.say(str(problem), aside=True)
        sys.exit(BAD_INPUT)
    except (KeyboardInterrupt, typer.Abort):
        sys.exit(_INTERRUPTED)
    except Exception as error:
        # Typer's usage errors have no public base class, but they all have this method.
        if not hasattr(error, "format_message"):
            raise
        terminal.say(f"{error.format_message().rstrip('.')}. Add --help to see what is accepted.", aside=True)
        sys.exit(BAD_INPUT)
