"""Reads an age, a length of time or a date out of what the learner tells of themselves."""

import re
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

_OLDEST, _MOST_MINUTES = 110, 240
_IN_MINUTES = {
    r"quarter of an hour": 15,
    r"half (?:an )?hour": 30,
    r"hour and a half": 90,
    r"(?:an|one) hour": 60,
}
_WHEN = re.compile(
    r"\b(?:(?:in|by|on|before|for|is) (?:the |about )?|(?=next |this |tomorrow))(?=(\w+(?: \w+){0,3}))"
)
_OF_THE_CALENDAR = re.compile(
    r"(?:\w+ )?(?:(?:day|week|month|year)s?|tomorrow|\w+day|jan\w+|feb\w+|march|april|may"
    r"|june|july|aug\w+|\w+ber)\b"
)
_A_CHILD = r"(?:daughter|son|boy|girl|kid|child|grand(?:son|daughter|child)|niece|nephew|pupil|student)"
_WHOSE = rf"(?P<own>i)|s?he|who|(?:my|our) (?:\w+ )?{_A_CHILD}(?:,? \w+,?)??"
_IS = r"(?:'?[ms]| am| is|(?:'s| has)?(?: just)? turned)(?: (?:only|just|nearly|almost|now))?"
_AGE = re.compile(
    rf"\b(?:(?:{_WHOSE}){_IS}|(?:my|our)(?= \d+[ -]years?[ -]old)) (?P<years>\d{{1,3}})"
    r"(?=[ -]years?[ -]old|\s*(?:$|[,;!?]|\.(?!\d))| (?:and|so|but|now|today)\b)"
)
_SOMEBODY_ELSE = re.compile(
    r"\b(?:my|our|the|a|her|his) (?:\w+ )?(?:cat|dog|wife|husband|partner|sister|brother|friend|teacher)\b"
    r"|\bmy (?:mum|mom|mother|dad|father|gran(?:ny|d[mp]a|dad|dmother|dfather)?)\b"
)


class Age(NamedTuple):
    years: int
    is_the_speakers: bool


def ages_stated(text: str) -> list[Age]:
    """Those of the speaker and of a child that they speak for."""
    return [
        Age(int(found["years"]), bool(found["own"]))
        for found in _AGE.finditer(text)
        if 2 <= int(found["years"]) <= _OLDEST
        and (found["own"] or found[0].startswith(("my", "our")) or not _SOMEBODY_ELSE.search(text))
    ]


def age_in(text: str) -> int | None:
    if stated := ages_stated(text):
        return stated[0].years
    found = re.search(r"\b(\d{1,3})\b(?! ?(?:min|hour|week|%))", text)
    return int(found[1]) if found and 2 <= int(found[1]) <= _OLDEST else None


def minutes_in(text: str) -> int | None:
    text = _AGE.sub("", text)
    if found := re.search(r"\b(\d{1,3}) ?(h(?:ou)?rs?\b|min)", text) or re.search(
        r"(?<!grade )(?<!until )(?<!till )\b(\d{1,3})\b()", text
    ):
        minutes = int(found[1]) * (60 if found[2].startswith("h") else 1)
        return minutes if 1 <= minutes <= _MOST_MINUTES else None
    return next((minutes for words, minutes in _IN_MINUTES.items() if re.search(words, text)), None)


def date_in(text: str, today: date) -> date | None:
    import parsedatetime

    if re.search("christmas|xmas", text):
        return date(today.year + (today > date(today.year, 12, 25)), 12, 25)
    if "fortnight" in text:
        return today + timedelta(weeks=2)
    calendar = parsedatetime.Calendar(version=parsedatetime.VERSION_CONTEXT_STYLE)
    for words in _WHEN.findall(text.replace(" of ", " ").replace("a couple", "2").replace("one ", "1 ")):
        if _OF_THE_CALENDAR.match(words):
            with suppress(ValueError, OverflowError):
                moment, found = calendar.parse(words, today.timetuple())
                if found.hasDate and (day := date(*moment[:3])) >= today:
                    return day
    return None
