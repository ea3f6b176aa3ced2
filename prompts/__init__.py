"""What the model is told. The words are in the Markdown files beside this one, unless a user has others."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.resources import files

WHOLE_TEXTS = ("principles",)
"""The other files are made of sections."""

_replacements: dict[str, str] = {}


def names() -> list[str]:
    return sorted(
        each.name.removesuffix(".md") for each in files(__name__).iterdir() if each.name.endswith(".md")
    )


@cache
def built_in(name: str) -> str:
    return files(__name__).joinpath(f"{name}.md").read_text(encoding="utf-8").strip()


def text(name: str) -> str:
    return _replacements.get(name) or built_in(name)


def sections(name: str) -> dict[str, str]:
    ours = sections_in(built_in(name))
    return ours | sections_in(_replacements[name]) if name in _replacements else ours


@cache
def sections_in(markdown: str) -> dict[str, str]:
    """The paragraphs under each `##` heading, on one line."""
    _, *parts = re.split(r"^## +(.+?) *$", markdown, flags=re.MULTILINE)
    return {heading: " ".join(body.split()) for heading, body in zip(parts[::2], parts[1::2], strict=True)}


def message(heading: str, /, **values: object) -> str:
    return sections("messages")[heading].format(**values)


def replacements() -> dict[str, str]:
    return dict(_replacements)


def replace_with(texts: Mapping[str, str]) -> None:
    """By the file's name, for the whole process. A section that a text lacks stays ours."""
    global _replacements
    _replacements = dict(texts)


@contextmanager
def replaced_by(texts: Mapping[str, str]) -> Iterator[None]:
    before = replacements()
    replace_with(texts)
    try:
        yield
    finally:
        replace_with(before)
