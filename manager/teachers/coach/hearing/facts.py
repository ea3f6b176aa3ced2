"""Reads an age, a length of time or a date out of what the learner tells of themselves."""

import re
from contextlib import suppress
from datetime import date, timedelta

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


def age_in(text: str) -> int | None:
    found = re.search(r"\b(\d{1,3})\b(?! ?(?:min|hour|week|%))", text)
    return int(found[1]) if found and 2 <= int(found[1]) <= _OLDEST else None


def minutes_in(text: str) -> int | None:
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
