"""What a model read from a picture, beside that picture."""

from html import escape
from pathlib import Path

from fipple import terminal
from fipple.export.marked_score import marked_score
from fipple.export.page import page
from fipple.settings import outputs
from learner.board.work import CHECK_NOTE, READING
from learner.planning.files import as_text
from manager.score_reading.reading import Reading, as_data_url
from songs.hands import for_piano
from songs.notation.abc import as_abc
from songs.outputs import set_aside, write_output

CHECK_PAGE = "check.html"
_ADVICE = (
    f"A model read these notes, and models misread. Compare every bar with the page, and correct {READING}."
)


def check_places(picture: Path, pages: list[bytes], folder: Path) -> None:
    """Before the model is asked."""
    if not outputs.is_in_plans(folder):
        for name in (CHECK_PAGE, CHECK_NOTE, *_picture_names(pages)):
            outputs.check_file(folder / name, picture)


def write_checks(reading: Reading, pages: list[bytes], folder: Path) -> None:
    """A page for a browser, and a note for Obsidian."""
    score = for_piano(reading.score)
    doubts = reading.doubts or ["Every bar has the right length, and every note is in range."]
    pictures = "".join(f'<img alt="Page {n}" src="{as_data_url(data)}">' for n, data in enumerate(pages, 1))
    items = "".join(f"<li>{escape(doubt)}</li>" for doubt in doubts)
    body = (
        f'<section class="card"><p>{_ADVICE}</p><ul>{items}</ul></section>'
        f'<div class="beside"><section class="card"><h2>The page</h2>{pictures}</section>'
        f'<section class="card"><h2>What was read</h2>{marked_score(score, score.whole, ())}</section></div>'
    )
    files = dict(zip(_picture_names(pages), pages, strict=True))
    note = [
        f"# Check {as_text(score.title)}",
        _ADVICE,
        "\n".join(f"- {as_text(doubt)}" for doubt in doubts),
        *(f"![The page]({name})" for name in files),
        f"```abc\n{as_abc(score, score.whole)}```\n",
    ]
    files |= {CHECK_PAGE: page(score.title, body).encode(), CHECK_NOTE: "\n\n".join(note).encode()}
    for name, data in files.items():
        path = folder / name
        if path.is_symlink() or not path.is_file() or path.read_bytes() != data:
            # A link that somebody has left in a vault is never followed.
            if path.is_symlink():
                set_aside(path, terminal.remark)
            write_output(path, [data], terminal.remark, outputs.is_in_data_folder(folder))


def _picture_names(pages: list[bytes]) -> list[str]:
    return [f"page-{number}.jpg" for number in range(1, len(pages) + 1)]
