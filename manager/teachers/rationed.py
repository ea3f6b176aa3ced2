"""A model within a learner's daily allowance."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from manager.teachers.gate import Gate
from manager.teachers.history import request_tokens
from manager.teachers.interface import Piece, Request, Teacher, TeacherFailed, TeacherWrapper, Usage
from songs.errors import BadInput

if TYPE_CHECKING:
    from learner.store.learner import Learner

USED_UP = "Today's allowance for the model is used up. The coach teaches until tomorrow."


class Rationed(TeacherWrapper):
    """A teacher that is asked only while the learner's daily allowance lasts.

    It fails once the day's tokens are spent, so that the coach takes over.
    """

    def __init__(self, model: Teacher, gate: Gate, learner: "Learner", daily_tokens: float) -> None:
        super().__init__(model)
        self._gate = gate
        self._learner = learner
        self._daily_tokens = daily_tokens

    def reply(self, request: Request) -> Iterator[Piece]:
        """A request is charged before it is sent, so that one which is cut off counts too."""
        self._gate.check()
        try:
            tokens = request_tokens(request.messages, request.tools)
            if not self._learner.spend("tokens", tokens, self._daily_tokens):
                raise TeacherFailed(USED_UP)
            for piece in self._teacher.reply(request):
                if isinstance(piece, Usage):
                    self._learner.spend("tokens", piece.reply_tokens)
                yield piece
        except BadInput as problem:
            raise TeacherFailed(
                "The allowance for the model cannot be checked. Tell the studio's owner."
            ) from problem
