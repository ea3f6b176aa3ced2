"""Opens whatever can be replayed: a demo by name, a script in either format, or a journal."""

from importlib.resources import files
from pathlib import Path

from manager.journal.reading import RecordedJournal, is_journal, read_whole_lines, recording_of
from manager.script.research import parse_research_script
from manager.script.text import Script, parse_script
from songs.errors import BadInput
from songs.library import Library

MAX_SCRIPT_CHARACTERS = 1_000_000


def demos() -> dict[str, str]:
    found = sorted(files(__package__).joinpath("demos").iterdir(), key=lambda file: file.name)
    return {file.name.removesuffix(".txt"): file.read_text(encoding="utf-8") for file in found}


def open_replayable(path: Path, library: Library) -> Script | RecordedJournal:
    """Call it inside `naming`. The content decides, whatever the file is called."""
    if not path.exists() and path.name == str(path) and not path.suffix:
        if path.name not in demos():
            raise BadInput(
                f"There is no such file or demo. Check the path, or choose from {', '.join(demos())}."
            )
        return parse_script(demos()[path.name])
    text = read_whole_lines(path)
    if is_journal(text):
        return recording_of(text)
    if len(text) > MAX_SCRIPT_CHARACTERS:
        raise BadInput(f"A script has at most {MAX_SCRIPT_CHARACTERS:,} characters. Split it up.")
    return parse_research_script(text, library) if text.lstrip().startswith("[") else parse_script(text)
