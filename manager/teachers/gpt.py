"""A language model as the teacher, through `openai`, on any compatible server."""

from collections.abc import Iterator

from manager.context.tokens import estimate_tokens
from manager.teachers.connection import Connection
from manager.teachers.failures import ENDLESS
from manager.teachers.history import request_tokens
from manager.teachers.interface import Call, Piece, Request, TeacherFailed, Text, Usage
from manager.teachers.server import SHORTEST_REAL_KEY, Server

MAX_REPLY_CHARACTERS = 8000


class GptTeacher:
    """The teacher that is a language model."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self.connection = Connection(server)

    @property
    def label(self) -> str:
        return self._server.model

    def warm_up(self) -> None:
        self.connection.connect()

    def anticipate(self, request: Request) -> None:
        """`WithFallback` begins the stream early."""

    def overhear(self, request: Request, speech: str) -> None:
        """Each request brings the whole history."""

    def reply(self, request: Request) -> Iterator[Piece]:
        pieces = self.connection.ask(request.messages, request.tools, request.wait)
        return _without_key(_counted(pieces, request), self._server.api_key)


def _counted(pieces: Iterator[Piece], request: Request) -> Iterator[Piece]:
    """It ends with the usage, as an estimate if the server gives none."""
    text = calls = ""
    for piece in pieces:
        if isinstance(piece, Text):
            text += piece.text
        elif isinstance(piece, Call):
            calls += piece.name + piece.arguments
        if len(text) > MAX_REPLY_CHARACTERS or len(calls) > 2 * MAX_REPLY_CHARACTERS:
            raise TeacherFailed(ENDLESS)
        yield piece
        if isinstance(piece, Usage):
            return
    yield Usage(
        request_tokens(request.messages, request.tools), estimate_tokens(text + calls), estimated=True
    )


def _without_key(pieces: Iterator[Piece], key: str) -> Iterator[Piece]:
    """The journal keeps the stream as it came, and could not spot a key that is spread over its pieces."""
    held = ""
    for piece in pieces:
        if isinstance(piece, Text) and len(key) >= SHORTEST_REAL_KEY:
            text = (held + piece.text).replace(key, "[key]")
            cut = next(at for at in range(len(text) + 1) if key.startswith(text[at:]))
            held = text[cut:]
            yield Text(text[:cut])
            continue
        if held:
            yield Text(held)
        held = ""
        yield piece
