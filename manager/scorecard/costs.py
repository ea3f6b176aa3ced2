"""What a teacher's replies cost in time and tokens."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from manager.teachers.interface import Piece, Request, Teacher, TeacherWrapper, Usage


@dataclass
class Costs:
    first_piece_s: list[float] = field(default_factory=list)
    whole_reply_s: list[float] = field(default_factory=list)
    prompt_tokens: int = 0
    reply_tokens: int = 0
    tokens_estimated: bool = False


class Metered(TeacherWrapper):
    """Wraps a teacher, and counts the time and tokens of its replies."""

    def __init__(self, teacher: Teacher, costs: Costs) -> None:
        super().__init__(teacher)
        self._costs = costs

    def reply(self, request: Request) -> Iterator[Piece]:
        costs, began_s = self._costs, time.perf_counter()
        for index, piece in enumerate(self._teacher.reply(request)):
            if not index:
                costs.first_piece_s.append(time.perf_counter() - began_s)
            if isinstance(piece, Usage):
                costs.prompt_tokens += piece.prompt_tokens
                costs.reply_tokens += piece.reply_tokens
                costs.tokens_estimated |= piece.estimated
            yield piece
        costs.whole_reply_s.append(time.perf_counter() - began_s)
