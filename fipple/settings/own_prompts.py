"""A folder of the user's own prompts, which replace Fipple's."""

from pathlib import Path

from fipple.settings import environment
from prompts.checking import faults_in
from songs.errors import BadInput
from songs.files import as_text, naming, read_bytes

MAX_PROMPT_BYTES = 64 * 1024


def read_own_prompts(folder: Path | None = None) -> dict[str, str]:
    """By default, from the folder that FIPPLE_PROMPTS names."""
    if not (folder or (named := environment.variable("FIPPLE_PROMPTS"))):
        return {}
    folder = folder or Path(named).expanduser()
    files = sorted(
        file
        for file in folder.glob("*")
        if file.suffix.lower() == ".md" and not file.name.lower().startswith((".", "readme"))
    )
    if not files:
        raise BadInput(f"There is no prompt in {folder}. Name a folder with files such as principles.md.")
    texts = {}
    for file in files:
        name = file.stem.lower()
        with naming(file):
            texts[name] = text = as_text(read_bytes(file, MAX_PROMPT_BYTES)).strip()
            if fault := next(faults_in(name, text), None):
                raise BadInput(fault)
    return texts
