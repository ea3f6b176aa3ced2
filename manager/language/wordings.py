"""The lines that the classifiers learn from. The wordings of each kind of line are in a file of that name."""

from functools import cache
from pathlib import Path

import prompts

FOLDER = Path(__file__).with_name("wordings")
KINDS = ("request", "question", "remark", "answer", "correction")


def read_wordings(name: str) -> dict[str, list[str]]:
    """By their label, which stands in brackets above them."""
    found: dict[str, list[str]] = {}
    under: list[str] = []
    for line in (FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            under = found.setdefault(line.strip("[]"), [])
        elif line and not line.startswith("#"):
            under += (wording.strip() for wording in line.split(" | "))
    return found


@cache
def questions_by_topic() -> dict[str, list[str]]:
    sections = prompts.sections_in(prompts.built_in("knowledge"))
    asked = {name.removesuffix("/asked"): text for name, text in sections.items() if name.endswith("/asked")}
    return {
        topic: [each.strip() for each in text.split("|") if each.strip()] for topic, text in asked.items()
    }


@cache
def everyday_words() -> frozenset[str]:
    """A title that is made of these alone is not taken for one, unless a song is asked for."""
    return frozenset(word for line in read_wordings("everyday")["words"] for word in line.split())
