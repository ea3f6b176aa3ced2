"""A model as a learner's teacher, within their daily allowance and an adult's consent."""

from collections.abc import Iterator
from dataclasses import replace

from fipple.home.consent import gate_for
from fipple.home.learner_files import recordings_of
from fipple.studio.services import Studio
from learner.store.learner import Learner
from manager.teachers.coach.coach import Coach
from manager.teachers.fallback import WithFallback
from manager.teachers.gpt import GptTeacher
from manager.teachers.history import request_tokens
from manager.teachers.interface import Piece, Request, Speech, Teacher, TeacherFailed, TeacherWrapper, Usage
from manager.teachers.server import Server
from songs.errors import BadInput
from songs.library import Library


def teacher_for(learner: Learner, library: Library, studio: Studio) -> Teacher:
    coach = _WithoutGloves(Coach(learner.name, library, recordings_of(learner.name)))
    server = studio.server and replace(studio.server, gate=gate_for(learner.name))
    if not server or server.gate.lacks_consent():
        return coach
    return WithFallback(_Rationed(server, learner, studio.daily_tokens), coach, server.patience_s)


class _WithoutGloves(TeacherWrapper):
    """A page shows their guidance as arrows on the holes."""

    def reply(self, request: Request) -> Iterator[Piece]:
        for piece in self._teacher.reply(request):
            yield Speech(piece.text.replace("he gloves", "he arrows")) if isinstance(piece, Speech) else piece


class _Rationed(TeacherWrapper):
    def __init__(self, server: Server, learner: Learner, daily_tokens: float) -> None:
        super().__init__(GptTeacher(server))
        self._gate = server.gate
        self._learner = learner
        self._daily_tokens = daily_tokens

    def reply(self, request: Request) -> Iterator[Piece]:
        """A request is charged before it is sent, so that one which is cut off counts too."""
        self._gate.check()
        try:
            if not self._learner.spend("tokens", request_tokens(request.messages), self._daily_tokens):
                raise TeacherFailed(
                    "Today's allowance for the model is used up. The coach teaches until tomorrow."
                )
            for piece in self._teacher.reply(request):
                if isinstance(piece, Usage):
                    self._learner.spend("tokens", piece.reply_tokens)
                yield piece
        except BadInput as problem:
            raise TeacherFailed(
                "The allowance for the model cannot be checked. Tell the studio's owner."
            ) from problem
