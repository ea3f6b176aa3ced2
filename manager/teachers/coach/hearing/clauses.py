"""Which parts of a line count, and what each is taken to be."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from manager.language.reading import Reading, read
from manager.teachers.coach.hearing.facts import ages_stated
from manager.teachers.coach.hearing.values import HIDDEN, Mention
from manager.teachers.coach.hearing.volume import VOLUME_WISHES

_BREAK = re.compile(
    r"[,;!?，。！？]|[.:](?!\d)| - |\b(?:and then|and|then|but|because|so(?= (?:just|can|could"
    rf"|let|please)))\b|(?<={HIDDEN}) (?=with no |without )"
)
_GOES_WITH_A_VALUE = re.compile(
    r"a|actually|again|all|and|at|bad|bars?|but|can|change|could|do|for|go|i|ill|in|instead|is|it|just|lets?|make"
    r"|me|meant|mode|my|no|now|of|ok|okay|on|only|oh|oops|please|pls|plz|put|said|set|sorry|speed|switch|take"
    r"|tempo|that|the|then|to|try|uh|um|us|use|want|we|with|would|yeah|yes|you|like|not|except|everything"
    r"|anything|rather|than|have|got|ive|an|suit|nicely|fine|be|will|about|how|maybe|thanks"
)
# Beside a request, the bars or the song of such a clause are not the ones that are wanted.
_STATES_A_FACT = re.compile(r"\b(?:(?:is|are) (?:fine|ok|okay|good|easy)|i know|i'?ve done|i did|already)\b")
_NAMES_THE_MUSIC = re.compile(r"\b(?:music|song|tune|tempo|piece|play)\b")
_ALIKE = (
    ("start", "again"),
    ("stop", "break", "hold_on", "unsure"),
    ("named_song", "other_song", "easy_song", "hard_song"),
    ("less_help", "no_help"),
    ("more_help", "set_mode", "full_guidance"),
    ("slower", "set_tempo"),
    ("faster", "set_tempo"),
    ("set_bars", "smaller", "leave_out"),
    ("set_hands", "leave_out"),
    ("other_way", "not_so_much"),
    ("any_exercise", "scale", "long_notes", "rhythm_exercise", "change_exercise"),
    ("how_was_it", "why_wrong"),
    ("yes", "listen"),
    ("undo", "previous_song"),
)
_ABOUT_ONE_THING = (
    ("slower", "faster", "normal_tempo", "set_tempo", "speak_slower", "speak_faster", "speak_otherwise"),
    VOLUME_WISHES,
    ("hide_score", "show_score", "overlay_on", "overlay_off", "vanishing_score"),
    ("metronome_on", "metronome_off", "keep_time"),
    (
        "more_help",
        "less_help",
        "no_help",
        "wait_for_me",
        "tap_only",
        "set_mode",
        "feel_it",
        "full_guidance",
        "help_on_slips",
    ),
    (
        "named_song",
        "other_song",
        "easy_song",
        "hard_song",
        "previous_song",
        "undo",
        "other_way",
        "back_to_song",
    ),
    ("set_partner", "no_partner"),
    ("set_bars", "leave_out", "smaller", "weak_bars", "next", "back", "whole_song", "loop"),
    ("start", "again", "listen", "my_take", "hold_on", "stop", "break", "bye"),
)
_TAKING_BACK = ("undo", "other_way", "more_so", "not_so_much")
_VAGUE = ("too_hard", "too_easy")
_SURE, _SURE_OF_THE_KIND, _SURE_BESIDE_ANOTHER, _SURE_AGAINST_THE_WHOLE = 0.45, 0.6, 0.75, 0.93
_SUPPORTED, _SURE_AGAINST_CHAT = 0.15, 0.985
_OF_THE_VOICE = ("speak_slower", "speak_faster")
_FEW_WORDS, _SURE_OF_A_LONG_REQUEST = 6, 0.88
_TOLD = ("age", "minutes", "goal", "beginner", "experienced", "daily_practice", "lost_place")
_TOLD_IN_PASSING = ("minutes", "beginner", "experienced")


@dataclass(frozen=True)
class Clause:
    text: str
    reading: Reading
    mentions: tuple[Mention, ...]
    is_only_values: bool

    @property
    def intent(self) -> str:
        return self.reading.intent

    @property
    def chance(self) -> float:
        """With that of the intents that come to much the same."""
        alike = {self.intent}.union(*(group for group in _ALIKE if self.intent in group))
        return sum(self.reading.chances.get(each, 0.0) for each in alike)

    @property
    def is_sure(self) -> bool:
        return self.chance >= _SURE and self._kind_chance >= self._needed

    @property
    def _kind_chance(self) -> float:
        return max(self.reading.kind_chance, self.chance)

    @property
    def _needed(self) -> float:
        """A long line that is only rather like a request is more often talk about something."""
        if self.intent in ("stop", "break", "hold_on"):
            return _SURE
        is_long = self.reading.kind == "request" and len(self.text.split()) > _FEW_WORDS
        return _SURE_OF_A_LONG_REQUEST if is_long else _SURE_OF_THE_KIND

    @property
    def asks_for_something(self) -> bool:
        reading = self.reading
        changes = reading.kind == "request" or reading.intent in _TAKING_BACK
        return self.is_only_values or (changes and self._kind_chance >= self._needed)


def clauses_that_count(text: str, hidden: str, mentions: list[Mention]) -> list[Clause]:
    """The whole line says what kind of line it is. Its clauses may add to that, and seldom overrule it."""
    whole = _clause(text, hidden, mentions, 0, len(text))
    parts = [_clause(text, hidden, mentions, *span) for span in _spans(hidden)]
    if len(parts) < 2 or whole.is_only_values:
        return [whole]
    asking = [part for part in parts if _is_a_wish_of_its_own(part, whole)]
    if any(not _STATES_A_FACT.search(part.text) for part in asking):
        facts = [part for part in parts if part.mentions and _STATES_A_FACT.search(part.text)]
        asking = [part for part in asking if part not in facts]
        wanted = tuple(m for m in whole.mentions if m.ruled_out or all(m not in f.mentions for f in facts))
        whole = replace(whole, mentions=wanted)
    told = [
        p for p in parts if p.intent in (*_TOLD, "yes", "no", "dont") and p.chance >= _SURE_BESIDE_ANOTHER
    ]
    voice = [p for p in asking if p.intent in _OF_THE_VOICE]
    music = [part for part in asking if _is_of_the_musics_speed(part)]
    if voice and music:
        return [*told, *voice[-1:], *_without_rivals([p for p in asking if p not in voice])]
    is_other = not whole.asks_for_something and whole.reading.kind != "request"
    if is_other and whole.reading.kind_chance >= _SURE_OF_THE_KIND:
        fewest_words = 3 if whole.intent in ("chat", "foreign") else 1
        asking = [
            part
            for part in asking
            if (
                part.chance >= _SURE_AGAINST_THE_WHOLE
                or (part.is_only_values and whole.reading.kind != "remark")
            )
            and (len(part.text.split()) >= fewest_words or re.search(r"\b(?:please|let'?s)\b", part.text))
            and part.intent not in _VAGUE
            and whole.intent != "foreign"
            and not (whole.reading.kind == "question" and len(part.text.split()) < 3)
            and not part.text.startswith(("if ", "when "))
        ]
        if not asking:
            return [whole, *(part for part in told if part.intent in _TOLD and whole.intent in _TOLD)]
        questions = [p for p in parts if p.reading.kind == "question" and p.chance >= _SURE_BESIDE_ANOTHER]
        return _without_rivals([*told, *questions, *asking])
    denied = [m for part in parts if part.intent == "dont" and part.is_sure for m in part.mentions]
    about_other_things = [m for part in parts if _is_an_aside(part) for m in part.mentions]
    kept = tuple(m for m in whole.mentions if m.ruled_out or m not in (*denied, *about_other_things))
    whole = Clause(whole.text, whole.reading, kept or (() if asking else whole.mentions), False)
    if not asking:
        return [*told, whole]
    covered = whole.chance < _SURE_AGAINST_THE_WHOLE and any(
        _are_rivals(whole.intent, part.intent) and part.chance > whole.chance for part in asking
    )
    adds = whole.is_sure and whole.asks_for_something and not covered
    return _without_rivals([*told, *asking, *([whole] if adds else [])])


def facts_told(text: str) -> list[str]:
    """An age, experience or the time at hand, whatever the rest of the line is about."""
    ages = ["age"] if ages_stated(text) else []
    parts = [read(text[start:end]) for start, end in _spans(text)]
    sure = (part.intent for part in parts if part.chance >= _SURE_BESIDE_ANOTHER and parts[1:])
    return [*ages, *dict.fromkeys(intent for intent in sure if intent in _TOLD_IN_PASSING)]


def _is_a_wish_of_its_own(part: Clause, whole: Clause) -> bool:
    """A few words cut from their sentence often look like a wish, so the whole line has a say."""
    if part.mentions or not part.asks_for_something:
        return part.asks_for_something
    if whole.intent in _OF_THE_VOICE and whole.is_sure and part.intent in ("slower", "faster"):
        return _is_of_the_musics_speed(part)
    if whole.reading.chances[part.intent] >= _SUPPORTED:
        return part.is_sure
    if whole.intent == "chat" and whole.chance >= _SURE_BESIDE_ANOTHER:
        return part.chance >= _SURE_AGAINST_CHAT
    is_one_wish = whole.is_sure and not whole.mentions and whole.intent not in ("start", "again", "listen")
    return part.chance >= (_SURE_AGAINST_THE_WHOLE if is_one_wish else _SURE_BESIDE_ANOTHER)


def _is_of_the_musics_speed(part: Clause) -> bool:
    names_it = _NAMES_THE_MUSIC.search(part.text) and not re.search(r"\bnot?\b", part.text)
    return part.intent in ("slower", "faster") and bool(names_it)


def _is_an_aside(clause: Clause) -> bool:
    sure = clause.chance >= _SURE_BESIDE_ANOTHER
    return not clause.is_only_values and clause.reading.kind != "request" and sure


def _spans(hidden: str) -> Iterator[tuple[int, int]]:
    start = 0
    for end, following in [*(match.span() for match in _BREAK.finditer(hidden)), (len(hidden), 0)]:
        if re.search(rf"[\w{HIDDEN}]", hidden[start:end]):
            yield start, end
        start = following


def _clause(text: str, hidden: str, mentions: list[Mention], start: int, end: int) -> Clause:
    own = tuple(mention for mention in mentions if start <= mention.start < end)
    rest = re.findall(r"\w+", hidden[start:end].replace("'", ""))
    asks = (
        bool(rest) and rest[0] in ("is", "will", "would") and not hidden[start:end].strip().startswith(HIDDEN)
    )
    wanted = any(not each.ruled_out or each.excepted for each in own)
    return Clause(
        text[start:end].strip(),
        read(text[start:end]),
        own,
        wanted and not asks and all(map(_GOES_WITH_A_VALUE.fullmatch, rest)),
    )


def _are_rivals(one: str, other: str) -> bool:
    return one == other or any(one in group and other in group for group in _ABOUT_ONE_THING)


def _without_rivals(clauses: list[Clause]) -> list[Clause]:
    """Of two wishes about one thing the later stands, and a complaint gives way to a wish that says more."""
    exact = any(each.asks_for_something and each.intent not in _VAGUE for each in clauses)
    return [
        clause
        for index, clause in enumerate(clauses)
        if clause.mentions
        or not (
            (exact and clause.intent in _VAGUE)
            or any(_are_rivals(clause.intent, later.intent) for later in clauses[index + 1 :])
        )
    ]
