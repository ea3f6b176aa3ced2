"""The phrases of phrases.toml, as patterns."""

import re
import tomllib
from functools import cache
from importlib.resources import files

_LISTS: dict[str, list[str]] = tomllib.loads(files(__package__).joinpath("phrases.toml").read_text("utf-8"))


@cache
def any_of(name: str) -> str:
    choices = re.sub(r"<(\w+)>", lambda match: any_of(match[1]), "|".join(_LISTS[name]))
    return "(?:{})".format(re.sub(r"~(\d) ", r"(?:\\w+ ){0,\1}", choices))


@cache
def pattern(name: str) -> re.Pattern[str]:
    """It matches whole words."""
    return re.compile(rf"(?<!\w){any_of(name)}(?!\w)")


def has(name: str, words: str) -> bool:
    return bool(pattern(name).search(words))


def is_wholly(name: str, words: str) -> bool:
    return bool(pattern(name).fullmatch(words))
