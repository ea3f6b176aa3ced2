"""Finds a name in text, in any case, with or without accents, whole or in its parts.

In doubt, a word counts as the name. Only the plainest uses of one such as "will" or "rose" are let pass.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Literal

Writer = Literal["user", "assistant", "tool"]

_LETTER = r"[^\W\d_]"
_UNACCENTED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe", "þ": "th"})
# Thai, Lao, Burmese, Khmer, Korean, Japanese and Chinese put no space after a name.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u11ff\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af]")
_FILE_NAME = re.compile(r"[_/\\\d]|\w\.\w")
_ONE_QUOTED_WORD = re.compile(r'"[^"]+"\W*')
_CAPITALISED_AFTER = re.compile(rf"[ -]({_LETTER}{{2,}})")
_INTRODUCTION = re.compile(
    rf"\b(?:my (?:\w+ )?(?:nick|sur)?name(?: is|['’]s)|calls? me|I(?: am|['’]m) called) ({_LETTER}{{2,}})",
    re.I,
)

_MODALS = {"will", "may"}
_WORDS = _MODALS | {
    *("song", "melody", "harmony", "viola", "reed", "piper", "bell", "carol", "aria", "cadence", "lyric"),
    *("rose", "lily", "daisy", "ivy", "holly", "hope", "joy", "grace", "faith", "mark", "bill", "chance"),
    *("summer", "winter", "dawn", "sky", "river", "star", "sun", "day", "long", "short", "little", "young"),
    *("hand", "page", "key", "king", "hall", "wood", "green", "white", "black", "brown", "best", "max"),
}
_ARTICLE_BEFORE = re.compile(r"\b(?:a|an|the|another|each|every|which|your) $", re.I)
_SUBJECT_BEFORE = re.compile(r"(?<!thank )\b(?:I|you|we|they|he|she) $", re.I)
_VERB_AFTER = re.compile(r" (?:not|be|have|play|try|help|do|go|start|wait|hear|show|guide|take|need)\b")
_SUBJECT_AFTER = re.compile(r" (?:I|you|we|it|they) \w", re.I)
_SENTENCE_START = re.compile(r'(?:^|[.!?] |")$')


class Names:
    """Finds people's names in text."""

    def __init__(self) -> None:
        self._parts: set[str] = set()
        self._particles: set[str] = set()
        self._in_lower_case: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._parts)

    def add(self, name: str) -> None:
        name = unicodedata.normalize("NFC", name)
        spellings = [_folded(name)[0], _folded(name.lower().translate(_SPELLED_OUT))[0]]
        words = {word for spelling in spellings for word in re.findall(f"{_LETTER}+", spelling)}
        # An initial, or the "van" of a surname, is only hidden beside the rest.
        minor = {word for word in words if len(word) == 1 and not _UNSPACED.match(word)}
        if name[0].isupper():
            minor |= {word for word in name.split()[1:-1] if word.islower() and len(word) <= 3}
        parts = words - minor or {spellings[0]}
        if _UNSPACED.match(name) and len(name) in (3, 4):
            parts.add(_folded(name[-2:])[0])  # The given name follows the family's.
        self._parts = self._parts | (parts - {""})
        self._particles = self._particles | minor
        self._in_lower_case = self._in_lower_case | (parts & set(name.split()))

    def add_introduced(self, text: str) -> None:
        """A nickname, or the name as it was misheard."""
        for name in _INTRODUCTION.findall(text):
            if name.istitle():
                self.add(name)

    def spans(self, text: str, writer: Writer) -> Iterator[tuple[int, int]]:
        """Where the name stands, in order."""
        if not self._parts:
            return
        folded, places = _folded(text)
        done = 0
        for run in re.finditer(f"{_LETTER}+|{_any_of(self._parts)}", folded):
            for first, last in self._within(run, text, places, writer):
                begin, end = places[first], places[last]
                if begin >= done and not self._is_plain_word(text, begin, end, writer):
                    done = _with_surname(text, end)
                    yield begin, done

    def _within(
        self, run: re.Match[str], text: str, places: list[int], writer: Writer
    ) -> Iterator[tuple[int, int]]:
        """The names in one run of letters, as places in the folded text."""
        folded, (start, stop) = run.string, run.span()
        if not any(part in folded[start : stop + max(map(len, self._parts))] for part in self._parts):
            return

        def at_edge(at: int) -> bool:
            if at <= start or at >= stop or _UNSPACED.search(folded[at - 1 : at + 1]):
                return True
            return text[places[at - 1]].islower() and text[places[at]].isupper()

        part, link = _any_of(self._parts), _any_of(self._parts | self._particles)
        whole = re.compile(rf"(?:{part})(?:(?:[\s._'’-]{{0,2}}(?:{link}))*[\s._'’-]{{0,2}}(?:{part}))?")
        for at in range(start, stop):
            for pattern in (whole, re.compile(part)):
                if not (match := pattern.match(folded, at)):
                    continue
                end = match.end()
                if end > stop and folded[end : end + 1].isalpha():
                    continue
                if len(match[0]) > 2 and match[0] not in _WORDS and folded[end:stop] == "s":
                    end = stop
                if at_edge(at) and at_edge(end):
                    yield at, end
                    break
                glued = len(match[0]) > 2 and (at_edge(at) or at_edge(end))
                distinctive = len(match[0]) > 5 and match[0] not in _WORDS
                if glued and (distinctive or _names_a_file(text, places[at], writer)):
                    yield start, max(end, stop)
                    break

    def _is_plain_word(self, text: str, begin: int, end: int, writer: Writer) -> bool:
        word, before, after = text[begin:end], text[max(0, begin - 20) : begin], text[end : end + 20]
        if word.lower() in _MODALS and _SENTENCE_START.search(before) and _SUBJECT_AFTER.match(after):
            return True
        if word not in _WORDS or _names_a_file(text, begin, writer):
            return False
        if word in _MODALS and (_SUBJECT_BEFORE.search(before) or _VERB_AFTER.match(after)):
            return True
        if word not in _MODALS and _ARTICLE_BEFORE.search(before):
            return True
        # A teacher writes a name with a capital, unless it was enrolled without one.
        in_mid_sentence = re.search(r"\w $", before) and re.match(r" \w", after)
        return writer == "assistant" and word not in self._in_lower_case and bool(in_mid_sentence)


def _folded(text: str) -> tuple[str, list[int]]:
    """In lower case, with no accents or invisible marks; and the place in `text` of each character."""
    if text.isascii():
        return text.lower(), list(range(len(text) + 1))
    kept = [
        (sign, place)
        for place, character in enumerate(text)
        for sign in unicodedata.normalize("NFKD", character).casefold().translate(_UNACCENTED)
        if unicodedata.category(sign) not in ("Mn", "Mc", "Cf")
    ]
    return "".join(sign for sign, _ in kept), [*(place for _, place in kept), len(text)]


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))


def _names_a_file(text: str, at: int, writer: Writer) -> bool:
    word = re.split(r"\s", text[max(0, at - 80) : at])[-1] + re.split(r"\s", text[at : at + 80])[0]
    return bool(_FILE_NAME.search(word) or (writer == "tool" and _ONE_QUOTED_WORD.fullmatch(word)))


def _with_surname(text: str, end: int) -> int:
    """A child who is enrolled as Mia may say "Mia Chen"."""
    while (following := _CAPITALISED_AFTER.match(text, end)) and following[1].istitle():
        end = following.end()
    return end
