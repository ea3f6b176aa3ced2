"""The commands under fipple songs, script and learners."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from fipple.cli.arguments.options import BAD_INPUT, Instrument, Json, Level, Part, Song, Split, Teacher, Tune

songs_app = typer.Typer(help="List, import, inspect, rename and remove songs.", rich_markup_mode=None)
script_app = typer.Typer(help="Write, check and convert demo scripts.", rich_markup_mode=None)
learners_app = typer.Typer(
    help="See, change, move and delete what is known of learners.", rich_markup_mode=None
)
Name = Annotated[str, Argument(metavar="NAME")]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask.")]
StoredSong = Annotated[str, Argument(metavar="SONG", help="A title in the library.")]
SongsOwner = Annotated[str | None, Option("--learner", metavar="NAME", help="For a song of their own.")]


@learners_app.command("list")
def list_learners(as_json: Json = False) -> None:
    """List them all."""
    from fipple.cli import learners

    learners.list_learners(as_json)


@learners_app.command("show")
def show_learner(name: Name, as_json: Json = False) -> None:
    """Show a learner's profile, notes and skills."""
    from fipple.cli import learners

    learners.show(name, as_json)


@learners_app.command("edit")
def edit_learner(
    name: Name,
    level: Annotated[Level | None, Option()] = None,
    goals: Annotated[str | None, Option(metavar="TEXT")] = None,
    preferences: Annotated[str | None, Option(metavar="TEXT")] = None,
    instructions: Annotated[str | None, Option(metavar="TEXT", help="The human teacher's.")] = None,
    routine: Annotated[
        Path | None, Option(metavar="FILE", help="Save a routine that is written in JSON.")
    ] = None,
    spare: Annotated[
        str | None,
        Option(
            metavar="FINGERS",
            help='All that the gloves leave alone: "left", "right index,right ring" or "none".',
        ),
    ] = None,
    glove_strength: Annotated[
        float | None, Option(metavar="PERCENT", help="The share of any mode's strength that is used.")
    ] = None,
) -> None:
    """Change a profile, or add a learner."""
    from fipple.cli import learners

    given = {
        "level": level and level.value,
        "goals": goals,
        "preferences": preferences,
        "instructions": instructions,
    }
    changes = {field: text for field, text in given.items() if text is not None}
    learners.edit(name, changes, routine, spare, glove_strength)


@learners_app.command("export")
def export_learner(
    name: Name,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="By default, it is printed.")
    ] = None,
    as_json: Annotated[bool, Option("--json", hidden=True)] = False,
) -> None:
    """Write all that is stored about a learner as JSON."""
    from fipple.cli import learners

    learners.export(name, output)


@learners_app.command("import")
def import_learner(
    file: Annotated[Path, Argument(metavar="FILE")],
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="In place of the name in the file.")
    ] = None,
) -> None:
    """Add a learner from an export."""
    from fipple.cli import learners

    learners.take_in(file, name)


@learners_app.command("delete")
def delete_learner(name: Name, yes: Yes = False) -> None:
    """Delete a learner for good, with their journals, recordings and plans."""
    from fipple.cli import learners

    learners.delete(name, yes)


@learners_app.command("delete-take")
def delete_take(
    name: Name,
    take: Annotated[str, Argument(metavar="TAKE", help="As learners show names it.")],
    yes: Yes = False,
) -> None:
    """Delete one take, and take back what it earned."""
    from fipple.cli import learners

    learners.delete_take(name, take, yes)


@script_app.command("write")
def write_script(
    file: Annotated[Path, Argument(metavar="FILE", help="A new script, or one to go on with.")],
    song: Annotated[
        str | None, Option("--song", metavar="TITLE", help="The song that it opens with.")
    ] = None,
    learner: Annotated[str | None, Option(metavar="NAME", help="The learner's name.")] = None,
    teacher: Teacher = None,
    candidates: Annotated[int, Option(metavar="N", help="Replies to choose from, 4 to 16.")] = 4,
) -> None:
    """Build a script turn by turn, picking from a teacher's replies."""
    from fipple.cli import script

    script.write(file, song, learner, teacher, candidates)


@script_app.command("check")
def check_script(file: Annotated[Path, Argument(metavar="FILE")]) -> None:
    """Run all of a script's calls on an emulated machine, and name the line of any error."""
    from fipple.cli import script

    script.check(file)


@script_app.command("convert")
def convert_to_script(
    source: Annotated[Path, Argument(metavar="FILE", help="A journal, a research script, or a demo's name.")],
    output: Annotated[Path, Option("-o", "--output", metavar="SCRIPT", help="The new script.")],
) -> None:
    """Make a script that you can edit."""
    from fipple.cli import script

    script.convert(source, output)


@script_app.command("demos")
def list_demos() -> None:
    """List the demos that come with Fipple."""
    from fipple.cli import script

    script.list_demos()


@songs_app.command("list")
def list_songs(
    grade: Annotated[
        list[int] | None, Option(metavar="N", help="Only this grade, from 1 to 5. Can be repeated.")
    ] = None,
    instrument: Annotated[
        Instrument | None, Option(metavar="NAME", help="Only the piano's pieces, or a wind's tunes.")
    ] = None,
    occasion: Annotated[
        str,
        Option(metavar="NAME", help="Only for bedtime, birthday, christmas, easter, new-year or wedding."),
    ] = "",
    search: Annotated[str, Option(metavar="WORDS", help="Part of a title or a composer's name.")] = "",
    as_json: Json = False,
) -> None:
    """List the library, built-in songs first."""
    from fipple.cli import song_list
    from songs.finding import Wanted

    song_list.list_songs(Wanted(tuple(grade or ()), instrument or "", occasion.casefold()), search, as_json)


@songs_app.command("import")
def import_songs(
    path: Annotated[
        Path, Argument(metavar="PATH", help="A MusicXML, MIDI, ABC or song CSV file, or a folder.")
    ],
    tune: Tune = None,
    part: Part = None,
    split: Split = None,
    as_json: Json = False,
) -> None:
    """Add songs to the library."""
    from fipple.cli import songs
    from fipple.home.songs import PartChoice

    if not songs.import_songs(path, PartChoice(tune, part, split), as_json):
        raise typer.Exit(BAD_INPUT)


@songs_app.command("rename")
def rename_song(
    song: StoredSong, title: Annotated[str, Argument(metavar="TITLE")], learner: SongsOwner = None
) -> None:
    """Give an imported song another title. Its history follows."""
    from fipple.cli import song_changes

    song_changes.rename(song, title, learner)


@songs_app.command("replace")
def replace_song(
    song: StoredSong,
    file: Annotated[Path, Argument(metavar="FILE", help="The new score.")],
    tune: Tune = None,
    part: Part = None,
    split: Split = None,
    learner: SongsOwner = None,
    yes: Yes = False,
) -> None:
    """Put another score in an imported song's place. A correction keeps its history."""
    from fipple.cli import song_changes
    from fipple.home.songs import PartChoice

    song_changes.replace(song, file, PartChoice(tune, part, split), learner, yes)


@songs_app.command("remove")
def remove_song(
    song: StoredSong,
    backing: Annotated[bool, Option("--backing", help="Only its backing.")] = False,
    learner: SongsOwner = None,
    yes: Yes = False,
) -> None:
    """Remove an imported song, with its backing. Its takes are kept."""
    from fipple.cli import song_changes

    song_changes.remove(song, backing, learner, yes)


@songs_app.command("backing")
def set_backing(
    song: StoredSong,
    file: Annotated[Path, Argument(metavar="FILE", help="A recording of the whole piece.")],
    learner: SongsOwner = None,
) -> None:
    """Give a song a backing, in place of any that it has."""
    from fipple.cli import song_changes

    song_changes.set_backing(song, file, learner)


@songs_app.command("show")
def show_song(
    song: Song,
    tune: Tune = None,
    part: Part = None,
    split: Split = None,
    melody: Annotated[bool, Option("--melody", help="The tune alone.")] = False,
    flute: Annotated[bool, Option("--flute", help="Its arrangement for the flute.")] = False,
    instrument: Annotated[
        Instrument | None, Option(metavar="NAME", help="Its arrangement for a wind instrument.")
    ] = None,
    svg: Annotated[Path | None, Option(metavar="FILE", help="Write its score as a picture.")] = None,
    as_json: Json = False,
) -> None:
    """Print a song's notes."""
    from fipple.cli import songs
    from fipple.home.songs import PartChoice

    songs.show_song(
        song,
        PartChoice(tune, part, split),
        melody,
        instrument.value if instrument else "flute" if flute else None,
        as_json,
        svg,
    )
