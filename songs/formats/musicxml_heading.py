"""The title and the composer of a MusicXML score, from wherever its program put them."""

import re
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from songs.file_titles import is_a_title
from songs.formats.words import usual_tempo
from songs.score import clean_title

_USUAL_SIZE, _SMALLEST_TITLE, _SMALLEST_TITLE_AMONG_NOTES = 12.0, 11.0, 14.0
_MOST_CREDITS, _LONGEST_TEXT = 200, 400
_FILE_NAME = re.compile(r".*\.(?:mxl|xml|musicxml|mscz|midi?|krn|abc|sib|musx?)", re.IGNORECASE)
_NOTICE = re.compile(
    r"©|\(c\)|copyright|public domain|rights reserved|www\.|https?:|^(?:arr\b|arranged|by |music by|words by"
    r"|dedicated|composer\b|subtitle$|unknown$|\d+$)",
    re.IGNORECASE,
)
_COLLECTION = re.compile(
    r"\b(?:album|(?:note)?books?|buch|\w*büchlein|heft|vol(?:ume)?|collection|\w*lieder|gesänge|\w*stücke"
    r"|\w*s[zc]enen|scenes|pieces|pièces|songs|studies|[eé]tudes|pr[eé]ludes|inventions|sonatinas|waltzes"
    r"|dances|wohltemperierte|well-tempered)\b",
    re.IGNORECASE,
)
_ABOUT_THE_TITLE = re.compile(
    r"\(|(?:from|aus|for|für|pour|op|opus|bwv|piano|easy|book|vol|volume)\b", re.IGNORECASE
)
_MOVEMENT = re.compile(r"\b(?:movement|mvt|mov|satz|mouvement)\b", re.IGNORECASE)
_NUMBER_IN_FRONT = re.compile(r"^(?:(?:no|nr)\.? ?\d+\W*|(?:\d+|[IVX]+)(?:[.:)] *|$))", re.IGNORECASE)
_SAYS_LITTLE = re.compile(r"\(.*\)|(?:op|opus|bwv|kv?|no)\b[\W\d]*\d.*|(?:easy |for )?piano(?: solo)?|", re.I)


@dataclass(frozen=True)
class Heading:
    title: str
    """Empty if the score has none."""
    other_titles: tuple[str, ...]
    composer: str


@dataclass(frozen=True)
class _Credit:
    """Words on the first page."""

    text: str
    first_line: str
    kind: str
    size: float
    at_the_right: bool


def heading_of(root: Element) -> Heading:
    """The piece's own title, and not that of the collection that it is from, by which it is still found."""
    credits = _credits_in(root)
    printed, subtitle = _printed_titles(credits)
    stated, movement = (_as_title(root.findtext(place)) for place in ("work/work-title", "movement-title"))
    work = stated or ("" if movement else printed)
    if movement:
        whole = work or printed
        title = _joined(whole, movement) if _needs_its_work(movement) else movement
    elif subtitle and _MOVEMENT.search(subtitle):
        title = _joined(work, subtitle)
    elif subtitle and _COLLECTION.search(work) and not _ABOUT_THE_TITLE.match(subtitle):
        title = _joined(work, subtitle) if _needs_its_work(subtitle) else _NUMBER_IN_FRONT.sub("", subtitle)
    elif printed and _COLLECTION.search(work) and not _COLLECTION.search(printed):
        title = printed
    else:
        title = work or _title_among_the_notes(root)
    others = [stated, printed]
    if subtitle and _SAYS_LITTLE.fullmatch(subtitle):
        others.append(_joined(title, subtitle))
    distinct = {other.casefold(): other for other in others if other and other.casefold() != title.casefold()}
    return Heading(title, tuple(distinct.values()), _composer_in(root, credits))


def _needs_its_work(name: str) -> bool:
    """As "II. Andante" does, which is the name of a great many pieces."""
    bare = _NUMBER_IN_FRONT.sub("", name)
    return bool(_SAYS_LITTLE.fullmatch(bare) or _MOVEMENT.search(bare) or usual_tempo(bare.split()[0]))


def _joined(work: str, part: str) -> str:
    if work.casefold() in part.casefold():
        return part
    return clean_title(f"{work} {part}" if part.startswith("(") else f"{work}, {part}")


def _as_title(text: str | None) -> str:
    # A page number's placeholder may be left in a heading.
    title = clean_title(text or "").removesuffix(" #")
    if quoted := re.fullmatch(r'["“„]([^"“”]*)["”“]', title):
        title = quoted[1]
    # A full stop after a whole word is an old printer's, and one after a few letters an abbreviation's.
    title = re.sub(r"(?<=[^\W\d]{5})\.$", "", title)
    return title if is_a_title(title) and not _FILE_NAME.fullmatch(title) else ""


def _credits_in(root: Element) -> list[_Credit]:
    credits = []
    for credit in root.findall("credit")[:_MOST_CREDITS]:
        if credit.get("page", "1") == "1" and (words := credit.findall("credit-words")):
            text = "".join(each.text or "" for each in words).strip()[:_LONGEST_TEXT]
            # A raised ending, as in 3rd, may come on a line of its own.
            text = re.sub(r"(?<=\d)\n(?=(?:st|nd|rd|th)\b)", "", text)
            kind = (credit.findtext("credit-type") or "").strip()
            right = "right" in (words[0].get("justify"), words[0].get("halign"))
            credits.append(_Credit(text, text.partition("\n")[0], kind, _size_of(words[0]), right))
    return credits


def _printed_titles(credits: list[_Credit]) -> tuple[str, str]:
    """The title and the subtitle. Where the words do not say what they are, the largest are the title."""
    named = {each.kind: each for each in reversed(credits)}
    plain = [
        each
        for each in credits
        if not (each.kind or each.at_the_right or _NOTICE.search(each.text)) and each.size >= _SMALLEST_TITLE
    ]
    plain.sort(key=lambda each: -each.size)
    title = named.get("title") or (plain.pop(0) if plain else None)
    subtitle = named.get("subtitle") or next((each for each in plain if each.size > _USUAL_SIZE), None)
    return _as_title(title.text) if title else "", _as_title(subtitle.text) if title and subtitle else ""


def _title_among_the_notes(root: Element) -> str:
    """Some programs hang the heading on the first bar, in large type."""
    first = root.find("part/measure")
    large = [
        words
        for words in (first.iter("words") if first is not None else ())
        if _size_of(words) >= _SMALLEST_TITLE_AMONG_NOTES and len(_as_title(words.text)) > 3
    ]
    names = (_as_title(words.text) for words in sorted(large, key=lambda words: -_size_of(words)))
    return next((name for name in names if not (usual_tempo(name) or _NOTICE.search(name))), "")


def _composer_in(root: Element, credits: list[_Credit]) -> str:
    printed = (c.first_line for c in credits if c.kind == "composer" or (c.at_the_right and not c.kind))
    names = map(clean_title, (root.findtext("identification/creator[@type='composer']") or "", *printed))
    return next((name for name in names if name and not re.match(r"(?i)unknown$|composer\b|\d+$", name)), "")


def _size_of(words: Element) -> float:
    size = re.fullmatch(r"\d{1,3}(?:\.\d+)?", words.get("font-size", ""))
    return float(size[0]) if size else _USUAL_SIZE
