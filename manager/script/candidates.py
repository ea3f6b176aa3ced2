"""Replies that a teacher might give at the end of an unfinished script."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import prompts
from manager.context.news import AuthorHint, Heard
from manager.context.tokens import quoted
from manager.script.open_ended import OpenEndedShow
from manager.script.recorded import entries_of
from manager.script.show import Show
from manager.script.text import REPLY_KEYWORDS, Entry
from manager.teachers.coach.coach import Coach
from manager.teachers.coach.hearing.understanding import understand
from manager.teachers.interface import Piece, Request, Teacher, TeacherFailed, TeacherWrapper
from songs.library import Library

FEWEST, MOST = 4, 16
Candidate = tuple[Entry, ...]

# The coach always answers alike, so its other candidates are what it would do for these.
_NUDGES = (
    *("let me hear it", "start", "slower", "fewer bars", "wait for me", "an exercise", "hint mode", "faster"),
    *(
        "work on my mistakes",
        "too hard",
        "too easy",
        "next part",
        "gloves off",
        "how did I do",
        "the whole song",
    ),
    *(
        "hide the score",
        "another song",
        "force mode",
        "only guide my left hand",
        "help",
        "I need a break",
        "long notes",
        "just the rhythm",
        "let me feel it",
        "echo",
        "sight-reading",
        "mute the metronome",
        "goodbye",
    ),
)
_REQUESTS_AT_ONCE = 4


def sample(
    show: Show, hire: Callable[[], Teacher], library: Library, count: int, hint: str = ""
) -> list[Candidate]:
    """Each is a whole turn, from a run of its own on an emulated machine. Equal ones are given once."""

    def attempt(advice: str) -> Candidate | TeacherFailed:
        room = OpenEndedShow(show, _Advised(hire(), advice), library)
        with room:
            try:
                lines = room.run_to_last_cue()
            except TeacherFailed as failure:
                return failure
        entries = entries_of(((0, line) for line in lines), show.learner, "hinted" if hint else "picked")
        reply = tuple(entry for entry in entries if entry.keyword in REPLY_KEYWORDS)
        return reply or (Entry("call", "Wait()", mark="hinted" if hint else "picked"),)

    found: dict[Candidate | TeacherFailed, None] = {}
    if isinstance(hire(), Coach):
        found = dict.fromkeys(_of_the_coach(attempt, count, hint, show, library))
    else:
        pool = ThreadPoolExecutor(_REQUESTS_AT_ONCE)
        try:
            found = dict.fromkeys(pool.map(attempt, [hint] * count))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
    failures = [result for result in found if isinstance(result, TeacherFailed)]
    if len(failures) == len(found):
        raise failures[0]
    return [result for result in found if not isinstance(result, TeacherFailed)]


def _of_the_coach(
    attempt: Callable[[str], Candidate | TeacherFailed], count: int, hint: str, show: Show, library: Library
) -> Iterator[Candidate]:
    """Each does something else than those before it, and all do what the hint asks."""
    meant = understand(hint, library, show.beats[-1].state)
    understood = (
        meant.has_value or meant.exercise or meant.topic or {*meant.wishes} - {"chat", "unknown_question"}
    )
    if hint and not understood:
        raise TeacherFailed(
            "The coach does not understand that hint. Word it as a request, such as: go slower."
        )
    seen: list[set[str]] = []
    for nudge in ("", *_NUDGES):
        candidate = attempt("\n".join(filter(None, (hint, nudge))))
        if isinstance(candidate, TeacherFailed):
            continue
        deeds = {entry.text for entry in candidate if entry.keyword == "call" and entry.text != "Wait()"}
        follows_the_hint = not (hint and seen) or deeds >= {each for each in seen[0] if "PointAt" not in each}
        if follows_the_hint and deeds not in seen:
            seen.append(deeds)
            yield candidate
        if len(seen) == count:
            return


class _Advised(TeacherWrapper):
    """Wraps a teacher, and gives it the author's hint.

    The advice is added to each request on its way out, so no history ever holds it.
    """

    def __init__(self, teacher: Teacher, advice: str) -> None:
        super().__init__(teacher)
        self._advice = advice
        self._place: int | None = None

    def reply(self, request: Request) -> Iterator[Piece]:
        if self._advice:
            # A teacher made of rules reads the news alone, and takes the advice as the learner's wish.
            wish = [*map(AuthorHint, self._advice.splitlines())] if self._place is None else []
            news = (*(item for item in request.news if not isinstance(item, Heard)), *wish)
            self._place = self._place or len(request.messages)
            messages = request.messages.copy()
            advice = prompts.message("author_hint", hint=quoted(self._advice))
            messages.insert(self._place, {"role": "user", "content": advice})
            request = replace(request, messages=messages, news=news)
        return self._teacher.reply(request)
