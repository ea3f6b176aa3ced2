"""The key and the numbers in a title. Titles that differ only in these name different pieces."""

import re
import unicodedata
from typing import NamedTuple

_NUMBERS = {
    word: number
    for words in (
        "one two three four five six seven eight nine ten eleven twelve",
        "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
        "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx xxi xxii xxiii xxiv",
    )
    for number, word in enumerate(words.split(), 1)
}
_LABELS = {
    **dict.fromkeys(("op", "opus"), "op"),
    **dict.fromkeys(("no", "nr", "n", "number"), "no"),
    **dict.fromkeys(("mvt", "mov", "movement"), "movement"),
    **dict.fromkeys(("k", "kv"), "k"),
    **{label: label for label in ("bwv", "hwv", "woo", "book", "lesson")},
}
_MODES = {
    **dict.fromkeys(("major", "maj", "dur", "majeur", "maggiore", "mayor", "大调", "大調"), "major"),
    **dict.fromkeys(("minor", "min", "m", "moll", "mineur", "minore", "menor", "小调", "小調"), "minor"),
}
_ACCIDENTALS = {"sharp": "#", "flat": "b", "b": "b"}
_SIGNS = str.maketrans({"♯": " sharp ", "♭": " flat ", "'": None, "’": None})
_WORD = re.compile(r"\d{1,9}|[大小][调調]|[^\W\d_\u3040-\u9fff]+")
_JOINED_KEY = re.compile(r"([a-g])(b|is|e?s)?(m|min|maj)?")
_FRENCH = dict(zip(("do", "re", "mi", "fa", "sol", "la", "si"), "cdefgab", strict=True))
_SIGN = r"(?:[#♯♭b]|[ -](?:sharp|flat))"
_MODE = r"(?:m|[ -](?:major|minor|dur|moll))"
KEY_OR_NUMBER = re.compile(
    rf"(?:[ ,]+(?:in (?!a \w)[a-g]{_SIGN}?{_MODE}?|(?:in )?[a-g](?:{_SIGN}{_MODE}?|{_SIGN}?[ -]m(?:aj|in)or)|"
    rf"(?:in a(?= please))|(?:op|opus|no|nr|number|bwv|kv?)\.? ?(?:\d+|{'|'.join(_NUMBERS)}))(?![\w#♯♭]))+"
)
"""As they follow a name in a sentence in lower case."""


class _Key(NamedTuple):
    tonic: str
    mode: str
    """Empty for a letter that stands alone, and may be no key at all."""


def asks_for_another(query: str, title: str) -> bool:
    """The query names a key or a number that the title does not have."""
    asked, given = _words(query), _words(title)
    return not (_keys_agree(asked, given) and _numbers_agree(_numbers(asked), _numbers(given)))


def _words(text: str) -> list[str]:
    decomposed = unicodedata.normalize("NFKD", text.casefold().translate(_SIGNS))
    bare = "".join(character for character in decomposed if not unicodedata.combining(character))
    return _WORD.findall(re.sub(r"\b([a-g]) ?#(?!\d)", r"\1 sharp ", bare))


def _keys_agree(asked: list[str], given: list[str]) -> bool:
    keys = _keys(given)
    keys = [key for key in keys if key.mode] or keys
    modes = {_MODES[word] for word in asked if word in _MODES and word != "m"}
    if (stated := {key.mode for key in keys} - {""}) and not modes <= stated:
        return False
    return all(
        any(
            want.tonic == key.tonic and (want.mode == key.mode or not (want.mode and key.mode))
            for key in keys
        )
        for want in _keys(asked)
        if want.mode or stated
    )


def _keys(words: list[str]) -> list[_Key]:
    keys, skipped = [], -1
    for index, word in enumerate(words):
        after_in, rest = words[index - 1 : index] == ["in"], words[index + 1 : index + 3]
        if rest and rest[0] in _MODES:
            word = _FRENCH.get(word, word)
        if index == skipped or not (found := _JOINED_KEY.fullmatch(word)):
            continue
        sign = {None: "", "is": "#"}.get(found[2], "b")
        if rest and rest[0] in _ACCIDENTALS:
            sign, rest, skipped = _ACCIDENTALS[rest[0]], rest[1:], index + 1
        mode = _MODES.get(found[3] or (rest[0] if rest else ""), "")
        ends = not rest or rest[0].isdecimal() or rest[0] in (*_LABELS, "by", "for", "from", "please")
        # "A", "am" and "as" are mostly words.
        is_a_word = word in ("a", "am", "as") or len(word) > 2
        if is_a_word and skipped <= index and not (ends and index) and not (rest and rest[0] in _MODES):
            continue
        keys.append(_Key(found[1] + sign, mode or ("major" if after_in else "")))
    return keys


def _numbers(words: list[str]) -> list[tuple[str, int]]:
    """Each with its label, if it has one."""
    numbers = []
    for index, word in enumerate(words):
        label = _LABELS.get(words[index - 1], "") if index else ""
        if word.isdecimal():
            numbers.append((label, int(word)))
        elif word in _NUMBERS and (len(word) > 1 or label or 0 < index == len(words) - 1):
            numbers.append((label, _NUMBERS[word]))
    return numbers


def _numbers_agree(asked: list[tuple[str, int]], given: list[tuple[str, int]]) -> bool:
    """Those with no label must come in the title's order."""
    in_order = iter(number for _, number in given)
    return all(
        (label, number) in given or ("", number) in given if label else number in in_order
        for label, number in asked
    )
