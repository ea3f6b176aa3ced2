"""Whether a user's text can stand in for one of our prompts."""

from collections.abc import Iterator
from string import Formatter

import prompts

_NEVER_FILLED_IN = ("assistant", "functions", "models", "no_gloves")


def faults_in(name: str, text: str) -> Iterator[str]:
    """Each is one line, with its fix."""
    if name not in prompts.names():
        yield f"No prompt has that name. Use one of {', '.join(f'{each}.md' for each in prompts.names())}."
    elif not text.strip():
        yield "It is empty. Write the prompt, or remove the file."
    elif name not in prompts.WHOLE_TEXTS:
        ours, theirs = prompts.sections_in(prompts.built_in(name)), prompts.sections_in(text)
        if not theirs:
            yield f"It has no section. Begin each with its heading, as in: ## {next(iter(ours))}"
        for heading, words in theirs.items():
            if heading not in ours:
                yield f"There is no section {heading[:40]!r}. Copy a heading from Fipple's own {name}.md."
            elif name not in _NEVER_FILLED_IN and not _can_be_filled_in(words, ours[heading]):
                allowed = " ".join(
                    f"{{{field}{spec and ':' + spec}}}" for field, spec in _fields_of(ours[heading])
                )
                yield f"Section {heading} has other braces than these: {allowed or 'none'}. Remove them."


def _can_be_filled_in(theirs: str, ours: str) -> bool:
    allowed = {*_fields_of(ours), *((field, "") for field, _ in _fields_of(ours))}
    try:
        return {*_fields_of(theirs)} <= allowed
    except ValueError:
        return False


def _fields_of(text: str) -> list[tuple[str, str]]:
    parts = Formatter().parse(text)
    return [(field + (way or ""), spec or "") for _, field, spec, way in parts if field is not None]
