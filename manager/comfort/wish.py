"""Whether a learner's words turn the gloves down."""

from manager.comfort.clauses import clauses_of
from manager.comfort.discomfort import denies_pain
from manager.comfort.phrases import has, is_wholly, pattern


def wish_for_gloves(text: str) -> bool | None:
    """False for words that may refuse them, True for other talk of them, and None for the rest.

    True is no consent. It is only ever a reason to ask.
    """
    clauses = [clause.words for clause in clauses_of(text)]
    about_them = [words for words in clauses if has("glove", words)]
    open_ones = [words for words in about_them if not (is_wholly("at_ease", words) or denies_pain(words))]
    if any(has("shrinks_from_them", words) for words in clauses) or any(map(_is_against, open_ones)):
        return False
    if about_them and any(has("not_them", words) for words in clauses):
        return False
    return True if open_ones else None


def _is_against(words: str) -> bool:
    """Any "no" counts, unless it is known to mean something else."""
    return has("against_them", pattern("no_refusal").sub("", words))
