"""The files that a card may reach."""

import re
import unicodedata
from pathlib import Path
from urllib.parse import unquote

from songs.errors import BadInput

_LINK = re.compile(
    r"!?\[\[(?P<wiki>[^\]|#]+)[^\]]*\]\]|!?\[[^\]]*\]\(<?(?P<url>[^>]+?)>?\)$|(?P<plain>[^|]+)"
)
_OUTSIDE = "is outside the vault. Copy the score into the vault, and link to that."


class Vault:
    """Resolves a card's links, and keeps them within one folder.

    The nearest folder with Obsidian's settings, or else the board's own.
    """

    def __init__(self, board: Path) -> None:
        self.beside_board = board.parent
        self.root = next(
            (folder for folder in board.parents if (folder / ".obsidian").is_dir()), board.parent
        )

    def score_in(self, links: str, suffixes: tuple[str, ...]) -> tuple[Path, bool]:
        """The first, and whether there are others."""
        found = (link for line in links.splitlines() for link in _LINK.finditer(line.strip()[:1000]))
        names = [
            (link["wiki"] or link["plain"] or unquote(link["url"])).strip().replace("\\", "/")
            for link in found
        ]
        if not (name := next((name for name in names if name.lower().endswith(suffixes)), None)):
            raise BadInput(
                "The card's file is not a score. Link a MusicXML, MXL, MIDI or ABC file, a PDF or a photo."
            )
        if "://" in name:
            raise BadInput(f"That address {_OUTSIDE}")
        try:
            places = [(folder / name).resolve() for folder in (self.root, self.beside_board)]
            if not (within := [place for place in places if place.is_relative_to(self.root)]):
                raise BadInput(f"That file {_OUTSIDE}")
            # Obsidian's short links name only the file.
            if not any(map(Path.is_file, within)) and "/" not in name:
                within = sorted(path for path in self.root.rglob("*") if _folded(path.name) == _folded(name))
            if not (file := next(filter(Path.is_file, within), None)):
                raise BadInput("There is no such file in the vault. Correct the card's link.")
            return self.confined(file), sum(name.lower().endswith(suffixes) for name in names) > 1
        except BadInput:
            raise
        except (OSError, ValueError, RuntimeError) as error:
            raise BadInput("That link cannot be followed. Correct it.") from error

    def confined(self, path: Path) -> Path:
        if not path.resolve().is_relative_to(self.root):
            raise BadInput(f"{path.name} leads outside the vault. Replace that link with the real thing.")
        return path.resolve()

    def link_to(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name.casefold())
