import pytest

from manager.teachers.coach.coach import Coach
from manager.teachers.fallback import WithFallback
from manager.teachers.gpt import GptTeacher
from manager.teachers.interface import Request, Text, Usage
from manager.teachers.server import Server
from tests.support.model_server import ModelServer, text
from tests.support.studio import wait_for
from tests.support.takes import state_of, tune


def request(words):
    messages = [{"role": "system", "content": "Teach."}, {"role": "user", "content": words}]
    return Request(messages, (), (), state_of(tune("C4")))


@pytest.mark.parametrize(("whole_turn", "wasted"), [("Slower", 0), ("Slower in bar two", 1)])
def test_a_right_guess_is_the_reply_and_a_wrong_one_is_only_paid_for(library, whole_turn, wasted):
    with ModelServer(lambda asked: text(asked["messages"][-1]["content"] + ".")) as server:
        teacher = WithFallback(GptTeacher(Server("test", server.url, "")), Coach("Ann", library), 20)
        teacher.anticipate(request("Slower"))
        wait_for(lambda: server.requests)
        pieces = list(teacher.reply(request(whole_turn)))
    assert "".join(piece.text for piece in pieces if isinstance(piece, Text)) == whole_turn + "."
    assert len(server.requests) == sum(isinstance(piece, Usage) for piece in pieces) == 1 + wasted
