"""What the model is told. The words are in the Markdown files beside this one."""

import re
from functools import cache
from importlib.resources import files


@cache
def text(name: str) -> str:
    return files(__name__).joinpath(f"{name}.md").read_text(encoding="utf-8").strip()


@cache
def sections(name: str) -> dict[str, str]:
    """The paragraphs of a file under their `##` headings, each on one line."""
    _, *parts = re.split(r"^## (\w+)\n", text(name), flags=re.MULTILINE)
    return {heading: " ".join(body.split()) for heading, body in zip(parts[::2], parts[1::2], strict=True)}


def message(heading: str, /, **values: object) -> str:
    return sections("messages")[heading].format(**values)
