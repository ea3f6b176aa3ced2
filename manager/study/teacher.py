"""Who speaks in a study: the protocol's own words, and in training the condition's teacher."""

from collections.abc import Iterator
from dataclasses import replace

import prompts
from manager.comfort.wish import wish_for_gloves
from manager.context.news import Arrived, Cued, GlovesChanged, Heard
from manager.functions.calls import Remember, Wait
from manager.functions.catalogue import checked, read_arguments
from manager.study import locks, wording
from manager.study.conductor import Conductor
from manager.teachers.coach.circumstances import Circumstances
from manager.teachers.coach.coach import Coach
from manager.teachers.coach.feedback import comment_on
from manager.teachers.coach.hearing.understanding import understand
from manager.teachers.coach.turn import Turn
from manager.teachers.fallback import WithFallback
from manager.teachers.gpt import GptTeacher
from manager.teachers.interface import Call, Piece, Request, Speech, call_of
from manager.teachers.server import Server
from music_machine.commands import Command, InterruptSession, PlayReference, PointAt, StartSession
from music_machine.events import PracticeEnded
from songs.errors import BadInput
from songs.library import Library

_PLAIN_WORDS: dict[str, Command] = {
    **dict.fromkeys(("start", "yes", "y", "ok", "okay", "ready", "go", "again", "next"), StartSession()),
    "listen": PlayReference(),
}
_LABELS = {"none": "The study's instructions", "coach": Coach.label}
_NO_TEACHER = "I cannot help with that here. Say start when you are ready, or ask the researcher."
_NOT_PLAYING = "Please type your answer, or ask the researcher."
_ASKED_FIRST = "Start when you are ready. You will be asked before the gloves move."
_GLOVES_PAUSED = "I have paused the gloves. You can go on without them, or tell me when they are comfortable."


class _Unhurried:
    """The parts of a teacher that one made of rules has no use for."""

    def warm_up(self) -> None:
        pass

    def anticipate(self, request: Request) -> None:
        pass

    def overhear(self, request: Request, speech: str) -> None:
        pass


class StudyTeacher(_Unhurried):
    """Without a `server`, the coach stands in for a model."""

    def __init__(self, conductor: Conductor, library: Library, server: Server | None = None) -> None:
        self._conductor = conductor
        self._library = library
        self._on_stage = False
        self._rules = _RuleTeacher(conductor, library)
        self._model = None
        if server and conductor.condition.teacher == "gpt":
            self._model = WithFallback(GptTeacher(server), self._rules, server.patience_s)

    @property
    def label(self) -> str:
        if self._model:
            return self._model.label
        return _LABELS["none" if self._conductor.condition.teacher == "none" else "coach"]

    def warm_up(self) -> None:
        if self._model:
            self._model.warm_up()

    def reply(self, request: Request) -> Iterator[Piece]:
        task = self._conductor.task
        for news in request.news:
            if isinstance(news, Arrived):
                self._on_stage = news.surroundings.screen != "none"
                self._rules.here.surroundings = news.surroundings
        if self._asks_for_the_gloves(request):
            yield from (Speech(_ASKED_FIRST), call_of(Wait()))
            return
        if self._wants_the_gloves_off(request):
            self._conductor.pause_gloves()
            yield from (Speech(_GLOVES_PAUSED), call_of(Wait()))
            return
        cued = any(isinstance(news, Cued) for news in request.news)
        # The pre-test's last take is reported once the training has begun.
        tested = bool(_takes_in(request)) and not self._conductor.just_trained
        if self._model and task and task.is_training and not (cued or tested or _only_arrives(request)):
            for piece in self._model.reply(self._with_the_rules(request)):
                if isinstance(piece, Call) and piece.name == InterruptSession.__name__:
                    self._conductor.stopped_by = "teacher"
                yield piece
            return
        if self._model and self._conductor.just_trained and _takes_in(request):
            # A word on the last take, with no say in what follows.
            pieces = self._model.reply(self._with_the_rules(request, over=True))
        else:
            pieces = self._rules.reply(request)
            if not cued:
                yield from pieces
                return
        yield from (piece for piece in pieces if not isinstance(piece, Call))
        if cued and task:
            yield Speech(wording.announcement_of(task, self._conductor.protocol, self._on_stage))
        yield call_of(Wait())

    def _asks_for_the_gloves(self, request: Request) -> bool:
        """Such words are easily taken for their opposite, and the question is still to come."""
        words = _words_in(request)
        if not (words and self._conductor.will_ask_the_wearer and all(map(wish_for_gloves, words))):
            return False
        meant = [understand(each, self._library, request.state) for each in words]
        return all({*each.wishes} & {"no_help", "more_help"} and not each.topic for each in meant)

    def _wants_the_gloves_off(self, request: Request) -> bool:
        """That is a matter of comfort, whatever the condition says."""
        if not self._conductor.condition.guidance.guide:
            return False
        meant = (understand(words, self._library, request.state) for words in _words_in(request))
        return request.state.can_wear_gloves and any(
            "no_help" in each.wishes or each.mode == "off" or each.topic == "gloves_medical" for each in meant
        )

    def _with_the_rules(self, request: Request, over: bool = False) -> Request:
        condition = self._conductor.condition
        offered = [Wait.__name__] if over else locks.offered_in_training(condition)
        rules = (
            prompts.message("study_over")
            if over
            else prompts.message("study", free=", ".join(condition.free) or "nothing")
        )
        system, *rest = request.messages
        return replace(
            request,
            messages=[{**system, "content": f"{system['content']}\n\n{rules}"}, *rest],
            tools=[tool for tool in request.tools if tool["function"]["name"] in offered],
        )


class _RuleTeacher(_Unhurried):
    """Does what the participant asks, if it is allowed. The coach also comments and answers.

    The coach itself cannot lead here, since its lessons are made of the changes that a study locks.
    """

    label = Coach.label

    def __init__(self, conductor: Conductor, library: Library) -> None:
        self.here = Circumstances()
        self._conductor = conductor
        self._library = library

    def reply(self, request: Request) -> Iterator[Piece]:
        conductor, task = self._conductor, self._conductor.task
        coaches = conductor.condition.teacher != "none"
        for ended in _takes_in(request):
            if coaches and conductor.just_trained and ended.review.completed:
                yield Speech(comment_on(ended.review, Turn(request.state, self.here)))
        for words in _words_in(request)[-1:]:
            if task and not task.question:
                yield from self._answer(words, request, coaches and task.is_training)
            elif task:
                yield Speech(_NOT_PLAYING)
        yield call_of(Wait())

    def _answer(self, words: str, request: Request, coaches: bool) -> Iterator[Piece]:
        if plain := _PLAIN_WORDS.get(words.strip(" .!").casefold()):
            calls, speech = [plain], []
        else:
            pieces = [*Coach(None, self._library).reply(replace(request, news=(Heard(words),), refusals=()))]
            every = (
                checked(each.name, read_arguments(each.arguments))
                for each in pieces
                if isinstance(each, Call)
            )
            unasked = (Wait, Remember) if coaches else (Wait, Remember, PointAt)
            calls = [call for call in every if not isinstance(call, unasked)]
            speech = [piece for piece in pieces if isinstance(piece, Speech) and coaches]
        try:
            for call in calls:
                self._conductor.lock(call, by_hand=True)
        except BadInput as refusal:
            yield Speech(str(refusal))
            return
        yield from speech or ([] if calls else [Speech(_NO_TEACHER)])
        yield from map(call_of, calls)


def _words_in(request: Request) -> list[str]:
    """But for those that the manager has answered itself."""
    answered = {news.words for news in request.news if isinstance(news, GlovesChanged)}
    return [news.text for news in request.news if isinstance(news, Heard) and news.text not in answered]


def _takes_in(request: Request) -> list[PracticeEnded]:
    return [news for news in request.news if isinstance(news, PracticeEnded)]


def _only_arrives(request: Request) -> bool:
    return any(isinstance(news, Arrived) for news in request.news) and not _words_in(request)
