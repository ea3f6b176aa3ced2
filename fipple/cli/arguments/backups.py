"""The commands that save the data folder, and bring it back."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fipple.cli.arguments.groups import Yes


def backup(
    output: Annotated[Path, Option("-o", "--output", metavar="FILE.zip", help="Where it goes.")],
) -> None:
    """Save the data folder and the database in one file. The studio may be running."""
    from fipple.backup.saving import back_up

    back_up(output)


def restore(
    file: Annotated[Path, Argument(metavar="FILE.zip", help="What fipple backup made.")], yes: Yes = False
) -> None:
    """Put a backup in the place of the data folder and the database. It asks first, unless they are empty."""
    from fipple.backup import restoring

    restoring.restore(file, yes)
